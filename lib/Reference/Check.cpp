//===- Check.cpp - Compare results with the reference ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Reference/Check.h"

#include "Evaluator.h"
#include "Sample.h"
#include "heddle/Tensors/Fill.h"
#include "heddle/Tensors/Text.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;
using namespace heddle::reference;

namespace {
/// How one element stands against its estimate.
struct Verdict {
  double actual = 0;
  double expected = 0;
  /// The distance to the end of the interval on the actual value's side.
  double bound = 0;
  double ratio = 0;
  bool isRight = true;
  bool isUnbounded = false;
};
} // namespace

static Verdict judgeFloat(double actual, Real expected) {
  Verdict verdict{actual, expected.value};
  if (isUnbounded(expected)) {
    verdict.bound = infinity;
    verdict.isUnbounded = true;
    return verdict;
  }
  if (actual == expected.value ||
      (std::isnan(actual) && std::isnan(expected.value)))
    return verdict;
  verdict.isRight = expected.low <= actual && actual <= expected.high;
  double end = actual < expected.value ? expected.low : expected.high;
  verdict.bound = expected.isPoint() ? 0 : std::abs(end - expected.value);
  verdict.ratio = std::abs(actual - expected.value) / verdict.bound;
  if (std::isnan(verdict.ratio))
    verdict.ratio = verdict.isRight ? 1 : infinity;
  return verdict;
}

static Verdict judgeInteger(ElementType type, int64_t actual,
                            Integer expected) {
  auto distanceTo = [&](int64_t x) {
    return double(uint64_t(std::max(x, expected.value)) -
                  uint64_t(std::min(x, expected.value)));
  };
  double bound =
      distanceTo(actual < expected.value ? expected.low : expected.high);
  return {.actual = double(actual),
          .expected = double(expected.value),
          .bound = bound,
          .ratio = actual == expected.value ? 0 : distanceTo(actual) / bound,
          .isRight = expected.low <= actual && actual <= expected.high,
          .isUnbounded = type != ElementType::Bool &&
                         expected.low == lowestOf(type) &&
                         expected.high == highestOf(type)};
}

/// Whether a kernel that wrote the element could have written the poison.
static bool mayBePoison(ElementType type, const Verdict &verdict) {
  if (isFloat(type))
    return std::isnan(verdict.expected);
  if (type == ElementType::Bool)
    return false;
  return verdict.isRight && (byteSizeOf(type) == 1 || verdict.ratio == 0);
}

namespace {
/// Checks one result or `inout`, and adds to a report.
class TensorChecker {
public:
  TensorChecker(Execution &execution, unsigned tensor, const TensorView &output,
                const CheckOptions &options, CheckReport &report)
      : execution(execution), tensor(tensor), state(execution.tensors[tensor]),
        output(output), options(options), report(report),
        numElements(countElements(output.shape)), wasPoisoned(!state.memory) {}

  void run() {
    report.elements += numElements;
    if (numElements == 0)
      return;
    if (wasPoisoned)
      findUnwritten();
    // A scatter has been evaluated in full already.
    if (state.table || state.work <= options.exhaustiveWork ||
        numElements <= int64_t(2) * Sample::tileSize)
      execution.forEachBlock(
          tensor, [&](auto position, int count, const Batch &expected) {
            compareRow(position, count, expected);
          });
    else
      compareSample();
    for (auto &[position, comparison] : firstMismatches)
      if (report.mismatches.size() < options.maxMismatches)
        report.mismatches.push_back(comparison);
  }

private:
  Verdict judge(const char *element, Value expected) const {
    if (isFloat(output.type))
      return judgeFloat(loadElement<double>(output.type, element),
                        expected.real());
    return judgeInteger(output.type, loadElement<int64_t>(output.type, element),
                        expected.integer());
  }

  Comparison describe(std::span<const int64_t> position, int lane,
                      const Verdict &verdict) const {
    Comparison comparison{execution.kernel.tensors[tensor].name,
                          {position.begin(), position.end()},
                          verdict.actual,
                          verdict.expected,
                          verdict.bound};
    if (!position.empty())
      comparison.position.back() += lane;
    return comparison;
  }

  /// The caller holds the lock.
  void addMismatch(const Comparison &comparison) {
    ++report.mismatched;
    report.unwritten += comparison.unwritten;
    firstMismatches.emplace(comparison.position, comparison);
    if (firstMismatches.size() > options.maxMismatches)
      firstMismatches.erase(std::prev(firstMismatches.end()));
  }

  /// The caller holds the lock. Of equal errors the first stays, whichever
  /// thread finds it.
  void offerWorst(double ratio, const Comparison &comparison) {
    bool winsTie = report.worst && report.worst->tensor == comparison.tensor &&
                   comparison.position < report.worst->position;
    if (ratio > report.worstRatio || (ratio == report.worstRatio && winsTie)) {
      report.worstRatio = ratio;
      report.worst = comparison;
    }
  }

  void compareRow(std::span<const int64_t> position, int count,
                  const Batch &expected) {
    llvm::SmallVector<Verdict, Sample::tileSize> verdicts(count);
    const char *element = addressOf(output, position);
    int64_t stride = innerByteStride(output), unbounded = 0;
    int worst = 0;
    for (int lane = 0; lane < count; ++lane, element += stride) {
      // findUnwritten has judged what holds the poison.
      if (!wasPoisoned || !isPoison(output.type, element))
        verdicts[lane] = judge(element, expected.at(lane));
      unbounded += verdicts[lane].isUnbounded;
      if (verdicts[lane].ratio > verdicts[worst].ratio)
        worst = lane;
    }

    std::scoped_lock lock(reportLock);
    report.compared += count;
    report.unbounded += unbounded;
    if (verdicts[worst].ratio > 0 && verdicts[worst].ratio >= report.worstRatio)
      offerWorst(verdicts[worst].ratio,
                 describe(position, worst, verdicts[worst]));
    for (int lane = 0; lane < count; ++lane)
      if (!verdicts[lane].isRight)
        addMismatch(describe(position, lane, verdicts[lane]));
  }

  /// Takes one row of every tile at a time, until the work is used up.
  void compareSample() {
    double workPerTile = state.work / double(numElements) * Sample::tileSize *
                         double(output.shape.size() > 1 ? Sample::tileSize : 1);
    auto interiorTiles = int64_t(
        std::clamp(options.exhaustiveWork / 8 / workPerTile, 32.0, 4096.0));
    Sample sample(output.shape, interiorTiles, options.seed);

    int64_t workBefore = execution.workDone;
    int turn = 0;
    do {
      execution.forEachTask(
          sample.numTiles(), [&](Evaluator &evaluator, int64_t tile) {
            auto [position, count] = sample.rowOf(tile, turn);
            if (count == 0)
              return;
            Evaluator::Scratch expected(evaluator);
            evaluator.computedRow(tensor, position, count, *expected);
            compareRow(position, count, *expected);
          });
    } while (++turn < Sample::tileSize &&
             double(execution.workDone - workBefore) < options.exhaustiveWork);
    report.hasPartialTiles |= turn < Sample::tileSize;
  }

  /// How many elements hold the poison, in each chunk of row-major order.
  std::vector<std::atomic<int64_t>> countPoison() const {
    std::vector<std::atomic<int64_t>> counts(
        llvm::divideCeil(numElements, chunkSize));
    int64_t stride = innerByteStride(output);
    auto byte = char(poisonByte(output.type));
    forEachRun(output.shape, [&](const ElementRun &run) {
      const char *element = addressOf(output, run.position);
      for (int64_t i = 0; i < run.count; ++i, element += stride)
        if (*element == byte && isPoison(output.type, element))
          ++counts[(run.ordinal + i) / chunkSize];
    });
    return counts;
  }

  /// The poison is also a value, so the reference must confirm each suspect.
  /// Once there are enough to report, the rest are only counted.
  void findUnwritten() {
    constexpr size_t groupSize = 64;
    int64_t enough =
        report.unwritten + std::max<int64_t>(int64_t(options.maxMismatches), 1);
    int64_t chunkStart = 0;
    for (int64_t remaining : countPoison()) {
      int64_t ordinal = std::exchange(chunkStart, chunkStart + chunkSize);
      while (remaining > 0 && report.unwritten < enough) {
        std::vector<std::vector<int64_t>> suspects;
        for (; remaining > 0 && suspects.size() < groupSize; ++ordinal) {
          std::vector<int64_t> position = positionOf(output.shape, ordinal);
          if (!isPoison(output.type, addressOf(output, position)))
            continue;
          suspects.push_back(std::move(position));
          --remaining;
        }
        confirmUnwritten(suspects);
      }
      report.unwritten += remaining;
      report.mismatched += remaining;
    }
  }

  void confirmUnwritten(std::span<const std::vector<int64_t>> suspects) {
    execution.forEachTask(int64_t(suspects.size()), [&](Evaluator &evaluator,
                                                        int64_t i) {
      Evaluator::Scratch expected(evaluator);
      evaluator.computedRow(tensor, suspects[i], 1, *expected);
      Verdict verdict = judge(addressOf(output, suspects[i]), expected->at(0));
      if (mayBePoison(output.type, verdict))
        return;
      Comparison comparison = describe(suspects[i], 0, verdict);
      comparison.unwritten = true;
      std::scoped_lock lock(reportLock);
      addMismatch(comparison);
    });
  }

  static constexpr int64_t chunkSize = 1 << 10;

  Execution &execution;
  unsigned tensor;
  const TensorState &state;
  const TensorView &output;
  const CheckOptions &options;
  CheckReport &report;
  int64_t numElements;
  bool wasPoisoned;
  std::mutex reportLock;
  std::map<std::vector<int64_t>, Comparison> firstMismatches;
};
} // namespace

Result<CheckReport> heddle::checkResults(const ast::Kernel &kernel,
                                         const Call &call,
                                         std::span<const TensorView> outputs,
                                         const CheckOptions &options) {
  Execution execution(kernel, call, /*tracksErrors=*/true);
  if (Status prepared = execution.prepare(); !prepared)
    return prepared.error();

  CheckReport report;
  for (unsigned tensor = 0; tensor < kernel.signature.parameters.size();
       ++tensor) {
    const TensorState &state = execution.tensors[tensor];
    if (!state.statement)
      continue;
    const ast::Tensor &declared = kernel.tensors[tensor];
    if (tensor >= outputs.size() || outputs[tensor].type != declared.type ||
        outputs[tensor].shape != state.shape)
      return Error{"the output to check for '" + declared.name + "' is not " +
                   formatType(declared.type, state.shape)};
    TensorChecker(execution, tensor, outputs[tensor], options, report).run();
    if (execution.hasFailed())
      return execution.status().error();
  }
  return report;
}
