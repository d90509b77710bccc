//===- SpreadScatters.cpp - Copies for crowded scatters -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Analysis/Integers.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_SPREADSCATTERSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

/// This many sums keep all of the L2 cache's slices busy.
constexpr double enoughSums = 1 << 17;
/// The additions that each sum must get, to repay clearing and reading it.
constexpr double additionsPerSum = 16;
/// A whole number of tiles, so that each block adds to one copy.
constexpr int64_t runLength = 2048;

static double typicalVolumeOf(ValueRange extents) {
  double volume = 1;
  for (Value extent : extents)
    volume *=
        double(std::max<int64_t>(IntegerAnalysis().typicalValueOf(extent), 1));
  return volume;
}

static void spread(StoreOp store) {
  auto stage = store->getParentOfType<StageOp>();
  TensorOp target = declarationOf(store.getTensor());
  double size = typicalVolumeOf(target.getExtents()),
         points = typicalVolumeOf(stage.getExtents());
  auto count = int64_t(llvm::bit_floor(uint64_t(
      std::min({enoughSums, points / additionsPerSum, 1024 * size}) / size)));
  if (count < 8 || target.getPlacement() || stage.getExtents().empty() ||
      !isUnsettled(stage) || !usesHeuristic(stage))
    return;

  ScalarBuilder b(store.getLoc(), stage);
  // Adding -0 changes no element at all.
  Type type = store.getValue().getType();
  Value zero = type.isInteger() ? b.zero(type) : b.real(type, -0.0),
        none = b.index(0), copyCount = b.index(count);
  SmallVector<Value> extents{copyCount};
  llvm::append_range(extents, target.getExtents());
  // With the target's name, a bad subscript is still reported under it.
  Value copies = declareSpill(b, target.getName(), zero.getType(), extents,
                              Placement::Store);
  b.store(zero, copies, openStage(b, target.getName() + "_clear", extents));

  // The longest index says most about which block a point is in.
  auto lengths = llvm::map_to_vector(
      stage.getExtents(), [](Value extent) { return typicalVolumeOf(extent); });
  const double *longest = llvm::max_element(lengths);
  b.setInsertionPoint(store);
  Value run = b.with<FloorDivOp>(
      stage.getBody()->getArgument(longest - lengths.begin()),
      *longest >= double(runLength * count) ? runLength : 1);
  SmallVector<Value> subscripts{b.make<ModOp>(run, copyCount)};
  llvm::append_range(subscripts, store.getSubscripts());
  StoreOp::create(b, store.getValue(), copies, subscripts, /*accumulate=*/true,
                  store.getChecked());
  store.erase();

  b.setInsertionPointAfter(stage);
  ValueRange point =
      openStage(b, target.getName() + "_gather", target.getExtents());
  auto add = [&](Value x, Value y) {
    return zero.getType().isInteger() ? b.make<arith::AddIOp>(x, y)
                                      : b.make<arith::AddFOp>(x, y);
  };
  ReduceOp total = b.reduce({"copy.part"}, none, copyCount, zero);
  b.store(add(b.load(target, point), total.getResult(0)), target, point);
  b.setInsertionPointToStart(&total.getTerm().front());
  subscripts.assign({total.getTerm().getArgument(0)});
  llvm::append_range(subscripts, point);
  YieldOp::create(b, b.load(copies, subscripts));
  b.setInsertionPointToStart(&total.getMerge().front());
  YieldOp::create(
      b, add(total.getMerge().getArgument(0), total.getMerge().getArgument(1)));
}

namespace {
struct SpreadScatters : impl::SpreadScattersPassBase<SpreadScatters> {
  void runOnOperation() override {
    getOperation()->walk([](KernelOp kernel) {
      SmallVector<StoreOp> scatters;
      kernel.walk([&](StoreOp store) {
        if (store.getAccumulate())
          scatters.push_back(store);
      });
      llvm::for_each(scatters, spread);
      tidy(kernel);
    });
  }
};
} // namespace

} // namespace heddle::ein
