//===- Dependences.cpp - What a value is computed from --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Analysis/Dependences.h"

#include "Ein/Ein.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace heddle;

SmallVector<Value> heddle::inputsOf(Operation *op) {
  SmallVector<Value> inputs(op->getOperands());
  visitUsedValuesDefinedAbove(
      op->getRegions(), [&](OpOperand *use) { inputs.push_back(use->get()); });
  return inputs;
}

static void addToSlice(Operation *op, function_ref<bool(Value)> isGiven,
                       SetVector<Operation *> &slice) {
  if (!op || slice.contains(op))
    return;
  for (Value input : inputsOf(op))
    if (!isGiven(input))
      addToSlice(input.getDefiningOp(), isGiven, slice);
  slice.insert(op);
}

SetVector<Operation *>
heddle::backwardSlice(ArrayRef<Operation *> roots,
                      function_ref<bool(Value)> isGiven) {
  SetVector<Operation *> slice;
  for (Operation *root : roots)
    addToSlice(root, isGiven, slice);
  return slice;
}

void heddle::cloneSlice(OpBuilder &builder, ArrayRef<Operation *> roots,
                        Operation *scope, IRMapping &mapping) {
  auto isGiven = [&](Value value) {
    return mapping.contains(value) || !isDefinedInside(value, scope);
  };
  for (Operation *op : backwardSlice(roots, isGiven)) {
    // What an earlier clone mapped inside the op's regions must not be reused.
    op->walk([&](Block *block) {
      for (BlockArgument argument : block->getArguments())
        mapping.erase(argument);
    });
    builder.clone(*op, mapping);
  }
}

Value heddle::cloneSlice(OpBuilder &builder, Value value, Operation *scope,
                         IRMapping &mapping) {
  if (!mapping.contains(value) && isDefinedInside(value, scope))
    cloneSlice(builder, ArrayRef{value.getDefiningOp()}, scope, mapping);
  return mapping.lookupOrDefault(value);
}

bool heddle::dependsOnData(Value value) {
  return llvm::any_of(
      backwardSlice(value.getDefiningOp(), [](Value) { return false; }),
      [](Operation *op) {
        return op->walk([](ein::LoadOp) { return WalkResult::interrupt(); })
            .wasInterrupted();
      });
}

bool IndexUses::uses(Value value, Value index) {
  Operation *op = value.getDefiningOp();
  if (!op || value == index)
    return value == index;
  if (auto found = known.find({value, index}); found != known.end())
    return found->second;
  bool result = llvm::any_of(inputsOf(op),
                             [&](Value input) { return uses(input, index); });
  return known[{value, index}] = result;
}
