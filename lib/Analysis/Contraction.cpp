//===- Contraction.cpp - Reductions that reuse operands -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Analysis/Contraction.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace heddle;

/// Whether \p value is \p index plus something that varies with no \p indices.
static bool isOffsetOf(Value value, Value index, ValueRange indices,
                       IndexUses &uses) {
  if (value == index)
    return true;
  Operation *op = value.getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op))
    return false;
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  if (isa<arith::AddIOp>(op) && uses.usesAny(rhs, indices))
    std::swap(lhs, rhs);
  return !uses.usesAny(rhs, indices) && isOffsetOf(lhs, index, indices, uses);
}

SmallVector<int64_t> heddle::axesFollowedBy(ValueRange subscripts,
                                            ArrayRef<Value> indices,
                                            ValueRange varying,
                                            IndexUses &uses) {
  SmallVector<int64_t> axes;
  for (Value subscript : subscripts) {
    const Value *index = llvm::find_if(indices, [&](Value candidate) {
      return isOffsetOf(subscript, candidate, varying, uses);
    });
    if (!uses.usesAny(subscript, varying))
      axes.push_back(-1);
    else if (index == indices.end() ||
             llvm::is_contained(axes, index - indices.begin()))
      axes.push_back(irregular);
    else
      axes.push_back(index - indices.begin());
  }
  return axes;
}

bool heddle::isPaddedWithZeros(ein::LoadOp load) {
  Value padding = load.getPadding();
  return !load.getChecked() && (!padding || matchPattern(padding, m_Zero()) ||
                                matchPattern(padding, m_PosZeroFloat()));
}

static bool isRectangle(ein::LoadOp load, ArrayRef<Value> indices,
                        IndexUses &uses) {
  return isPaddedWithZeros(load) &&
         !llvm::is_contained(
             axesFollowedBy(load.getSubscripts(), indices, indices, uses),
             irregular);
}

SmallVector<ein::LoadOp> heddle::loadsBehind(Value value) {
  SmallVector<ein::LoadOp> loads;
  auto isOnHost = [](Value input) {
    return isa<ein::KernelOp>(input.getParentRegion()->getParentOp());
  };
  for (Operation *op : backwardSlice({value.getDefiningOp()}, isOnHost))
    op->walk([&](ein::LoadOp load) { loads.push_back(load); });
  if (!loads.empty())
    std::iter_swap(loads.begin(),
                   llvm::max_element(loads, [](ein::LoadOp a, ein::LoadOp b) {
                     return a.getSubscripts().size() < b.getSubscripts().size();
                   }));
  return loads;
}

static bool isContiguousIn(ein::LoadOp load, Value index, IndexUses &uses) {
  std::optional<unsigned> unit = load.getTensor().getType().getUnit();
  return unit && uses.uses(load.getSubscripts()[*unit], index);
}

/// Whether \p op only changes the type of a value, and keeps 0 as 0.
static bool isWidening(Operation *op) {
  return isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp,
                         ein::RoundTf32Op>(op);
}

static std::optional<tile::Multiplicand> multiplicandOf(Value factor) {
  Operation *op = factor.getDefiningOp();
  if (!isWidening(op) || factor.getType().getIntOrFloatBitWidth() != 32)
    return std::nullopt;
  if (isa<ein::RoundTf32Op>(op))
    return tile::Multiplicand::TF32;
  Type narrow = op->getOperand(0).getType();
  if (narrow.isF16())
    return tile::Multiplicand::F16;
  if (narrow.isBF16())
    return tile::Multiplicand::BF16;
  if (narrow.isInteger(8))
    return isa<arith::ExtSIOp>(op) ? tile::Multiplicand::S8
                                   : tile::Multiplicand::U8;
  return std::nullopt;
}

namespace {
class Matcher {
public:
  Matcher(ein::ReduceOp reduce, Value m, Value n, IndexUses &uses)
      : reduce(reduce), axes{m, n}, uses(uses) {}

  std::optional<Contraction> match() {
    if (reduce.getNumResults() != 1 ||
        llvm::any_of(reduce->getOperands(), [&](Value operand) {
          return uses.usesAny(operand, axes);
        }))
      return std::nullopt;
    Value term = reduce.getTerm().front().getTerminator()->getOperand(0);
    if (!uses.uses(term, axes[Lhs]) || !uses.uses(term, axes[Rhs]) ||
        !split(term))
      return std::nullopt;

    Contraction contraction{reduce, chooseDepthIndex()};
    for (Side side : {Lhs, Rhs})
      for (Value value : operands[side])
        contraction.operands.push_back(
            describe(value, side, contraction.depthIndex));
    classify(term, contraction);
    return contraction;
  }

private:
  /// Finds the operands behind \p value, a part of the step.
  bool split(Value value) {
    bool isInTerm = isDefinedInside(value, reduce);
    if (!visited.insert(value).second ||
        (!isInTerm && !uses.usesAny(value, axes)))
      return true;
    bool isRight = uses.uses(value, axes[Rhs]);
    bool isMixed = isRight && uses.uses(value, axes[Lhs]);
    Operation *op = value.getDefiningOp();
    // Operands are as narrow as they can be, but fill whole bytes.
    if (isWidening(op) && !isMixed &&
        !op->getOperand(0).getType().isInteger(1)) {
      return addOperand(op->getOperand(0), isRight);
    }
    if (!isMixed && !value.getType().isInteger(1))
      return addOperand(value, isRight);
    return op && (isInTerm || !isMixed) && op->getNumRegions() == 0 &&
           isPure(op) && llvm::all_of(op->getOperands(), [&](Value operand) {
             return split(operand);
           });
  }

  bool addOperand(Value value, bool isRight) {
    // Each operand multiplies the registers and shared memory that a tile
    // takes.
    constexpr size_t maxOperands = 4;
    operands[isRight].insert(value);
    return operands[isRight].size() <= maxOperands;
  }

  /// Whether the schedule, or else the user, tiles the index \p name.
  bool isScheduled(StringRef name) {
    if (ein::ScheduleAttr chosen =
            reduce->getParentOfType<ein::StageOp>().getScheduleAttr())
      return ein::ScheduleAttr::lookup(chosen.getTile(), name).has_value();
    ein::ScheduleAttr request =
        reduce->getParentOfType<ein::KernelOp>().getRequestAttr();
    return request && ein::ScheduleAttr::lookup(request.getTile(), name) > 1;
  }

  /// Among those that are long enough, the index along which most operands are
  /// contiguous.
  unsigned chooseDepthIndex() {
    constexpr int64_t longEnough = 16;
    IntegerAnalysis integers;
    auto merit = [&](unsigned number) {
      int contiguous = 0;
      for (Value operand :
           llvm::concat<const Value>(operands[Lhs], operands[Rhs]))
        for (ein::LoadOp load : loadsBehind(operand))
          contiguous +=
              isContiguousIn(load, reduce.getTerm().getArgument(number), uses);
      int64_t length = integers.typicalValueOf(reduce.getUpper()[number]);
      return std::tuple(isScheduled(reduce.getIndexName(number)),
                        std::min(length, longEnough), contiguous, length);
    };
    unsigned best = 0;
    for (unsigned number : llvm::seq<unsigned>(reduce.getLower().size()))
      if (merit(number) >= merit(best))
        best = number;
    return best;
  }

  ContractionOperand describe(Value value, Side side, unsigned depthIndex) {
    ContractionOperand operand{value, side, reductionAxisOf(side)};
    SmallVector<ein::LoadOp> loads = loadsBehind(value);
    for (ein::LoadOp load : loads)
      if (StringRef name = ein::declarationOf(load.getTensor()).getName();
          !llvm::is_contained(operand.tensors, name))
        operand.tensors.push_back(name);
    if (!loads.empty() && isContiguousIn(loads.front(), axes[side], uses))
      operand.contiguousAxis = side;
    auto load = value.getDefiningOp<ein::LoadOp>();
    if (load &&
        isRectangle(
            load, {axes[side], reduce.getTerm().getArgument(depthIndex)}, uses))
      operand.plainLoad = load;
    return operand;
  }

  void classify(Value term, Contraction &contraction) {
    Block &merge = reduce.getMerge().front();
    Operation *product = term.getDefiningOp();
    auto isOperand = [&](Value factor) {
      if (isWidening(factor.getDefiningOp()))
        factor = factor.getDefiningOp()->getOperand(0);
      return operands[Lhs].contains(factor) || operands[Rhs].contains(factor);
    };
    contraction.isProduct = merge.getOperations().size() == 2 &&
                            isa<arith::AddFOp, arith::AddIOp>(merge.front()) &&
                            isa<arith::MulFOp, arith::MulIOp>(product) &&
                            llvm::all_of(product->getOperands(), isOperand);
    if (!contraction.isProduct)
      return;
    std::optional<tile::Multiplicand> first =
        multiplicandOf(product->getOperand(0));
    if (first == multiplicandOf(product->getOperand(1)))
      contraction.multiplicand = first;
  }

  ein::ReduceOp reduce;
  SmallVector<Value, 2> axes;
  IndexUses &uses;
  DenseSet<Value> visited;
  SetVector<Value> operands[2];
};
} // namespace

bool heddle::isContraction(ein::ReduceOp reduce) {
  IndexUses uses;
  Block::BlockArgListType indices =
      reduce->getParentOfType<ein::StageOp>().getBody()->getArguments();
  for (auto [number, n] : llvm::enumerate(indices))
    for (Value m : indices.take_front(number))
      if (Matcher(reduce, m, n, uses).match())
        return true;
  return false;
}

bool heddle::hasContraction(ein::StageOp stage) {
  return llvm::any_of(stage.getOps<ein::ReduceOp>(), isContraction);
}

static bool canShareLoop(const Contraction &a, const Contraction &b) {
  ein::ReduceOp first = a.reduce, second = b.reduce;
  return a.depthName() == b.depthName() && a.depthIndex == b.depthIndex &&
         a.isProduct == b.isProduct &&
         llvm::equal(first.getLower(), second.getLower(), isSameInteger) &&
         llvm::equal(first.getUpper(), second.getUpper(), isSameInteger);
}

SmallVector<ContractionLoop, 1> heddle::findContractions(ein::StageOp stage,
                                                         Value m, Value n,
                                                         IndexUses &uses) {
  SmallVector<ContractionLoop, 1> loops;
  for (auto reduce : stage.getOps<ein::ReduceOp>()) {
    std::optional<Contraction> contraction =
        Matcher(reduce, m, n, uses).match();
    if (!contraction)
      continue;
    ContractionLoop *loop =
        llvm::find_if(loops, [&](const ContractionLoop &other) {
          return canShareLoop(other.front(), *contraction);
        });
    (loop == loops.end() ? loops.emplace_back() : *loop)
        .push_back(*contraction);
  }
  return loops;
}

bool heddle::endsWithTensor(const Contraction &contraction,
                            const ContractionOperand &operand, int64_t depth) {
  ein::ReduceOp reduce = contraction.reduce;
  ein::LoadOp load = operand.plainLoad;
  if (!load)
    return false;
  // A part of a split range ends with a whole tile, or with the whole range.
  Value end = reduce.getUpper()[contraction.depthIndex];
  IntegerAnalysis integers;
  if (auto least = end.getDefiningOp<arith::MinSIOp>();
      least && integers.isMultipleOf(least.getLhs(), depth) &&
      integers.isMultipleOf(reduce.getLower()[contraction.depthIndex], depth))
    end = least.getRhs();
  Value index = reduce.getTerm().getArgument(contraction.depthIndex);
  for (auto [subscript, extent] :
       llvm::zip_equal(load.getSubscripts(),
                       ein::declarationOf(load.getTensor()).getExtents()))
    if (subscript == index)
      return isSameInteger(extent, end);
  return false;
}

ein::StagingAttr heddle::stagingOf(const ContractionOperand &operand,
                                   ein::ScheduleAttr schedule) {
  for (StringRef tensor : operand.tensors)
    if (ein::StagingAttr staging = schedule.getStaging(tensor);
        staging && !staging.getTensor().empty())
      return staging;
  return schedule.getStaging("");
}
