//===- Verdict.h - Whether a run was right --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_VERDICT_H
#define HEDDLE_DRIVER_VERDICT_H

#include "heddle/Driver/Runner.h"
#include "heddle/Reference/Check.h"

#include "llvm/Support/JSON.h"

namespace heddle {

struct Verdict {
  CheckReport report;
  /// What is wrong apart from the values: stray writes, and runs that differ.
  std::vector<std::string> faults;
  unsigned runs = 1;

  bool passed() const { return report.passed() && faults.empty(); }
  /// Starts with "check passed" or "check failed". A line follows for each
  /// finding; the last is not ended.
  std::string toString() const;
  llvm::json::Object toJson() const;
};

/// Compares \p outputs with the reference, and their gaps with what they were.
Result<Verdict> judge(const ast::Kernel &kernel, const Arguments &arguments,
                      const Outputs &outputs, const CheckOptions &options);

/// Runs again until \p verdict counts \p runs, and adds a fault if some run's
/// bits are not those of \p first. Float scatters may differ.
Status judgeRepeats(const ast::Kernel &kernel, Runner &runner,
                    const Outputs &first, unsigned runs, Verdict &verdict);

} // namespace heddle

#endif // HEDDLE_DRIVER_VERDICT_H
