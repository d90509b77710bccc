//===- Parser.cpp - From PTX text to statements ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Symbols.h"

#include <algorithm>
#include <array>
#include <bit>

using namespace heddle;
using namespace heddle::emu;
using Token = Lexer::Kind;

/// Of a module's data, and of an entry's parameters, local or shared variables.
constexpr uint64_t maxBytes = 1 << 24;
constexpr size_t maxScopeDepth = 256;

namespace {
struct Declaration {
  std::string_view name;
  Symbol symbol;
  unsigned elementBytes = 0;
};

/// The numbers of a file, a line and a column.
using Location = std::array<uint64_t, 3>;

/// Knows the `.file` and `.loc` directives.
class Locations {
public:
  void parseFile(Lexer &lexer);
  void parseLoc(Lexer &lexer);
  void startEntry() { current = {}; }
  void noteStatement() { ofStatements.push_back(current); }
  /// At the end, since a file may be named after its uses.
  void annotate(PtxModule &module);

private:
  std::map<uint64_t, std::string> files;
  /// Where the code of each location was last inlined.
  std::map<Location, Location> outermost;
  Location current = {};
  std::vector<Location> ofStatements;
};

class EntryParser {
public:
  EntryParser(Entry &entry, Lexer &lexer, Locations &locations,
              const Variables &variables)
      : entry(entry), lexer(lexer), locations(locations),
        symbols(entry, lexer, variables) {}
  void parse();

private:
  void parseParameters();
  unsigned parseExtents();
  void parseTuning();
  void parseBody();
  void parseDirective();
  void parseRegisters();
  void parseVariable(Space space, bool isExtern);
  void parseStatement();
  void refuseCall();
  Operand parseOperand();
  Operand parseAddress();
  void parseVector(Operand &operand);
  Slot parseValue(bool takesOffset = true);
  uint64_t parseOffset();

  Entry &entry;
  Lexer &lexer;
  Locations &locations;
  Symbols symbols;
};

class ModuleParser {
public:
  explicit ModuleParser(std::string_view text) : lexer(text) {}
  Result<PtxModule> parse();

private:
  void parseDirective();
  void parseDefinition();
  void parseFunction();
  void parseVariable(Space space, bool isExtern);
  void parseInitializer(const Declaration &declaration);
  void skipSection();

  Lexer lexer;
  Locations locations;
  Variables variables;
  PtxModule module;
};
} // namespace

static Location parseLocation(Lexer &lexer) {
  return {lexer.count(), lexer.count(), lexer.count()};
}

void Locations::parseFile(Lexer &lexer) {
  std::string &path = files[lexer.count()];
  path = lexer.string();
  if (lexer.at(Token::String)) {
    std::string name = lexer.string();
    path =
        path.empty() || name.starts_with('/') ? name : concat(path, "/", name);
  }
  while (lexer.accept(","))
    lexer.integer();
}

void Locations::parseLoc(Lexer &lexer) {
  Location own = parseLocation(lexer), shown = own;
  while (lexer.accept(",")) {
    if (lexer.accept("function_name")) {
      lexer.take();
      if (lexer.accept("+"))
        lexer.integer();
      continue;
    }
    lexer.expect("inlined_at");
    Location caller = parseLocation(lexer);
    shown = outermost.try_emplace(caller, caller).first->second;
  }
  outermost[own] = shown;
  if (shown[1])
    current = shown;
}

void Locations::annotate(PtxModule &module) {
  auto next = ofStatements.begin();
  for (Entry &entry : module.entries)
    for (Statement &statement : entry.statements)
      if (auto [file, line, column] = *next++; line && files.contains(file))
        statement.source = concat(files[file], ":", line, ":", column);
}

static unsigned parseTypeBytes(Lexer &lexer) {
  static const std::map<std::string_view, unsigned> sizes = {
      {".pred", 1}, {".b8", 1},  {".u8", 1},    {".s8", 1},  {".b16", 2},
      {".u16", 2},  {".s16", 2}, {".f16", 2},   {".b32", 4}, {".u32", 4},
      {".s32", 4},  {".f32", 4}, {".f16x2", 4}, {".b64", 8}, {".u64", 8},
      {".s64", 8},  {".f64", 8}};
  if (sizes.contains(lexer.peek()))
    return sizes.at(lexer.take());
  lexer.failExpected("a type");
  return 1;
}

static uint64_t parseAlignment(Lexer &lexer) {
  uint64_t alignment = lexer.accept(".align") ? lexer.count(maxBytes) : 1;
  if (std::has_single_bit(alignment))
    return alignment;
  lexer.fail("an alignment must be a power of two");
  return 1;
}

static void limitBytes(Lexer &lexer, uint64_t bytes) {
  if (bytes > maxBytes)
    lexer.fail(concat("the variables take more than ", maxBytes, " bytes"));
}

/// What follows a state space. An array of no given size has 0 bytes.
static Declaration parseDeclaration(Lexer &lexer, Space space) {
  uint64_t alignment = parseAlignment(lexer);
  uint64_t bytes = lexer.accept(".v2") ? 2 : lexer.accept(".v4") ? 4 : 1;
  unsigned elementBytes = parseTypeBytes(lexer);
  bytes *= elementBytes;
  alignment = std::max(alignment, bytes);
  // These describe what a parameter points to, not the parameter.
  if (lexer.accept(".ptr")) {
    for (std::string_view pointee : {".global", ".shared", ".const", ".local"})
      lexer.accept(pointee);
    parseAlignment(lexer);
  }
  std::string_view name = lexer.name();
  while (lexer.accept("[")) {
    bytes *= lexer.at("]") ? 0 : lexer.count();
    limitBytes(lexer, bytes);
    lexer.expect("]");
  }
  return {name, {space, bytes, alignment}, elementBytes};
}

static void parsePragma(Lexer &lexer) {
  do
    lexer.string();
  while (lexer.accept(","));
  lexer.expect(";");
}

void EntryParser::parse() {
  entry.name = lexer.name();
  locations.startEntry();
  symbols.openScope();
  parseParameters();
  while (lexer.at(Token::Directive))
    parseTuning();
  parseBody();
  symbols.finish();
  limitBytes(lexer, std::max(entry.localBytes, entry.dynamicSharedAddress));
}

void EntryParser::parseParameters() {
  if (!lexer.accept("(") || lexer.accept(")"))
    return;
  uint64_t end = 0;
  do {
    lexer.expect(".param");
    auto [name, symbol, elementBytes] = parseDeclaration(lexer, Space::Param);
    entry.parameters.push_back(
        {std::string(name), Space::Param, place(symbol, end), symbol.bytes});
    limitBytes(lexer, end);
    symbols.declareVariable(name, symbol);
  } while (lexer.accept(","));
  lexer.expect(")");
}

/// The product of up to three.
unsigned EntryParser::parseExtents() {
  unsigned product = lexer.count(1024);
  for (int axis = 1; axis < 3 && lexer.accept(","); ++axis)
    product *= lexer.count(1024);
  return product;
}

void EntryParser::parseTuning() {
  if (lexer.accept(".reqntid"))
    entry.requiredThreads = parseExtents();
  else if (lexer.accept(".maxntid"))
    entry.maxThreads = parseExtents();
  else if (lexer.accept(".reqnctapercluster"))
    entry.clusterSize = parseExtents();
  else if (lexer.accept(".minnctapersm") || lexer.accept(".maxnctapersm") ||
           lexer.accept(".maxnreg") || lexer.accept(".maxclusterrank"))
    lexer.count();
  else if (lexer.accept(".pragma"))
    parsePragma(lexer);
  else if (!lexer.accept(".explicitcluster"))
    lexer.failExpected("'{'");
}

void EntryParser::parseBody() {
  lexer.expect("{");
  while (!lexer.error() && symbols.depth() > 0) {
    if (symbols.depth() > maxScopeDepth)
      lexer.fail("the braces are nested too deeply");
    else if (lexer.atEnd())
      lexer.failExpected("'}'");
    else if (lexer.accept("{"))
      symbols.openScope();
    else if (lexer.accept("}"))
      symbols.closeScope();
    else if (lexer.at(Token::Directive))
      parseDirective();
    else if (!lexer.accept(";"))
      parseStatement();
  }
}

void EntryParser::parseDirective() {
  bool isExtern = lexer.accept(".extern");
  if (lexer.accept(".shared"))
    parseVariable(Space::Shared, isExtern);
  else if (lexer.accept(".local") || lexer.accept(".param"))
    parseVariable(Space::Local, isExtern);
  else if (lexer.accept(".reg"))
    parseRegisters();
  else if (lexer.accept(".loc"))
    locations.parseLoc(lexer);
  else if (lexer.accept(".pragma"))
    parsePragma(lexer);
  else
    lexer.failExpected("a declaration or an instruction");
}

void EntryParser::parseRegisters() {
  parseTypeBytes(lexer);
  do {
    std::string_view name = lexer.name();
    std::optional<uint64_t> count;
    if (lexer.accept("<")) {
      count = lexer.count();
      lexer.expect(">");
    }
    symbols.declareRegister(name, count);
  } while (lexer.accept(","));
  lexer.expect(";");
}

void EntryParser::parseVariable(Space space, bool isExtern) {
  auto [name, symbol, elementBytes] = parseDeclaration(lexer, space);
  symbol.isDynamic = isExtern && space == Space::Shared;
  if (space == Space::Local)
    place(symbol, entry.localBytes);
  symbols.declareVariable(name, symbol);
  lexer.expect(";");
}

void EntryParser::parseStatement() {
  Statement head;
  head.ptxLine = lexer.line();
  if (lexer.accept("@")) {
    head.isGuardNegated = lexer.accept("!");
    head.guard = symbols.value(lexer.name());
  }
  std::string_view word = lexer.name();
  if (!head.guard && lexer.accept(":"))
    return symbols.declareLabel(word);
  std::string_view mnemonic = word.substr(0, word.find('.'));
  if (mnemonic == "call")
    return refuseCall();

  head.opcode = word;
  Statement &statement = entry.statements.emplace_back(std::move(head));
  locations.noteStatement();
  if (mnemonic == "bra")
    symbols.useLabel(lexer.name());
  else if (!lexer.at(";"))
    do
      statement.operands.push_back(parseOperand());
    while (lexer.accept(","));
  lexer.expect(";");
}

/// Skips a list in parentheses, if there is one.
static void skipArguments(Lexer &lexer) {
  if (lexer.accept("("))
    while (!lexer.atEnd() && lexer.take() != ")") {
    }
}

void EntryParser::refuseCall() {
  skipArguments(lexer);
  lexer.accept(",");
  lexer.fail(concat("the emulator cannot call '", lexer.name(),
                    "'; it must be inlined"));
}

Operand EntryParser::parseOperand() {
  if (lexer.accept("["))
    return parseAddress();
  Operand operand;
  if (lexer.at("{")) {
    operand.kind = Operand::Kind::Vector;
    parseVector(operand);
    return operand;
  }
  operand.isNegated = lexer.accept("!");
  operand.slots.push_back(parseValue());
  if (lexer.accept("|")) {
    operand.kind = Operand::Kind::Pair;
    operand.slots.push_back(parseValue());
  }
  return operand;
}

Operand EntryParser::parseAddress() {
  Operand operand = {Operand::Kind::Address, {parseValue(false)}};
  operand.number = int64_t(parseOffset());
  if (lexer.accept(","))
    parseVector(operand);
  lexer.expect("]");
  return operand;
}

void EntryParser::parseVector(Operand &operand) {
  lexer.expect("{");
  do
    operand.slots.push_back(parseValue());
  while (lexer.accept(","));
  lexer.expect("}");
}

Slot EntryParser::parseValue(bool takesOffset) {
  if (lexer.at(Token::Name) && !lexer.at("WARP_SZ")) {
    std::string_view name = lexer.take();
    return symbols.value(name, takesOffset ? parseOffset() : 0);
  }
  if (lexer.at(Token::Punctuation) && !lexer.at("-"))
    lexer.failExpected("an operand");
  // The last type of an opcode is that of its sources.
  const std::string &opcode = entry.statements.back().opcode;
  bool isDouble = opcode.ends_with(".f64") || opcode.ends_with(".b64");
  return symbols.constant(lexer.literal(!isDouble));
}

uint64_t EntryParser::parseOffset() {
  uint64_t offset = 0;
  while (lexer.accept("+") || lexer.at("-"))
    offset += lexer.integer();
  return offset;
}

Result<PtxModule> ModuleParser::parse() {
  while (!lexer.atEnd())
    parseDirective();
  if (lexer.error())
    return *lexer.error();
  locations.annotate(module);
  return std::move(module);
}

void ModuleParser::parseDirective() {
  if (lexer.accept(".version")) {
    if (!lexer.at(Token::Number))
      lexer.failExpected("a version");
    lexer.take();
  } else if (lexer.accept(".target")) {
    module.target = lexer.name();
    while (lexer.accept(","))
      lexer.name();
  } else if (lexer.accept(".address_size")) {
    lexer.expect("64");
  } else if (lexer.accept(".file")) {
    locations.parseFile(lexer);
  } else if (lexer.accept(".pragma")) {
    parsePragma(lexer);
  } else if (lexer.accept(".section")) {
    skipSection();
  } else {
    parseDefinition();
  }
}

void ModuleParser::parseDefinition() {
  bool isExtern = lexer.accept(".extern");
  for (std::string_view linkage : {".visible", ".weak", ".common"})
    lexer.accept(linkage);
  if (lexer.accept(".entry"))
    EntryParser(module.entries.emplace_back(), lexer, locations, variables)
        .parse();
  else if (lexer.accept(".func"))
    parseFunction();
  else if (lexer.accept(".shared"))
    parseVariable(Space::Shared, isExtern);
  else if (lexer.accept(".global"))
    parseVariable(Space::Global, isExtern);
  else if (lexer.accept(".const"))
    parseVariable(Space::Const, isExtern);
  else
    lexer.failExpected("an entry, a variable or a directive");
}

/// A prototype does no harm until it is called.
void ModuleParser::parseFunction() {
  skipArguments(lexer);
  std::string_view name = lexer.name();
  skipArguments(lexer);
  lexer.accept(".noreturn");
  if (!lexer.accept(";"))
    lexer.fail(concat("the emulator cannot run the function '", name,
                      "'; it must be inlined"));
}

void ModuleParser::parseVariable(Space space, bool isExtern) {
  Declaration declaration = parseDeclaration(lexer, space);
  Symbol &symbol = declaration.symbol;
  if (space == Space::Shared) {
    symbol.isDynamic = isExtern;
  } else if (isExtern) {
    lexer.fail(
        concat("'", declaration.name, "' is not defined in this module"));
  } else {
    uint64_t end = moduleDataAddress + module.data.size();
    uint64_t start = place(symbol, end) - moduleDataAddress;
    limitBytes(lexer, start + symbol.bytes);
    if (lexer.error())
      return;
    module.data.resize(start);
    if (lexer.accept("="))
      parseInitializer(declaration);
    module.data.resize(
        std::max<size_t>(module.data.size(), start + symbol.bytes));
  }
  if (!variables.try_emplace(declaration.name, symbol).second)
    lexer.fail(concat("'", declaration.name, "' is declared twice"));
  lexer.expect(";");
}

void ModuleParser::parseInitializer(const Declaration &declaration) {
  size_t start = module.data.size();
  bool isList = lexer.accept("{");
  do {
    uint64_t bits = lexer.literal(declaration.elementBytes < 8);
    for (unsigned byte = 0; byte < declaration.elementBytes; ++byte)
      module.data.push_back(uint8_t(bits >> 8 * byte));
  } while (isList && lexer.accept(","));
  if (isList)
    lexer.expect("}");
  if (declaration.symbol.bytes &&
      module.data.size() - start > declaration.symbol.bytes)
    lexer.fail(
        concat("'", declaration.name, "' has more values than it holds"));
}

void ModuleParser::skipSection() {
  lexer.take();
  lexer.expect("{");
  while (!lexer.atEnd() && !lexer.at("}"))
    lexer.take();
  lexer.expect("}");
}

Result<PtxModule> heddle::emu::parsePtx(std::string_view text) {
  return ModuleParser(text).parse();
}
