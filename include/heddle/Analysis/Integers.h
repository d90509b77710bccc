//===- Integers.h - Ranges and divisors of integers -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_ANALYSIS_INTEGERS_H
#define HEDDLE_ANALYSIS_INTEGERS_H

#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/MapVector.h"

namespace heddle {

/// Coordinates within this bound leave room in 32 bits for a tile beyond them.
constexpr int64_t narrowLimit = (1 << 30) + (1 << 24);

/// Answers on demand, from what the kernel assumes about its sizes. It holds at
/// every level.
class IntegerAnalysis {
public:
  /// A number that divides \p value; 0 if \p value is 0.
  int64_t divisorOf(mlir::Value value);
  bool isMultipleOf(mlir::Value value, int64_t divisor) {
    return divisorOf(value) % divisor == 0;
  }

  /// The least and the most that \p value can be.
  std::pair<int64_t, int64_t> boundsOf(mlir::Value value);
  /// Whether \p value is always within the narrow limit of 0.
  bool isNarrow(mlir::Value value);

  /// The most that \p value is when the sizes are their hints. It is a guess
  /// for heuristics, and never a proof.
  int64_t typicalValueOf(mlir::Value value);
  /// The same for the length of a range, whose ends may move together.
  int64_t typicalLengthOf(mlir::Value lower, mlir::Value upper);
  /// A bound on the length of a range. A null \p lower is 0.
  int64_t greatestLengthOf(mlir::Value lower, mlir::Value upper);

private:
  mlir::ConstantIntRanges rangeOf(mlir::Value value, bool atHints);
  mlir::ConstantIntRanges computeRange(mlir::Value value, bool atHints);
  int64_t computeDivisor(mlir::Value value);

  llvm::DenseMap<mlir::Value, int64_t> divisors;
  llvm::DenseMap<mlir::Value, mlir::ConstantIntRanges> ranges[2];
};

/// An integer as a constant plus multiples of values that are no such sums.
struct LinearForm {
  explicit LinearForm(mlir::Value value) { add(value, 1); }

  LinearForm &add(mlir::Value value, int64_t factor, unsigned depth = 0);
  int64_t factorOf(mlir::Value value) const { return terms.lookup(value); }

  llvm::SmallMapVector<mlir::Value, int64_t, 4> terms;
  int64_t constant = 0;
};

/// Whether two integers are one value, or equal constants.
bool isSameInteger(mlir::Value a, mlir::Value b);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_INTEGERS_H
