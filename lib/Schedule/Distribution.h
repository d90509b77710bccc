//===- Distribution.h - A stage's axes over threads -------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_SCHEDULE_DISTRIBUTION_H
#define HEDDLE_LIB_SCHEDULE_DISTRIBUTION_H

#include "heddle/Analysis/Integers.h"
#include "heddle/Analysis/Sweeps.h"
#include "heddle/Schedule/Architecture.h"

namespace heddle {

/// How a block shares the tile of a stage with no contraction among its threads
/// and their registers. The constructor makes the heuristic's choice.
class Distribution {
public:
  struct Axis : StageAxis {
    /// The typical length of its longest range, and a bound on them all.
    int64_t length = 1, bound = 0;
    /// The bytes that accesses move contiguously along it.
    double traffic = 0;
    /// Whether a read has several taps along it.
    bool hasHalo = false;
    bool isScanned = false;
    /// Whether its extent must stay as it is.
    bool isFixed = false;
    int64_t threads = 1, registers = 1;

    int64_t extent() const { return threads * registers; }
  };

  Distribution(ein::StageOp stage, const Architecture &architecture,
               bool usesHeuristic = true);

  int64_t threads() const;
  int64_t elementsPerThread() const;
  int64_t typicalBlocks() const;
  /// The steps of a block's longest sweep.
  int64_t typicalSteps() const;
  /// Whether no sweep ever needs a second step.
  bool isResident() const;
  /// Whether rows can, and had better, wait in shared memory between sweeps.
  bool canParkRows() const { return isReread && isResident(); }
  bool shouldParkRows() const;
  /// Whether a later sweep hopes to find the row in a cache.
  bool rereadsFromCache() const { return isReread && typicalSteps() > 1; }
  /// Whether blocks can take turns along the first inner axis.
  bool allowsCluster() const;
  /// Whether much is read contiguously along another axis than the last.
  bool isTransposing() const;
  /// A good length for the segments of the stage's scan.
  int64_t segmentLength() const;

  /// In the order of the tile: lanes go to the last first.
  llvm::SmallVector<Axis> axes;
  llvm::SmallVector<Sweep> sweeps;
  /// The first inner axis, if there is one.
  Axis *inner = nullptr;
  int64_t cluster = 1;
  /// The elements in a full-width access of the widest type.
  int64_t run = 1;
  /// What the main inputs take for each element of the tile.
  int64_t bytesPerPoint = 0;
  /// Whether a sweep's range differs within a tile.
  bool isRagged = false;
  /// Whether scalar code has loops, so that a thread should have few elements.
  bool hasScalarLoops = false;
  /// The bytes that the whole stage reads and writes.
  double traffic = 0;

private:
  void measureAxes();
  int64_t typicalLengthOf(const Sweep &sweep, const Sweep::Range &range);
  void measureAccesses();
  void orderAxes();

  void dealElementwise();
  void dealRows();
  void dealColumns();
  void dealRagged();
  void dealSegments(int64_t length);
  void holdWholeRows();
  /// Multiplies a thread's elements along \p axis by up to \p factor.
  void addRegisters(Axis &axis, int64_t factor);
  /// Adds threads along \p axis until the block has \p total.
  void addThreads(Axis &axis, int64_t total);
  /// Uses the axes that are \p inner or not to reach both totals.
  void fill(bool inner, int64_t threadTotal, int64_t elementTotal);
  bool fillsDevice() const;

  ein::StageOp stage;
  const Architecture &architecture;
  IndexUses uses;
  IntegerAnalysis integers;
  /// Whether a row is read by more than one sweep.
  bool isReread = false;
  /// Whether the main accesses can have full width.
  bool isAligned = true;
};

} // namespace heddle

#endif // HEDDLE_LIB_SCHEDULE_DISTRIBUTION_H
