//===- Interpreter.cpp - Runs ein by folding its ops ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

#include <gtest/gtest.h>

using namespace mlir;

namespace heddle::test {

constexpr APFloat::roundingMode nearest = APFloat::rmNearestTiesToEven;

Attribute fromBits(Type type, uint64_t bits) {
  APInt value = APInt(64, bits).trunc(type.getIntOrFloatBitWidth());
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, APFloat(real.getFloatSemantics(), value));
  return IntegerAttr::get(type, value);
}

uint64_t toBits(Attribute element) {
  if (auto real = dyn_cast<FloatAttr>(element))
    return real.getValue().bitcastToAPInt().getZExtValue();
  return cast<IntegerAttr>(element).getValue().getZExtValue();
}

static APFloat realOf(Attribute value) {
  return cast<FloatAttr>(value).getValue();
}

Interpreter::Values Interpreter::valuesOf(ValueRange range) {
  return llvm::map_to_vector<4>(range, [&](Value v) { return values[v]; });
}

int64_t Interpreter::integerOf(Value value) {
  return cast<IntegerAttr>(values[value]).getValue().getSExtValue();
}

void Interpreter::forEachPoint(ValueRange lower, ValueRange upper,
                               function_ref<void(const Values &)> body,
                               Values point) {
  size_t depth = point.size();
  if (depth == upper.size())
    return body(point);
  point.emplace_back();
  for (int64_t i = lower.empty() ? 0 : integerOf(lower[depth]);
       i < integerOf(upper[depth]); ++i) {
    point.back() = fromBits(upper[depth].getType(), i);
    forEachPoint(lower, upper, body, point);
  }
}

/// Null outside the tensor.
Attribute *Interpreter::find(Value tensor, ValueRange subscripts) {
  ein::TensorOp op = ein::declarationOf(tensor);
  size_t offset = 0, count = 1;
  for (auto [subscript, extent] : llvm::zip(subscripts, op.getExtents())) {
    if (integerOf(subscript) < 0 || integerOf(subscript) >= integerOf(extent))
      return nullptr;
    offset = offset * integerOf(extent) + integerOf(subscript);
    count *= integerOf(extent);
  }
  Elements &elements =
      op.getTemporary() ? temporaries[op] : parameters[op.getName()];
  elements.resize(count);
  return &elements[offset];
}

Attribute Interpreter::load(ein::LoadOp op) {
  Attribute *element = find(op.getTensor(), op.getSubscripts());
  if (element && *element)
    return *element;
  if (!element && op.getPadding())
    return values[op.getPadding()];
  fault = ein::declarationOf(op.getTensor()).getName();
  EXPECT_TRUE(!element && op.getChecked()) << "a bad read of " << fault;
  return fromBits(op.getType(), 0);
}

void Interpreter::store(ein::StoreOp op) {
  Attribute *element = find(op.getTensor(), op.getSubscripts());
  Attribute value = values[op.getValue()];
  Type type = op.getValue().getType();
  if (!element) {
    fault = ein::declarationOf(op.getTensor()).getName();
    EXPECT_TRUE(op.getChecked()) << "a bad write of " << fault;
  } else if (!op.getAccumulate()) {
    *element = value;
  } else {
    ASSERT_TRUE(*element) << "an addition to an unwritten element";
    *element = type.isInteger()
                   ? fromBits(type, toBits(*element) + toBits(value))
                   : FloatAttr::get(type, realOf(*element) + realOf(value));
  }
}

Attribute Interpreter::fold(Operation *op) {
  Values operands = valuesOf(op->getOperands());
  Type type = op->getResult(0).getType();
  // MLIR folds none of these where the result is inexact.
  if (isa<arith::ExtFOp, arith::TruncFOp>(op)) {
    APFloat value = realOf(operands[0]);
    bool inexact = false;
    value.convert(cast<FloatType>(type).getFloatSemantics(), nearest, &inexact);
    return FloatAttr::get(type, value);
  }
  if (isa<math::FmaOp>(op)) {
    APFloat value = realOf(operands[0]);
    value.fusedMultiplyAdd(realOf(operands[1]), realOf(operands[2]), nearest);
    return FloatAttr::get(type, value);
  }

  // Folders look through operands and may edit the op, so isolate a copy.
  Block scratch;
  OwningOpRef<Operation *> copy = op->cloneWithoutRegions();
  for (OpOperand &operand : copy->getOpOperands())
    operand.set(scratch.addArgument(operand.get().getType(), op->getLoc()));
  SmallVector<OpFoldResult, 1> results;
  if (failed(copy->fold(operands, results)) || results.empty()) {
    EXPECT_TRUE((isa<arith::FPToSIOp, arith::FPToUIOp>(op)))
        << op->getName().getStringRef().str() << " is undefined here";
    return fromBits(type, 0x5a5a5a5a5a5a5a5a); // Poison.
  }
  if (auto same = dyn_cast<Value>(results[0]))
    return operands[cast<BlockArgument>(same).getArgNumber()];
  return cast<Attribute>(results[0]);
}

Interpreter::Values Interpreter::execute(Operation *op) {
  Values results;
  TypeSwitch<Operation *>(op)
      .Case([&](ein::SizeOp size) {
        results = {fromBits(size.getType(), sizes[size.getName()])};
      })
      .Case([&](ein::ScalarOp scalar) {
        results = {parameters[scalar.getName()].at(0)};
      })
      .Case([&](ein::TensorOp) {})
      .Case([&](ein::LoadOp read) { results = {load(read)}; })
      .Case([&](ein::StoreOp write) { store(write); })
      .Case([&](ein::FaultOp raise) {
        fault = ein::declarationOf(raise.getTensor()).getName();
      })
      .Case([&](ein::StageOp stage) {
        forEachPoint({}, stage.getExtents(), [&](const Values &point) {
          run(*stage.getBody(), point);
        });
      })
      .Case([&](scf::ForOp loop) {
        results = valuesOf(loop.getInitArgs());
        Value lower = loop.getLowerBound(), upper = loop.getUpperBound();
        forEachPoint(lower, upper, [&](Values arguments) {
          arguments.append(results);
          results = run(*loop.getBody(), arguments);
        });
      })
      .Case([&](scf::IfOp branch) {
        Region &taken = branch->getRegion(!integerOf(branch.getCondition()));
        if (!taken.empty())
          results = run(taken.front(), {});
      })
      .Default([&](Operation *) { results = {fold(op)}; });
  return results;
}

Interpreter::Values Interpreter::run(Block &block,
                                     ArrayRef<Attribute> arguments) {
  for (auto [argument, value] : llvm::zip(block.getArguments(), arguments))
    values[argument] = value;
  for (Operation &op : block) {
    if (op.hasTrait<OpTrait::IsTerminator>())
      return valuesOf(op.getOperands());
    Values results = execute(&op);
    for (auto [result, value] : llvm::zip(op.getResults(), results))
      values[result] = value;
  }
  return {};
}

void Interpreter::run(ein::KernelOp kernel) { run(*kernel.getBody(), {}); }

} // namespace heddle::test
