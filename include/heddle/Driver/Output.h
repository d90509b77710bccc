//===- Output.h - Files, errors and JSON for the tools --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_DRIVER_OUTPUT_H
#define HEDDLE_DRIVER_OUTPUT_H

#include "heddle/Driver/Timing.h"

#include "llvm/Support/JSON.h"

namespace heddle {

/// Writes all of \p contents, or leaves \p path as it was. "-" is the standard
/// output.
Status writeFile(const std::string &path, llvm::StringRef contents);

/// Prints a diagnostic as it is, and anything else after `program: error: `.
void printError(llvm::StringRef program, const Error &error);

/// Null unless \p number is finite, as JSON has no other numbers.
llvm::json::Value jsonNumber(std::optional<double> number);
/// Replaces what is not UTF-8, as paths and quoted source may not be.
llvm::json::Value jsonText(llvm::StringRef text);
llvm::json::Object jsonDevice(const DeviceInfo &info);
llvm::json::Object jsonTiming(const Timing &timing);
/// Indented, and with its last line ended.
std::string formatJson(const llvm::json::Value &value);

/// One line, not ended.
std::string formatDevice(const DeviceInfo &info);

} // namespace heddle

#endif // HEDDLE_DRIVER_OUTPUT_H
