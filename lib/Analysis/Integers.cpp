//===- Integers.cpp - Ranges and divisors of integers ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Analysis/Integers.h"

#include "Ein/Ein.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <numeric>

using namespace mlir;
using namespace heddle;

bool heddle::isSameInteger(Value a, Value b) {
  return isEqualConstantIntOrValue(a, b);
}

LinearForm &LinearForm::add(Value value, int64_t factor, unsigned depth) {
  // Sums that share their operands would take exponential time.
  constexpr unsigned maxDepth = 8;
  auto wrapped = [](uint64_t sum, uint64_t a, uint64_t b) {
    return int64_t(sum + a * b);
  };
  if (std::optional<int64_t> number = getConstantIntValue(value)) {
    constant = wrapped(constant, factor, *number);
    return *this;
  }
  Operation *op = depth < maxDepth ? value.getDefiningOp() : nullptr;
  if (isa_and_present<arith::AddIOp, arith::SubIOp>(op))
    return add(op->getOperand(0), factor, depth + 1)
        .add(op->getOperand(1),
             wrapped(0, factor, isa<arith::SubIOp>(op) ? -1 : 1), depth + 1);
  if (isa_and_present<arith::MulIOp>(op))
    for (unsigned side : {0, 1})
      if (std::optional<int64_t> scale =
              getConstantIntValue(op->getOperand(side)))
        return add(op->getOperand(1 - side), wrapped(0, factor, *scale),
                   depth + 1);
  if (int64_t sum = wrapped(factorOf(value), factor, 1))
    terms[value] = sum;
  else
    terms.erase(value);
  return *this;
}

int64_t IntegerAnalysis::divisorOf(Value value) {
  if (auto known = divisors.find(value); known != divisors.end())
    return known->second;
  int64_t divisor = computeDivisor(value);
  return divisors[value] = divisor;
}

int64_t IntegerAnalysis::computeDivisor(Value value) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant == INT64_MIN ? 1 : std::abs(*constant);
  Operation *op = value.getDefiningOp();
  if (!op)
    return 1;
  if (auto size = dyn_cast<ein::SizeOp>(op))
    return size.getMultiple();
  if (isa<arith::ExtSIOp, arith::TruncIOp>(op))
    return divisorOf(op->getOperand(0));
  if (isa<arith::AddIOp, arith::SubIOp, arith::MinSIOp, arith::MaxSIOp,
          arith::RemUIOp, ein::ModOp>(op))
    return std::gcd(divisorOf(op->getOperand(0)), divisorOf(op->getOperand(1)));
  if (isa<arith::MulIOp>(op))
    return llvm::checkedMul(divisorOf(op->getOperand(0)),
                            divisorOf(op->getOperand(1)))
        .value_or(1);
  if (isa<ein::FloorDivOp>(op))
    if (std::optional<int64_t> by = getConstantIntValue(op->getOperand(1));
        by > 0 && isMultipleOf(op->getOperand(0), *by))
      return divisorOf(op->getOperand(0)) / *by;
  return 1;
}

static ConstantIntRanges between(int64_t least, int64_t most) {
  return ConstantIntRanges::fromSigned(APInt(64, least, true),
                                       APInt(64, most, true));
}

/// Whether a kernel that is `narrow` promises something about \p value.
static bool isParameterExtent(Value value) {
  return value.getDefiningOp<ein::SizeOp>() ||
         llvm::any_of(value.getUsers(), [](Operation *user) {
           auto tensor = dyn_cast<ein::TensorOp>(user);
           return tensor && !tensor.getTemporary();
         });
}

ConstantIntRanges IntegerAnalysis::rangeOf(Value value, bool atHints) {
  if (auto known = ranges[atHints].find(value); known != ranges[atHints].end())
    return known->second;
  ConstantIntRanges range = computeRange(value, atHints);
  auto kernel = dyn_cast<ein::KernelOp>(value.getParentRegion()->getParentOp());
  if (kernel && kernel.getNarrow() && isParameterExtent(value))
    range = range.intersection(between(0, 1 << 30));
  return ranges[atHints].try_emplace(value, range).first->second;
}

ConstantIntRanges IntegerAnalysis::computeRange(Value value, bool atHints) {
  ConstantIntRanges range =
      ConstantIntRanges::maxRange(value.getType().getIntOrFloatBitWidth());
  if (auto index = dyn_cast<BlockArgument>(value)) {
    if (auto stage = dyn_cast<ein::StageOp>(index.getOwner()->getParentOp()))
      return between(
          0, std::max<int64_t>(
                 rangeOf(stage.getExtents()[index.getArgNumber()], atHints)
                     .smax()
                     .getSExtValue(),
                 1) -
                 1);
    return range;
  }

  Operation *op = value.getDefiningOp();
  if (auto size = dyn_cast<ein::SizeOp>(op))
    return atHints
               ? between(size.getHint(), size.getHint())
               : between(size.getLeast(), size.getMost().value_or(INT64_MAX));
  if (!isa<InferIntRangeInterface, ein::FloorDivOp>(op) ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<IntegerType>))
    return range;
  auto operands = llvm::map_to_vector<2>(op->getOperands(), [&](Value operand) {
    return rangeOf(operand, atHints);
  });
  if (!isa<ein::FloorDivOp>(op))
    cast<InferIntRangeInterface>(op).inferResultRanges(
        operands, [&](Value result, const ConstantIntRanges &inferred) {
          if (result == value)
            range = inferred;
        });
  else if (operands[1].smin().isStrictlyPositive())
    range = intrange::inferFloorDivS(operands);
  return range;
}

std::pair<int64_t, int64_t> IntegerAnalysis::boundsOf(Value value) {
  ConstantIntRanges range = rangeOf(value, /*atHints=*/false);
  return {range.smin().getSExtValue(), range.smax().getSExtValue()};
}

bool IntegerAnalysis::isNarrow(Value value) {
  auto [least, most] = boundsOf(value);
  return least >= -narrowLimit && most <= narrowLimit;
}

int64_t IntegerAnalysis::typicalValueOf(Value value) {
  // What depends on a tensor's contents could be anything.
  constexpr int64_t guess = 1024;
  int64_t most = rangeOf(value, /*atHints=*/true).smax().getSExtValue();
  return most >= INT32_MAX && !isParameterExtent(value) ? guess : most;
}

int64_t IntegerAnalysis::typicalLengthOf(Value lower, Value upper) {
  if (auto least = upper.getDefiningOp<arith::MinSIOp>())
    return std::min(typicalLengthOf(lower, least.getLhs()),
                    typicalLengthOf(lower, least.getRhs()));
  if (auto most = lower.getDefiningOp<arith::MaxSIOp>())
    return std::min(typicalLengthOf(most.getLhs(), upper),
                    typicalLengthOf(most.getRhs(), upper));
  LinearForm length = LinearForm(upper).add(lower, -1);
  double sum = double(length.constant);
  for (auto [value, factor] : length.terms)
    if (factor > 0 || ein::isHostValue(value))
      sum += double(factor) * double(typicalValueOf(value));
  return int64_t(std::clamp(sum, 0.0, 0x1p40));
}

int64_t IntegerAnalysis::greatestLengthOf(Value lower, Value upper) {
  APInt most = rangeOf(upper, /*atHints=*/false).smax();
  return (lower ? most.ssub_sat(rangeOf(lower, /*atHints=*/false).smin())
                : most)
      .getSExtValue();
}
