//===- Execution.h - One call of a kernel, as threads share it ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Elements are computed on demand, so that a sample of a result costs only
// what it needs. The exception is a statement with computed subscripts on its
// left, which must run in full before any one element is known.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_EXECUTION_H
#define HEDDLE_LIB_REFERENCE_EXECUTION_H

#include "Analysis.h"
#include "Caches.h"

#include <atomic>

namespace heddle::reference {

class Evaluator;
class ScatterTable;

struct TensorState {
  std::vector<int64_t> shape;

  /// For what the caller gives, including an `inout`'s old values.
  const TensorView *memory = nullptr;
  /// Copies of `memory` that are contiguous along one dimension, by dimension.
  std::map<size_t, std::pair<HostTensor, TensorView>> repacked;

  /// For what the kernel computes.
  const ast::Statement *statement = nullptr;
  /// The statement's indices that are not subscripts, which it sums over.
  std::vector<unsigned> summedIndices;
  /// Set if the statement ran in full.
  std::unique_ptr<ScatterTable> table;
  /// Set if a later statement reads the tensor.
  std::unique_ptr<BlockCache> cache;
  /// How many neighbours along the last dimension are computed together.
  int blockWidth = 1;
  /// An estimate for all elements and what they read, in multiply-adds.
  double work = 0;
  /// How deep the walk of one element may go through other tensors.
  unsigned depth = 0;

  int64_t rowLength() const { return shape.empty() ? 1 : shape.back(); }
  int64_t blocksPerRow() const { return (rowLength() - 1) / blockWidth + 1; }
  int64_t numBlocks() const;
};

/// How to evaluate one reduction.
struct ReductionPlan {
  enum class Reuse : uint8_t {
    None,
    Whole,  ///< It ignores an enclosing index, so it recurs.
    Prefix, ///< A scan whose upper bound moves.
    Suffix, ///< A scan whose lower bound moves.
  };

  Reducer reducer;
  Reuse reuse = Reuse::None;
  /// The indices that tell the cache's entries apart.
  IndexSet key;
  std::unique_ptr<PartialCache> cache;
  /// An estimate for one value of the outermost index.
  double workPerStep = 0;
};

class Execution {
public:
  /// With \p tracksErrors, values carry the intervals that a check needs.
  Execution(const ast::Kernel &kernel, const Call &call, bool tracksErrors);
  ~Execution();

  /// Plans every statement, and runs those that cannot wait for demand.
  Status prepare();

  /// Runs numbered tasks, on several threads unless they are few.
  void forEachTask(int64_t numTasks,
                   llvm::function_ref<void(Evaluator &, int64_t)> run);

  using BlockVisitor = llvm::function_ref<void(
      std::span<const int64_t> position, int count, const Batch &values)>;
  /// Computes all of a tensor, on several threads.
  void forEachBlock(unsigned tensor, BlockVisitor visit);

  /// Keeps the first error. After it, values are meaningless.
  void fail(std::string message);
  bool hasFailed() const { return failed.load(std::memory_order_relaxed); }
  Status status() const { return hasFailed() ? Status(error) : Status(); }

  Accuracy accuracyOf(const ast::Expr &expr) const;
  /// What adds up the terms of a `+=` statement.
  Reducer adderOf(const ast::Statement &statement) const;

  const ast::Kernel &kernel;
  const Call &call;
  const bool tracksErrors;
  const Analysis analysis;
  std::vector<TensorState> tensors;
  llvm::DenseMap<const ast::Expr *, ReductionPlan> reductions;
  /// The work of all finished tasks, in multiply-adds.
  std::atomic<int64_t> workDone = 0;

private:
  Status bindTensor(unsigned tensor);
  bool writesEachElementInPlace(const ast::Statement &statement);
  Status createCache(unsigned tensor, int64_t maxBytes);

  std::atomic<bool> failed = false;
  Error error;
};

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_EXECUTION_H
