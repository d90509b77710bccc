//===- Rings.cpp - What the passes ask about rings ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rings.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

template <typename OpT>
static bool findOnly(scf::ForOp loop, OpT &found) {
  auto ops = loop.getOps<OpT>();
  if (!llvm::hasSingleElement(ops))
    return false;
  found = *ops.begin();
  return true;
}

std::optional<RingLoop> RingLoop::match(scf::ForOp loop) {
  RingLoop found{loop};
  if (!findOnly(loop, found.acquire) || !findOnly(loop, found.publish) ||
      !findOnly(loop, found.wait) || !findOnly(loop, found.release) ||
      found.wait.getPosition() != loop.getInductionVar())
    return std::nullopt;
  found.ring = found.wait.getRing().getDefiningOp<RingOp>();
  return found;
}

SmallVector<Operation *> RingLoop::fills() const {
  auto users = usersOf<Operation *>(ring);
  llvm::erase_if(users, [](Operation *op) {
    return !isa<WriteOp, CopyAsyncOp, CopyTmaOp>(op);
  });
  return users;
}

scf::ForOp warp::addCarriedValues(scf::ForOp loop, ValueRange inits,
                                  ValueRange yields) {
  IRRewriter rewriter(loop);
  auto yieldFn = [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
    return llvm::to_vector(yields);
  };
  return cast<scf::ForOp>(*loop.replaceWithAdditionalYields(
      rewriter, inits, /*replaceInitOperandUsesInLoop=*/false, yieldFn));
}

void warp::eraseDeadOps(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}
