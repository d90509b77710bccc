//===- PackOperands.cpp - Operands that hardware can copy -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Analysis/Contraction.h"
#include "heddle/Schedule/Contractions.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_PACKOPERANDSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

/// Has the `f8` factors of \p sum pass through the other factor's 16-bit type.
static void widenF8Factors(ReduceOp sum) {
  auto product = sum.getTerm()
                     .front()
                     .getTerminator()
                     ->getOperand(0)
                     .getDefiningOp<arith::MulFOp>();
  if (!product || !sum.isFloatSum() || !product.getType().isF32() ||
      !isContraction(sum))
    return;
  Type half = Float16Type::get(sum.getContext());
  SmallVector<arith::ExtFOp> narrowest;
  for (Value factor : product->getOperands()) {
    auto widening = factor.getDefiningOp<arith::ExtFOp>();
    if (!widening)
      return;
    if (widening.getIn().getType().isFloat(8))
      narrowest.push_back(widening);
    else
      half = widening.getIn().getType();
  }
  for (arith::ExtFOp widening : narrowest) {
    OpBuilder b(widening);
    widening.getInMutable().assign(
        arith::ExtFOp::create(b, widening.getLoc(), half, widening.getIn()));
  }
}

/// Defines a temporary as \p element of each point of \p extents, with the
/// dimension \p last moved to the end, and reads it in the place of \p operand.
static void
readFromCopy(Value operand, StringRef name, SmallVector<Value> extents,
             SmallVector<Value> subscripts, size_t last,
             function_ref<Value(ScalarBuilder &, ValueRange)> element) {
  Operation *op = operand.getDefiningOp();
  auto moveToEnd = [&](SmallVector<Value> &values) {
    std::rotate(&values[last], &values[last] + 1, values.end());
  };
  moveToEnd(extents);
  moveToEnd(subscripts);
  ScalarBuilder b(op->getLoc(), op->getParentOfType<StageOp>());
  Value copy = declareSpill(b, name + ".packed", operand.getType(), extents,
                            Placement::Store);
  ValueRange point = openStage(b, name + ".packed", extents);
  SmallVector<Value> original(point);
  std::rotate(&original[last], original.end() - 1, original.end());
  b.store(element(b, original), copy, point);

  b.setInsertionPoint(op);
  auto load = dyn_cast<LoadOp>(op);
  operand.replaceAllUsesWith(
      b.load(copy, subscripts,
             load && isPaddedWithZeros(load) ? load.getPadding() : nullptr));
}

static void pack(const Packing &packing) {
  Operation *op = packing.operand.getDefiningOp();
  SmallVector<LoadOp> loads = loadsBehind(packing.operand);
  if (loads.empty() ||
      !isDefinedInside(packing.operand, op->getParentOfType<StageOp>()))
    return;
  LoadOp main = loads.front();
  TensorOp tensor = declarationOf(main.getTensor());
  SmallVector<Index> around = indicesAround(op);
  const Index *along = llvm::find_if(around, [&](const Index &index) {
    return index.name == packing.contiguous;
  });
  IndexUses uses;
  SmallVector<Value> subscripts(main.getSubscripts());
  size_t last = llvm::find_if(subscripts,
                              [&](Value subscript) {
                                return along != around.end() &&
                                       uses.uses(subscript, along->value);
                              }) -
                subscripts.begin();
  if (last == subscripts.size())
    return;

  // A plain read keeps its subscripts, on a copy of the whole tensor.
  if (main == op && isPaddedWithZeros(main))
    return readFromCopy(packing.operand, tensor.getName(), tensor.getExtents(),
                        subscripts, last,
                        [&](ScalarBuilder &b, ValueRange point) {
                          return b.load(tensor, point);
                        });

  // Anything else is computed once for each element of its main read.
  Slice slice(op);
  if (!isProvenInside(main) || slice.countArguments() != subscripts.size() ||
      slice.anyOp(mayFault) ||
      slice.anyOp([](Operation *part) { return part->getNumRegions(); }) ||
      !llvm::all_of(subscripts, [&](Value subscript) {
        return isa<BlockArgument>(subscript) &&
               llvm::count(subscripts, subscript) == 1;
      }))
    return;
  readFromCopy(packing.operand, tensor.getName(), tensor.getExtents(),
               subscripts, last, [&](ScalarBuilder &b, ValueRange point) {
                 IRMapping mapping;
                 mapping.map(subscripts, point);
                 Value element = slice.clone(b, mapping)->getResult(0);
                 padUnprovenLoads(b.getInsertionBlock()->getParentOp());
                 return element;
               });
}

/// Whether \p request, which may be null, does not say how the operand moves.
static bool leavesRoomFor(const Packing &packing, ScheduleAttr request) {
  return !request ||
         (request.getHeuristic() != false && request.getMma() != Mma::None &&
          request.getCopy() != Copy::Registers &&
          llvm::none_of(loadsBehind(packing.operand), [&](LoadOp load) {
            return bool(
                request.getStaging(declarationOf(load.getTensor()).getName()));
          }));
}

namespace {
struct PackOperands : impl::PackOperandsPassBase<PackOperands> {
  void runOnOperation() override {
    getOperation()->walk([&](KernelOp kernel) {
      const Architecture *architecture = Architecture::of(kernel);
      if (!architecture)
        return signalPassFailure();
      for (StageOp stage :
           llvm::filter_to_vector(kernel.getOps<StageOp>(), isUnsettled)) {
        ScheduleAttr request = kernel.getRequestAttr();
        if (!request || request.getMma() > Mma::None)
          llvm::for_each(stage.getOps<ReduceOp>(), widenF8Factors);
        for (const Packing &packing : packingsFor(stage, *architecture))
          if (leavesRoomFor(packing, request))
            pack(packing);
      }
      tidy(kernel);
    });
  }
};
} // namespace

} // namespace heddle::ein
