//===- Architecture.cpp - What each GPU can do ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Schedule/Architecture.h"

using namespace mlir;
using namespace heddle;

static constexpr int64_t kibi = 1024;

static constexpr Architecture architectures[] = {
    {"sm_80", 163 * kibi, 64, 108, {64, 800, 1024, 0}, false, 1},
    {"sm_86", 99 * kibi, 48, 82, {128, 400, 512, 0}, false, 1},
    {"sm_89", 99 * kibi, 48, 128, {128, 400, 512, 0}, false, 1},
    {"sm_90a", 227 * kibi, 64, 132, {128, 2000, 2600, 4096}, true, 8},
};

ArrayRef<Architecture> Architecture::all() { return architectures; }

const Architecture *Architecture::find(StringRef name) {
  for (const Architecture &architecture : architectures)
    if (architecture.name == name)
      return &architecture;
  return nullptr;
}

const Architecture *Architecture::of(Operation *op) {
  auto kernel = isa<ein::KernelOp>(op) ? cast<ein::KernelOp>(op)
                                       : op->getParentOfType<ein::KernelOp>();
  if (const Architecture *architecture = find(kernel.getArch()))
    return architecture;
  InFlightDiagnostic error = emitError(kernel.getLoc())
                             << "unknown architecture '" << kernel.getArch()
                             << "'; use ";
  llvm::interleaveComma(architectures, error, [&](const Architecture &known) {
    error << known.name;
  });
  return nullptr;
}

int64_t heddle::registerLimit(int64_t warps) {
  // Each quarter of a multiprocessor has its own registers, dealt in eights.
  int64_t threads = llvm::alignTo(warps, 4) * warpSize;
  return std::min<int64_t>(
      Architecture::registersPerThread,
      llvm::alignDown(Architecture::registersPerProcessor / threads, 8));
}

RoleBudget::RoleBudget(int64_t consumerWarps) {
  constexpr int64_t warpgroup = 4;
  int64_t even = registerLimit(consumerWarps + warpgroup);
  if (even == Architecture::registersPerThread)
    return;
  // Only a whole warpgroup can give its registers away.
  producerWarps = warpgroup;
  int64_t spare = (even - tile::producerRegisters) * warpgroup;
  consumerRegisters = llvm::alignDown(even + spare / consumerWarps, 8);
}

int64_t heddle::bytesOf(tile::Multiplicand multiplicand) {
  switch (multiplicand) {
  case tile::Multiplicand::TF32:
    return 4;
  case tile::Multiplicand::F16:
  case tile::Multiplicand::BF16:
    return 2;
  case tile::Multiplicand::S8:
  case tile::Multiplicand::U8:
    return 1;
  }
  llvm_unreachable("unknown multiplicand");
}

InstructionShape heddle::shapeOf(ein::Mma mma,
                                 tile::Multiplicand multiplicand) {
  int64_t depth = 32 / bytesOf(multiplicand);
  if (mma == ein::Mma::Wmma)
    return {{16, 16}, std::min<int64_t>(depth, 16)};
  return {{16, 8}, depth};
}
