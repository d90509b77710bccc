//===- Reductions.cpp - Imports reductions --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ExprImporter.h"

#include <cmath>

using namespace mlir;

namespace heddle::import {

using ast::Expr;
using ast::Op;

/// How many of the first indices of \p over form a box.
size_t ExprImporter::countIndependent(ArrayRef<unsigned> over) const {
  // A read in a bound may be valid only if the earlier ranges are not empty.
  auto mustNest = [&](const Expr &part) {
    return part.kind == Expr::Kind::Read ||
           (part.kind == Expr::Kind::Index &&
            llvm::is_contained(over, part.number));
  };
  const auto *end = llvm::find_if(over.drop_front(), [&](unsigned number) {
    const ast::Index &index = kernel.indices[number];
    return contains(kernel, *index.lower, mustNest) ||
           contains(kernel, *index.upper, mustNest);
  });
  return end - over.begin();
}

ExprImporter::States ExprImporter::reduce(ArrayRef<unsigned> over,
                                          const Monoid &monoid,
                                          function_ref<States()> term) {
  if (over.empty())
    return term();
  ArrayRef<unsigned> box = over.take_front(countIndependent(over));
  SmallVector<StringRef> names;
  SmallVector<Value> lower, upper;
  for (unsigned number : box) {
    names.push_back(kernel.indices[number].name);
    lower.push_back(importBound(*kernel.indices[number].lower));
    upper.push_back(importBound(*kernel.indices[number].upper));
  }
  ein::ReduceOp op = b.reduce(names, lower, upper, monoid.identity);

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(&op.getTerm().front());
  for (auto [number, argument] : llvm::zip(box, op.getTerm().getArguments()))
    indices[number] = argument;
  ein::YieldOp::create(b, reduce(over.drop_front(box.size()), monoid, term));

  b.setInsertionPointToStart(&op.getMerge().front());
  ValueRange states = op.getMerge().getArguments();
  size_t count = monoid.identity.size();
  ein::YieldOp::create(
      b, monoid.merge(states.take_front(count), states.take_back(count)));
  return op.getResults();
}

/// A reduction with one state, which \p op merges.
Value ExprImporter::fold(ArrayRef<unsigned> over, Op op, Value identity,
                         Lazy term) {
  auto merge = [&](ValueRange x, ValueRange y) {
    return States{apply(b, op, {x[0], y[0]})};
  };
  return reduce(over, {{identity}, merge}, [&] { return States{term()}; })[0];
}

Value ExprImporter::importMean(const Expr &expr) {
  ArrayRef<unsigned> over = expr.indices;
  Value sum = fold(over, Op::Add, b.zero(valueTypeOf(b, expr.type)),
                   [&] { return import(*expr.operands[0]); });

  // Only the innermost box can be counted without a loop.
  ArrayRef<unsigned> box = over;
  while (countIndependent(box) < box.size())
    box = box.drop_front();
  Value count = fold(over.drop_back(box.size()), Op::Add, b.index(0), [&] {
    Value volume = b.index(1);
    for (unsigned number : box)
      volume = b.make<arith::MulIOp>(importLength(number), volume);
    return volume;
  });
  return b.make<arith::DivFOp>(sum,
                               convert(b, count, ElementType::I64, expr.type));
}

static Value buildWorst(ScalarBuilder &b, Type type, Op better) {
  if (isa<FloatType>(type))
    return b.real(type, better == Op::Greater ? -INFINITY : INFINITY);
  APInt lowest = APInt::getSignedMinValue(type.getIntOrFloatBitWidth());
  return b.integer(type, better == Op::Greater ? lowest : ~lowest);
}

/// Whether \p x is strictly better than \p y. NaN is best.
static Value buildBeats(ScalarBuilder &b, Op better, Value x, Value y) {
  Value beats = apply(b, better, {x, y});
  if (!isa<FloatType>(x.getType()))
    return beats;
  beats = b.make<arith::OrIOp>(beats, b.isNaN(x));
  return b.make<arith::AndIOp>(beats, apply(b, Op::Equal, {y, y}));
}

/// The states are the best value and its index. Ties go to the lower index, so
/// the terms may be merged in any order.
Value ExprImporter::importArgBest(const Expr &expr) {
  const Expr &body = *expr.operands[0];
  Op better = expr.reduction == ast::Reduction::ArgMax ? Op::Greater : Op::Less;
  auto merge = [&](ValueRange x, ValueRange y) {
    Value yBeats = buildBeats(b, better, y[0], x[0]);
    Value xHolds = buildBeats(b, better, x[0], y[0]);
    xHolds = b.make<arith::OrIOp>(xHolds, apply(b, Op::Less, {x[1], y[1]}));
    xHolds = b.make<arith::AndIOp>(xHolds, apply(b, Op::Not, yBeats));
    return States{b.select(xHolds, x[0], y[0]), b.select(xHolds, x[1], y[1])};
  };
  // Not -1, which a range may hold.
  Value none = b.index(INT64_MAX);
  Value worst = buildWorst(b, valueTypeOf(b, body.type), better);
  Value best = reduce(expr.indices, {{worst, none}, merge}, [&] {
    return States{import(body), indices[expr.indices[0]]};
  })[1];
  Value isEmpty = apply(b, Op::Equal, {best, none});
  return b.select(isEmpty, import(*expr.empty), best);
}

Value ExprImporter::importReduce(const Expr &expr) {
  auto foldWith = [&](Op op) {
    return fold(expr.indices, op, import(*expr.empty),
                [&] { return import(*expr.operands[0]); });
  };
  switch (expr.reduction) {
  case ast::Reduction::Sum:
    return foldWith(Op::Add);
  case ast::Reduction::Prod:
    return foldWith(Op::Mul);
  case ast::Reduction::Max:
    return foldWith(Op::Max);
  case ast::Reduction::Min:
    return foldWith(Op::Min);
  case ast::Reduction::Any:
    return foldWith(Op::BitOr);
  case ast::Reduction::All:
    return foldWith(Op::BitAnd);
  case ast::Reduction::Mean:
    return importMean(expr);
  case ast::Reduction::ArgMax:
  case ast::Reduction::ArgMin:
    return importArgBest(expr);
  }
  llvm_unreachable("unknown reduction");
}

} // namespace heddle::import
