//===- Webs.cpp - Tiles that must share a layout --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Webs.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace heddle;

static void addCarried(scf::ForOp loop, unsigned number,
                       SetVector<Value> &web) {
  web.insert_range(
      ArrayRef<Value>{loop.getInitArgs()[number], loop.getRegionIterArg(number),
                      loop.getYieldedValues()[number], loop.getResult(number)});
}

static void addTied(Operation *op, SetVector<Value> &web) {
  if (isa<tile::MapOp>(op))
    web.insert_range(op->getOperands());
  else
    web.insert(tile::accumulatorOf(op).get());
  web.insert(op->getResult(0));
}

SetVector<Value> tile::webOf(Value seed) {
  SetVector<Value> web;
  web.insert(seed);
  for (size_t next = 0; next < web.size(); ++next) {
    Value tile = web[next];
    if (auto result = dyn_cast<OpResult>(tile)) {
      if (auto loop = dyn_cast<scf::ForOp>(result.getOwner()))
        addCarried(loop, result.getResultNumber(), web);
      else if (isa<MapOp>(result.getOwner()) ||
               isContraction(result.getOwner()))
        addTied(result.getOwner(), web);
    } else if (auto loop =
                   dyn_cast<scf::ForOp>(tile.getParentBlock()->getParentOp())) {
      addCarried(loop, cast<BlockArgument>(tile).getArgNumber() - 1, web);
    }

    for (OpOperand &use : tile.getUses()) {
      Operation *user = use.getOwner();
      if (auto loop = dyn_cast<scf::ForOp>(user))
        addCarried(loop, use.getOperandNumber() - loop.getNumControlOperands(),
                   web);
      else if (isa<scf::YieldOp>(user) && isa<scf::ForOp>(user->getParentOp()))
        addCarried(cast<scf::ForOp>(user->getParentOp()),
                   use.getOperandNumber(), web);
      else if (isa<MapOp>(user) ||
               (isContraction(user) && &use == &accumulatorOf(user)))
        addTied(user, web);
    }
  }
  return web;
}

void tile::assignLayout(Value seed, const Layout &layout) {
  for (Value tile : webOf(seed))
    tile.setType(tileType(typeOf(tile).getElementType(), layout));
}
