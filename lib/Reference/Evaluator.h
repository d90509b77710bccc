//===- Evaluator.h - Walk expressions, a batch at a time ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_EVALUATOR_H
#define HEDDLE_LIB_REFERENCE_EVALUATOR_H

#include "Execution.h"

namespace heddle::reference {

/// Consecutive values of one index. Every other index has its bound value.
struct Lanes {
  static constexpr unsigned noIndex = ~0U;

  unsigned index = noIndex;
  int64_t first = 0;
  int count = 1;

  Lanes slice(int from, int to) const {
    return {index, first + from, to - from};
  }
};

using Position = llvm::SmallVector<int64_t, 6>;

/// One thread's share of an Execution.
class Evaluator {
public:
  /// Only a thread that runs alone \p mayUseThreads for a long reduction.
  explicit Evaluator(Execution &execution, bool mayUseThreads = false);
  ~Evaluator() { execution.workDone += work; }

  /// Borrows a batch until the end of the scope.
  class Scratch {
  public:
    explicit Scratch(Evaluator &owner) : owner(owner), batch(owner.borrow()) {}
    Scratch(const Scratch &) = delete;
    ~Scratch() { owner.numBorrowed = mark; }
    Batch &operator*() const { return batch; }
    Batch *operator->() const { return &batch; }

  private:
    Evaluator &owner;
    size_t mark = owner.numBorrowed;
    Batch &batch;
  };

  void bind(unsigned index, int64_t value) { indexValues[index] = value; }
  int64_t valueOf(unsigned index) const { return indexValues[index]; }
  void ignoreSubscriptErrors() { isSpeculating = true; }

  void evaluate(const ast::Expr &expr, Lanes lanes, Batch &out);
  Value evaluateOnce(const ast::Expr &expr);

  /// What the kernel leaves in \p count elements of a tensor, from \p position
  /// along the last dimension.
  void computedRow(unsigned tensor, std::span<const int64_t> position,
                   int count, Batch &out);

  /// Runs nested loops, and visits the innermost in batches. Returns false if a
  /// device may find other bounds.
  bool forEachBatch(std::span<const unsigned> indices,
                    llvm::function_ref<void(Lanes)> visit);

  /// Fails the execution because \p position is outside the tensor.
  void reportOutside(unsigned tensor, std::span<const int64_t> position,
                     ast::Location location);

private:
  struct Binding {
    const Batch *values = nullptr;
    Lanes lanes;
  };
  struct Range {
    int64_t lower, upper;
    bool isSure = true;

    uint64_t length() const {
      return upper > lower ? uint64_t(upper) - uint64_t(lower) : 0;
    }
  };

  /// Lends a batch until the enclosing Scratch ends.
  Batch &borrow();

  // Evaluator.cpp
  void evaluateCast(const ast::Expr &expr, Lanes lanes, Batch &out);
  void evaluateOperator(const ast::Expr &expr, Lanes lanes, Batch &out);
  void evaluateChoice(const ast::Expr &expr, Lanes lanes, Batch &out);
  void evaluateBranch(const ast::Expr &expr, bool taken, Lanes lanes,
                      Batch &out);
  void evaluateLocal(const ast::Expr &expr, Lanes lanes, Batch &out);

  // Reads.cpp
  void evaluateRead(const ast::Expr &expr, Lanes lanes, Batch &out);
  bool readLine(unsigned tensor, std::span<const Batch *const> subscripts,
                int count, Batch &out);
  void gather(const ast::Expr &expr, std::span<const Batch *const> subscripts,
              Lanes lanes, Batch &out);
  void computeRow(unsigned tensor, std::span<const int64_t> position, int count,
                  Batch &out);
  void readCache(unsigned tensor, std::span<const int64_t> position, int count,
                 Batch &out);

  // Reductions.cpp
  void evaluateReduction(const ast::Expr &expr, Lanes lanes, Batch &out);
  Partial reduce(const ast::Expr &expr, const ReductionPlan &plan);
  Partial scan(const ast::Expr &expr, const ReductionPlan &plan, Range range,
               std::vector<Partial> &saved);
  Partial foldOnThreads(const ast::Expr &expr, const ReductionPlan &plan,
                        Range range);
  Partial fold(const Reducer &reducer, const ast::Expr &term,
               std::span<const unsigned> indices, Range range);
  Partial foldBatch(const Reducer &reducer, const ast::Expr &term, Lanes lanes);
  Range rangeOf(unsigned index);
  bool forEachBatch(std::span<const unsigned> indices, Range range,
                    llvm::function_ref<void(Lanes)> visit);

  Execution &execution;
  const ast::Kernel &kernel;
  bool mayUseThreads;
  /// While so, the program may not really make the reads.
  bool isSpeculating = false;
  int64_t work = 0;
  std::vector<int64_t> indexValues;
  std::vector<Binding> locals;
  std::vector<std::unique_ptr<Batch>> batches;
  size_t numBorrowed = 0;
};

/// An element in the caller's memory.
Value loadValue(const TensorView &tensor, std::span<const int64_t> position);

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_EVALUATOR_H
