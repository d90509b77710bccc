//===- Emulation.cpp - Runs a call on the emulator ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Driver/Emulation.h"

#include "heddle/Driver/Output.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/SourceMgr.h"

using namespace heddle;
using llvm::StringRef;

/// If \p report starts with a place in \p source, puts that line and a caret
/// after its first line.
static Error quoteSource(const Error &report, const SourceText &source) {
  StringRef rest = report.message;
  llvm::SmallVector<StringRef> parts;
  unsigned line = 0, column = 0;
  if (!rest.consume_front(source.name) ||
      !llvm::Regex("^:([0-9]+):([0-9]+): error: ([^\n]*)\n?(.*)")
           .match(rest, &parts) ||
      parts[1].getAsInteger(10, line) || parts[2].getAsInteger(10, column))
    return report;

  llvm::SourceMgr files;
  unsigned number = files.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(source.text, source.name), {});
  llvm::SMLoc place = files.FindLocForLineAndColumn(number, line, column);
  if (!place.isValid())
    return report;
  std::string text;
  llvm::raw_string_ostream out(text);
  files.PrintMessage(out, place, llvm::SourceMgr::DK_Error, parts[3]);
  out << parts[4];
  return {StringRef(text).rtrim().str()};
}

Result<Outputs> EmulatorRunner::run() {
  std::unique_ptr<Emulator> emulator = createEmulator({.seed = seed++});
  Result<std::unique_ptr<DeviceRunner>> runner =
      DeviceRunner::create(*emulator, plan, arguments);
  Result<Outputs> outputs = runner ? (*runner)->run() : runner.error();
  if (!outputs)
    return quoteSource(outputs.error(), file.text());
  lastCounters = emulator->counters();
  return outputs;
}

/// The bytes that move for each one that is needed, if any is.
static std::optional<double> ratioOf(const EmulatorCounters::Global &traffic) {
  constexpr double sectorBytes = 32;
  if (traffic.bytes == 0)
    return std::nullopt;
  return sectorBytes * static_cast<double>(traffic.sectors) /
         static_cast<double>(traffic.bytes);
}

static llvm::json::Object jsonTraffic(const EmulatorCounters::Global &traffic) {
  return llvm::json::Object{{"sectors", traffic.sectors},
                            {"bytes_needed", traffic.bytes},
                            {"ratio", jsonNumber(ratioOf(traffic))}};
}

static llvm::json::Object jsonTraffic(const EmulatorCounters::Shared &traffic) {
  return llvm::json::Object{{"wavefronts", traffic.wavefronts},
                            {"bank_conflicts", traffic.conflicts}};
}

llvm::json::Object heddle::jsonCounters(const EmulatorCounters &counters) {
  llvm::json::Object instructions;
  for (const auto &[name, count] : counters.instructions)
    instructions[name] = count;
  return llvm::json::Object{
      {"instructions", std::move(instructions)},
      {"global_loads", jsonTraffic(counters.globalLoads)},
      {"global_stores", jsonTraffic(counters.globalStores)},
      {"shared_loads", jsonTraffic(counters.sharedLoads)},
      {"shared_stores", jsonTraffic(counters.sharedStores)}};
}

static std::string formatTraffic(const EmulatorCounters::Global &traffic) {
  std::string text =
      concat(traffic.sectors, " sectors for ", traffic.bytes, " bytes needed");
  if (std::optional<double> ratio = ratioOf(traffic))
    text += llvm::formatv(", ratio {0:F2}", *ratio);
  return text;
}

static std::string formatTraffic(const EmulatorCounters::Shared &traffic) {
  return concat(traffic.wavefronts, " wavefronts, ", traffic.conflicts,
                " bank conflicts");
}

std::string heddle::formatCounters(const EmulatorCounters &counters) {
  std::string text = "instructions, once for each warp:\n";
  for (const auto &[name, count] : counters.instructions)
    text += llvm::formatv("  {0,-16}{1,12}\n", name, count);
  return concat(text, //
                "global loads:  ", formatTraffic(counters.globalLoads), "\n",
                "global stores: ", formatTraffic(counters.globalStores), "\n",
                "shared loads:  ", formatTraffic(counters.sharedLoads), "\n",
                "shared stores: ", formatTraffic(counters.sharedStores), "\n");
}
