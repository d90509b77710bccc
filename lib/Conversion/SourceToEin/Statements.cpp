//===- Statements.cpp - Imports statements --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A scatter's running sums and an `inout`'s old values are temporaries with
// the name of the user's tensor, so that a bad subscript is reported under it.
//
//===----------------------------------------------------------------------===//

#include "Statements.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace heddle::import {

using ast::Expr;
using ast::Statement;

static bool updatesInPlace(const Statement &statement) {
  return statement.kind == Statement::Kind::Assign ||
         statement.kind == Statement::Kind::Accumulate;
}

namespace {
class StatementImporter {
public:
  StatementImporter(ScalarBuilder &b, ExprImporter &exprs,
                    const ast::Kernel &kernel, const Statement &statement)
      : b(b), exprs(exprs), kernel(kernel), statement(statement),
        tensor(kernel.tensors[statement.tensor]),
        valueType(statement.value->type),
        target(exprs.tensors[statement.tensor]),
        extents(ein::declarationOf(target).getExtents()) {}

  /// \p later are the statements that run after this one.
  void run(ArrayRef<const Statement *> later);

private:
  using PointBody = function_ref<void(ValueRange subscripts, Value value)>;

  bool readsWhere(const Statement &reader, Predicate predicate) const;
  bool needsSnapshot(ArrayRef<const Statement *> later) const;
  bool addsAtomically() const;
  bool isChecked() const { return statement.bounds == ast::Bounds::Checked; }

  void define();
  void scatter();
  void fill(StringRef suffix, Value destination,
            function_ref<Value(ValueRange)> element);
  void forEachPoint(PointBody body);
  Value widen(Value element);
  Value narrow(Value value);

  ScalarBuilder &b;
  ExprImporter &exprs;
  const ast::Kernel &kernel;
  const Statement &statement;
  const ast::Tensor &tensor;
  ElementType valueType;
  Value target;
  SmallVector<Value> extents;
};
} // namespace

/// Whether \p reader has a read of the target of which \p predicate holds.
bool StatementImporter::readsWhere(const Statement &reader,
                                   Predicate predicate) const {
  SmallVector<const Expr *> roots{reader.value};
  llvm::append_range(roots, reader.subscripts);
  for (unsigned number : reader.indices)
    roots.append({kernel.indices[number].lower, kernel.indices[number].upper});
  return llvm::any_of(roots, [&](const Expr *root) {
    return contains(kernel, *root, [&](const Expr &part) {
      return part.kind == Expr::Kind::Read && part.number == statement.tensor &&
             predicate(part);
    });
  });
}

bool StatementImporter::addsAtomically() const {
  return statement.kind == Statement::Kind::Scatter ||
         (statement.kind == Statement::Kind::Accumulate && !statement.distinct);
}

/// Whether some read could see an element after its update.
bool StatementImporter::needsSnapshot(ArrayRef<const Statement *> later) const {
  for (const Statement *reader : later)
    if (readsWhere(*reader, [](const Expr &) { return true; }))
      return true;
  if (addsAtomically() && valueType != tensor.type)
    return false; // The sums are kept apart until every read is done.
  return readsWhere(statement, [&](const Expr &read) {
    return !statement.distinct ||
           !llvm::equal(read.operands, statement.subscripts,
                        [&](const Expr *x, const Expr *y) {
                          return toString(*x, kernel) == toString(*y, kernel);
                        });
  });
}

Value StatementImporter::widen(Value element) {
  return convert(b, fromStored(b, element, tensor.type), tensor.type,
                 valueType);
}

Value StatementImporter::narrow(Value value) {
  return toStored(b, convert(b, value, valueType, tensor.type), tensor.type);
}

/// A stage that the user did not write, which defines all of \p destination.
/// Its indices have names that no directive can mention.
void StatementImporter::fill(StringRef suffix, Value destination,
                             function_ref<Value(ValueRange)> element) {
  SmallVector<StringRef> names;
  for (size_t dimension = 0; dimension < extents.size(); ++dimension)
    names.push_back(b.getStringAttr("dim." + Twine(dimension)));
  ein::StageOp stage = b.stage(tensor.name + suffix, names, extents);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(stage.getBody());
  ValueRange point = stage.getBody()->getArguments();
  b.store(element(point), destination, point);
}

void StatementImporter::define() {
  SmallVector<StringRef> names;
  for (unsigned number : statement.indices)
    names.push_back(kernel.indices[number].name);
  ein::StageOp stage = b.stage(tensor.name, names, extents);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(stage.getBody());
  ValueRange point = stage.getBody()->getArguments();
  for (auto [number, argument] : llvm::zip(statement.indices, point))
    exprs.indices[number] = argument;
  b.store(narrow(exprs.import(*statement.value)), target, point);
}

/// The ranges that the host knows are the stage's; the others are loops.
void StatementImporter::forEachPoint(PointBody body) {
  SmallVector<unsigned> parallel, serial;
  SmallVector<StringRef> names;
  SmallVector<Value> lengths;
  for (unsigned number : statement.indices) {
    const ast::Index &index = kernel.indices[number];
    if (!dependsOnlyOnSizes(kernel, *index.lower) ||
        !dependsOnlyOnSizes(kernel, *index.upper)) {
      serial.push_back(number);
      continue;
    }
    parallel.push_back(number);
    names.push_back(index.name);
    lengths.push_back(exprs.importLength(number));
  }

  ein::StageOp stage = b.stage(tensor.name, names, lengths);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(stage.getBody());
  for (auto [number, argument] :
       llvm::zip(parallel, stage.getBody()->getArguments()))
    exprs.indices[number] = b.make<arith::AddIOp>(
        argument, exprs.importBound(*kernel.indices[number].lower));
  for (unsigned number : serial) {
    Value lower = exprs.importBound(*kernel.indices[number].lower);
    Value upper = exprs.importBound(*kernel.indices[number].upper);
    auto loop = scf::ForOp::create(b, lower, upper, b.index(1));
    exprs.indices[number] = loop.getInductionVar();
    b.setInsertionPointToStart(loop.getBody());
  }
  SmallVector<Value> subscripts = exprs.import(statement.subscripts);
  body(subscripts, exprs.import(*statement.value));
}

void StatementImporter::scatter() {
  Type sumType = valueTypeOf(b, valueType);
  Value sums = valueType == tensor.type
                   ? target
                   : b.temporary(tensor.name, sumType, extents);
  if (!updatesInPlace(statement))
    fill("_zero", sums, [&](ValueRange) { return b.zero(sumType); });
  else if (sums != target)
    fill("_widen", sums,
         [&](ValueRange point) { return widen(b.load(target, point)); });

  forEachPoint([&](ValueRange subscripts, Value value) {
    ein::StoreOp::create(b, value, sums, subscripts, /*accumulate=*/true,
                         isChecked());
  });

  if (sums == target)
    return;
  fill("_round", target, [&](ValueRange point) {
    Value sum = b.load(sums, point);
    if (!updatesInPlace(statement))
      return narrow(sum);
    // A saturating cast would change an infinity that nothing was added to.
    Value old = b.load(target, point);
    Value untouched = apply(b, ast::Op::Equal, {sum, widen(old)});
    return b.select(untouched, old, narrow(sum));
  });
}

void StatementImporter::run(ArrayRef<const Statement *> later) {
  b.setLoc(exprs.locate(statement.location));
  if (updatesInPlace(statement) && needsSnapshot(later)) {
    Value old = b.temporary(tensor.name, storedTypeOf(b, tensor.type), extents);
    fill("_old", old, [&](ValueRange point) { return b.load(target, point); });
    exprs.tensors[statement.tensor] = old;
  }

  if (addsAtomically())
    return scatter();
  if (!updatesInPlace(statement))
    return define();
  forEachPoint([&](ValueRange subscripts, Value value) {
    if (statement.kind == Statement::Kind::Accumulate) {
      Value old = widen(b.load(target, subscripts, {}, isChecked()));
      value = apply(b, ast::Op::Add, {old, value});
    }
    b.store(narrow(value), target, subscripts, isChecked());
  });
}

void importStatements(ScalarBuilder &b, ExprImporter &exprs,
                      const ast::Kernel &kernel) {
  // Nothing reads an `inout`'s new values, so updating it last saves a copy.
  SmallVector<const Statement *> order, updates;
  for (const Statement &statement : kernel.statements)
    (updatesInPlace(statement) ? updates : order).push_back(&statement);
  order.append(updates);
  for (auto [position, statement] : llvm::enumerate(order))
    StatementImporter(b, exprs, kernel, *statement)
        .run(ArrayRef(order).drop_front(position + 1));
}

} // namespace heddle::import
