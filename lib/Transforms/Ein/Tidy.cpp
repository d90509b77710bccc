//===- Tidy.cpp - Restores ein's conventions ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Transforms/Ein/Tidy.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;

void heddle::ein::tidy(KernelOp kernel) {
  Block *body = kernel.getBody();
  SmallVector<Operation *> constants;
  kernel.getBodyRegion().walk<WalkOrder::PreOrder, ReverseIterator>(
      [&](Operation *op) {
        if (isOpTriviallyDead(op)) {
          op->erase();
          return WalkResult::skip();
        }
        if (isa<arith::ConstantOp>(op))
          constants.push_back(op);
        return WalkResult::advance();
      });
  for (Operation *constant : constants)
    constant->moveBefore(body, body->begin());

  IRRewriter rewriter(kernel.getContext());
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
}
