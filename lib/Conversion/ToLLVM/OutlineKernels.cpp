//===- OutlineKernels.cpp - Launches into functions -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Warp/Warp.h"
#include "heddle/Analysis/Dependences.h"
#include "heddle/Analysis/Integers.h"
#include "heddle/Conversion/Passes.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace heddle;

namespace heddle {
#define GEN_PASS_DEF_OUTLINEKERNELSPASS
#include "heddle/Conversion/Passes.h.inc"
} // namespace heddle

/// Whether the host computes \p value and passes it. Constants are cheaper to
/// copy, and the host knows no arithmetic but that of sizes.
static bool isParameter(Value value) {
  Operation *op = value.getDefiningOp();
  if (op->hasTrait<OpTrait::ConstantLike>())
    return false;
  if (isa<ein::ScalarOp>(op) || isa<LLVM::LLVMPointerType>(value.getType()))
    return true;
  return value.getType().isInteger(64) &&
         llvm::none_of(
             backwardSlice(op,
                           [](Value input) {
                             return isa<ein::TensorType>(input.getType());
                           }),
             [](Operation *needed) {
               return isa<ein::ScalarOp>(needed) ||
                      !llvm::all_of(needed->getResultTypes(), [](Type type) {
                        return type.isInteger(64) || type.isInteger(1);
                      });
             });
}

/// Users' names may hold characters that PTX forbids.
static std::string entryNameOf(tile::LaunchOp launch) {
  std::string name =
      ("heddle_" + launch->getParentOfType<ein::KernelOp>().getName() + "_" +
       launch.getName())
          .str();
  std::replace_if(
      name.begin(), name.end(), [](char c) { return !llvm::isAlnum(c); }, '_');
  return name;
}

/// Passes each size that fits in 32 bits as such, so that LLVM compares in 32.
/// Returns what the launch is given for each of \p parameters.
static SmallVector<Value> narrowSizes(tile::LaunchOp launch,
                                      ArrayRef<Value> parameters) {
  OpBuilder builder(launch);
  IntegerAnalysis integers;
  return llvm::map_to_vector(parameters, [&](Value value) -> Value {
    if (launch.getSchedule().getMma() || !value.getType().isInteger(64) ||
        !integers.isNarrow(value))
      return value;
    return arith::TruncIOp::create(builder, value.getLoc(),
                                   builder.getI32Type(), value);
  });
}

static Type parameterTypeOf(Value value) {
  Type type = value.getType();
  return type.isFloat(8) ? IntegerType::get(type.getContext(), 8) : type;
}

/// The value of \p type that was passed as \p argument.
static Value restore(ImplicitLocOpBuilder &builder, Value argument, Type type) {
  if (argument.getType() == type)
    return argument;
  if (type.isInteger())
    return arith::ExtSIOp::create(builder, type, argument);
  return arith::BitcastOp::create(builder, type, argument);
}

static LLVM::LLVMFuncOp declareEntry(tile::LaunchOp launch,
                                     ArrayRef<Value> parameters,
                                     SymbolTable &symbols) {
  using NVVM::NVVMDialect;
  OpBuilder builder(launch.getContext());
  auto type = LLVM::LLVMFunctionType::get(
      builder.getType<LLVM::LLVMVoidType>(),
      llvm::map_to_vector(parameters, parameterTypeOf));
  auto entry = LLVM::LLVMFuncOp::create(builder, launch.getLoc(),
                                        entryNameOf(launch), type);
  symbols.insert(entry);
  entry->setAttr(NVVMDialect::getKernelFuncAttrName(), builder.getUnitAttr());
  entry->setAttr(NVVMDialect::getReqntidAttrName(),
                 builder.getDenseI32ArrayAttr(*launch.getThreads()));
  if (std::optional<int64_t> occupancy = launch.getSchedule().getOccupancy())
    entry->setAttr(NVVMDialect::getMinctasmAttrName(),
                   builder.getI32IntegerAttr(*occupancy));

  if (std::optional<int64_t> cluster = launch.getSchedule().getCluster())
    entry->setAttr(NVVMDialect::getClusterDimAttrName(),
                   builder.getDenseI32ArrayAttr(*cluster));

  for (auto [number, parameter] : llvm::enumerate(parameters)) {
    // With the bounds of a size, most masks fold away.
    if (auto size = parameter.getDefiningOp<arith::TruncIOp>()) {
      auto [least, most] = IntegerAnalysis().boundsOf(size.getIn());
      entry.setArgAttr(number, LLVM::LLVMDialect::getRangeAttrName(),
                       LLVM::ConstantRangeAttr::get(builder.getContext(), 32,
                                                    least, most + 1));
    }
    if (!parameter.getDefiningOp<warp::TensorMapOp>())
      continue;
    entry.setArgAttr(
        number, LLVM::LLVMDialect::getByValAttrName(),
        TypeAttr::get(LLVM::LLVMArrayType::get(builder.getI8Type(), 128)));
    entry.setArgAttr(number, LLVM::LLVMDialect::getAlignAttrName(),
                     builder.getI64IntegerAttr(64));
    entry.setArgAttr(number, NVVMDialect::getGridConstantAttrName(),
                     builder.getUnitAttr());
  }
  return entry;
}

static void outline(tile::LaunchOp launch, SymbolTable &symbols) {
  SetVector<Value> captured, parameters;
  getUsedValuesDefinedAbove(launch.getBodyRegion(), captured);
  auto isGiven = [&](Value value) {
    return isParameter(value) && (parameters.insert(value), true);
  };
  SmallVector<Operation *> roots;
  for (Value value : captured)
    if (!isGiven(value))
      roots.push_back(value.getDefiningOp());
  SetVector<Operation *> copied = backwardSlice(roots, isGiven);

  SmallVector<Value> arguments = narrowSizes(launch, parameters.getArrayRef());
  LLVM::LLVMFuncOp entry = declareEntry(launch, arguments, symbols);
  ImplicitLocOpBuilder builder(launch.getLoc(), launch.getContext());
  Block *body = entry.addEntryBlock(builder);
  builder.setInsertionPointToStart(body);
  IRMapping mapping;
  for (auto [parameter, argument] :
       llvm::zip_equal(parameters, body->getArguments()))
    mapping.map(parameter, restore(builder, argument, parameter.getType()));
  for (Operation *op : copied)
    builder.clone(*op, mapping);
  for (Value value : captured)
    replaceAllUsesInRegionWith(value, mapping.lookup(value),
                               launch.getBodyRegion());
  launch.getBody()->getArgument(0).replaceAllUsesWith(
      NVVM::BlockIdXOp::create(builder, builder.getI32Type()));
  body->getOperations().splice(body->end(), launch.getBody()->getOperations());
  LLVM::ReturnOp::create(builder, ValueRange());

  builder.setInsertionPoint(launch);
  warp::DispatchOp::create(builder, entry.getName(), launch.getBlocks(),
                           *launch.getThreads(), *launch.getSharedBytes(),
                           arguments,
                           launch.getSchedule().getCluster().value_or(1));
  launch.erase();
}

namespace {
struct OutlineKernels : heddle::impl::OutlineKernelsPassBase<OutlineKernels> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto kernel : getOperation().getOps<ein::KernelOp>())
      for (auto launch :
           llvm::make_early_inc_range(kernel.getOps<tile::LaunchOp>())) {
        if (!launch.getThreads() || !launch.getSharedBytes()) {
          launch.emitOpError(
              "is not yet one thread's code; run warp-to-nvvm first");
          return signalPassFailure();
        }
        outline(launch, symbols);
      }
  }
};
} // namespace
