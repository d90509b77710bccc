//===- Contraction.h - Reductions that reuse operands ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A reduction is a contraction over two indices of its stage, `m` and `n`, if
// no read in it varies with both. Its term then splits into left operands that
// do not vary with `n`, right operands that do not vary with `m`, and a step
// that combines them. Nothing else about the arithmetic matters.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_ANALYSIS_CONTRACTION_H
#define HEDDLE_ANALYSIS_CONTRACTION_H

#include "Tile/Tile.h"
#include "heddle/Analysis/Dependences.h"
#include "heddle/Analysis/Integers.h"

namespace heddle {

/// Stands for the axis of a subscript that does not make a rectangle.
constexpr int64_t irregular = -2;

/// For each subscript, as `tile.load` has it: the one of \p indices that it
/// follows, or -1 if it uses none of \p varying, which includes those.
llvm::SmallVector<int64_t> axesFollowedBy(mlir::ValueRange subscripts,
                                          llvm::ArrayRef<mlir::Value> indices,
                                          mlir::ValueRange varying,
                                          IndexUses &uses);

/// Whether it is right, and enough, for \p load to give 0 outside its tensor.
bool isPaddedWithZeros(ein::LoadOp load);

/// The reads behind \p value in its stage, one of the most subscripts first.
llvm::SmallVector<ein::LoadOp> loadsBehind(mlir::Value value);

struct ContractionOperand {
  mlir::Value value;
  Side side;
  /// The axis of the operand's tile along which its memory is contiguous.
  unsigned contiguousAxis;
  /// The tensors that it reads, the main one first.
  llvm::SmallVector<llvm::StringRef, 1> tensors;
  /// The read, if the operand is nothing but a rectangle of a tensor.
  ein::LoadOp plainLoad;
};

struct Contraction {
  ein::ReduceOp reduce;
  /// Which of the reduction's indices is tiled. Any others are plain loops.
  unsigned depthIndex = 0;
  /// The left operands, and then the right ones.
  llvm::SmallVector<ContractionOperand, 2> operands;
  /// Whether it sums the products of one left and one right operand.
  bool isProduct = false;
  std::optional<tile::Multiplicand> multiplicand;

  llvm::StringRef depthName() const {
    return ein::ReduceOp(reduce).getIndexName(depthIndex);
  }
};

/// Whether \p reduce is a contraction over any two indices of its stage.
bool isContraction(ein::ReduceOp reduce);
/// Whether \p stage always evaluates a contraction.
bool hasContraction(ein::StageOp stage);

/// Contractions over the same ranges, which can share a loop.
using ContractionLoop = llvm::SmallVector<Contraction, 1>;

/// The contractions over \p m and \p n among the reductions that \p stage
/// always evaluates.
llvm::SmallVector<ContractionLoop, 1> findContractions(ein::StageOp stage,
                                                       mlir::Value m,
                                                       mlir::Value n,
                                                       IndexUses &uses);

/// Whether the operand's tile is all zeros past the end of the tiled index
/// without any help, because that is outside its tensor. Tiles are \p depth
/// long.
bool endsWithTensor(const Contraction &contraction,
                    const ContractionOperand &operand, int64_t depth);

/// The entry of `shared` for \p operand: the first that names one of its
/// tensors, else the one for all others, else null.
ein::StagingAttr stagingOf(const ContractionOperand &operand,
                           ein::ScheduleAttr schedule);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_CONTRACTION_H
