//===- WarpToNVVM.cpp - Tiles into threads' code --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "heddle/Conversion/Passes.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/SCF/Transforms/Patterns.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;
using namespace heddle;

namespace heddle {
#define GEN_PASS_DEF_WARPTONVVMPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

static bool needsOtherWarps(Operation *op) {
  if (auto scan = dyn_cast<tile::ScanOp>(op))
    return scan.getTotals().empty() &&
           tile::layoutOf(scan.getResult(0)).crossesWarps(scan.getAxis());
  auto reduce = dyn_cast<tile::ReduceOp>(op);
  return reduce &&
         (reduce.getCluster() ||
          tile::layoutOf(reduce.getOperand(0)).broadcastThreadBits() >>
                  laneBits !=
              tile::layoutOf(reduce.getResult(0)).broadcastThreadBits() >>
                  laneBits);
}

static LogicalResult checkReady(tile::LaunchOp launch) {
  WalkResult result = launch.walk([](Operation *op) -> WalkResult {
    if (llvm::any_of(op->getResults(), [](Value value) {
          return tile::isTile(value) && !tile::hasLayout(value);
        }))
      return op->emitOpError(
          "needs a layout; run the passes of the tile level first");
    if (warp::sharedBytesOf(op) && !warp::sharedOffsetOf(op))
      return op->emitOpError("needs an offset; run warp-allocate first");
    if (auto copy = dyn_cast<warp::CopyTmaOp>(op); copy && !copy.getMbarriers())
      return op->emitOpError("needs an mbarrier; run warp-synchronize first");
    if (needsOtherWarps(op))
      return op->emitOpError("crosses warps; run tile-cross-warps first");
    if (auto mma = dyn_cast<tile::MmaOp>(op);
        mma && mma.getInstruction() == ein::Mma::Wgmma)
      return op->emitOpError(
          "needs its operands in shared memory; run warp-promote-shared first");
    return success();
  });
  return failure(result.wasInterrupted());
}

static void recordResources(tile::LaunchOp launch) {
  int64_t warps = launch.getWarps(), bytes = 0;
  launch.walk([&](Operation *op) {
    if (auto roles = dyn_cast<warp::RolesOp>(op))
      warps += roles.getProducerWarps();
    bytes = std::max(bytes, warp::sharedOffsetOf(op).value_or(0) +
                                warp::sharedBytesOf(op));
  });
  launch.setThreads(warps * warpSize);
  launch.setSharedBytes(bytes);
}

static void declareSharedMemory(ModuleOp module) {
  if (module.lookupSymbol(sharedMemorySymbol))
    return;
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  LLVM::GlobalOp::create(builder, module.getLoc(),
                         LLVM::LLVMArrayType::get(builder.getI8Type(), 0),
                         /*isConstant=*/false, LLVM::Linkage::External,
                         sharedMemorySymbol, Attribute(), /*alignment=*/1024,
                         Shared);
}

static LogicalResult lowerTiles(tile::LaunchOp launch) {
  MLIRContext *context = launch.getContext();
  TypeConverter converter;
  converter.addConversion([](Type type) { return type; });
  converter.addConversion([](Type type, SmallVectorImpl<Type> &parts)
                              -> std::optional<LogicalResult> {
    if (auto pending = dyn_cast<warp::PendingType>(type))
      type = pending.getTile();
    if (auto tile = dyn_cast<RankedTensorType>(type))
      parts.append(partTypesOf(tile));
    else if (isa<warp::WarpDialect>(type.getDialect()))
      parts.push_back(LLVM::LLVMPointerType::get(type.getContext(), Shared));
    else
      return std::nullopt;
    return success();
  });

  ConversionTarget target(*context);
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return converter.isLegal(op); });
  target.addIllegalDialect<tile::TileDialect, warp::WarpDialect>();
  target.addLegalOp<tile::LaunchOp, warp::RolesOp, warp::AddressOp,
                    warp::TensorMapOp, warp::FaultFlagOp>();
  RewritePatternSet patterns(context);
  scf::populateSCFStructuralTypeConversionsAndLegality(converter, patterns,
                                                       target);
  Lowerings lowerings(converter, patterns);
  addComputeLowerings(lowerings);
  addReductionLowerings(lowerings);
  addGlobalMemoryLowerings(lowerings);
  addSharedMemoryLowerings(lowerings);
  addTensorCoreLowerings(lowerings);
  addSynchronizationLowerings(lowerings);
  lowerings.add<tile::PoisonOp>([](Emitter &emitter, tile::PoisonOp poison,
                                   auto) {
    SmallVector<Type> types = partTypesOf(tile::typeOf(poison));
    return Values(types.size(), ub::PoisonOp::create(emitter, types.front()));
  });
  ConversionConfig config;
  config.allowPatternRollback = false;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(launch, target, std::move(patterns), config);
}

namespace {
struct WarpToNVVM : heddle::impl::WarpToNVVMPassBase<WarpToNVVM> {
  void runOnOperation() override {
    SmallVector<tile::LaunchOp> launches;
    getOperation().walk([&](tile::LaunchOp launch) {
      if (!launch.getThreads())
        launches.push_back(launch);
    });
    for (tile::LaunchOp launch : launches) {
      if (failed(checkReady(launch)))
        return signalPassFailure();
      recordResources(launch);
      if (*launch.getSharedBytes())
        declareSharedMemory(getOperation());
      if (failed(lowerScalarAccesses(launch)) || failed(lowerTiles(launch)))
        return signalPassFailure();
      launch.walk(lowerRoles);
    }
  }
};
} // namespace
