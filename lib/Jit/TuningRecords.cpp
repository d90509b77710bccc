//===- TuningRecords.cpp - The schedules that tuning has found ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Jit/TuningRecords.h"

#include "Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace heddle;
namespace fs = std::filesystem;
namespace json = llvm::json;

static constexpr int64_t formatVersion = 1;

/// Version 1 records are found by this very text.
static std::string spellClass(const Signature &signature,
                              const Assumptions &assumptions) {
  std::string text;
  for (auto [name, size] : llvm::zip_equal(signature.sizes, assumptions.sizes))
    text += concat(name, size.atMost ? "<=" : "~", size.hint, "%",
                   size.multipleOf, " ");
  for (auto [parameter, tensor] :
       llvm::zip_equal(signature.parameters, assumptions.tensors))
    if (parameter.role != Parameter::Role::Scalar)
      text += concat(parameter.name, ":",
                     tensor.unitDimension ? concat(*tensor.unitDimension) : "-",
                     "@", tensor.alignment, " ");
  return concat(text, assumptions.narrowIndices ? "i32" : "i64",
                assumptions.narrowOffsets ? " o32" : " o64");
}

RecordKey::RecordKey(std::string_view text, const Signature &signature,
                     std::string gpu, std::string architecture,
                     const Assumptions &callClass)
    : source(digestOf({llvm::StringRef(text)})), kernel(signature.name),
      gpu(std::move(gpu)), architecture(std::move(architecture)),
      callClass(spellClass(signature, callClass)) {}

static json::Object fieldsOf(const RecordKey &key) {
  return json::Object{{"source", key.source},
                      {"kernel", key.kernel},
                      {"gpu", key.gpu},
                      {"architecture", key.architecture},
                      {"class", key.callClass}};
}

TuningRecords TuningRecords::fromEnvironment() {
  TuningRecords records;
  std::error_code error;
  if (fs::path root = fs::absolute(rootFromEnvironment(), error); !root.empty())
    records.directory = root / "tuning";
  return records;
}

fs::path TuningRecords::pathOf(const RecordKey &key) const {
  return directory / (digestOf({key.source, key.kernel, key.gpu,
                                key.architecture, key.callClass}) +
                      ".json");
}

Result<std::string> TuningRecords::load(const RecordKey &key) const {
  if (directory.empty())
    return std::string();
  auto file = llvm::MemoryBuffer::getFile(
      pathOf(key).native(), /*IsText=*/false, /*RequiresNullTerminator=*/true,
      /*IsVolatile=*/true);
  if (!file)
    return std::string();
  Error damaged{"it is damaged"};
  std::optional<json::Value> value =
      llvm::expectedToOptional(json::parse((*file)->getBuffer()));
  const json::Object *record = value ? value->getAsObject() : nullptr;
  std::optional<int64_t> version =
      record ? record->getInteger("version") : std::nullopt;
  if (!version)
    return damaged;
  if (*version != formatVersion)
    return makeError("it has version ", *version,
                     ", and this release reads version ", formatVersion);
  for (const auto &[name, expected] : fieldsOf(key))
    if (record->getString(name) != expected.getAsString())
      return damaged;
  std::optional<llvm::StringRef> schedule = record->getString("schedule");
  if (!schedule)
    return damaged;
  return schedule->str();
}

Status TuningRecords::store(const RecordKey &key, const Winner &winner) const {
  if (directory.empty())
    return makeError(
        "there is no home for the tuning record; set HEDDLE_CACHE_DIR");
  json::Object record = fieldsOf(key);
  record["version"] = formatVersion;
  record["schedule"] = winner.isUntuned ? "" : winner.schedule;
  std::error_code error = llvm::sys::fs::create_directories(
      directory.native(), /*IgnoreExisting=*/true, llvm::sys::fs::owner_all);
  if (!error)
    error = writeAtomically(
        pathOf(key),
        llvm::formatv("{0:2}\n", json::Value(std::move(record))).str());
  if (error)
    return makeError("cannot write ", pathOf(key).native(), ": ",
                     error.message());
  return {};
}
