//===- NpyHeader.cpp - The header of a .npy file --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A file starts with a magic string, a version, a length, and a Python
// dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (3,)}.
//
//===----------------------------------------------------------------------===//

#include "NpyHeader.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MathExtras.h"

using namespace heddle;
using llvm::StringRef;

static constexpr llvm::StringLiteral magic = "\x93NUMPY";
/// The most that version 1 can hold, and far more than 64 dimensions need.
static constexpr size_t maxHeaderBytes = 65535;
static constexpr size_t maxRank = 64;

namespace {
class DictionaryParser {
public:
  explicit DictionaryParser(StringRef text) : text(text) {}

  Result<NpyHeader> parse() {
    if (!consume("{"))
      return malformed("'{'");
    llvm::StringSet<> keys;
    while (!consume("}")) {
      std::optional<StringRef> key = consumeString();
      if (!key || !consume(":"))
        return malformed("a key and ':'");
      if (Status status = parseValue(*key); !status)
        return status.error();
      keys.insert(*key);
      if (!consume(",") && !text.starts_with("}"))
        return malformed("',' or '}'");
    }
    if (keys.size() != 3)
      return malformed("'descr', 'fortran_order' and 'shape'");
    return header;
  }

private:
  static Error malformed(const std::string &expected) {
    return {"malformed header: expected " + expected};
  }

  bool consume(StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  }

  std::optional<StringRef> consumeString() {
    for (StringRef quote : {"'", "\""}) {
      if (!consume(quote))
        continue;
      StringRef contents;
      std::tie(contents, text) = text.split(quote);
      return contents;
    }
    return std::nullopt;
  }

  Status parseValue(StringRef key) {
    if (key == "descr")
      return parseType();
    if (key == "shape")
      return parseShape();
    if (key != "fortran_order")
      return malformed("only 'descr', 'fortran_order' and 'shape'");
    header.isFortranOrder = consume("True");
    if (!header.isFortranOrder && !consume("False"))
      return malformed("True or False");
    return {};
  }

  Status parseType() {
    if (consume("["))
      return Error{"structured arrays are not supported"};
    std::optional<StringRef> descr = consumeString();
    if (!descr)
      return malformed("a type");
    StringRef code = descr->ltrim("<>|=");
    if (code.starts_with("O"))
      return Error{"it holds pickled Python objects, not numbers"};
    if (!llvm::is_contained({"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1",
                             "u2", "u4", "u8", "b1"},
                            code))
      return Error{"unsupported element type '" + descr->take_front(16).str() +
                   "'; save floats of up to 64 bits, integers or bools"};
    header.isBigEndian = descr->starts_with(">");
    header.kind = NpyHeader::Kind(code[0]);
    header.itemSize = code[1] - '0';
    return {};
  }

  Status parseShape() {
    if (!consume("("))
      return malformed("a shape");
    header.shape.clear();
    while (!consume(")")) {
      int64_t extent = 0;
      if (text.consumeInteger(10, extent) || extent < 0)
        return malformed("a dimension from 0 to 2^63 - 1");
      if (header.shape.size() == maxRank)
        return malformed("at most " + std::to_string(maxRank) + " dimensions");
      header.shape.push_back(extent);
      text.consume_front("L"); // Python 2's long integers.
      if (!consume(",") && !text.starts_with(")"))
        return malformed("',' or ')'");
    }
    return {};
  }

  StringRef text;
  NpyHeader header;
};
} // namespace

Result<NpyHeader> NpyHeader::consume(StringRef &file) {
  if (file.starts_with("PK"))
    return Error{"it is a zip archive such as .npz, not a .npy file"};
  if (file.starts_with("\x80"))
    return Error{"it is a Python pickle, not a .npy file"};
  if (!file.consume_front(magic))
    return Error{"it is not a .npy file"};

  Error truncated{"the file is truncated within its header"};
  if (file.size() < 6)
    return truncated;
  unsigned version = uint8_t(file[0]);
  if (version < 1 || version > 3)
    return Error{"unsupported .npy version " + std::to_string(version)};
  size_t length = version == 1
                      ? llvm::support::endian::read16le(file.data() + 2)
                      : llvm::support::endian::read32le(file.data() + 2);
  file = file.drop_front(version == 1 ? 4 : 6);
  if (length > maxHeaderBytes)
    return Error{"oversized header of " + std::to_string(length) +
                 " bytes; the limit is " + std::to_string(maxHeaderBytes)};
  if (length > file.size())
    return truncated;

  StringRef dictionary = file.take_front(length);
  file = file.drop_front(length);
  return DictionaryParser(dictionary).parse();
}

std::string NpyHeader::serialize() const {
  std::string text = "{'descr': '";
  text += itemSize == 1 ? '|' : isBigEndian ? '>' : '<';
  text += char(kind) + std::to_string(itemSize) + "', 'fortran_order': ";
  text += isFortranOrder ? "True" : "False";
  text += ", 'shape': (";
  for (int64_t extent : shape)
    text += std::to_string(extent) + ", ";
  text += ")}";

  // The data starts at a multiple of 64 bytes.
  size_t prefixSize = magic.size() + 4;
  text.resize(llvm::alignTo(prefixSize + text.size() + 1, 64) - prefixSize,
              ' ');
  text.back() = '\n';
  return magic.str() +
         std::string{1, 0, char(text.size()), char(text.size() >> 8)} + text;
}

std::string NpyHeader::typeName() const {
  if (kind == Kind::Bool)
    return "bool";
  const char *stem = kind == Kind::Float    ? "float"
                     : kind == Kind::Signed ? "int"
                                            : "uint";
  return stem + std::to_string(8 * itemSize);
}
