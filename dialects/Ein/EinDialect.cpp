//===- EinDialect.cpp - The ein dialect's types and attributes ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Ein/Ein.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace heddle::ein;

#include "Ein/EinDialect.cpp.inc"
#include "Ein/EinEnums.cpp.inc"

template <typename AttrT>
static void printList(AsmPrinter &printer, ArrayRef<AttrT> list) {
  printer << '[';
  llvm::interleaveComma(list, printer, [&](AttrT attr) {
    printer.printStrippedAttrOrType(attr);
  });
  printer << ']';
}

template <typename AttrT>
static FailureOr<SmallVector<AttrT>> parseList(AsmParser &parser) {
  SmallVector<AttrT> list;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        return parser.parseCustomAttributeWithFallback(list.emplace_back());
      }))
    return failure();
  return list;
}

#define GET_ATTRDEF_CLASSES
#include "Ein/EinAttributes.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "Ein/EinTypes.cpp.inc"

namespace {
/// Every access repeats its tensor's type, so give types short names.
struct TensorAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Type type, raw_ostream &os) const override {
    auto tensor = dyn_cast<heddle::ein::TensorType>(type);
    if (!tensor)
      return AliasResult::NoAlias;
    os << tensor.getElementType() << '_' << tensor.getRank() << 'd';
    return AliasResult::FinalAlias;
  }
};
} // namespace

void EinDialect::initialize() {
  addInterfaces<TensorAliases>();
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Ein/EinAttributes.cpp.inc"
      >();
  addTypes<
#define GET_TYPEDEF_LIST
#include "Ein/EinTypes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Ein/EinOps.cpp.inc"
      >();
}

Operation *EinDialect::materializeConstant(OpBuilder &builder, Attribute value,
                                           Type type, Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}

LogicalResult
heddle::ein::TensorType::verify(function_ref<InFlightDiagnostic()> emitError,
                                Type elementType, unsigned rank,
                                std::optional<unsigned> unit, unsigned align) {
  if (!elementType.isIntOrFloat() || elementType.getIntOrFloatBitWidth() < 8)
    return emitError() << "elements must be numbers of at least 8 bits";
  if (unit && *unit >= rank)
    return emitError() << "unit dimension " << *unit << " is outside rank "
                       << rank;
  if (!llvm::isPowerOf2_32(align) ||
      align * 8 < elementType.getIntOrFloatBitWidth())
    return emitError()
           << "alignment must be a power of two that holds an element";
  return success();
}

std::optional<int64_t> ScheduleAttr::lookup(ArrayRef<ExtentAttr> extents,
                                            StringRef index) {
  for (ExtentAttr extent : extents)
    if (extent.getIndex() == index)
      return extent.getValue();
  return std::nullopt;
}

StagingAttr ScheduleAttr::getStaging(StringRef tensor) const {
  StagingAttr others;
  for (StagingAttr staging : getShared()) {
    if (staging.getTensor() == tensor)
      return staging;
    if (staging.getTensor().empty())
      others = staging;
  }
  return others;
}
