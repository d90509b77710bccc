//===- Architecture.h - What each GPU can do ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_SCHEDULE_ARCHITECTURE_H
#define HEDDLE_SCHEDULE_ARCHITECTURE_H

#include "Tile/Tile.h"

namespace heddle {

struct Architecture {
  llvm::StringLiteral name;
  /// The shared memory that one block may have, in bytes.
  int64_t sharedPerBlock;
  int64_t warpsPerProcessor;
  /// Multiprocessors on a typical chip. Only the heuristic uses this.
  int64_t processors;
  /// The 16-bit multiply-adds of one multiprocessor in a cycle, by `ein::Mma`,
  /// as far as a kernel can reach them; 0 where the instruction is missing.
  /// The first entry is for `f32` FMA.
  std::array<int64_t, 4> multiplyAdds;
  bool hasTma;
  /// The most blocks in a cluster; 1 where there are none.
  int64_t blocksPerCluster;

  static constexpr int64_t registersPerProcessor = 65536;
  static constexpr int64_t registersPerThread = 255;
  static constexpr int64_t warpsPerBlock = 32;
  /// What the driver keeps for itself in each block's shared memory.
  static constexpr int64_t reservedShared = 1024;

  static llvm::ArrayRef<Architecture> all();
  /// Null if there is none of that name.
  static const Architecture *find(llvm::StringRef name);
  /// That of the kernel around \p op; if it is unknown, an error and null.
  static const Architecture *of(mlir::Operation *op);

  bool has(ein::Mma mma) const { return multiplyAdds[size_t(mma)] != 0; }
};

/// The most registers that each thread can have when \p warps share a
/// multiprocessor.
int64_t registerLimit(int64_t warps);

/// How a producer is added to a block's warps; see `warp.roles`.
struct RoleBudget {
  explicit RoleBudget(int64_t consumerWarps);

  int64_t producerWarps = 1;
  /// Set where the consumers gain by taking the producer's registers.
  std::optional<int64_t> consumerRegisters;
};

/// The least tile that one warp's matrix instructions multiply.
struct InstructionShape {
  Pair extent;
  int64_t depth;
};
InstructionShape shapeOf(ein::Mma mma, tile::Multiplicand multiplicand);

int64_t bytesOf(tile::Multiplicand multiplicand);

} // namespace heddle

#endif // HEDDLE_SCHEDULE_ARCHITECTURE_H
