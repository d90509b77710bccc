//===- PlanFormat.cpp - Plans as bytes ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A plan is the magic, a version of 4 bytes, the body's length and checksum of
// 8 bytes each, all little-endian, and the body. There, an integer is ZigZag
// LEB128, and a string, list or optional is a count and then its elements.
//
// The order of the fields and the values of the enumerators are the format. A
// change to either needs a new version, beside which the old ones stay
// readable. Version 2 added the bounds of SizeAssumption, and
// Assumptions::narrowOffsets; version 1 assumes neither.
//
//===----------------------------------------------------------------------===//

#include "heddle/Runtime/PlanFormat.h"

#include "PlanCheck.h"

#include <concepts>

using namespace heddle;

static constexpr std::string_view magic = "HEDDLEPL";
static constexpr uint32_t currentVersion = 2;
static constexpr size_t headerBytes = magic.size() + 4 + 8 + 8;
/// Of lists in lists. Expressions are evaluated by recursion.
static constexpr unsigned maxNesting = 512;

template <typename T, typename Record>
concept MaybeConst = std::same_as<std::remove_const_t<T>, Record>;

static void describe(auto &io, MaybeConst<SizeExpr> auto &x) {
  io(x.kind, x.value, x.dimension, x.operands);
}
static void describe(auto &io, MaybeConst<Parameter> auto &x) {
  io(x.name, x.role, x.type, x.shape, x.mayAlias);
}
static void describe(auto &io, MaybeConst<Requirement> auto &x) {
  io(x.condition, x.message, x.values);
}
static void describe(auto &io, MaybeConst<Signature> auto &x) {
  io(x.name, x.sizes, x.parameters, x.requirements);
}
static void describe(auto &io, MaybeConst<SizeAssumption> auto &x) {
  io(x.exact, x.multipleOf, x.hint);
  if (io.version >= 2)
    io(x.atMost, x.atLeast);
}
static void describe(auto &io, MaybeConst<TensorAssumption> auto &x) {
  io(x.unitDimension, x.alignment);
}
static void describe(auto &io, MaybeConst<Assumptions> auto &x) {
  io(x.sizes, x.tensors, x.narrowIndices);
  if (io.version >= 2)
    io(x.narrowOffsets);
}
static void describe(auto &io, MaybeConst<Workspace> auto &x) {
  io(x.name, x.type, x.shape);
}
static void describe(auto &io, MaybeConst<TensorMap> auto &x) {
  io(x.buffer, x.dimensions, x.box, x.swizzleBytes);
}
static void describe(auto &io, MaybeConst<LaunchArgument> auto &x) {
  io(x.kind, x.number, x.value);
}
static void describe(auto &io, MaybeConst<Launch> auto &x) {
  io(x.entry, x.blocks, x.threads, x.clusterSize, x.sharedBytes, x.tensorMaps,
     x.arguments);
}
static void describe(auto &io, MaybeConst<Variant> auto &x) {
  io(x.guard, x.architecture, x.ptx, x.workspaces, x.launches, x.cubin);
}
static void describe(auto &io, MaybeConst<Plan> auto &x) {
  io(x.signature, x.variants);
}

namespace {
struct Body {
  uint64_t version;
  std::string_view bytes;
};

class Writer {
public:
  void operator()(const auto &...fields) { (write(fields), ...); }

  static constexpr uint64_t version = currentVersion;
  std::string bytes;

private:
  void writeInteger(int64_t value) {
    auto bits = static_cast<uint64_t>(value) << 1;
    if (value < 0)
      bits = ~bits;
    for (; bits >= 0x80; bits >>= 7)
      bytes += static_cast<char>(bits | 0x80);
    bytes += static_cast<char>(bits);
  }

  void write(const std::string &text) {
    write(text.size());
    bytes += text;
  }

  template <typename T>
  void write(const std::vector<T> &list) {
    write(list.size());
    for (const T &element : list)
      write(element);
  }

  template <typename T>
  void write(const std::optional<T> &option) {
    write(option.has_value());
    if (option)
      write(*option);
  }

  template <typename T>
  void write(const T &field) {
    if constexpr (std::is_class_v<T>)
      describe(*this, field);
    else
      writeInteger(static_cast<int64_t>(field));
  }
};

/// After a failure, everything reads as zero.
class Reader {
public:
  explicit Reader(Body body) : version(body.version), rest(body.bytes) {}

  void operator()(auto &...fields) { (read(fields), ...); }

  Status finish() {
    if (!rest.empty())
      fail("bytes follow its last field");
    return status;
  }

  const uint64_t version;

private:
  int64_t fail(const char *reason) {
    if (status)
      status = Error{reason};
    rest = {};
    return 0;
  }

  int64_t readInteger() {
    uint64_t bits = 0;
    for (unsigned shift = 0; shift < 64 && !rest.empty(); shift += 7) {
      uint64_t byte = static_cast<uint8_t>(rest.front());
      rest.remove_prefix(1);
      bits |= (byte & 0x7f) << shift;
      if (byte < 0x80)
        return static_cast<int64_t>((bits >> 1) ^ -(bits & 1));
    }
    return fail("a number does not end");
  }

  /// Every element takes a byte, which bounds what a plan can allocate.
  size_t readCount() {
    auto count = static_cast<size_t>(readInteger());
    return count <= rest.size() ? count : fail("a list runs past the end");
  }

  void read(std::string &text) {
    size_t count = readCount();
    text = rest.substr(0, count);
    rest.remove_prefix(count);
  }

  template <typename T>
  void read(std::vector<T> &list) {
    if (++nesting > maxNesting)
      fail("an expression is nested too deeply");
    for (size_t count = readCount(); count > 0 && status; --count)
      read(list.emplace_back());
    --nesting;
  }

  template <typename T>
  void read(std::optional<T> &option) {
    bool isPresent = false;
    read(isPresent);
    if (isPresent)
      read(option.emplace());
  }

  template <typename T>
  void read(T &field) {
    if constexpr (std::is_class_v<T>) {
      describe(*this, field);
    } else {
      int64_t value = readInteger();
      field = static_cast<T>(value);
      if (static_cast<int64_t>(field) != value)
        fail("a number is out of range");
    }
  }

  std::string_view rest;
  unsigned nesting = 0;
  Status status;
};
} // namespace

/// FNV-1a, which notices every change to a single byte.
static uint64_t checksum(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (char byte : bytes)
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

static std::string littleEndian(uint64_t value, size_t width) {
  std::string bytes;
  for (size_t b = 0; b < width; ++b)
    bytes += static_cast<char>(value >> (8 * b));
  return bytes;
}

static uint64_t takeLittleEndian(std::string_view &bytes, size_t width) {
  uint64_t value = 0;
  for (size_t b = 0; b < width; ++b)
    value |= static_cast<uint64_t>(static_cast<uint8_t>(bytes[b])) << (8 * b);
  bytes.remove_prefix(width);
  return value;
}

std::string heddle::serialize(const Plan &plan) {
  Writer body;
  body(plan);
  return concat(magic, littleEndian(currentVersion, 4),
                littleEndian(body.bytes.size(), 8),
                littleEndian(checksum(body.bytes), 8), body.bytes);
}

static Result<Body> findBody(std::string_view bytes) {
  if (!magic.starts_with(bytes.substr(0, magic.size())))
    return makeError("these bytes are not a Heddle plan");
  if (bytes.size() < headerBytes)
    return makeError("the plan is truncated: it has only ", bytes.size(),
                     " bytes");
  bytes.remove_prefix(magic.size());
  uint64_t version = takeLittleEndian(bytes, 4);
  if (version == 0 || version > currentVersion)
    return makeError("the plan has format version ", version,
                     ", but this runtime reads versions 1 to ", currentVersion,
                     "; use a later runtime, or compile the kernel again");
  uint64_t length = takeLittleEndian(bytes, 8);
  uint64_t expected = takeLittleEndian(bytes, 8);
  if (length != bytes.size())
    return makeError("the plan is ",
                     length > bytes.size() ? "truncated" : "damaged",
                     ": its body has ", bytes.size(), " bytes, not ", length);
  if (checksum(bytes) != expected)
    return makeError("the plan is damaged: its checksum does not match");
  return Body{version, bytes};
}

Result<Plan> heddle::deserialize(std::string_view bytes) {
  Result<Body> body = findBody(bytes);
  if (!body)
    return body.error();
  Plan plan;
  Reader reader(*body);
  reader(plan);
  Status status = reader.finish();
  if (status)
    status = checkPlan(plan);
  if (!status)
    return makeError("the plan is inconsistent: ", status.error().message);
  return plan;
}
