//===- EinOps.cpp - Verifiers and folders of the ein dialect --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ein/Ein.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace heddle::ein;

#define GET_OP_CLASSES
#include "Ein/EinOps.cpp.inc"

SmallVector<Value> heddle::ein::inlineCopy(OpBuilder &builder, Block &block,
                                           ValueRange arguments) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : llvm::drop_end(block))
    builder.clone(op, mapping);
  return llvm::map_to_vector(block.back().getOperands(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}

static LogicalResult verifyRank(Operation *op, heddle::ein::TensorType type,
                                size_t count, StringRef what) {
  if (count != type.getRank())
    return op->emitOpError() << "has " << count << ' ' << what
                             << " for a tensor of rank " << type.getRank();
  return success();
}

static LogicalResult verifyIndices(Operation *op, ArrayAttr names, Block &body,
                                   size_t bounds) {
  if (names.size() != bounds || body.getNumArguments() != bounds)
    return op->emitOpError("needs one name, range and argument for each index");
  if (!llvm::all_of(body.getArgumentTypes(),
                    [](Type type) { return type.isInteger(64); }))
    return op->emitOpError("needs i64 indices");
  return success();
}

static void nameIndices(ArrayAttr names, Region &region,
                        OpAsmSetValueNameFn setName) {
  for (auto [index, name] :
       llvm::zip(region.getArguments(), names.getAsValueRange<StringAttr>()))
    setName(index, name);
}

Location KernelOp::locateDirective(const Twine &key) {
  if (DictionaryAttr directives = getDirectivesAttr())
    if (auto loc = directives.getAs<LocationAttr>(key.str()))
      return loc;
  return getLoc();
}

LogicalResult TensorOp::verify() {
  return verifyRank(*this, getType(), getExtents().size(), "extents");
}

LogicalResult StrideOp::verify() {
  if (getDimension() >= getTensor().getType().getRank())
    return emitOpError("names a dimension that the tensor lacks");
  return success();
}

StringRef StageOp::getIndexName(unsigned number) {
  return cast<StringAttr>(getIndices()[number]);
}

void StageOp::getAsmBlockArgumentNames(Region &region,
                                       OpAsmSetValueNameFn setName) {
  nameIndices(getIndices(), region, setName);
}

bool StageOp::isSwept(unsigned number) {
  return getSwept() && llvm::is_contained(*getSwept(), number);
}

SmallVector<Value> StageOp::getSweptIndices() {
  SmallVector<Value> indices;
  for (BlockArgument index : getBody()->getArguments())
    if (isSwept(index.getArgNumber()))
      indices.push_back(index);
  return indices;
}

LogicalResult StageOp::verify() {
  if (getSwept() && getSweptIndices().size() != getSwept()->size())
    return emitOpError("needs distinct numbers of its indices in `swept`");
  return verifyIndices(*this, getIndices(), *getBody(), getExtents().size());
}

StringRef ReduceOp::getIndexName(unsigned number) {
  return cast<StringAttr>(getIndices()[number]);
}

void ReduceOp::getAsmBlockArgumentNames(Region &region,
                                        OpAsmSetValueNameFn setName) {
  if (&region == &getTerm())
    nameIndices(getIndices(), region, setName);
}

Operation *ReduceOp::getCombiner() {
  Block &merge = getMerge().front();
  Operation *op = merge.getTerminator()->getOperand(0).getDefiningOp();
  if (getNumResults() != 1 || !op || !op->hasTrait<OpTrait::IsCommutative>() ||
      op->getNumOperands() != 2 ||
      !llvm::all_of(merge.getArguments(), [&](Value state) {
        return llvm::is_contained(op->getOperands(), state);
      }))
    return nullptr;
  return op;
}

bool ReduceOp::isFloatSum() {
  return isa_and_present<arith::AddFOp>(getCombiner());
}

LogicalResult ReduceOp::verifyRegions() {
  if (getIndices().empty() || getInits().empty())
    return emitOpError("needs an index and a state");
  if (getLower().size() != getUpper().size())
    return emitOpError("needs as many lower as upper bounds");
  if (failed(verifyIndices(*this, getIndices(), getTerm().front(),
                           getLower().size())))
    return failure();
  SmallVector<Type> twoStates(getResultTypes());
  llvm::append_range(twoStates, getResultTypes());
  if (!llvm::equal(getMerge().getArgumentTypes(), twoStates))
    return emitOpError("needs a merge that takes two tuples of states");
  for (Region *region : getRegions()) {
    auto yield = dyn_cast<YieldOp>(region->front().back());
    if (!yield || !llvm::equal(yield.getOperandTypes(), getResultTypes()))
      return emitOpError("needs regions that yield one tuple of states");
  }
  return success();
}

LogicalResult LoadOp::verify() {
  if (getChecked() && getPadding())
    return emitOpError("cannot be both checked and padded");
  return verifyRank(*this, getTensor().getType(), getSubscripts().size(),
                    "subscripts");
}

LogicalResult StoreOp::verify() {
  if (getAccumulate() && getValue().getType().getIntOrFloatBitWidth() < 32)
    return emitOpError("accumulates only elements of 32 or 64 bits");
  return verifyRank(*this, getTensor().getType(), getSubscripts().size(),
                    "subscripts");
}

LogicalResult SaturateOp::verify() {
  if (isa<Float8E4M3FNType, Float8E5M2Type>(getType()))
    return getIsUnsigned() ? emitOpError("cannot give an unsigned float")
                           : success();
  if (!getType().isInteger())
    return emitOpError("gives only integers, f8E4M3FN and f8E5M2");
  return success();
}

/// Folds `//` or `%`, as \p pick chooses from the quotient and the remainder.
template <typename Pick>
static OpFoldResult foldDivision(Attribute lhs, Attribute rhs, Pick pick) {
  auto dividend = dyn_cast_if_present<IntegerAttr>(lhs);
  auto divisor = dyn_cast_if_present<IntegerAttr>(rhs);
  if (!dividend || !divisor)
    return {};
  APInt a = dividend.getValue(), b = divisor.getValue();
  if (b.isZero())
    return divisor;
  APInt quotient = llvm::APIntOps::RoundingSDiv(a, b, APInt::Rounding::DOWN);
  return IntegerAttr::get(dividend.getType(), pick(quotient, a - quotient * b));
}

OpFoldResult FloorDivOp::fold(FoldAdaptor adaptor) {
  if (matchPattern(adaptor.getRhs(), m_One()))
    return getLhs();
  return foldDivision(
      adaptor.getLhs(), adaptor.getRhs(),
      [](const APInt &quotient, const APInt &) { return quotient; });
}

OpFoldResult ModOp::fold(FoldAdaptor adaptor) {
  return foldDivision(
      adaptor.getLhs(), adaptor.getRhs(),
      [](const APInt &, const APInt &remainder) { return remainder; });
}
