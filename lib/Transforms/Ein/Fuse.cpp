//===- Fuse.cpp - Compute temporaries where they are read -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_FUSEPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

// Limits, in ops, that keep chains of `let`s from growing exponentially.
constexpr size_t maxCheapSize = 32;
constexpr size_t maxCheapCopies = 256;
constexpr size_t maxMovedSize = 1024;
constexpr size_t maxForcedCopies = 20'000;

namespace {
/// A temporary that one stage defines, and the reads of it.
struct Let {
  TensorOp tensor;
  StageOp stage;
  SmallVector<LoadOp> reads;
  size_t size = 0;
  bool hasLoops = false;
};
} // namespace

static bool definesAllOf(StageOp stage, TensorOp tensor) {
  auto store = dyn_cast<StoreOp>(stage.getBody()->back());
  size_t stores = 0;
  stage.walk([&](StoreOp) { ++stores; });
  return stores == 1 && isUnsettled(stage) && store && !store.getAccumulate() &&
         llvm::equal(store.getSubscripts(), stage.getBody()->getArguments()) &&
         llvm::equal(stage.getExtents(), tensor.getExtents());
}

static std::optional<Let> matchLet(TensorOp tensor) {
  Let let{tensor};
  for (Operation *user : tensor->getUsers()) {
    if (auto load = dyn_cast<LoadOp>(user))
      let.reads.push_back(load);
    else if (isa<StoreOp>(user) && !let.stage)
      let.stage = user->getParentOfType<StageOp>();
    else if (!isa<FaultOp>(user))
      return std::nullopt;
  }
  if (!tensor.getTemporary() || !let.stage ||
      !definesAllOf(let.stage, tensor) ||
      !llvm::all_of(let.reads, [&](LoadOp read) {
        auto reader = read->getParentOfType<StageOp>();
        return reader && isUnsettled(reader) &&
               let.stage->isBeforeInBlock(reader);
      }))
    return std::nullopt;
  let.stage.getBody()->walk([&](Operation *op) {
    ++let.size;
    let.hasLoops |= isa<ReduceOp, scf::ForOp>(op);
  });
  return let;
}

//===----------------------------------------------------------------------===//
// Deciding
//===----------------------------------------------------------------------===//

/// A tensor that \p let needs, and that is written before its last read is
/// over; else null.
static TensorOp findOverwrittenInput(Let &let) {
  Operation *last = let.stage;
  for (LoadOp read : let.reads)
    if (auto reader = read->getParentOfType<StageOp>();
        last->isBeforeInBlock(reader))
      last = reader;

  TensorOp overwritten;
  let.stage.walk([&](LoadOp input) {
    for (Operation *user : input.getTensor().getUsers()) {
      auto writer = user->getParentOfType<StageOp>();
      if (isa<StoreOp>(user) && let.stage->isBeforeInBlock(writer) &&
          !last->isBeforeInBlock(writer))
        overwritten = declarationOf(input.getTensor());
    }
  });
  return overwritten;
}

static bool visitsElementsOnce(LoadOp read) {
  return llvm::all_of(indicesAround(read), [&](const Index &index) {
    return llvm::is_contained(read.getSubscripts(), index.value);
  });
}

static bool visitsEveryElement(LoadOp read) {
  OperandRange subscripts = read.getSubscripts();
  return !isConditional(read) && isProvenInside(read) &&
         llvm::all_of(indicesAround(read), std::mem_fn(&Index::hasHostRange)) &&
         llvm::all_of(subscripts, [&](Value subscript) {
           return isa<BlockArgument>(subscript) &&
                  llvm::count(subscripts, subscript) == 1;
         });
}

static bool hasIndexNamed(ArrayRef<Index> indices, StringRef name) {
  return llvm::any_of(indices,
                      [&](const Index &index) { return index.name == name; });
}

/// Whether the user's directives would mean the same with \p let at \p read.
static bool keepsDirectives(Let &let, LoadOp read, ScheduleAttr request) {
  if (!request)
    return true;
  StagingAttr staging = request.getStaging(let.tensor.getName());
  if (staging && !staging.getTensor().empty())
    return false;

  SmallVector<Index> around = indicesAround(read);
  for (auto [number, subscript] : llvm::enumerate(read.getSubscripts())) {
    StringRef name = let.stage.getIndexName(number);
    if (mentionsIndex(request, name) &&
        llvm::none_of(around, [&](const Index &index) {
          return index.value == subscript && index.name == name;
        }))
      return false;
  }

  bool keeps = true;
  let.stage.walk([&](ReduceOp reduce) {
    for (StringRef name : reduce.getIndices().getAsValueRange<StringAttr>()) {
      keeps &= !mentionsIndex(request, name) || !hasIndexNamed(around, name);
      keeps &= !ScheduleAttr::lookup(request.getSplit(), name) ||
               isa<StageOp>(read->getParentOp());
    }
  });
  return keeps;
}

static bool isWorthInlining(Let &let, ScheduleAttr request) {
  if (mayFault(let.stage) && llvm::none_of(let.reads, visitsEveryElement))
    return false;
  if (let.reads.empty())
    return true;
  if (let.tensor.getPlacement() || llvm::any_of(let.reads, [&](LoadOp read) {
        return read.getChecked() || read.getPadding() ||
               !keepsDirectives(let, read, request);
      }))
    return false;
  bool isCheap = !let.hasLoops && let.size <= maxCheapSize &&
                 let.size * let.reads.size() <= maxCheapCopies;
  bool isMoved = let.reads.size() == 1 && let.size <= maxMovedSize &&
                 visitsElementsOnce(let.reads.front());
  return (isCheap || isMoved) && !findOverwrittenInput(let);
}

static LogicalResult checkForcedInlining(Let &let, KernelOp kernel) {
  StringRef name = let.tensor.getName();
  auto refuse = [&] {
    return emitError(kernel.locateDirective("inline " + name))
           << "cannot inline '" << name << "': ";
  };
  if (TensorOp input = findOverwrittenInput(let))
    return refuse() << "it reads '" << input.getName()
                    << "', which is being updated where '" << name
                    << "' is used; use 'store " << name << "'";
  if (let.size * let.reads.size() > maxForcedCopies)
    return refuse() << "its " << let.reads.size() << " uses would take "
                    << let.size * let.reads.size()
                    << " operations, and the limit is " << maxForcedCopies
                    << "; use 'store " << name << "'";
  return success();
}

//===----------------------------------------------------------------------===//
// Inlining
//===----------------------------------------------------------------------===//

/// Primes the names of the indices of \p reduce that shadow others.
static void avoidShadowing(ReduceOp reduce, ScheduleAttr request) {
  SmallVector<Index> around = indicesAround(reduce);
  Builder b(reduce);
  SmallVector<StringRef> names(
      reduce.getIndices().getAsValueRange<StringAttr>());
  for (StringRef &name : names)
    while (hasIndexNamed(around, name) && !mentionsIndex(request, name))
      name = b.getStringAttr(name + "'");
  reduce.setIndicesAttr(b.getStrArrayAttr(names));
}

static Value buildElement(ScalarBuilder &b, Let &let, LoadOp read) {
  // A store's first operand is the value.
  return inlineCopy(b, *let.stage.getBody(), read.getSubscripts()).front();
}

static void inlineAt(Let &let, LoadOp read) {
  ScalarBuilder b(read.getLoc(), read);
  if (!read.getChecked() && !read.getPadding())
    read.replaceAllUsesWith(buildElement(b, let, read));
  else
    read.replaceAllUsesWith(
        buildGuardedRead(b, read, [&] { return buildElement(b, let, read); }));
  read.erase();
}

static void inlineEverywhere(Let &let, ScheduleAttr request) {
  for (LoadOp read : let.reads) {
    Block *block = read->getBlock();
    inlineAt(let, read);
    if (let.hasLoops)
      block->walk<WalkOrder::PreOrder>(
          [&](ReduceOp reduce) { avoidShadowing(reduce, request); });
  }
  let.stage.erase();
  if (let.tensor->use_empty())
    return let.tensor.erase();

  // Faults still name the tensor, but it needs no memory.
  ScalarBuilder b(let.tensor.getLoc(), let.tensor);
  let.tensor.getExtentsMutable().assign(
      SmallVector<Value>(let.tensor.getExtents().size(), b.index(0)));
}

/// Inlines \p tensor if it should be, and says whether it was.
static FailureOr<bool> tryToInline(TensorOp tensor, KernelOp kernel) {
  std::optional<Let> let = matchLet(tensor);
  if (!let)
    return false;
  if (tensor.getPlacement() == Placement::Inline) {
    if (failed(checkForcedInlining(*let, kernel)))
      return failure();
  } else if (!isWorthInlining(*let, kernel.getRequestAttr())) {
    return false;
  }
  inlineEverywhere(*let, kernel.getRequestAttr());
  return true;
}

static LogicalResult fuse(KernelOp kernel) {
  // Inlining a later `let` can bring the reads of an earlier one together.
  for (bool changed = true; changed;) {
    changed = false;
    tidy(kernel);
    for (TensorOp tensor : llvm::to_vector(kernel.getOps<TensorOp>())) {
      FailureOr<bool> inlined = tryToInline(tensor, kernel);
      if (failed(inlined))
        return failure();
      changed |= *inlined;
    }
  }
  return success();
}

namespace {
struct Fuse : impl::FusePassBase<Fuse> {
  void runOnOperation() override {
    getOperation()->walk([&](KernelOp kernel) {
      if (failed(fuse(kernel)))
        signalPassFailure();
    });
  }
};
} // namespace

} // namespace heddle::ein
