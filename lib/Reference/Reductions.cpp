//===- Reductions.cpp - Loops, reductions and scans -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Evaluator.h"
#include "Planner.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Parallel.h"

using namespace heddle;
using namespace heddle::reference;
using ast::Expr;
using Reuse = ReductionPlan::Reuse;

Evaluator::Range Evaluator::rangeOf(unsigned index) {
  Integer lower = evaluateOnce(*kernel.indices[index].lower).integer();
  Integer upper = evaluateOnce(*kernel.indices[index].upper).integer();
  return {lower.value, upper.value, lower.isPoint() && upper.isPoint()};
}

bool Evaluator::forEachBatch(std::span<const unsigned> indices,
                             llvm::function_ref<void(Lanes)> visit) {
  if (!indices.empty())
    return forEachBatch(indices, rangeOf(indices.front()), visit);
  visit(Lanes());
  return true;
}

/// As above, with the outermost index over \p range.
bool Evaluator::forEachBatch(std::span<const unsigned> indices, Range range,
                             llvm::function_ref<void(Lanes)> visit) {
  bool isSure = range.isSure;
  while (range.length() > 0 && !execution.hasFailed()) {
    if (indices.size() > 1) {
      bind(indices.front(), range.lower++);
      isSure &= forEachBatch(indices.subspan(1), visit);
      continue;
    }
    auto count = int(std::min<uint64_t>(range.length(), Batch::capacity));
    visit({indices.front(), range.lower, count});
    range.lower += count;
  }
  return isSure;
}

Partial Evaluator::foldBatch(const Reducer &reducer, const Expr &term,
                             Lanes lanes) {
  bool dot = isDot(reducer, term);
  work += workOfTerm(dot) * lanes.count;
  Scratch a(*this), b(*this);
  if (!dot) {
    evaluate(term, lanes, *a);
    return reducer.fold(*a, lanes.first, lanes.count);
  }
  evaluate(*term.operands[0], lanes, *a);
  evaluate(*term.operands[1], lanes, *b);
  return reducer.dot(*a, *b, lanes.count);
}

Partial Evaluator::fold(const Reducer &reducer, const Expr &term,
                        std::span<const unsigned> indices, Range range) {
  Partial partial;
  partial.hasUnsureRange = !forEachBatch(indices, range, [&](Lanes lanes) {
    reducer.append(partial, foldBatch(reducer, term, lanes));
  });
  return partial;
}

/// The pieces do not depend on the number of threads, so neither do the bits.
Partial Evaluator::foldOnThreads(const Expr &expr, const ReductionPlan &plan,
                                 Range range) {
  std::vector<Partial> pieces(std::min<uint64_t>(range.length(), 256));
  uint64_t size = range.length() / pieces.size();
  uint64_t extra = range.length() % pieces.size();
  auto startOf = [&](uint64_t piece) {
    return int64_t(range.lower + piece * size + std::min(piece, extra));
  };
  llvm::parallelFor(0, pieces.size(), [&](size_t piece) {
    Evaluator helper(execution);
    helper.indexValues = indexValues;
    helper.locals = locals;
    helper.isSpeculating = isSpeculating;
    pieces[piece] =
        helper.fold(plan.reducer, *expr.operands[0], expr.indices,
                    {startOf(piece), startOf(piece + 1), range.isSure});
  });
  Partial partial;
  for (const Partial &piece : pieces)
    plan.reducer.append(partial, piece);
  return partial;
}

/// Starts from the longest \p saved result that \p range covers. Entry n holds
/// the n + 1 strides of terms that are nearest to the fixed bound.
Partial Evaluator::scan(const Expr &expr, const ReductionPlan &plan,
                        Range range, std::vector<Partial> &saved) {
  bool isPrefix = plan.reuse == Reuse::Prefix;
  auto extend = [&](size_t strides, uint64_t length) {
    uint64_t done = strides * scanStride;
    Range rest =
        isPrefix
            ? Range{int64_t(range.lower + done), int64_t(range.lower + length)}
            : Range{int64_t(range.upper - length), int64_t(range.upper - done)};
    Partial earlier = strides ? saved[strides - 1] : Partial();
    Partial later = fold(plan.reducer, *expr.operands[0], expr.indices, rest);
    if (!isPrefix)
      std::swap(earlier, later);
    plan.reducer.append(earlier, later);
    return earlier;
  };

  size_t strides = range.length() / scanStride;
  while (saved.size() < strides) {
    if (execution.hasFailed())
      return {};
    saved.push_back(extend(saved.size(), (saved.size() + 1) * scanStride));
  }
  Partial partial = extend(strides, range.length());
  partial.hasUnsureRange |= !range.isSure;
  return partial;
}

Partial Evaluator::reduce(const Expr &expr, const ReductionPlan &plan) {
  Range range = rangeOf(expr.indices.front());
  auto foldAll = [&] {
    constexpr double minParallelWork = 1 << 22;
    if (mayUseThreads && range.length() > 1 &&
        double(range.length()) * plan.workPerStep > minParallelWork)
      return foldOnThreads(expr, plan, range);
    return fold(plan.reducer, *expr.operands[0], expr.indices, range);
  };
  bool isShortScan =
      plan.reuse != Reuse::Whole && range.length() < 2 * scanStride;
  // A speculated result must not be kept, as its errors were ignored.
  if (plan.reuse == Reuse::None || isShortScan || isSpeculating)
    return foldAll();

  PartialCache::Key key;
  for (unsigned index : plan.key)
    key.push_back(indexValues[index]);
  std::shared_ptr<PartialCache::Entry> entry = plan.cache->lookup(key);
  std::scoped_lock lock(entry->lock);
  if (plan.reuse != Reuse::Whole)
    return scan(expr, plan, range, entry->partials);
  if (entry->partials.empty())
    entry->partials.push_back(foldAll());
  return entry->partials.front();
}

/// Reduces for one lane at a time; the lanes inside run over its own index.
void Evaluator::evaluateReduction(const Expr &expr, Lanes lanes, Batch &out) {
  const ReductionPlan &plan = execution.reductions.find(&expr)->second;
  Value empty = evaluateOnce(*expr.empty);
  bool varies =
      llvm::is_contained(execution.analysis.freeIndices(expr), lanes.index);
  out.reset(varies ? Batch::Form::Varying : Batch::Form::Uniform);
  for (int lane = 0; lane < (varies ? lanes.count : 1); ++lane) {
    if (lanes.index != Lanes::noIndex)
      bind(lanes.index, lanes.first + lane);
    out.set(lane, plan.reducer.finish(reduce(expr, plan), empty));
  }
}
