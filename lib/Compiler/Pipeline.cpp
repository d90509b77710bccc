//===- Pipeline.cpp - Every pass, in order --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Compiler/Pipeline.h"

#include "heddle/Conversion/Passes.h"
#include "heddle/Schedule/Passes.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Tile/Passes.h"
#include "heddle/Transforms/Warp/Passes.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace heddle;

std::vector<PipelineStep> heddle::createPipeline() {
  std::vector<PipelineStep> steps;
  auto add = [&](Level level, auto... passes) {
    (steps.push_back({level, std::move(passes)}), ...);
  };

  // What is computed together, and how. All later passes only obey.
  add(Level::Ein,                             //
      ein::createApproximatePass(),           //
      ein::createFusePass(),                  //
      ein::createSimplifyWindowsPass(),       //
      ein::createHoistReductionsPass(),       //
      ein::createSpeculateContractionsPass(), //
      ein::createHoistFactorsPass(),          //
      ein::createFindScansPass(),             //
      ein::createMergeStagesPass(),           //
      ein::createMergeReductionsPass(),       //
      ein::createPackOperandsPass(),          //
      ein::createSplitReductionsPass(),       //
      ein::createSpreadScattersPass(),        //
      createChooseSchedulePass(),             //
      ein::createSpeculateReadsPass());

  // What each block does, and which thread holds which element. CSE lets dots
  // share operands. The contractions fix layouts, and memory gets the rest.
  add(Level::Tile,                      //
      createTileBlocksPass(),           //
      createCSEPass(),                  //
      tile::createPersistPass(),        //
      tile::createBlockRegistersPass(), //
      tile::createSelectMmaPass(),      //
      tile::createDistributePass(),     //
      tile::createCoalescePass(),       //
      tile::createCrossWarpsPass(),     //
      tile::createHintCachesPass());

  // Where tiles wait, and when they move. Canonicalisation comes last, as it
  // dissolves loops of one step, which the other passes look for.
  add(Level::Warp,                     //
      warp::createPromoteSharedPass(), //
      warp::createSelectCopiesPass(),  //
      warp::createPrefetchPass(),      //
      warp::createReorderPass(),       //
      warp::createSpecializePass(),    //
      warp::createSynchronizePass(),   //
      warp::createAllocatePass(),      //
      createCanonicalizerPass(),       //
      createCSEPass());

  // One thread's instructions. CSE merges the host's values into one parameter
  // each.
  add(Level::LLVM,                    //
      ein::createExpandScalarsPass(), //
      createWarpToNVVMPass(),         //
      createCSEPass(),                //
      createOutlineKernelsPass(),     //
      createScalarsToLLVMPass());
  return steps;
}

void heddle::registerDialects(DialectRegistry &registry) {
  registry.insert<ein::EinDialect, tile::TileDialect, warp::WarpDialect,
                  arith::ArithDialect, cf::ControlFlowDialect,
                  math::MathDialect, scf::SCFDialect, ub::UBDialect,
                  LLVM::LLVMDialect, NVVM::NVVMDialect>();
}

void heddle::registerPasses() {
  registerCanonicalizer();
  registerCSE();
  registerLoopInvariantCodeMotion();
  ein::registerEinPasses();
  registerSchedulePasses();
  tile::registerTilePasses();
  warp::registerWarpPasses();
  registerConversionPasses();
}
