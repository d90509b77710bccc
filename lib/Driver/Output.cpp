//===- Output.cpp - Files, errors and JSON for the tools ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Driver/Output.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using namespace heddle;
namespace fs = llvm::sys::fs;

static std::error_code writeAndFlush(llvm::raw_fd_ostream &os,
                                     llvm::StringRef contents) {
  os << contents;
  os.flush();
  std::error_code code = os.error();
  os.clear_error();
  return code;
}

static std::error_code writeInPlace(const std::string &path,
                                    llvm::StringRef contents) {
  std::error_code code;
  llvm::raw_fd_ostream os(path, code);
  return code ? code : writeAndFlush(os, contents);
}

static std::error_code writeAndRename(const std::string &path,
                                      llvm::StringRef contents) {
  // Replace the file that a link leads to, not the link.
  llvm::SmallString<128> target;
  if (fs::real_path(path, target))
    target = path;
  llvm::Expected<fs::TempFile> file =
      fs::TempFile::create(target + ".%%%%%%.tmp");
  if (!file)
    return llvm::errorToErrorCode(file.takeError());
  llvm::raw_fd_ostream os(file->FD, /*shouldClose=*/false);
  if (std::error_code code = writeAndFlush(os, contents)) {
    llvm::consumeError(file->discard());
    return code;
  }
  return llvm::errorToErrorCode(file->keep(target));
}

Status heddle::writeFile(const std::string &path, llvm::StringRef contents) {
  // A pipe or a device cannot be replaced.
  bool isSpecial = fs::exists(path) && !fs::is_regular_file(path);
  std::error_code code = path == "-" ? writeAndFlush(llvm::outs(), contents)
                         : isSpecial ? writeInPlace(path, contents)
                                     : writeAndRename(path, contents);
  return code ? makeError("cannot write ", path, ": ", code.message())
              : Status();
}

void heddle::printError(llvm::StringRef program, const Error &error) {
  llvm::outs().flush();
  llvm::StringRef message = error.message;
  if (!message.split('\n').first.contains(": error: "))
    llvm::errs() << program << ": error: ";
  llvm::errs() << message.rtrim('\n') << "\n";
}

llvm::json::Value heddle::jsonNumber(std::optional<double> number) {
  if (number && std::isfinite(*number))
    return *number;
  return nullptr;
}

llvm::json::Value heddle::jsonText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

llvm::json::Object heddle::jsonDevice(const DeviceInfo &info) {
  return llvm::json::Object{{"name", jsonText(info.name)},
                            {"architecture", info.architecture()},
                            {"processors", info.processors},
                            {"memory_bytes", info.memoryBytes},
                            {"l2_cache_bytes", info.l2CacheBytes},
                            {"shared_bytes", info.sharedBytes},
                            {"driver", info.driver}};
}

llvm::json::Object heddle::jsonTiming(const Timing &timing) {
  return llvm::json::Object{{"median_us", timing.median * 1e6},
                            {"fastest_us", timing.fastest * 1e6},
                            {"slowest_us", timing.slowest * 1e6},
                            {"rounds", timing.rounds}};
}

std::string heddle::formatJson(const llvm::json::Value &value) {
  return llvm::formatv("{0:2}\n", value);
}

std::string heddle::formatDevice(const DeviceInfo &info) {
  return concat(info.name, " (", info.architecture(), ", ", info.processors,
                " multiprocessors, ", info.memoryBytes >> 20, " MiB, ",
                info.driver, ")");
}
