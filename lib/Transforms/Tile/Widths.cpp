//===- Widths.cpp - How much one access can move --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Widths.h"

#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;

static int64_t widestRun(const Access &access, int64_t vector,
                         IntegerAnalysis &integers) {
  std::optional<unsigned> axis = access.contiguousAxis();
  auto breaksRuns = [&](Value operand) {
    return operand && isTile(operand) && typeOf(operand).getDimSize(*axis) > 1;
  };
  if (!axis || breaksRuns(access.mask) ||
      llvm::any_of(access.origin, breaksRuns))
    return 1;
  ein::TensorType type = access.tensor.getType();
  unsigned unit = *type.getUnit();
  int64_t run = std::min<int64_t>(type.getAlign(), maxAccessBytes) /
                bytesOf(type.getElementType());
  run = std::gcd(run, integers.divisorOf(access.origin[unit]));
  if (access.masked[unit] || access.shift[unit])
    run = std::gcd(run,
                   integers.divisorOf(
                       ein::declarationOf(access.tensor).getExtents()[unit]));
  return std::min<int64_t>(run, llvm::bit_floor(uint64_t(vector)));
}

void tile::chooseWidths(LaunchOp launch) {
  IntegerAnalysis integers;
  int64_t vector = launch.getSchedule().getVector().value_or(1);
  launch.walk([&](Operation *op) {
    if (auto scatter = dyn_cast<ScatterOp>(op);
        scatter && scatter.getAccumulate())
      return;
    TypeSwitch<Operation *>(op).Case<LoadOp, StoreOp, GatherOp, ScatterOp>(
        [&](auto access) {
          access.setWidth(widestRun(Access(access), vector, integers));
        });
  });
}
