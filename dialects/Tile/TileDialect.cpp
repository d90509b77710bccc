//===- TileDialect.cpp - The tile dialect's attributes --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tile/Tile.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::tile;

#include "Tile/TileDialect.cpp.inc"
#include "Tile/TileEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Tile/TileAttributes.cpp.inc"

namespace {
struct LayoutAliases : OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;

  AliasResult getAlias(Attribute attr, raw_ostream &os) const override {
    auto layout = dyn_cast<LayoutAttr>(attr);
    if (!layout)
      return AliasResult::NoAlias;
    os << (layout.getLayout().isShared() ? "shared" : "layout");
    return AliasResult::FinalAlias;
  }
};
} // namespace

void TileDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Tile/TileAttributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Tile/TileOps.cpp.inc"
      >();
  addInterfaces<LayoutAliases>();
}

static constexpr StringLiteral inputNames[] = {"register", "lane", "warp",
                                               "offset"};

static void printCoord(AsmPrinter &printer, ArrayRef<int64_t> coord) {
  printer << '[';
  llvm::interleaveComma(coord, printer);
  printer << ']';
}

static ParseResult parseCoord(AsmParser &parser, Coord &coord) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    return parser.parseInteger(coord.emplace_back());
  });
}

void LayoutAttr::print(AsmPrinter &printer) const {
  const Layout &layout = getLayout();
  printer << '<';
  printCoord(printer, layout.shape);
  for (auto [name, bases] : llvm::zip_equal(inputNames, layout.bases)) {
    if (bases.empty())
      continue;
    printer << ", " << name << " = [";
    llvm::interleaveComma(bases, printer, [&](const Coord &basis) {
      printCoord(printer, basis);
    });
    printer << ']';
  }
  if (layout.padding) {
    printer << ", pad = ";
    printCoord(printer, {layout.padding, layout.padInterval});
  }
  printer << '>';
}

static ParseResult parseField(AsmParser &parser, Layout &layout) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef name;
  if (parser.parseKeyword(&name) || parser.parseEqual())
    return failure();
  if (name == "pad")
    return failure(parser.parseLSquare() ||
                   parser.parseInteger(layout.padding) || parser.parseComma() ||
                   parser.parseInteger(layout.padInterval) ||
                   parser.parseRSquare());
  size_t input = llvm::find(inputNames, name) - inputNames;
  if (input == layout.bases.size())
    return parser.emitError(loc,
                            "expected register, lane, warp, offset or pad");
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    return parseCoord(parser, layout.bases[input].emplace_back());
  });
}

Attribute LayoutAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  Layout layout;
  if (parser.parseLess() || parseCoord(parser, layout.shape))
    return {};
  while (succeeded(parser.parseOptionalComma()))
    if (parseField(parser, layout))
      return {};
  if (parser.parseGreater())
    return {};
  if (std::optional<std::string> defect = layout.findDefect()) {
    parser.emitError(loc, *defect);
    return {};
  }
  return get(parser.getContext(), layout);
}

RankedTensorType tile::tileType(Type element, const Layout &layout) {
  assert(!layout.findDefect() && "a pass made an invalid layout");
  return RankedTensorType::get(layout.shape, element,
                               LayoutAttr::get(element.getContext(), layout));
}
