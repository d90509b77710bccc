//===- SimplifyWindows.cpp - Sliding windows and stencils -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Analysis/Contraction.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_SIMPLIFYWINDOWSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

constexpr int64_t maxTaps = 64, maxUnrolledOps = 1024;

/// Makes range \p number of \p reduce start at 0, if the host knows its length.
static void rebase(ReduceOp reduce, unsigned number) {
  Value lower = reduce.getLower()[number];
  LinearForm length = LinearForm(reduce.getUpper()[number]).add(lower, -1);
  if (isHostValue(lower) ||
      !llvm::all_of(llvm::make_first_range(length.terms), isHostValue))
    return;
  ScalarBuilder b(reduce.getLoc(), reduce->getParentOfType<StageOp>());
  Value upper = b.index(length.constant);
  for (auto [value, factor] : length.terms)
    upper = b.make<arith::AddIOp>(b.with<arith::MulIOp>(value, factor), upper);
  reduce.getLowerMutable()[number].set(b.index(0));
  reduce.getUpperMutable()[number].set(upper);

  b.setInsertionPointToStart(&reduce.getTerm().front());
  Value index = reduce.getTerm().getArgument(number);
  auto moved = arith::AddIOp::create(b, index, lower);
  index.replaceAllUsesExcept(moved, moved);
}

/// Whether a subscript in \p reduce adds one of its indices to the stage's.
static bool isStencil(ReduceOp reduce) {
  IndexUses uses;
  ValueRange outer =
      reduce->getParentOfType<StageOp>().getBody()->getArguments();
  return reduce
      .walk([&](LoadOp load) {
        return WalkResult(
            failure(llvm::any_of(load.getSubscripts(), [&](Value subscript) {
              return uses.usesAny(subscript, outer) &&
                     uses.usesAny(subscript, reduce.getTerm().getArguments()) &&
                     !dependsOnData(subscript);
            })));
      })
      .wasInterrupted();
}

static void unrollIfSmall(ReduceOp reduce) {
  SmallVector<int64_t> starts, lengths;
  int64_t taps = 1, size = 0;
  for (auto [lower, upper] :
       llvm::zip_equal(reduce.getLower(), reduce.getUpper())) {
    std::optional<int64_t> start = getConstantIntValue(lower),
                           end = getConstantIntValue(upper);
    if (!start || !end || *end <= *start ||
        uint64_t(*end) - *start > uint64_t(maxTaps / taps))
      return;
    starts.push_back(*start);
    taps *= lengths.emplace_back(*end - *start);
  }
  reduce.getTerm().walk(
      [&](Operation *op) { size += op->getNumRegions() ? maxUnrolledOps : 1; });
  if (taps * size > maxUnrolledOps || !isStencil(reduce) ||
      isContraction(reduce))
    return;

  ScalarBuilder b(reduce.getLoc(), reduce);
  SmallVector<Value> states(reduce.getInits());
  for (int64_t tap : llvm::seq(taps)) {
    SmallVector<Value> indices;
    for (auto [start, step] :
         llvm::zip_equal(starts, delinearize(tap, computeStrides(lengths))))
      indices.push_back(b.index(start + step));
    states.append(inlineCopy(b, reduce.getTerm().front(), indices));
    states = inlineCopy(b, reduce.getMerge().front(), states);
  }
  reduce->replaceAllUsesWith(states);
  reduce.erase();
}

namespace {
struct SimplifyWindows : impl::SimplifyWindowsPassBase<SimplifyWindows> {
  void runOnOperation() override {
    getOperation()->walk([](KernelOp kernel) {
      kernel.walk([](ReduceOp reduce) {
        auto stage = reduce->getParentOfType<StageOp>();
        if (!isUnsettled(stage) || !usesHeuristic(stage) ||
            isAnyMentioned(stage, stage.getIndices()) ||
            isAnyMentioned(stage, reduce.getIndices()))
          return;
        for (unsigned number : llvm::seq<unsigned>(reduce.getLower().size()))
          rebase(reduce, number);
        unrollIfSmall(reduce);
      });
      tidy(kernel);
    });
  }
};
} // namespace

} // namespace heddle::ein
