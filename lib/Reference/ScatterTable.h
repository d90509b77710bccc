//===- ScatterTable.h - Statements with computed targets ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_REFERENCE_SCATTERTABLE_H
#define HEDDLE_LIB_REFERENCE_SCATTERTABLE_H

#include "Evaluator.h"

namespace heddle::reference {

/// What a tensor's element holds before its statement runs.
Value oldValue(const TensorState &state, std::span<const int64_t> position);

/// What `+=` leaves in an element of type \p stored.
Value addToElement(const Reducer &adder, ElementType stored, Value old,
                   const Partial &terms);

/// The writes of a statement such as `Y[row[p]] += e` or `C[slot[t]] = e`, by
/// element. Only the pages that are written take memory.
class ScatterTable {
public:
  /// Runs the statement. Threads compute the writes, which are then applied in
  /// the order of the loops.
  ScatterTable(Execution &execution, const ast::Statement &statement);

  /// The final values of \p count elements along the last dimension.
  void read(std::span<const int64_t> position, int count, Batch &out) const;

private:
  /// One batch of the statement's points.
  struct Job {
    Position outerIndices;
    Lanes lanes;
  };
  struct Write {
    int64_t element;
    Value value;
    /// Whether the reference makes it, and whether a device must agree.
    bool isMade;
    bool isSure;
  };
  static constexpr int64_t pageSize = 32;
  using Page = std::array<Partial, pageSize>;

  void runJobs(std::span<const Job> jobs);
  void collect(Evaluator &evaluator, const Job &job,
               std::vector<Write> &writes) const;
  void collectPoint(Evaluator &evaluator, std::span<const Integer> subscripts,
                    Value value, std::vector<Write> &writes) const;
  void apply(const Write &write);
  Value finalValue(Value old, const Partial &cell) const;

  Execution &execution;
  const ast::Statement &statement;
  const TensorState &state;
  ElementType stored;
  std::vector<int64_t> strides;
  Reducer adder;
  llvm::DenseMap<int64_t, std::unique_ptr<Page>> pages;
  /// A device may have written anywhere.
  mutable std::atomic<bool> isUnsure = false;
};

} // namespace heddle::reference

#endif // HEDDLE_LIB_REFERENCE_SCATTERTABLE_H
