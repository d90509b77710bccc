//===- Candidate.h - One way to run a contraction -------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_SCHEDULE_CANDIDATE_H
#define HEDDLE_LIB_SCHEDULE_CANDIDATE_H

#include "Schedule.h"
#include "heddle/Analysis/Contraction.h"
#include "heddle/Schedule/Architecture.h"

namespace heddle {

/// What the search needs to know of a stage that has contractions.
struct Problem {
  struct Operand {
    ContractionOperand source;
    int64_t bytes;
    /// Whether its tile is a plain copy of memory, which hardware can make.
    bool isCopy;
    /// The bytes that one access to its tensor can take.
    int64_t alignment;
  };
  struct Loop {
    llvm::StringRef index;
    /// The typical length of the tiled index, and the trips of the others.
    int64_t length, repeats;
    int64_t dots;
    llvm::SmallVector<Operand, 2> operands;
    /// Whether its copies stay copies in steps of `contractionGranule`.
    bool allowsLongSteps = true;
  };

  mlir::MLIRContext *context;
  const Architecture *architecture;
  std::array<llvm::StringRef, 2> axes;
  /// Typical extents of the two axes, and of all other indices together.
  Pair extents;
  int64_t batches;
  llvm::SmallVector<Loop, 1> loops;
  /// The 32-bit registers that one element of all the accumulators takes.
  int64_t accumulatorWords;
  /// Set if tensor cores can do every one of the contractions.
  std::optional<tile::Multiplicand> multiplicand;
};

struct Candidate {
  /// An operand's tile, as one loop's ring holds it.
  struct Buffer {
    const Problem::Operand *operand;
    unsigned loop;
    ein::StagingAttr staging;

    bool isStaged() const {
      return staging.getArrangement() != ein::Arrangement::None;
    }
    bool canBeCopied() const {
      return isStaged() && operand->isCopy &&
             rowAxis == operand->source.contiguousAxis;
    }
    unsigned rowAxis;
  };

  /// The extents of the tile of \p buffer.
  Pair shapeOf(const Buffer &buffer) const;
  int64_t warpCount() const { return warps[0] * warps[1]; }
  int64_t registers(unsigned axis) const {
    return tile[axis] / (warps[axis] * lanes[axis]);
  }
  bool stagesAny() const;
  /// How \p buffer is filled in this variant, which its alignment may decide.
  ein::Copy copyOf(const Buffer &buffer) const;
  bool hasProducer() const;

  int64_t sharedBytes() const;
  /// The registers without which the accumulators alone would spill.
  int64_t leastRegisters() const;
  /// The registers with which nothing should spill.
  int64_t comfortableRegisters() const;
  int64_t availableRegisters() const;
  /// The blocks that fit on a multiprocessor at once.
  int64_t fittingBlocks() const;
  int64_t tileCount() const;

  const Problem *problem;
  /// Unlike the other directives, `registers` follows from the fields below.
  std::array<std::optional<int64_t>, 2> askedRegisters;
  ein::Mma mma;
  llvm::SmallVector<Buffer, 2> buffers;
  ein::Copy copy;
  int64_t vector;
  Pair tile, warps, lanes;
  /// For each loop.
  llvm::SmallVector<int64_t, 1> depths;
  int64_t stages;
  bool reorder;
  int64_t occupancy;
};

/// The checks of a candidate, in the order in which the search fills it in.
enum class Check : uint8_t {
  Instruction,
  Staging,
  Geometry,
  RegisterBlock,
  Pipeline,
  Threads,
  Accumulators,
  SharedMemory,
  CodeSize
};

/// On failure it writes \p refusal, if that is given.
bool satisfies(const Candidate &candidate, Check check, Refusal *refusal);

/// An estimate of the stage's time, in cycles.
double estimateCycles(const Candidate &candidate);

} // namespace heddle

#endif // HEDDLE_LIB_SCHEDULE_CANDIDATE_H
