//===- TuningRecords.h - The schedules that tuning has found --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_JIT_TUNINGRECORDS_H
#define HEDDLE_JIT_TUNINGRECORDS_H

#include "heddle/Runtime/Assumptions.h"
#include "heddle/Runtime/Kernel.h"

#include <filesystem>

namespace heddle {

/// All that a record is found by. The build is not part of it, so that records
/// serve every later release; docs/embedding.md gives their format.
struct RecordKey {
  /// \p callClass is what `classify` gives.
  RecordKey(std::string_view text, const Signature &signature, std::string gpu,
            std::string architecture, const Assumptions &callClass);

  /// A digest of the text.
  std::string source;
  std::string kernel, gpu, architecture, callClass;

  auto operator<=>(const RecordKey &) const = default;
};

class TuningRecords {
public:
  /// Has none, and can store none.
  TuningRecords() = default;
  /// The user's.
  static TuningRecords fromEnvironment();

  /// A `schedule` block, or nothing if the untuned kernel is to run. A record
  /// that cannot be used is an error.
  Result<std::string> load(const RecordKey &key) const;
  Status store(const RecordKey &key, const Winner &winner) const;
  std::filesystem::path pathOf(const RecordKey &key) const;

private:
  std::filesystem::path directory;
};

} // namespace heddle

#endif // HEDDLE_JIT_TUNINGRECORDS_H
