//===- Candidate.cpp - What a candidate takes, and its cost ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Candidate.h"

using namespace mlir;
using namespace heddle;
using ein::Copy;
using ein::Mma;

Pair Candidate::shapeOf(const Buffer &buffer) const {
  Pair shape = tile;
  shape[reductionAxisOf(buffer.operand->source.side)] = depths[buffer.loop];
  return shape;
}

bool Candidate::stagesAny() const {
  return llvm::any_of(buffers,
                      [](const Buffer &buffer) { return buffer.isStaged(); });
}

bool Candidate::hasProducer() const {
  return copy == Copy::Tma && llvm::all_of(buffers, [](const Buffer &buffer) {
           return !buffer.isStaged() ||
                  buffer.operand->alignment == maxAccessBytes;
         });
}

Copy Candidate::copyOf(const Buffer &buffer) const {
  if (copy == Copy::Registers || !buffer.canBeCopied())
    return Copy::Registers;
  if (hasProducer())
    return Copy::Tma;
  return std::min(buffer.operand->alignment, vector * buffer.operand->bytes) >=
                 4
             ? Copy::Async
             : Copy::Registers;
}

/// The bytes of a tile with \p padding after each row of its linear block.
static int64_t paddedBytes(Pair shape, unsigned rowAxis, int64_t padding,
                           int64_t bytes) {
  int64_t elements = shape[0] * shape[1];
  return (elements + elements / powerOfTwoIn(shape[rowAxis]) * padding) * bytes;
}

int64_t Candidate::sharedBytes() const {
  SmallVector<int64_t, 2> rings(depths.size());
  for (const Buffer &buffer : buffers) {
    bool isSwizzled =
        buffer.staging.getArrangement() == ein::Arrangement::Swizzle;
    if (buffer.isStaged())
      rings[buffer.loop] +=
          stages * llvm::alignTo(paddedBytes(shapeOf(buffer), buffer.rowAxis,
                                             buffer.staging.getPadding(),
                                             buffer.operand->bytes),
                                 isSwizzled ? 1024 : 128);
  }
  // WMMA fragments leave through shared memory.
  if (mma == Mma::Wmma)
    rings.push_back(paddedBytes(tile, 1, tile::fragmentPadding, 4));
  // Rings take turns in one space, unless a producer runs ahead.
  return hasProducer()
             ? llvm::sum_of(rings) + stages * 16 * int64_t(depths.size())
             : *llvm::max_element(rings);
}

/// What addresses, counters and masks take.
static constexpr int64_t bookkeepingRegisters = 16;

int64_t Candidate::leastRegisters() const {
  return registers(0) * registers(1) * problem->accumulatorWords +
         bookkeepingRegisters;
}

int64_t Candidate::comfortableRegisters() const {
  SmallVector<int64_t, 2> byLoop(depths.size());
  for (const Buffer &buffer : buffers) {
    const Problem::Operand &operand = *buffer.operand;
    Side side = operand.source.side;
    int64_t words = llvm::divideCeil(operand.bytes, 4);
    // What a thread holds of one step along k, for two steps at a time.
    if (mma == Mma::None)
      byLoop[buffer.loop] +=
          2 * registers(side) * words *
          (buffer.isStaged() && buffer.rowAxis == side ? 1 : 2);
    else if (mma != Mma::Wgmma)
      byLoop[buffer.loop] += tile[side] / warps[side] / 2;
    if (copyOf(buffer) != Copy::Registers)
      continue;
    Pair shape = shapeOf(buffer);
    int64_t held = buffer.isStaged()
                       ? shape[0] * shape[1] / (warpCount() * warpSize)
                       : registers(side) * depths[buffer.loop];
    int64_t perRegister =
        std::min({operand.alignment, vector * operand.bytes, int64_t(4)}) /
        operand.bytes;
    byLoop[buffer.loop] += held * words / std::max<int64_t>(perRegister, 1);
  }
  return leastRegisters() + *llvm::max_element(byLoop);
}

int64_t Candidate::availableRegisters() const {
  if (!hasProducer())
    return registerLimit(warpCount() * occupancy);
  RoleBudget roles(warpCount());
  return occupancy == 1 && roles.consumerRegisters
             ? *roles.consumerRegisters
             : registerLimit((warpCount() + 1) * occupancy);
}

int64_t Candidate::fittingBlocks() const {
  const Architecture &architecture = *problem->architecture;
  return std::min((architecture.sharedPerBlock + Architecture::reservedShared) /
                      (sharedBytes() + Architecture::reservedShared),
                  architecture.warpsPerProcessor /
                      (warpCount() + hasProducer()));
}

int64_t Candidate::tileCount() const {
  uint64_t tiles = problem->batches;
  for (unsigned axis : {0, 1})
    tiles = llvm::SaturatingMultiply(
        tiles, llvm::divideCeil(problem->extents[axis], tile[axis]));
  return std::min<uint64_t>(tiles, INT32_MAX);
}

/// The cycles for one position along k of one tile: the slowest of the three
/// units that take part, and a share of the others, which never hide entirely.
static double cyclesPerDepth(const Candidate &candidate, unsigned loop) {
  constexpr double l2BytesPerCycle = 36, sharedBytesPerCycle = 128;
  const Problem &problem = *candidate.problem;
  Mma mma = candidate.mma;
  double rate = problem.architecture->multiplyAdds[size_t(mma)];
  if (mma != Mma::None)
    rate *= 2.0 / bytesOf(*problem.multiplicand);
  double math =
      double(candidate.tile[0] * candidate.tile[1] * problem.loops[loop].dots) /
      rate;
  // Lanes that only duplicate others' work still take their turn.
  math *= double(warpSize) / double(candidate.lanes[0] * candidate.lanes[1]);

  double fetch = 0, reuse = 0;
  for (const Candidate::Buffer &buffer : candidate.buffers) {
    if (buffer.loop != loop)
      continue;
    Side side = buffer.operand->source.side;
    double bytes = double(candidate.tile[side] * buffer.operand->bytes);
    // Threads that pass a tile on spend as long again.
    fetch += bytes / l2BytesPerCycle *
             (candidate.copyOf(buffer) == Copy::Registers ? 2 : 1);
    // Each warp reads its own operands, but a warpgroup shares those of wgmma,
    // which reads the right one again for every 64 rows.
    int64_t readers = candidate.warps[1 - side];
    if (mma == Mma::Wgmma && side == Rhs)
      readers = candidate.tile[Lhs] / 64;
    if (mma == Mma::None)
      readers *= 1 + candidate.lanes[1 - side] / 2;
    // Straight from global memory, each row that a warp touches takes a cycle.
    if (!buffer.isStaged() && buffer.operand->source.contiguousAxis != side)
      reuse += double(candidate.tile[side] * candidate.warps[1 - side]);
    reuse += bytes * double(readers) / sharedBytesPerCycle;
  }
  return 0.85 * std::max({math, fetch, reuse}) + 0.15 * (math + fetch + reuse);
}

double heddle::estimateCycles(const Candidate &candidate) {
  constexpr double stepLatency = 40, memoryLatency = 800, storedPerCycle = 16;
  const Problem &problem = *candidate.problem;
  double turns = double(llvm::divideCeil(candidate.tileCount(),
                                         problem.architecture->processors));
  double resident = std::min(turns, double(candidate.occupancy));

  double tileCycles =
      (memoryLatency +
       double(candidate.tile[0] * candidate.tile[1]) / storedPerCycle) /
      resident;
  for (auto [number, loop] : llvm::enumerate(problem.loops)) {
    int64_t depth = candidate.depths[number];
    double work = cyclesPerDepth(candidate, number) * double(depth);
    // A long unrolled step misses in the instruction cache.
    if (candidate.mma == Mma::None &&
        candidate.registers(Lhs) * candidate.registers(Rhs) * depth > 1024)
      work *= 1.1;
    // The stages ahead, and other blocks, cover the wait for memory. On tensor
    // cores, a small tile's step is so short that its own chain of reads and
    // multiplications counts, and the wait is mostly one for DRAM.
    double stall = memoryLatency / (double(candidate.stages) - 0.75) / resident;
    if (candidate.mma != Mma::None)
      stall = std::max(
          1.75 * stall,
          (120 + double(depth) * (candidate.mma == Mma::Wgmma ? 1 : 3)) /
              resident);
    tileCycles += double(llvm::divideCeil(loop.length, depth)) *
                  double(loop.repeats) *
                  (std::max(work, stall) + 0.05 * (work + stall) +
                   stepLatency / resident);
  }

  // Two warps to a scheduler hide each other's latencies.
  double idle = std::max(0.0, 1 - resident * double(candidate.warpCount()) / 8);
  double spilled = double(std::max<int64_t>(
      0, candidate.comfortableRegisters() - candidate.availableRegisters()));
  return turns * tileCycles *
         (1 + (candidate.mma == Mma::Wgmma ? 0.2 : 0.8) * idle) *
         (1 + spilled / 16);
}
