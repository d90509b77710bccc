//===- Emitter.h - Writing one thread's code ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A tile becomes a list of parts, in the order of its layout's registers. A
// part is an element, or a 32-bit word of several narrow ones, so that operands
// of tensor cores cross loop edges without being unpacked.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_WARPTONVVM_EMITTER_H
#define HEDDLE_LIB_CONVERSION_WARPTONVVM_EMITTER_H

#include "Warp/Warp.h"
#include "heddle/Analysis/Arithmetic.h"

namespace heddle {

using Values = llvm::SmallVector<mlir::Value>;

enum AddressSpace : uint8_t { Generic = 0, Global = 1, Shared = 3 };

/// The elements that one part of a \p tile holds.
int64_t elementsPerPart(mlir::RankedTensorType tile);
llvm::SmallVector<mlir::Type> partTypesOf(mlir::RankedTensorType tile);

/// Calls \p visit for each of a thread's runs of \p width along \p axis, with
/// its start and its registers.
void forEachRun(
    const Layout &layout, unsigned axis, int64_t width,
    llvm::function_ref<void(const Coord &, llvm::ArrayRef<int64_t>)> visit);

/// What LLVM must assume of an instruction: that it may be merged or dropped,
/// that it keeps its order, or that it also reads and writes any memory.
enum class Effects : uint8_t { None, Ordered, Memory };

class Emitter : public Arithmetic {
public:
  using Arithmetic::Arithmetic;

  mlir::Value threadId();
  /// The warp's number, in a form that the assembler knows to be uniform.
  mlir::Value warpId();
  /// The exclusive or of the \p images of the bits that are set in \p index.
  mlir::Value applyLinear(mlir::Value index, llvm::ArrayRef<int64_t> images);
  /// The coordinate along \p axis of the thread's register 0.
  mlir::Value threadCoordinate(const Layout &layout, unsigned axis);
  /// Whether this is the first thread to hold its elements; null if all are.
  mlir::Value isOwner(const Layout &layout);
  /// \p value as the lane has it whose number differs by the bits of \p mask.
  mlir::Value exchange(mlir::Value value, int64_t mask);

  Values toElements(mlir::ValueRange parts, mlir::RankedTensorType tile);
  Values toParts(mlir::ValueRange elements, mlir::RankedTensorType tile);
  /// The bits of adjacent \p elements as integers: 32 bits of narrow elements
  /// each, or all of them if they are fewer, or one wide element.
  Values pack(mlir::ValueRange elements);
  Values unpack(mlir::ValueRange units, mlir::Type element);
  /// The type and number of the units that `pack` makes of \p count elements.
  std::pair<mlir::Type, int64_t> unitsOf(mlir::Type element, int64_t count);
  mlir::Value bitcast(mlir::Value value, mlir::Type type);

  mlir::Type pointerType(AddressSpace space);
  mlir::Value advance(mlir::Value pointer, mlir::Value count,
                      int64_t bytesEach);
  mlir::Value advance(mlir::Value pointer, int64_t bytes) {
    return bytes ? advance(pointer, i32(bytes), 1) : pointer;
  }
  /// Reads or writes adjacent elements in one aligned access. Where \p mask is
  /// given and false, memory is not touched, and the elements read are 0. A
  /// constant read that `readsAhead` brings its neighbours to the L2 cache.
  Values load(mlir::Value pointer, mlir::Type element, int64_t count,
              mlir::Value mask = nullptr,
              tile::Caching caching = tile::Caching::Plain,
              bool readsAhead = false);
  void store(mlir::Value pointer, mlir::ValueRange elements,
             mlir::Value mask = nullptr,
             tile::Caching caching = tile::Caching::Plain);
  /// Reads the shared memory of the block numbered \p rank in the cluster.
  Values loadFromBlock(mlir::Value rank, mlir::Value pointer,
                       mlir::Type element, int64_t count);
  void addAtomically(mlir::Value pointer, mlir::Value value, mlir::Value mask);

  /// Calls an intrinsic that gives \p count values of \p type.
  Values callIntrinsic(const llvm::Twine &name, mlir::ValueRange arguments,
                       mlir::Type type = nullptr, int64_t count = 0);
  /// One PTX instruction that LLVM or MLIR cannot say. It changes \p updated,
  /// which are its operands `$0` and on, and \p inputs follow those.
  Values instruction(const llvm::Twine &text, mlir::ValueRange updated,
                     mlir::ValueRange inputs,
                     Effects effects = Effects::Memory);

  /// Builds \p body so that it runs only under \p condition, which may be null.
  void when(mlir::Value condition, llvm::function_ref<void()> body);

  tile::LaunchOp launch() const {
    return getInsertionBlock()->getParent()->getParentOfType<tile::LaunchOp>();
  }

  /// A value of the host, made before the launch that is being written.
  template <typename OpT, typename... Args>
  mlir::Value onHost(Args &&...args) {
    InsertionGuard guard(*this);
    setInsertionPoint(launch());
    return OpT::create(*this, std::forward<Args>(args)...);
  }

private:
  Values loadBy(llvm::StringRef opcode, mlir::Value pointer, mlir::Type element,
                int64_t count, mlir::Value mask, Effects effects);
  mlir::Value packUnit(mlir::ValueRange elements);
  mlir::Value toVector(mlir::ValueRange values);
  Values fromVector(mlir::Value vector);
  mlir::Type aggregateOf(mlir::Type type, int64_t count);
  Values fromAggregate(mlir::Value aggregate, int64_t count);
};

/// "$first, $first+1, ..." for \p count operands of an instruction.
std::string operandList(int64_t first, int64_t count);

/// The values at \p indices.
inline Values gather(mlir::ValueRange values, llvm::ArrayRef<int64_t> indices) {
  return llvm::map_to_vector(indices,
                             [&](int64_t index) { return values[index]; });
}

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_WARPTONVVM_EMITTER_H
