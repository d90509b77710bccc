//===- Plan.h - A compiled kernel, as data --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Buffers are numbered as the signature's parameters, and then as the
// variant's workspaces.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_PLAN_H
#define HEDDLE_RUNTIME_PLAN_H

#include "heddle/Runtime/Assumptions.h"

namespace heddle {

/// A row-major temporary, 256-byte aligned, whose rows are padded to a
/// multiple of 16 bytes. Its contents start undefined.
struct Workspace {
  std::string name;
  ElementType type = ElementType::F32;
  std::vector<SizeExpr> shape;
};

/// Describes a whole buffer to the tensor memory accelerator. Elements outside
/// the buffer read as zero.
struct TensorMap {
  unsigned buffer = 0;
  /// The buffer's dimensions, the one with unit stride first.
  std::vector<unsigned> dimensions;
  /// The extent of one copy along each of `dimensions`.
  std::vector<unsigned> box;
  /// 0, 32, 64 or 128.
  unsigned swizzleBytes = 0;
};

/// One parameter of a PTX entry function.
struct LaunchArgument {
  enum class Kind : uint8_t {
    Address,   ///< The address of buffer `number`.
    Scalar,    ///< The bytes of scalar parameter `number`.
    Int32,     ///< `value`.
    Int64,     ///< `value`.
    TensorMap, ///< Tensor map `number` of the launch, by value.
    /// The address of a 32-bit word, which a bad subscript sets to one more
    /// than the number of the buffer that it missed.
    FaultFlag,
  };

  Kind kind = Kind::Int64;
  unsigned number = 0;
  SizeExpr value;
};

struct Launch {
  /// The name of the PTX entry function.
  std::string entry;
  /// The grid has one dimension. A launch of no blocks is skipped.
  SizeExpr blocks;
  unsigned threads = 0;
  /// Blocks in a cluster; the entry function declares it too.
  unsigned clusterSize = 1;
  /// Dynamic shared memory.
  unsigned sharedBytes = 0;
  std::vector<TensorMap> tensorMaps;
  std::vector<LaunchArgument> arguments;
};

struct Variant {
  Assumptions guard;
  /// Such as "sm_90a".
  std::string architecture;
  std::string ptx;
  std::vector<Workspace> workspaces;
  std::vector<Launch> launches;
  /// Machine code for the PTX, which a GPU loads instead; it may be empty.
  std::string cubin;
};

/// A call runs the first variant whose guard admits it.
struct Plan {
  Signature signature;
  std::vector<Variant> variants;
};

} // namespace heddle

#endif // HEDDLE_RUNTIME_PLAN_H
