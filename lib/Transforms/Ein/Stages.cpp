//===- Stages.cpp - Moving work between stages ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Stages.h"

#include "heddle/Analysis/Integers.h"
#include "heddle/Analysis/Sweeps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace heddle::ein {

bool Index::startsAtZero() const {
  return !lower || matchPattern(lower, m_Zero());
}

bool Index::hasHostRange() const {
  return (!lower || isHostValue(lower)) && isHostValue(upper);
}

SmallVector<Index> indicesAround(Operation *op) {
  Operation *parent = op->getParentOp();
  if (isa<KernelOp>(parent))
    return {};
  SmallVector<Index> indices = indicesAround(parent);
  auto arguments = llvm::enumerate(op->getBlock()->getArguments());
  if (auto stage = dyn_cast<StageOp>(parent)) {
    for (auto [i, value] : arguments)
      indices.push_back(
          {value, stage.getIndexName(i), {}, stage.getExtents()[i]});
  } else if (auto reduce = dyn_cast<ReduceOp>(parent);
             reduce && op->getParentRegion() == &reduce.getTerm()) {
    for (auto [i, value] : arguments)
      indices.push_back({value, reduce.getIndexName(i), reduce.getLower()[i],
                         reduce.getUpper()[i]});
  } else if (auto loop = dyn_cast<scf::ForOp>(parent)) {
    indices.push_back({loop.getInductionVar(), "", loop.getLowerBound(),
                       loop.getUpperBound()});
  }
  return indices;
}

bool mentionsIndex(ScheduleAttr request, StringRef name) {
  return request &&
         llvm::any_of(std::array{request.getTile(), request.getRegisters(),
                                 request.getWarps(), request.getSplit()},
                      [&](ArrayRef<ExtentAttr> extents) {
                        return ScheduleAttr::lookup(extents, name).has_value();
                      });
}

bool isAnyMentioned(Operation *op, ArrayAttr names) {
  ScheduleAttr request = op->getParentOfType<KernelOp>().getRequestAttr();
  return llvm::any_of(names.getAsValueRange<StringAttr>(), [&](StringRef name) {
    return mentionsIndex(request, name);
  });
}

bool usesHeuristic(Operation *op) {
  ScheduleAttr request = op->getParentOfType<KernelOp>().getRequestAttr();
  return !request || request.getHeuristic() != false;
}

bool runsAlongMemory(ReduceOp reduce) {
  LoadOp main;
  reduce.walk([&](LoadOp load) {
    if (!main || load.getSubscripts().size() > main.getSubscripts().size())
      main = load;
  });
  Value subscript = main ? unitSubscriptOf(main) : Value();
  return !subscript ||
         IndexUses().usesAny(subscript, reduce.getTerm().getArguments());
}

double typicalVolumeOf(ReduceOp reduce) {
  IntegerAnalysis integers;
  double volume = 1;
  for (auto [lower, upper] :
       llvm::zip_equal(reduce.getLower(), reduce.getUpper()))
    volume *= double(integers.typicalLengthOf(lower, upper));
  return volume;
}

bool isConditional(Operation *op) {
  for (; !isa<StageOp>(op->getParentOp()); op = op->getParentOp()) {
    auto reduce = dyn_cast<ReduceOp>(op->getParentOp());
    if (reduce ? op->getParentRegion() != &reduce.getTerm()
               : !isa<scf::ForOp>(op->getParentOp()))
      return true;
  }
  return false;
}

bool mayFault(Operation *op) {
  return op
      ->walk([](Operation *inner) {
        auto load = dyn_cast<LoadOp>(inner);
        auto store = dyn_cast<StoreOp>(inner);
        return WalkResult(failure((load && load.getChecked()) ||
                                  (store && store.getChecked()) ||
                                  isa<FaultOp>(inner)));
      })
      .wasInterrupted();
}

static bool isProvenInside(Value subscript, Value extent,
                           ArrayRef<Index> indices) {
  APInt position, size;
  if (matchPattern(subscript, m_ConstantInt(&position)))
    return matchPattern(extent, m_ConstantInt(&size)) && position.ult(size);
  return llvm::any_of(indices, [&](const Index &index) {
    return index.value == subscript && index.startsAtZero() &&
           index.upper == extent;
  });
}

bool isProvenInside(LoadOp load) {
  SmallVector<Index> indices = indicesAround(load);
  return llvm::equal(load.getSubscripts(),
                     declarationOf(load.getTensor()).getExtents(),
                     [&](Value subscript, Value extent) {
                       return isProvenInside(subscript, extent, indices);
                     });
}

Value buildIsInside(ScalarBuilder &b, Operation *access, Value tensor,
                    ValueRange subscripts) {
  SmallVector<Index> indices = indicesAround(access);
  SmallVector<Value> doubtful, extents;
  for (auto [subscript, extent] :
       llvm::zip_equal(subscripts, declarationOf(tensor).getExtents()))
    if (!isProvenInside(subscript, extent, indices)) {
      doubtful.push_back(subscript);
      extents.push_back(extent);
    }
  return b.inside(doubtful, extents);
}

Value buildGuardedRead(ScalarBuilder &b, LoadOp load,
                       function_ref<Value()> element) {
  Value inside = b.inside(load.getSubscripts(),
                          declarationOf(load.getTensor()).getExtents());
  auto guard =
      scf::IfOp::create(b, load.getType(), inside, /*withElseRegion=*/true);
  OpBuilder::InsertionGuard restore(b);
  b.setInsertionPointToStart(guard.thenBlock());
  scf::YieldOp::create(b, element());
  b.setInsertionPointToStart(guard.elseBlock());
  if (load.getChecked())
    FaultOp::create(b, load.getTensor());
  scf::YieldOp::create(b, load.getChecked() ? b.zero(load.getType())
                                            : Value(load.getPadding()));
  return guard.getResult(0);
}

bool loopsOverData(Operation *op) {
  auto isLoaded = [](Value bound) {
    Operation *definition = bound.getDefiningOp();
    return definition && !isHostValue(bound) &&
           Slice(definition).anyOp([](Operation *part) {
             return !isMemoryEffectFree(part);
           });
  };
  return op
      ->walk([&](ReduceOp reduce) {
        return WalkResult(
            failure(llvm::any_of(reduce.getOperands(), isLoaded)));
      })
      .wasInterrupted();
}

void padUnprovenLoads(Operation *op) {
  op->walk([](LoadOp load) {
    if (load.getChecked() || load.getPadding() || isProvenInside(load))
      return;
    ScalarBuilder b(load.getLoc(), load);
    load.getPaddingMutable().assign(b.zero(load.getType()));
  });
}

Slice::Slice(Operation *root) : root(root), ops{root} {
  SmallVector<Operation *> pending{root};
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    op->walk([&](Operation *user) {
      for (Value value : user->getOperands()) {
        if (isHostValue(value) ||
            op->isAncestor(value.getParentBlock()->getParentOp()))
          continue;
        if (isa<BlockArgument>(value))
          arguments.insert(value);
        else if (ops.insert(value.getDefiningOp()).second)
          pending.push_back(value.getDefiningOp());
      }
    });
  }
}

Operation *Slice::clone(OpBuilder &b, IRMapping &mapping) const {
  root->getParentOfType<StageOp>()->walk<WalkOrder::PreOrder>(
      [&](Operation *op) {
        if (!ops.contains(op))
          return WalkResult::advance();
        b.clone(*op, mapping);
        return WalkResult::skip();
      });
  return mapping.lookup(root);
}

ValueRange openStage(ScalarBuilder &b, const Twine &name, ValueRange extents) {
  SmallVector<StringRef> names;
  for (size_t dimension : llvm::seq(extents.size()))
    names.push_back(b.getStringAttr("dim." + Twine(dimension)));
  Block *body = b.stage(name, names, extents).getBody();
  b.setInsertionPointToStart(body);
  return body->getArguments();
}

Value declareSpill(ScalarBuilder &b, const Twine &name, Type type,
                   ValueRange extents, Placement placement) {
  Value tensor =
      b.temporary(name, type.isInteger(1) ? b.getI8Type() : type, extents);
  // Fusing it again would undo the pass that made it.
  declarationOf(tensor).setPlacement(placement);
  return tensor;
}

void spill(ScalarBuilder &b, Value value, Value tensor, ValueRange subscripts) {
  if (value.getType().isInteger(1))
    value = b.make<arith::ExtUIOp>(b.getI8Type(), value);
  b.store(value, tensor, subscripts);
}

Value reload(ScalarBuilder &b, Type type, Value tensor, ValueRange subscripts) {
  Value value = b.load(tensor, subscripts);
  return type.isInteger(1) ? b.compare(arith::CmpIPredicate::ne, value, 0)
                           : value;
}

} // namespace heddle::ein
