//===- Lowerings.h - The lowering of each op ------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_CONVERSION_WARPTONVVM_LOWERINGS_H
#define HEDDLE_LIB_CONVERSION_WARPTONVVM_LOWERINGS_H

#include "Emitter.h"

#include "mlir/Transforms/DialectConversion.h"

namespace heddle {

/// Collects functions that write an op as one thread's code. Each takes an
/// emitter, the op, and its operands' parts, and gives each result's parts.
class Lowerings {
public:
  Lowerings(const mlir::TypeConverter &converter,
            mlir::RewritePatternSet &patterns)
      : converter(converter), patterns(patterns) {}

  template <typename OpT>
  using Parts = typename mlir::OpConversionPattern<OpT>::OneToNOpAdaptor;

  /// \p lower gives nothing, `Values` for one result, or a list of those.
  template <typename OpT, typename Fn>
  void add(Fn lower) {
    patterns.add<Pattern<OpT, Fn>>(converter, patterns.getContext(), lower);
  }

private:
  template <typename OpT, typename Fn>
  struct Pattern : mlir::OpConversionPattern<OpT> {
    Pattern(const mlir::TypeConverter &converter, mlir::MLIRContext *context,
            Fn lower)
        : mlir::OpConversionPattern<OpT>(converter, context), lower(lower) {}

    mlir::LogicalResult
    matchAndRewrite(OpT op, Parts<OpT> parts,
                    mlir::ConversionPatternRewriter &rewriter) const override {
      Emitter emitter(op.getLoc(), rewriter);
      using Result = decltype(lower(emitter, op, parts));
      llvm::SmallVector<Values> results;
      if constexpr (std::is_void_v<Result>)
        lower(emitter, op, parts);
      else if constexpr (std::is_same_v<Result, Values>)
        results.push_back(lower(emitter, op, parts));
      else
        results = lower(emitter, op, parts);
      rewriter.replaceOpWithMultiple(op, std::move(results));
      return mlir::success();
    }

    Fn lower;
  };

  const mlir::TypeConverter &converter;
  mlir::RewritePatternSet &patterns;
};

template <typename OpT>
using Parts = Lowerings::Parts<OpT>;

void addComputeLowerings(Lowerings &lowerings);
void addReductionLowerings(Lowerings &lowerings);
void addGlobalMemoryLowerings(Lowerings &lowerings);
void addSharedMemoryLowerings(Lowerings &lowerings);
void addTensorCoreLowerings(Lowerings &lowerings);
void addSynchronizationLowerings(Lowerings &lowerings);

/// Replaces the `ein` loads, stores and faults in \p launch.
mlir::LogicalResult lowerScalarAccesses(tile::LaunchOp launch);
/// Replaces \p roles by a branch on the warp's number.
void lowerRoles(warp::RolesOp roles);

/// The name of the block's dynamic shared memory.
constexpr llvm::StringLiteral sharedMemorySymbol = "shared_memory";

/// Addresses in a shared tile, for threads that are spread over it.
class SharedAddresses {
public:
  /// \p threadBases gives the coordinate for each bit of a thread's number.
  SharedAddresses(Emitter &emitter, mlir::Value base, warp::BufferType buffer,
                  llvm::ArrayRef<Coord> threadBases);

  /// The address of \p coord in the part that starts at \p origin, counted from
  /// the thread's own coordinate.
  mlir::Value at(llvm::ArrayRef<int64_t> coord,
                 llvm::ArrayRef<int64_t> origin = {});

private:
  Emitter &emitter;
  mlir::Value base, threadOffset;
  warp::BufferType buffer;
  /// The bits that are set in some thread's offset.
  int64_t threadBits = 0;
};

/// The mbarrier for \p position.
mlir::Value mbarrierAt(Emitter &emitter, mlir::Value mbarriers,
                       warp::MbarriersType type, mlir::Value position);

/// Loads WMMA fragments, or stores accumulators, at \p addresses.
Values loadFragments(Emitter &emitter, warp::ReadOp read,
                     SharedAddresses &addresses);
void storeFragments(Emitter &emitter, warp::WriteOp write,
                    mlir::ValueRange parts, SharedAddresses &addresses);

} // namespace heddle

#endif // HEDDLE_LIB_CONVERSION_WARPTONVVM_LOWERINGS_H
