//===- ExprImporter.cpp - Imports expressions -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ExprImporter.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/ScopeExit.h"

#include <cmath>

using namespace mlir;

namespace heddle::import {

using ast::Expr;
using Kind = Expr::Kind;

bool contains(const ast::Kernel &kernel, const Expr &expr,
              Predicate predicate) {
  auto search = [&](const Expr *part) {
    return part && contains(kernel, *part, predicate);
  };
  return predicate(expr) || llvm::any_of(expr.operands, search) ||
         search(expr.padding) || llvm::any_of(expr.indices, [&](unsigned i) {
           return search(kernel.indices[i].lower) ||
                  search(kernel.indices[i].upper);
         });
}

bool dependsOnlyOnSizes(const ast::Kernel &kernel, const Expr &expr) {
  return !contains(kernel, expr, [](const Expr &part) {
    return isFloat(part.type) ||
           !llvm::is_contained(
               {Kind::Literal, Kind::Size, Kind::Apply, Kind::Convert},
               part.kind);
  });
}

/// Whether \p expr can be evaluated where the program would skip it.
bool ExprImporter::isHarmless(const Expr &expr) const {
  return !contains(kernel, expr, [](const Expr &part) {
    return part.kind == Kind::Reduce ||
           (part.kind == Kind::Read && part.bounds == ast::Bounds::Checked);
  });
}

Location ExprImporter::locate(ast::Location location) const {
  return FileLineColLoc::get(fileName, location.line, location.column);
}

//===----------------------------------------------------------------------===//
// Sizes and ranges
//===----------------------------------------------------------------------===//

Value ExprImporter::importOnHost(const Expr &expr) {
  Value &value = hostValues[ast::toString(expr, kernel)];
  if (value)
    return value;
  OpBuilder::InsertionGuard guard(b);
  while (!isa<ein::KernelOp>(b.getBlock()->getParentOp()))
    b.setInsertionPoint(b.getBlock()->getParentOp());
  return value = import(expr);
}

Value ExprImporter::importExtent(const Expr &expr) {
  Value extent = importOnHost(expr);
  extents.insert(extent);
  return extent;
}

Value ExprImporter::importBound(const Expr &expr) {
  return dependsOnlyOnSizes(kernel, expr) ? importOnHost(expr) : import(expr);
}

Value ExprImporter::importLength(unsigned number) {
  Value lower = importBound(*kernel.indices[number].lower);
  Value upper = importBound(*kernel.indices[number].upper);
  Value length = b.make<arith::SubIOp>(upper, lower);
  if (extents.contains(length) || length.getDefiningOp<ein::SizeOp>())
    return length;
  return b.with<arith::MaxSIOp>(length, 0);
}

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

SmallVector<Value> ExprImporter::import(ArrayRef<const Expr *> list) {
  SmallVector<Value> values;
  for (const Expr *expr : list)
    values.push_back(import(*expr));
  return values;
}

Value ExprImporter::import(const Expr &expr) {
  llvm::scope_exit restore([this, outer = b.getLoc()] { b.setLoc(outer); });
  b.setLoc(locate(expr.location));
  switch (expr.kind) {
  case Kind::Literal:
    return importLiteral(expr);
  case Kind::Size:
    return sizes[expr.number];
  case Kind::Index:
    return indices[expr.number];
  case Kind::Scalar:
    return fromStored(b, tensors[expr.number], expr.type);
  case Kind::Read:
    return expr.padding ? importPaddedRead(expr) : importRead(expr);
  case Kind::Convert:
  case Kind::Cast:
    return convert(b, import(*expr.operands[0]), expr.operands[0]->type,
                   expr.type);
  case Kind::CastTf32:
    return b.make<ein::RoundTf32Op>(b.getF32Type(), import(*expr.operands[0]));
  case Kind::Apply:
    return importApply(expr);
  case Kind::Reduce:
    return importReduce(expr);
  case Kind::Bind:
    locals[expr.number] = import(*expr.operands[0]);
    return import(*expr.operands[1]);
  case Kind::Local:
    return locals[expr.number];
  }
  llvm_unreachable("unknown kind of expression");
}

Value ExprImporter::importLiteral(const Expr &literal) {
  Type type = valueTypeOf(b, literal.type);
  return isFloat(literal.type) ? b.real(type, literal.real)
                               : b.integer(type, literal.integer);
}

Value ExprImporter::choose(Value condition, Type type, bool eagerly,
                           Lazy ifTrue, Lazy ifFalse) {
  if (eagerly) {
    Value first = ifTrue();
    return b.select(condition, first, ifFalse());
  }
  auto branch = scf::IfOp::create(b, type, condition, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(b, ifTrue());
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, ifFalse());
  return branch.getResult(0);
}

Value ExprImporter::importApply(const Expr &expr) {
  using enum ast::Op;
  if (expr.op != Where && expr.op != And && expr.op != Or)
    return apply(b, expr.op, import(expr.operands));

  Value condition = import(*expr.operands[0]);
  auto second = [&] { return import(*expr.operands[1]); };
  auto last = [&] { return import(*expr.operands.back()); };
  auto decided = [&] { return b.integer(b.getI1Type(), expr.op == Or); };
  bool eagerly = llvm::all_of(llvm::drop_begin(expr.operands),
                              [&](const Expr *e) { return isHarmless(*e); });
  Type type = valueTypeOf(b, expr.type);
  if (expr.op == Where)
    return choose(condition, type, eagerly, second, last);
  if (eagerly)
    return apply(b, expr.op == And ? BitAnd : BitOr, {condition, second()});
  return expr.op == And ? choose(condition, type, eagerly, second, decided)
                        : choose(condition, type, eagerly, decided, second);
}

//===----------------------------------------------------------------------===//
// Reads
//===----------------------------------------------------------------------===//

Value ExprImporter::importRead(const Expr &read) {
  return fromStored(b,
                    b.load(tensors[read.number], import(read.operands), {},
                           read.bounds == ast::Bounds::Checked),
                    read.type);
}

/// \p padding as an element of type \p stored, if it is a literal that the
/// type holds exactly.
static TypedAttr asElement(Builder &b, const Expr &padding,
                           ElementType stored) {
  if (padding.kind != Kind::Literal)
    return {};
  Type type = storedTypeOf(b, stored);
  if (auto floatType = dyn_cast<FloatType>(type)) {
    APFloat value(padding.real);
    bool inexact = false;
    value.convert(floatType.getFloatSemantics(), APFloat::rmTowardZero,
                  &inexact);
    return inexact ? FloatAttr() : FloatAttr::get(type, value);
  }
  if (isFloat(padding.type))
    return padding.real == 0 && !std::signbit(padding.real)
               ? b.getZeroAttr(type)
               : TypedAttr();
  bool fits = stored == ElementType::Bool ? llvm::isUInt<1>(padding.integer)
              : stored == ElementType::U8
                  ? llvm::isUInt<8>(padding.integer)
                  : llvm::isIntN(type.getIntOrFloatBitWidth(), padding.integer);
  if (!fits)
    return {};
  return IntegerAttr::get(
      type, APInt(64, padding.integer).trunc(type.getIntOrFloatBitWidth()));
}

Value ExprImporter::importPaddedRead(const Expr &read) {
  Value tensor = tensors[read.number];
  ElementType stored = kernel.tensors[read.number].type;
  SmallVector<Value> subscripts = import(read.operands);
  auto loadPaddedWith = [&](Value padding) {
    Value element = fromStored(b, b.load(tensor, subscripts, padding), stored);
    return convert(b, element, stored, read.type);
  };
  if (TypedAttr element = asElement(b, *read.padding, stored))
    return loadPaddedWith(b.constant(element));

  Value inside = b.inside(subscripts, ein::declarationOf(tensor).getExtents());
  return choose(
      inside, valueTypeOf(b, read.type), isHarmless(*read.padding),
      [&] { return loadPaddedWith(b.zero(storedTypeOf(b, stored))); },
      [&] { return import(*read.padding); });
}

} // namespace heddle::import
