//===- Sweeps.h - The loops of a stage's block ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// In a stage with no contraction, a block takes a tile of the stage's points,
// and *sweeps* over the range of each reduction, and then of the swept indices.
// The sweeps take turns on the same *inner* axes of the tile. So where one tile
// holds a whole row, they all see the same elements in the same registers.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_ANALYSIS_SWEEPS_H
#define HEDDLE_ANALYSIS_SWEEPS_H

#include "Ein/Ein.h"
#include "heddle/Analysis/Dependences.h"

namespace heddle {

/// A reduction over `0..i + 1`, or in reverse over `i..n`, where `i` is an
/// index of its stage that the term does not use, and `n` the extent of `i`.
struct Scan {
  /// \p reduce must be marked as one.
  explicit Scan(ein::ReduceOp reduce);

  ein::ReduceOp reduce;
  mlir::BlockArgument index;
  bool isReverse = false;
  /// If not 0, the range is cut to the aligned segment of this length around
  /// `i`. Otherwise `i` is swept.
  int64_t segment = 0;
};

llvm::SmallVector<Scan, 1> findScans(ein::StageOp stage);

struct Sweep {
  struct Range {
    mlir::Value index;
    llvm::StringRef name;
    /// `lower` is null for the stage's own indices, which start at 0.
    mlir::Value lower, upper;
  };

  /// A reduction, a loop of a scatter, or the stage itself.
  mlir::Operation *op;
  /// In the order of the inner axes that they take: the one along which memory
  /// is contiguous comes first.
  llvm::SmallVector<Range, 2> ranges;

  mlir::Block &body() const { return op->getRegion(0).front(); }
  /// Whether a bound varies with \p index.
  bool variesWith(mlir::Value index, IndexUses &uses) const;
  /// Whether a bound comes from memory.
  bool followsData() const;
  /// The reads behind the bounds that the stage's own stores could overwrite.
  llvm::SmallVector<ein::LoadOp> findEndangeredBounds() const;
};

/// A stage's sweeps in order. The last is the stage's own, even with no ranges.
llvm::SmallVector<Sweep> findSweeps(ein::StageOp stage, IndexUses &uses);

/// What may be an axis of the block's tile.
struct StageAxis {
  /// One index of the stage, or a range of each sweep that is long enough.
  llvm::SmallVector<Sweep::Range, 2> ranges;
  /// What a schedule may call it. No other axis has these names.
  llvm::SmallVector<llvm::StringRef, 2> names;
  bool isInner = false;
};

/// The indices of \p stage that are not swept, and then the inner axes.
llvm::SmallVector<StageAxis> findAxes(ein::StageOp stage,
                                      llvm::ArrayRef<Sweep> sweeps);

/// The subscript of a load or a store along its tensor's unit stride, or null.
mlir::Value unitSubscriptOf(mlir::Operation *access);

/// The only op in \p branch, if that is an `scf.if` with no results and no
/// other arm; else null.
mlir::Operation *guardedBy(mlir::Operation *branch);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_SWEEPS_H
