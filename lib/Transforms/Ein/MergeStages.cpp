//===- MergeStages.cpp - Running two stages as one ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"
#include "heddle/Analysis/Contraction.h"
#include "heddle/Schedule/Rows.h"
#include "heddle/Transforms/Ein/Passes.h"
#include "heddle/Transforms/Ein/Tidy.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace heddle::ein {

#define GEN_PASS_DEF_MERGESTAGESPASS
#include "heddle/Transforms/Ein/Passes.h.inc"

/// Limits on a merged stage, which bound its registers and the time to compile.
constexpr size_t maxOps = 2048, maxStores = 8;
/// The most ops that are repeated for a read inside a reduction.
constexpr size_t maxRecomputedOps = 256;

namespace {
/// What a stage reads and writes.
struct Contents {
  explicit Contents(StageOp stage) : stage(stage) {
    stage.getBody()->walk([&](Operation *op) {
      ++size;
      if (auto load = dyn_cast<LoadOp>(op))
        loads.push_back(load);
      else if (auto store = dyn_cast<StoreOp>(op))
        stores.push_back(store);
      else if (auto reduce = dyn_cast<ReduceOp>(op))
        reductions.push_back(reduce);
    });
  }

  StoreOp storeTo(Value tensor) const {
    const StoreOp *store = llvm::find_if(
        stores, [&](StoreOp other) { return other.getTensor() == tensor; });
    return store == stores.end() ? StoreOp() : *store;
  }
  bool readsFrom(const Contents &other) const {
    return llvm::any_of(loads, [&](LoadOp load) {
      return bool(other.storeTo(load.getTensor()));
    });
  }
  /// Whether a result could overwrite what it reads.
  bool readsReplaceable() const {
    return llvm::any_of(loads, [](LoadOp load) {
      return declarationOf(load.getTensor()).getReplaceable();
    });
  }
  bool hasScan() const { return !findScans(stage).empty(); }
  /// Whether it only defines whole tensors, and has no contraction.
  bool isMergeable();

  StageOp stage;
  SmallVector<LoadOp> loads;
  SmallVector<StoreOp> stores;
  SmallVector<ReduceOp> reductions;
  size_t size = 0;
};

/// Moves an earlier stage, the guest, into a later one, the host.
class Merger {
public:
  Merger(StageOp guest, StageOp host)
      : guest(guest), host(host), places(guest.getExtents().size(), -1) {}

  bool isLegal();
  bool addsRows() const {
    return places.size() < StageOp(host.stage).getExtents().size();
  }
  bool isProfitable(const Architecture &architecture);
  void apply();

private:
  bool matchIndices();
  void match(ValueRange guestSubscripts, ValueRange hostSubscripts);
  bool chooseSwept();
  bool isAtOwnPosition(LoadOp read);
  bool canRecompute(LoadOp read);
  bool canCrossStagesBetween();
  bool keepsDirectives();
  Value placeOf(Value guestIndex) {
    return host.stage.getBody()->getArgument(
        places[cast<BlockArgument>(guestIndex).getArgNumber()]);
  }

  Contents guest, host;
  /// The number of the host's index for each of the guest's.
  SmallVector<int64_t> places;
  SmallVector<int64_t> swept;
  /// The host's reads of what the guest writes.
  SmallVector<LoadOp> reads;
  IndexUses uses;
};
} // namespace

bool Contents::isMergeable() {
  SmallVector<Value> all(stage.getBody()->getArguments()), row = all;
  llvm::erase_if(row, [&](Value index) {
    return llvm::is_contained(stage.getSweptIndices(), index);
  });
  return !stage.getSchedule() && !hasContraction(stage) &&
         llvm::all_of(stores, [&](StoreOp store) {
           return store->getParentOp() == stage && !store.getAccumulate() &&
                  !store.getChecked() &&
                  (llvm::equal(store.getSubscripts(), all) ||
                   llvm::equal(store.getSubscripts(), row)) &&
                  llvm::equal(
                      store.getSubscripts(),
                      declarationOf(store.getTensor()).getExtents(),
                      [&](Value index, Value extent) {
                        return stage.getExtents()[cast<BlockArgument>(index)
                                                      .getArgNumber()] ==
                               extent;
                      });
         });
}

//===----------------------------------------------------------------------===//
// Legality
//===----------------------------------------------------------------------===//

/// Pairs the indices that subscript the same dimension of one tensor.
void Merger::match(ValueRange guestSubscripts, ValueRange hostSubscripts) {
  for (auto [ours, theirs] : llvm::zip_equal(guestSubscripts, hostSubscripts)) {
    auto from = dyn_cast<BlockArgument>(ours),
         to = dyn_cast<BlockArgument>(theirs);
    if (from && to && from.getOwner() == guest.stage.getBody() &&
        to.getOwner() == host.stage.getBody() &&
        places[from.getArgNumber()] < 0 &&
        guest.stage.getExtents()[from.getArgNumber()] ==
            host.stage.getExtents()[to.getArgNumber()])
      places[from.getArgNumber()] = to.getArgNumber();
  }
}

bool Merger::matchIndices() {
  for (LoadOp load : host.loads)
    if (StoreOp store = guest.storeTo(load.getTensor())) {
      reads.push_back(load);
      match(store.getSubscripts(), load.getSubscripts());
    }
  bool sharesData = !reads.empty();
  for (LoadOp ours : guest.loads)
    for (LoadOp theirs : host.loads)
      if (ours.getTensor() == theirs.getTensor()) {
        sharesData = true;
        match(ours.getSubscripts(), theirs.getSubscripts());
      }
  // In the same order, the two stages' results are contiguous the same way.
  return sharesData && !llvm::is_contained(places, -1) &&
         llvm::adjacent_find(places, std::greater_equal()) == places.end();
}

bool Merger::chooseSwept() {
  SmallVector<int64_t> own(host.stage.getSwept().value_or(ArrayRef<int64_t>()));
  for (int64_t number : llvm::seq<int64_t>(host.stage.getExtents().size())) {
    const int64_t *place = llvm::find(places, number);
    if (place == places.end() || guest.stage.isSwept(place - places.begin()))
      swept.push_back(number);
  }
  if (swept.empty())
    swept = own;
  if ((!own.empty() && own != swept) ||
      (addsRows() && !isUnsettled(guest.stage)))
    return false;
  if (swept.empty())
    return !guest.hasScan() || host.reductions.empty();

  // What uses no swept index will run for empty rows too, and before the rest.
  // What does use one cannot be shared among threads.
  auto canJoin = [&](Contents &contents, ArrayRef<Value> along) {
    return contents.stage.getSwept() ||
           llvm::all_of(*contents.stage.getBody(), [&](Operation &op) {
             if (isa<ReduceOp>(op))
               return along.empty();
             return !mayFault(&op) || (op.getNumResults() &&
                                       uses.usesAny(op.getResult(0), along));
           });
  };
  SmallVector<Value> guestAlong, hostAlong;
  for (BlockArgument index : guest.stage.getBody()->getArguments())
    if (llvm::is_contained(swept, places[index.getArgNumber()]))
      guestAlong.push_back(index);
  for (int64_t number : swept)
    hostAlong.push_back(host.stage.getBody()->getArgument(number));
  return canJoin(guest, guestAlong) && canJoin(host, hostAlong) &&
         !(guest.hasScan() && !host.reductions.empty()) &&
         !(addsRows() && guest.readsReplaceable());
}

bool Merger::isAtOwnPosition(LoadOp read) {
  return llvm::equal(guest.storeTo(read.getTensor()).getSubscripts(),
                     read.getSubscripts(), [&](Value index, Value subscript) {
                       return placeOf(index) == subscript;
                     });
}

/// A reduction over the row may read any element of it. It ends before the row
/// is stored, so it may even read inputs that the row replaces.
bool Merger::canRecompute(LoadOp read) {
  auto reduce =
      dyn_cast<ReduceOp>(host.stage.getBody()->findAncestorOpInBlock(*read));
  return reduce && host.stage.getSwept() &&
         !uses.usesAny(reduce.getResult(0), host.stage.getSweptIndices()) &&
         guest.reductions.empty() && guest.size <= maxRecomputedOps &&
         !read.getChecked() && !read.getPadding() &&
         llvm::equal(guest.storeTo(read.getTensor()).getSubscripts(),
                     read.getSubscripts(), [&](Value index, Value subscript) {
                       return placeOf(index) == subscript ||
                              llvm::is_contained(host.stage.getSweptIndices(),
                                                 placeOf(index));
                     });
}

bool Merger::canCrossStagesBetween() {
  auto writesSame = [&](const Contents &other) {
    return llvm::any_of(other.stores, [&](StoreOp store) {
      return bool(guest.storeTo(store.getTensor()));
    });
  };
  for (Operation *op = guest.stage->getNextNode(); op != host.stage;
       op = op->getNextNode()) {
    if (!isa<StageOp>(op))
      continue;
    Contents between(cast<StageOp>(op));
    if (between.readsFrom(guest) || guest.readsFrom(between) ||
        writesSame(between) ||
        (guest.readsReplaceable() &&
         llvm::any_of(between.stores, [](StoreOp store) {
           return !declarationOf(store.getTensor()).getTemporary();
         })))
      return false;
  }
  // An element may be updated in place, as all reads precede all stores.
  return !writesSame(host) && llvm::all_of(guest.loads, [&](LoadOp load) {
    return !host.storeTo(load.getTensor()) ||
           (swept.empty() &&
            llvm::equal(load.getSubscripts(),
                        guest.stage.getBody()->getArguments()));
  });
}

bool Merger::keepsDirectives() {
  if (llvm::any_of(guest.stores, [](StoreOp store) {
        return declarationOf(store.getTensor()).getPlacement() ==
               Placement::Store;
      }))
    return false;
  ScheduleAttr request =
      host.stage->getParentOfType<KernelOp>().getRequestAttr();
  for (auto [number, place] : llvm::enumerate(places)) {
    StringRef name = guest.stage.getIndexName(number);
    if (mentionsIndex(request, name) && name != host.stage.getIndexName(place))
      return false;
  }
  // A scan, or a loop in each thread, would limit the host's tile.
  if (isAnyMentioned(host.stage, host.stage.getIndices()) &&
      llvm::any_of(guest.reductions, [&](ReduceOp reduce) {
        return reduce.getScan() || reduce->getParentOp() != guest.stage;
      }))
    return false;
  return !request || request.getSplit().empty() || swept.empty();
}

bool Merger::isLegal() {
  return guest.isMergeable() && host.isMergeable() && matchIndices() &&
         chooseSwept() &&
         llvm::all_of(reads,
                      [&](LoadOp read) {
                        return isAtOwnPosition(read) || canRecompute(read);
                      }) &&
         canCrossStagesBetween() && keepsDirectives();
}

//===----------------------------------------------------------------------===//
// Cost
//===----------------------------------------------------------------------===//

bool Merger::isProfitable(const Architecture &architecture) {
  if (guest.size + host.size > maxOps ||
      guest.stores.size() + host.stores.size() > maxStores)
    return false;
  if (guest.reductions.empty())
    return !addsRows() || host.stage.getSwept();
  // One layout must suit all the reductions.
  auto isOdd = [&](ReduceOp reduce) {
    return runsAlongMemory(reduce) !=
               runsAlongMemory(guest.reductions.front()) ||
           (!reduce.getScan() &&
            !llvm::all_of(reduce.getOperands(), isHostValue));
  };
  if (!host.reductions.empty() && (llvm::any_of(guest.reductions, isOdd) ||
                                   llvm::any_of(host.reductions, isOdd)))
    return false;
  if (!addsRows())
    return true;

  // Sweeping pays if the reductions read the same row as the host.
  auto lengths = llvm::map_to_vector(
      swept, [&](int64_t number) { return host.stage.getExtents()[number]; });
  return llvm::all_of(guest.stage.getOps<ReduceOp>(),
                      [&](ReduceOp reduce) {
                        OperandRange upper = reduce.getUpper();
                        return std::is_permutation(lengths.begin(),
                                                   lengths.end(), upper.begin(),
                                                   upper.end());
                      }) &&
         canKeepRowsTogether(guest.stage, architecture);
}

//===----------------------------------------------------------------------===//
// Merging
//===----------------------------------------------------------------------===//

void Merger::apply() {
  Block *body = host.stage.getBody();
  OpBuilder b = OpBuilder::atBlockBegin(body);
  IRMapping mapping;
  for (Value index : guest.stage.getBody()->getArguments())
    mapping.map(index, placeOf(index));
  for (Operation &op : *guest.stage.getBody())
    if (!isa<StoreOp>(op))
      b.clone(op, mapping);

  for (LoadOp read : reads) {
    StoreOp store = guest.storeTo(read.getTensor());
    IRMapping there;
    there.map(store.getSubscripts(), read.getSubscripts());
    b.setInsertionPoint(read);
    read.replaceAllUsesWith(
        cloneSlice(b, store.getValue(), guest.stage,
                   isAtOwnPosition(read) ? mapping : there));
    read.erase();
  }

  SmallVector<TensorOp> unread;
  b.setInsertionPointToEnd(body);
  for (StoreOp store : guest.stores)
    if (TensorOp tensor = declarationOf(store.getTensor());
        tensor.getTemporary() && tensor->hasOneUse())
      unread.push_back(tensor);
    else
      b.clone(*store, mapping);
  guest.stage.erase();
  for (TensorOp tensor : unread)
    tensor.erase();
  if (!swept.empty())
    host.stage.setSwept(ArrayRef(swept));
}

/// Gives each stage, from the last, the nearest guests that suit it.
static void mergeStages(KernelOp kernel, const Architecture &architecture,
                        bool mayAddRows) {
  // Looking further back finds little, and would take quadratic time.
  constexpr size_t reach = 16;
  auto stages = llvm::to_vector(kernel.getOps<StageOp>());
  while (!stages.empty()) {
    StageOp host = stages.pop_back_val();
    for (size_t back = 1; back <= std::min(stages.size(), reach); ++back) {
      Merger merger(stages.end()[-back], host);
      if (!merger.isLegal() || (merger.addsRows() && !mayAddRows) ||
          !merger.isProfitable(architecture))
        continue;
      merger.apply();
      stages.erase(stages.end() - back);
      back = 0;
    }
  }
}

namespace {
struct MergeStages : impl::MergeStagesPassBase<MergeStages> {
  void runOnOperation() override {
    getOperation()->walk([&](KernelOp kernel) {
      const Architecture *architecture = Architecture::of(kernel);
      if (!architecture)
        return signalPassFailure();
      if (ScheduleAttr request = kernel.getRequestAttr();
          request && request.getHeuristic() == false)
        return;
      // A row's statistics come together first, and are then judged as one.
      for (bool mayAddRows : {false, true}) {
        mergeStages(kernel, *architecture, mayAddRows);
        tidy(kernel);
      }
    });
  }
};
} // namespace

} // namespace heddle::ein
