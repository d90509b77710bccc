//===- Limits.cpp - What a contraction's schedule must satisfy ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Candidate.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace heddle;
using ein::Arrangement;
using ein::Copy;
using ein::Mma;

template <typename... Args>
static bool refuse(Refusal *refusal, std::initializer_list<StringRef> suspects,
                   const char *format, Args &&...args) {
  if (refusal)
    *refusal = {SmallVector<std::string>(suspects.begin(), suspects.end()),
                llvm::formatv(format, std::forward<Args>(args)...).str()};
  return false;
}

static bool checkInstruction(const Candidate &candidate, Refusal *refusal) {
  const Problem &problem = *candidate.problem;
  if (!problem.architecture->has(candidate.mma))
    return refuse(refusal, {"mma"}, "{0} has no {1}, which needs sm_90a",
                  problem.architecture->name, stringifyMma(candidate.mma));
  if (candidate.mma != Mma::None && !problem.multiplicand)
    return refuse(refusal, {"mma"},
                  "tensor cores need a sum of products of two f16, two bf16, "
                  "two tf32(...), two i8 or two u8 values");
  return true;
}

static bool checkBuffer(const Candidate &candidate,
                        const Candidate::Buffer &buffer, Refusal *refusal) {
  std::string key = keyOf(buffer.staging);
  Arrangement arrangement = buffer.staging.getArrangement();
  if (candidate.mma == Mma::Wgmma && arrangement != Arrangement::Swizzle)
    return refuse(refusal, {key, "shared", "mma"},
                  "wgmma reads its operands from swizzled shared memory");
  if (candidate.mma == Mma::Wgmma && buffer.staging.getTransposed() &&
      buffer.rowAxis == buffer.operand->source.contiguousAxis)
    return refuse(refusal, {key, "mma"},
                  "wgmma transposes only 16-bit operands");
  if (candidate.mma == Mma::Wmma && arrangement != Arrangement::Dense &&
      arrangement != Arrangement::Pad)
    return refuse(
        refusal, {key, "shared", "mma"},
        "WMMA reads its operands from shared memory that is not swizzled");
  if (candidate.mma == Mma::Wmma &&
      buffer.staging.getPadding() * buffer.operand->bytes % 16)
    return refuse(refusal, {key, "mma"},
                  "WMMA needs rows padded by a multiple of {0} elements",
                  16 / buffer.operand->bytes);
  if (candidate.copy != Copy::Tma || !buffer.isStaged())
    return true;
  if (arrangement == Arrangement::Pad)
    return refuse(refusal, {"copy", key}, "TMA cannot write padded rows");
  if (!buffer.canBeCopied())
    return refuse(refusal, {"copy", key},
                  "TMA only copies a rectangle of a tensor, and cannot "
                  "compute, gather or transpose an operand");
  return true;
}

static bool checkStaging(const Candidate &candidate, Refusal *refusal) {

  const Architecture &architecture = *candidate.problem->architecture;
  if (candidate.copy == Copy::Tma && !architecture.hasTma)
    return refuse(refusal, {"copy"}, "{0} has no TMA, which needs sm_90a",
                  architecture.name);
  if (!llvm::all_of(candidate.buffers, [&](auto &buffer) {
        return checkBuffer(candidate, buffer, refusal);
      }))
    return false;
  if (candidate.copy != Copy::Registers && !candidate.stagesAny())
    return refuse(refusal, {"copy", "shared"},
                  "asynchronous copies need an operand in shared memory");
  if (candidate.copy == Copy::Async &&
      llvm::none_of(candidate.buffers, [&](auto &buffer) {
        return buffer.canBeCopied() &&
               candidate.vector * buffer.operand->bytes >= 4;
      }))
    return refuse(refusal, {"copy", "vector"},
                  "cp.async needs an operand that is a rectangle of a tensor, "
                  "not transposed, in runs of at least 4 bytes");
  return true;
}

static bool checkGeometry(const Candidate &candidate, Refusal *refusal) {
  const Problem &problem = *candidate.problem;
  if (candidate.mma == Mma::Wgmma && candidate.warps[Lhs] % 4)
    return refuse(refusal, {"warps", "registers", "tile"},
                  "wgmma needs a multiple of 4 warps along {0}, each with at "
                  "least 16 rows",
                  problem.axes[Lhs]);
  for (unsigned axis : {Lhs, Rhs}) {
    int64_t unit =
        candidate.warps[axis] *
        (candidate.mma == Mma::None
             ? candidate.lanes[axis]
             : shapeOf(candidate.mma, *problem.multiplicand).extent[axis]);
    if (candidate.tile[axis] % unit)
      return refuse(refusal, {"tile", "registers", "warps", "mma"},
                    "with `mma {0}` and {1} warp(s) along {2}, its tile must "
                    "be a multiple of {3}, but is {4}",
                    stringifyMma(candidate.mma), candidate.warps[axis],
                    problem.axes[axis], unit, candidate.tile[axis]);
  }
  return true;
}

static bool checkRegisterBlock(const Candidate &candidate, Refusal *refusal) {
  for (auto [axis, asked] : llvm::enumerate(candidate.askedRegisters))
    if (asked && *asked != candidate.registers(axis))
      return refuse(
          refusal, {"registers", "tile", "warps"},
          "{0} registers along {1} do not divide the tile among {2}", *asked,
          candidate.problem->axes[axis],
          candidate.mma == Mma::None
              ? "a power of two of threads, at most 1024"
              : "whole warps, whose lanes form an 8 x 4 grid on tensor cores");
  return true;
}

static bool checkRows(const Candidate &candidate,
                      const Candidate::Buffer &buffer, Refusal *refusal) {
  Pair shape = candidate.shapeOf(buffer);
  int64_t rowLength = powerOfTwoIn(shape[buffer.rowAxis]);
  int64_t rowBytes = rowLength * buffer.operand->bytes;
  int64_t rows = powerOfTwoIn(shape[1 - buffer.rowAxis]);
  bool isSwizzled = buffer.staging.getArrangement() == Arrangement::Swizzle;
  if (isSwizzled && (rowBytes < 32 || rows < 8))
    return refuse(refusal, {"tile", keyOf(buffer.staging)},
                  "a swizzle needs a multiple of 8 rows, each a multiple of 32 "
                  "bytes, but the tile has {0} of {1} bytes",
                  shape[1 - buffer.rowAxis],
                  shape[buffer.rowAxis] * buffer.operand->bytes);
  if (candidate.copy == Copy::Tma && buffer.isStaged() && !isSwizzled &&
      (rowBytes < 16 || rowLength > 256 || rows * rowBytes < 128))
    return refuse(refusal, {"tile", "copy"},
                  "TMA copies boxes of at least 128 bytes, with rows from 16 "
                  "bytes to 256 elements");
  return true;
}

static bool checkPipeline(const Candidate &candidate, Refusal *refusal) {
  const Problem &problem = *candidate.problem;
  int64_t step = candidate.mma == Mma::None
                     ? 1
                     : shapeOf(candidate.mma, *problem.multiplicand).depth;
  for (auto [loop, depth] : llvm::zip_equal(problem.loops, candidate.depths))
    if (depth % step)
      return refuse(refusal, {"tile", "mma"},
                    "with `mma {0}`, the tile of {1} must be a multiple of "
                    "{2}, but is {3}",
                    stringifyMma(candidate.mma), loop.index, step, depth);
  if (!llvm::all_of(candidate.buffers, [&](auto &buffer) {
        return checkRows(candidate, buffer, refusal);
      }))
    return false;
  if (candidate.stages > 2 && !candidate.stagesAny())
    return refuse(refusal, {"prefetch", "shared"},
                  "without shared memory, operands are prefetched in "
                  "registers, which have 2 stages");
  if (candidate.reorder && !candidate.stagesAny())
    return refuse(refusal, {"reorder", "shared"},
                  "reordering moves work across the barriers of shared memory, "
                  "which is not used");
  if (candidate.reorder && candidate.mma == Mma::Wgmma && candidate.stages < 2)
    return refuse(refusal, {"reorder", "prefetch"},
                  "wgmma can overlap other work only with at least 2 stages");
  return true;
}

static bool checkThreads(const Candidate &candidate, Refusal *refusal) {
  if (candidate.warpCount() + candidate.hasProducer() >
      Architecture::warpsPerBlock)
    return refuse(refusal, {"warps", "registers", "tile"},
                  "a block would have {0} threads, but may have {1}",
                  (candidate.warpCount() + candidate.hasProducer()) * warpSize,
                  Architecture::warpsPerBlock * warpSize);
  return true;
}

static bool checkAccumulators(const Candidate &candidate, Refusal *refusal) {
  if (candidate.leastRegisters() > candidate.availableRegisters())
    return refuse(refusal, {"occupancy", "registers", "warps", "tile"},
                  "each of {0} threads would need at least {1} registers, but "
                  "can have {2}",
                  candidate.warpCount() * warpSize, candidate.leastRegisters(),
                  candidate.availableRegisters());
  return true;
}

static bool checkSharedMemory(const Candidate &candidate, Refusal *refusal) {
  const Architecture &architecture = *candidate.problem->architecture;
  if (candidate.sharedBytes() > architecture.sharedPerBlock)
    return refuse(
        refusal, {"prefetch", "tile"},
        "a block would need {0} bytes of shared memory, but {1} has {2}",
        candidate.sharedBytes(), architecture.name,
        architecture.sharedPerBlock);
  if (candidate.occupancy > candidate.fittingBlocks())
    return refuse(refusal, {"occupancy"},
                  "only {0} such block(s) fit on a multiprocessor",
                  candidate.fittingBlocks());
  return true;
}

/// A step along k is unrolled whole.
static bool checkCodeSize(const Candidate &candidate, Refusal *refusal) {
  constexpr int64_t maxUnrolled = 16384, maxOperandElements = 1024;
  int64_t depth = *llvm::max_element(candidate.depths);
  int64_t unrolled = candidate.registers(Lhs) * candidate.registers(Rhs) *
                     depth / (candidate.mma == Mma::None ? 1 : 16);
  if (unrolled > maxUnrolled)
    return refuse(
        refusal, {"tile", "registers"},
        "a thread would unroll {0} multiplications, but the limit is {1}",
        unrolled, maxUnrolled);
  for (const Candidate::Buffer &buffer : candidate.buffers) {
    Pair shape = candidate.shapeOf(buffer);
    Side side = buffer.operand->source.side;
    int64_t held =
        shape[0] * shape[1] /
        (buffer.isStaged() ? std::min(candidate.warpCount() * warpSize,
                                      powerOfTwoIn(shape[0] * shape[1]))
                           : candidate.warps[side] * candidate.lanes[side]);
    if (held > maxOperandElements)
      return refuse(refusal, {"tile", "warps"},
                    "a thread would load {0} elements of an operand at once, "
                    "but the limit is {1}",
                    held, maxOperandElements);
  }
  return true;
}

bool heddle::satisfies(const Candidate &candidate, Check check,
                       Refusal *refusal) {
  static constexpr std::array checks = {
      checkInstruction,   checkStaging,      checkGeometry,
      checkRegisterBlock, checkPipeline,     checkThreads,
      checkAccumulators,  checkSharedMemory, checkCodeSize};
  return checks[size_t(check)](candidate, refusal);
}
