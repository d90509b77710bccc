//===- ScalarBuilder.cpp - Short spellings of scalar ops ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ein/ScalarBuilder.h"

using namespace mlir;
using namespace heddle::ein;

Value ScalarBuilder::inside(ValueRange subscripts, ValueRange extents) {
  Value all;
  for (auto [subscript, extent] : llvm::zip_equal(subscripts, extents)) {
    Value one = compare(Predicate::ult, subscript, extent);
    all = all ? make<arith::AndIOp>(all, one) : one;
  }
  return all ? all : integer(getI1Type(), 1);
}

Value ScalarBuilder::load(Value tensor, ValueRange subscripts, Value padding,
                          bool checked) {
  return LoadOp::create(*this,
                        cast<TensorType>(tensor.getType()).getElementType(),
                        tensor, subscripts, padding, checked);
}

void ScalarBuilder::store(Value value, Value tensor, ValueRange subscripts,
                          bool checked) {
  StoreOp::create(*this, value, tensor, subscripts, /*accumulate=*/false,
                  checked);
}

Value ScalarBuilder::temporary(const Twine &name, Type element,
                               ValueRange extents) {
  std::optional<unsigned> unit;
  if (!extents.empty())
    unit = extents.size() - 1;
  auto type = TensorType::get(getContext(), element, extents.size(), unit,
                              /*align=*/16);
  return TensorOp::create(*this, type, name.str(), extents, /*temporary=*/true,
                          /*replaceable=*/false, PlacementAttr());
}

static void addArguments(Block &block, TypeRange types, Location loc) {
  for (Type type : types)
    block.addArgument(type, loc);
}

StageOp ScalarBuilder::stage(const Twine &name, ArrayRef<StringRef> indices,
                             ValueRange extents) {
  auto op = StageOp::create(*this, name.str(), getStrArrayAttr(indices),
                            extents, ScheduleAttr(), /*swept=*/nullptr);
  addArguments(op.getBodyRegion().emplaceBlock(), extents, getLoc());
  return op;
}

ReduceOp ScalarBuilder::reduce(ArrayRef<StringRef> indices, ValueRange lower,
                               ValueRange upper, ValueRange inits) {
  auto op = ReduceOp::create(*this, TypeRange(inits), getStrArrayAttr(indices),
                             lower, upper, inits);
  addArguments(op.getTerm().emplaceBlock(), lower, getLoc());
  Block &merge = op.getMerge().emplaceBlock();
  addArguments(merge, inits, getLoc());
  addArguments(merge, inits, getLoc());
  return op;
}
