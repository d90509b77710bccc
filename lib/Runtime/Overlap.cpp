//===- Overlap.cpp - Whether views share memory ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Overlap.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

using namespace heddle;

static int64_t addressOf(const TensorView &view) {
  return reinterpret_cast<intptr_t>(view.data);
}

bool heddle::isAddressable(const TensorView &view) {
  if (view.isEmpty())
    return true;
  int64_t room = addressLimit / byteSizeOf(view.type);
  for (size_t d = 0; d < view.shape.size(); ++d) {
    int64_t reach = 0;
    if (__builtin_mul_overflow(view.strides[d], view.shape[d] - 1, &reach) ||
        reach > room || reach < -room)
      return false;
    room -= std::abs(reach);
  }
  return addressOf(view) >= 0 && addressOf(view) < addressLimit;
}

bool heddle::isSameView(const TensorView &a, const TensorView &b) {
  if (a.data != b.data || a.shape != b.shape ||
      byteSizeOf(a.type) != byteSizeOf(b.type))
    return false;
  for (size_t d = 0; d < a.shape.size(); ++d)
    if (a.usesStride(d) && a.strides[d] != b.strides[d])
      return false;
  return true;
}

namespace {
/// The greatest number of steps of each length in bytes, longest first.
using Steps = std::map<int64_t, int64_t, std::greater<>>;

/// Decides whether some steps add up to a distance. That is hard in general,
/// so the search answers yes when its budget runs out.
class StepSearch {
public:
  explicit StepSearch(const Steps &steps) : steps(steps) {}
  bool reaches(int64_t distance) { return reaches(steps.begin(), distance); }

private:
  bool reaches(Steps::const_iterator step, int64_t distance) {
    if (step == steps.end())
      return distance == 0;
    auto [length, limit] = *step++;
    int64_t rest = std::accumulate(
        step, steps.end(), int64_t(0),
        [](int64_t sum, auto next) { return sum + next.first * next.second; });
    for (int64_t count = std::min(limit, distance / length);
         count >= 0 && distance - count * length <= rest; --count)
      if (--budget < 0 || reaches(step, distance - count * length))
        return true;
    return false;
  }

  const Steps &steps;
  int budget = 100000;
};
} // namespace

/// Adds the steps that lead from the first byte of \p view to all its others.
static ByteRange addSteps(const TensorView &view, Steps &steps) {
  int64_t bytes = byteSizeOf(view.type);
  ByteRange range = {addressOf(view), addressOf(view) + bytes - 1};
  steps[1] += bytes - 1;
  for (size_t d = 0; d < view.shape.size(); ++d) {
    if (!view.usesStride(d) || view.strides[d] == 0)
      continue;
    int64_t stride = view.strides[d] * bytes;
    (stride < 0 ? range.first : range.last) += stride * (view.shape[d] - 1);
    steps[std::abs(stride)] += view.shape[d] - 1;
  }
  return range;
}

ByteRange heddle::rangeOf(const TensorView &view) {
  Steps steps;
  return addSteps(view, steps);
}

bool heddle::mayOverlap(const TensorView &a, const TensorView &b) {
  if (a.isEmpty() || b.isEmpty())
    return false;
  Steps steps;
  ByteRange rangeA = addSteps(a, steps);
  ByteRange rangeB = addSteps(b, steps);
  if (rangeA.last < rangeB.first || rangeB.last < rangeA.first)
    return false;
  // A shared byte is some steps up from a's first and some down from b's last.
  return StepSearch(steps).reaches(rangeB.last - rangeA.first);
}

bool heddle::mayOverlapItself(const TensorView &view) {
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t d = 0; d < view.shape.size(); ++d)
    if (view.usesStride(d))
      axes.emplace_back(std::abs(view.strides[d]), view.shape[d]);
  std::ranges::sort(axes);
  int64_t reach = 0;
  for (auto [stride, extent] : axes) {
    if (stride <= reach)
      return true;
    reach += stride * (extent - 1);
  }
  return false;
}
