//===- Hoisting.cpp - Giving a reduction a stage of its own ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Hoisting.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace heddle::ein {

/// The number of values of \p index. Where it can be, that is the very value
/// of a dimension.
static Value buildExtent(ScalarBuilder &b, const Index &index) {
  if (index.startsAtZero() &&
      llvm::any_of(index.upper.getUsers(), llvm::IsaPred<TensorOp, StageOp>))
    return index.upper;
  return b.with<arith::MaxSIOp>(b.make<arith::SubIOp>(index.upper, index.lower),
                                0);
}

Hoisting::Hoisting(ReduceOp reduce)
    : reduce(reduce), slice(reduce),
      needsGuard(slice.anyOp(mayFault) || slice.anyOp(loopsOverData)) {
  for (const Index &index : indicesAround(reduce))
    (slice.uses(index.value) ? used : ignored).push_back(index);
}

bool Hoisting::isPossible() const {
  auto areOnHost = [](ArrayRef<Index> indices) {
    return llvm::all_of(indices, std::mem_fn(&Index::hasHostRange));
  };
  return used.size() == slice.countArguments() && areOnHost(used) &&
         (!needsGuard || (areOnHost(ignored) && !isConditional(reduce)));
}

bool Hoisting::bringsReductions() const {
  return slice.anyOp(
      [&](Operation *op) { return op != reduce && isa<ReduceOp>(op); });
}

Value buildHasPoints(ScalarBuilder &b, ArrayRef<Index> indices) {
  Value runs = b.integer(b.getI1Type(), 1);
  for (const Index &index : indices)
    runs =
        b.make<arith::AndIOp>(b.compare(arith::CmpIPredicate::sgt, index.upper,
                                        index.lower ? index.lower : b.index(0)),
                              runs);
  return runs;
}

ValueRange buildOnlyIf(ScalarBuilder &b, Value condition, TypeRange types,
                       function_ref<Operation *()> body) {
  auto guard = scf::IfOp::create(b, types, condition,
                                 /*withElseRegion=*/true);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(guard.thenBlock());
  scf::YieldOp::create(b, body()->getResults());
  b.setInsertionPointToStart(guard.elseBlock());
  scf::YieldOp::create(b,
                       llvm::map_to_vector(guard.getResultTypes(),
                                           [&](Type t) { return b.zero(t); }));
  return guard.getResults();
}

StageOp Hoisting::apply() {
  auto reader = reduce->getParentOfType<StageOp>();
  std::string name = (reader.getName() + "_" + reduce.getIndexName(0)).str();
  ScalarBuilder b(reduce.getLoc(), reader);

  SmallVector<StringRef> names;
  SmallVector<Value> starts, extents;
  for (const Index &index : used) {
    names.push_back(index.name);
    starts.push_back(index.lower ? index.lower : b.index(0));
    extents.push_back(buildExtent(b, index));
  }
  SmallVector<Value> tensors;
  for (Value result : reduce.getResults())
    tensors.push_back(result.use_empty()
                          ? Value()
                          : declareSpill(b, name, result.getType(), extents,
                                         Placement::Hoisted));

  StageOp stage = b.stage(name, names, extents);
  b.setInsertionPointToStart(stage.getBody());
  ValueRange point = stage.getBody()->getArguments();
  IRMapping mapping;
  for (auto [index, position, start] : llvm::zip(used, point, starts))
    mapping.map(index.value, b.make<arith::AddIOp>(position, start));
  auto copy = [&] { return slice.clone(b, mapping); };
  ValueRange results = isGuarded() ? buildOnlyIf(b, buildHasPoints(b, ignored),
                                                 reduce.getResultTypes(), copy)
                                   : copy()->getResults();
  for (auto [result, tensor] : llvm::zip(results, tensors))
    if (tensor)
      spill(b, result, tensor, point);
  if (!needsGuard)
    padUnprovenLoads(stage);

  b.setInsertionPoint(reduce);
  SmallVector<Value> subscripts;
  for (auto [index, start] : llvm::zip(used, starts))
    subscripts.push_back(b.make<arith::SubIOp>(index.value, start));
  for (auto [result, tensor] : llvm::zip(reduce.getResults(), tensors))
    if (tensor)
      result.replaceAllUsesWith(
          reload(b, result.getType(), tensor, subscripts));
  reduce.erase();
  return stage;
}

} // namespace heddle::ein
