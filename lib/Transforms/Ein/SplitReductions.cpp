//===- SplitReductions.cpp - Obey the `split` directive -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Analysis/Contraction.h"
#include "heddle/Schedule/Contractions.h"
#include "heddle/Schedule/Rows.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_SPLITREDUCTIONSPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

/// A multiple of every tile that the heuristic chooses for a reduction.
constexpr int64_t defaultGranule = 64;
constexpr int64_t maxParts = 65536;

namespace {
struct Split {
  StringRef index;
  /// The name of the index that counts the parts.
  StringRef partIndex;
  int64_t parts;
  /// Divides the length of a part.
  int64_t granule;
};
} // namespace

/// Narrows the range of \p reduce to the part numbered \p part.
static void restrictToPart(ReduceOp reduce, const Split &split, Value part) {
  ScalarBuilder b(reduce.getLoc(), reduce);
  size_t position =
      llvm::find(reduce.getIndices(), b.getStringAttr(split.index)) -
      reduce.getIndices().begin();
  Value lower = reduce.getLower()[position],
        upper = reduce.getUpper()[position];

  if (isHostValue(lower) && isHostValue(upper))
    b.setInsertionPoint(reduce->getParentOp());
  Value total = b.with<arith::MaxSIOp>(b.make<arith::SubIOp>(upper, lower), 0);
  int64_t round = split.parts * split.granule;
  Value granules =
      b.with<FloorDivOp>(b.with<arith::AddIOp>(total, round - 1), round);
  Value length = b.with<arith::MulIOp>(granules, split.granule);

  b.setInsertionPoint(reduce);
  Value start =
      b.make<arith::AddIOp>(b.make<arith::MulIOp>(part, length), lower);
  Value end =
      b.make<arith::MinSIOp>(b.make<arith::AddIOp>(start, length), upper);
  reduce.getLowerMutable()[position].set(start);
  reduce.getUpperMutable()[position].set(end);
}

/// Builds the stage that reduces each part. Returns a tensor for each state.
static SmallVector<Value> buildParts(ReduceOp reduce, const Split &split) {
  auto reader = cast<StageOp>(reduce->getParentOp());
  std::string name = (reader.getName() + "_parts").str();
  ScalarBuilder b(reduce.getLoc(), reader);

  SmallVector<StringRef> names{split.partIndex};
  llvm::append_range(names, reader.getIndices().getAsValueRange<StringAttr>());
  SmallVector<Value> extents{b.index(split.parts)};
  llvm::append_range(extents, reader.getExtents());
  SmallVector<Value> tensors;
  for (Type type : reduce.getResultTypes())
    tensors.push_back(declareSpill(b, name, type, extents, Placement::Store));

  StageOp stage = b.stage(name, names, extents);
  b.setInsertionPointToStart(stage.getBody());
  ValueRange point = stage.getBody()->getArguments();
  IRMapping mapping;
  mapping.map(reader.getBody()->getArguments(), point.drop_front());
  auto partial = cast<ReduceOp>(Slice(reduce).clone(b, mapping));
  for (auto [state, tensor] : llvm::zip(partial.getResults(), tensors))
    spill(b, state, tensor, point);
  restrictToPart(partial, split, point.front());
  return tensors;
}

static void splitReduction(ReduceOp reduce, const Split &split) {
  SmallVector<Value> tensors = buildParts(reduce, split);

  ScalarBuilder b(reduce.getLoc(), reduce);
  Value zero = b.index(0);
  ReduceOp whole =
      b.reduce(split.partIndex, zero, b.index(split.parts), reduce.getInits());
  whole.getMerge().takeBody(reduce.getMerge());
  b.setInsertionPointToStart(&whole.getTerm().front());
  SmallVector<Value> subscripts{whole.getTerm().getArgument(0)}, states;
  llvm::append_range(subscripts, reduce->getBlock()->getArguments());
  for (auto [type, tensor] : llvm::zip(reduce.getResultTypes(), tensors))
    states.push_back(reload(b, type, tensor, subscripts));
  YieldOp::create(b, states);
  reduce->replaceAllUsesWith(whole);
  reduce.erase();
}

static LogicalResult obey(KernelOp kernel, ExtentAttr directive) {
  Builder b(kernel);
  StringRef index = directive.getIndex();
  StringAttr partIndex = b.getStringAttr(index + ".part");
  Split split{index, partIndex, directive.getValue(),
              ScheduleAttr::lookup(kernel.getRequestAttr().getTile(), index)
                  .value_or(defaultGranule)};
  auto refuse = [&] {
    return emitError(kernel.locateDirective("split " + index))
           << "cannot split '" << index << "': ";
  };

  SmallVector<ReduceOp> reductions;
  kernel.walk([&](ReduceOp reduce) {
    if (llvm::is_contained(reduce.getIndices(), b.getStringAttr(index)))
      reductions.push_back(reduce);
  });
  if (reductions.empty())
    return refuse() << "no reduction runs over it; use 'tile' to share other "
                       "indices among thread blocks";
  if (split.parts < 1 || split.parts > maxParts)
    return refuse() << split.parts << " parts are asked for, and the limit is "
                    << maxParts;
  if (!llvm::isUInt<30>(split.granule))
    return refuse() << "its tile of " << split.granule << " is too long; use "
                    << defaultGranule;
  if (split.parts == 1)
    return success();
  if (llvm::any_of(reductions, [](ReduceOp reduce) {
        return !isa<StageOp>(reduce->getParentOp());
      }))
    return refuse() << "its reduction is inside a branch or another range; "
                       "give the reduction a 'let' of its own";

  for (ReduceOp reduce : reductions)
    if (!llvm::is_contained(cast<StageOp>(reduce->getParentOp()).getIndices(),
                            partIndex))
      splitReduction(reduce, split);
  tidy(kernel);
  return success();
}

/// The index of \p reduce to cut into at most \p parts: the one that allows
/// most, and else the first, as the last is usually contiguous.
static Split chooseSplit(ReduceOp reduce, int64_t parts) {
  IntegerAnalysis integers;
  IndexUses uses;
  Split best{{}, {}, 1, 1};
  for (auto [number, index] :
       llvm::enumerate(reduce.getTerm().getArguments())) {
    int64_t granule = 1;
    reduce.walk([&](LoadOp load) {
      if (Value subscript = unitSubscriptOf(load);
          subscript && uses.uses(subscript, index))
        granule = defaultGranule;
    });
    int64_t length = integers.typicalLengthOf(reduce.getLower()[number],
                                              reduce.getUpper()[number]);
    if (int64_t most = std::min(parts, length / granule); most > best.parts)
      best = {reduce.getIndexName(number),
              StringAttr::get(reduce.getContext(),
                              reduce.getIndexName(number) + ".part"),
              most, granule};
  }
  return best;
}

static void splitContraction(ReduceOp reduce,
                             const Architecture &architecture) {
  auto stage = cast<StageOp>(reduce->getParentOp());
  if (stage->getParentOfType<KernelOp>().getRequestAttr() ||
      reduce.getIndices().size() != 1 ||
      !llvm::all_of(reduce.getOperands(), isHostValue))
    return;
  StringRef index = reduce.getIndexName(0);
  if (int64_t parts = contractionPartsFor(stage, architecture); parts > 1)
    splitReduction(
        reduce, {index, StringAttr::get(reduce.getContext(), index + ".part"),
                 parts, contractionGranule});
}

/// Shares the reductions of \p stage among blocks if its points are too few to
/// fill the device.
static void splitIfScarce(StageOp stage, const Architecture &architecture) {
  auto reductions = llvm::to_vector(stage.getOps<ReduceOp>());
  auto isOfParts = [](ArrayAttr names) {
    return llvm::any_of(names.getAsValueRange<StringAttr>(),
                        [](StringRef name) { return name.ends_with(".part"); });
  };
  if (reductions.empty() || !isUnsettled(stage) || !usesHeuristic(stage) ||
      isOfParts(stage.getIndices()) ||
      llvm::any_of(reductions, [&](ReduceOp reduce) {
        return isOfParts(reduce.getIndices()) ||
               isAnyMentioned(stage, reduce.getIndices());
      }))
    return;
  if (hasContraction(stage))
    return reductions.size() == 1
               ? splitContraction(reductions.front(), architecture)
               : void();
  int64_t parts = partsFor(stage, architecture);
  for (ReduceOp reduce : reductions)
    if (Split split = chooseSplit(reduce, parts);
        split.parts > 1 &&
        typicalVolumeOf(reduce) >= double(parts) * longReduction)
      splitReduction(reduce, split);
}

namespace {
struct SplitReductions : impl::SplitReductionsPassBase<SplitReductions> {
  void runOnOperation() override {
    getOperation()->walk([&](KernelOp kernel) {
      ScheduleAttr request = kernel.getRequestAttr();
      const Architecture *architecture = Architecture::of(kernel);
      if (!architecture ||
          (request &&
           llvm::any_of(request.getSplit(), [&](ExtentAttr directive) {
             return failed(obey(kernel, directive));
           })))
        return signalPassFailure();
      if (request && request.getCluster())
        return;
      for (StageOp stage : llvm::to_vector(kernel.getOps<StageOp>()))
        splitIfScarce(stage, *architecture);
      tidy(kernel);
    });
  }
};
} // namespace

} // namespace heddle::ein
