//===- Probe.cpp - Runs hand-written PTX on any device --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs each entry of a file, and prints its name, a hash of its output and the
// first words of that. An entry takes the addresses of 64 KiB of input and of
// its output, and then its tensor map if it has one. Comments above it of the
// form `// probe: KEY=VALUE...` describe the launch:
//
//   threads, blocks, cluster, shared   32, 1, 1 and 0 bytes unless given
//   output=BYTES                       128 unless given
//   clear=0                            leaves the output unset instead of zero
//   input=BYTES:HEX,HEX...             elements of that size: those listed,
//   then
//                                      draws from them; by default, random
//                                      bytes
//   map=in|out:TYPE:AxB:AxB:SWIZZLE    extents and box, innermost first; rows
//                                      are padded to 16 bytes
//
//===----------------------------------------------------------------------===//

#include "heddle/Emulator/Emulator.h"
#include "heddle/Runtime/Cuda.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <random>
#include <sstream>

using namespace heddle;

constexpr int64_t inputBytes = 64 << 10;

namespace {
struct Options {
  std::string device, path, entry;
  uint64_t seed = 0;
  size_t words = 4;
  bool counters = false;
};

struct Probe {
  Launch launch = {.threads = 32};
  unsigned blocks = 1;
  unsigned outputBytes = 128;
  unsigned clear = 1;
  unsigned elementBytes = 1;
  std::vector<uint64_t> elements;
  std::optional<TensorMapSource> map;
  bool mapsOutput = false;
};
} // namespace

static std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);)
    parts.push_back(part);
  return parts;
}

template <typename T>
static bool parseNumber(const std::string &text, T &value, int base = 10) {
  const char *end = text.data() + text.size();
  auto [next, error] = std::from_chars(text.data(), end, value, base);
  return error == std::errc() && next == end;
}

template <typename T>
static bool parseList(const std::string &text, char separator,
                      std::vector<T> &values, int base = 10) {
  for (const std::string &part : split(text, separator))
    if (!parseNumber(part, values.emplace_back(), base))
      return false;
  return !values.empty();
}

static bool parseInput(const std::string &text, Probe &probe) {
  std::vector<std::string> parts = split(text, ':');
  return parts.size() == 2 && parseNumber(parts[0], probe.elementBytes) &&
         probe.elementBytes != 0 &&
         sizeof(uint64_t) % probe.elementBytes == 0 &&
         parseList(parts[1], ',', probe.elements, 16);
}

static bool parseMap(const std::string &text, Probe &probe) {
  std::vector<std::string> parts = split(text, ':');
  if (parts.size() != 5 || (parts[0] != "in" && parts[0] != "out"))
    return false;
  TensorMapSource map;
  std::optional<ElementType> type = parseElementType(parts[1]);
  if (!type || !parseList(parts[2], 'x', map.extents) ||
      !parseList(parts[3], 'x', map.box) ||
      map.box.size() != map.extents.size() ||
      !parseNumber(parts[4], map.swizzleBytes))
    return false;
  map.type = *type;
  uint64_t stride = byteSizeOf(*type);
  for (size_t i = 0; i + 1 < map.extents.size(); ++i) {
    stride = (stride * map.extents[i] + 15) / 16 * 16;
    map.byteStrides.push_back(stride);
  }
  probe.map = map;
  probe.mapsOutput = parts[0] == "out";
  return true;
}

static bool parseSetting(const std::string &setting, Probe &probe) {
  std::vector<std::string> parts = split(setting, '=');
  if (parts.size() != 2)
    return false;
  if (parts[0] == "input")
    return parseInput(parts[1], probe);
  if (parts[0] == "map")
    return parseMap(parts[1], probe);
  std::map<std::string, unsigned *> numbers = {
      {"threads", &probe.launch.threads},
      {"blocks", &probe.blocks},
      {"cluster", &probe.launch.clusterSize},
      {"shared", &probe.launch.sharedBytes},
      {"output", &probe.outputBytes},
      {"clear", &probe.clear}};
  auto number = numbers.find(parts[0]);
  return number != numbers.end() && parseNumber(parts[1], *number->second);
}

static Result<std::vector<Probe>> parseProbes(const std::string &ptx) {
  constexpr std::string_view settings = "// probe:", entry = ".visible .entry ";
  std::vector<Probe> probes;
  Probe next;
  for (const std::string &line : split(ptx, '\n')) {
    if (line.starts_with(settings)) {
      for (const std::string &setting :
           split(line.substr(settings.size()), ' '))
        if (!setting.empty() && !parseSetting(setting, next))
          return makeError("bad probe setting '", setting, "'");
    } else if (line.starts_with(entry)) {
      next.launch.entry =
          line.substr(entry.size(), line.find('(') - entry.size());
      probes.push_back(std::exchange(next, {}));
    }
  }
  return probes;
}

/// The standard fixes this generator's sequence, so recordings stay valid.
static std::vector<uint8_t> makeInput(const Probe &probe) {
  std::mt19937_64 random; // NOLINT(bugprone-random-generator-seed)
  std::vector<uint8_t> input(inputBytes);
  size_t choices = probe.elements.size();
  for (size_t i = 0; i < input.size() / probe.elementBytes; ++i) {
    uint64_t value = random();
    if (choices != 0)
      value = probe.elements[i < choices ? i : value % choices];
    std::memcpy(&input[i * probe.elementBytes], &value, probe.elementBytes);
  }
  return input;
}

static Result<std::vector<LaunchValue>>
makeArguments(Device &device, const Probe &probe, void *input, void *output) {
  std::vector<LaunchValue> arguments;
  for (void *address : {input, output}) {
    auto number = reinterpret_cast<uint64_t>(address);
    LaunchValue &value = arguments.emplace_back();
    value.size = sizeof(number);
    std::memcpy(value.bytes.data(), &number, sizeof(number));
  }
  if (probe.map) {
    TensorMapSource source = *probe.map;
    source.address = probe.mapsOutput ? output : input;
    Result<LaunchValue> map = device.encode(source);
    if (!map)
      return map.error();
    arguments.push_back(*map);
  }
  return arguments;
}

static Result<std::vector<uint32_t>> run(Device &device, Module &module,
                                         size_t number, const Probe &probe) {
  Result<Owned<void>> input = device.allocate(inputBytes);
  Result<Owned<void>> output = device.allocate(probe.outputBytes);
  if (!input || !output)
    return (input ? output : input).error();
  auto arguments = makeArguments(device, probe, input->get(), output->get());
  if (!arguments)
    return arguments.error();

  std::vector<uint32_t> words((probe.outputBytes + 3) / 4);
  Status status = device.copyToDevice(input->get(), makeInput(probe).data(),
                                      inputBytes, nullptr);
  if (status && probe.clear)
    status = device.fill(output->get(), 0, probe.outputBytes, nullptr);
  if (status)
    status = module.launch(number, probe.blocks, *arguments, nullptr);
  if (status)
    status = device.copyToHost(words.data(), output->get(), probe.outputBytes,
                               nullptr);
  if (!status)
    return status.error();
  return words;
}

static void printOutput(const std::string &name,
                        const std::vector<uint32_t> &words, size_t shown) {
  // FNV-1a, by bytes.
  uint64_t hash = 0xcbf29ce484222325;
  for (std::byte byte : std::as_bytes(std::span(words)))
    hash = (hash ^ std::to_integer<uint64_t>(byte)) * 0x100000001b3;
  std::cout << name << ' ' << std::hex << std::setfill('0') << std::setw(16)
            << hash << ':';
  for (size_t i = 0; i < std::min(shown, words.size()); ++i)
    std::cout << ' ' << std::setw(8) << words[i];
  // What has been printed must outlive a later probe that hangs.
  std::cout << std::dec << '\n' << std::flush;
}

static void printCounters(const EmulatorCounters &counters) {
  for (const auto &[name, count] : counters.instructions)
    std::cout << "instructions " << name << ": " << count << '\n';
  for (auto [name, global] : {std::pair("loads", counters.globalLoads),
                              std::pair("stores", counters.globalStores)})
    std::cout << "global " << name << ": " << global.sectors << " sectors, "
              << global.bytes << " bytes\n";
  for (auto [name, shared] : {std::pair("loads", counters.sharedLoads),
                              std::pair("stores", counters.sharedStores)})
    std::cout << "shared " << name << ": " << shared.wavefronts
              << " wavefronts, " << shared.conflicts << " conflicts\n";
}

static Status runFile(Device &device, const Options &options) {
  std::ifstream file(options.path);
  std::ostringstream text;
  if (!(text << file.rdbuf()))
    return makeError("cannot read '", options.path, "'");
  Variant variant = {.architecture = "sm_90a", .ptx = text.str()};
  Result<std::vector<Probe>> probes = parseProbes(variant.ptx);
  if (!probes)
    return probes.error();
  std::erase_if(*probes, [&](const Probe &probe) {
    return !options.entry.empty() && probe.launch.entry != options.entry;
  });
  if (probes->empty())
    return makeError("no entry to run in '", options.path, "'");

  for (const Probe &probe : *probes)
    variant.launches.push_back(probe.launch);
  Result<std::unique_ptr<Module>> module = device.load(variant);
  if (!module)
    return module.error();

  size_t failures = 0;
  for (size_t number = 0; const Probe &probe : *probes) {
    if (auto words = run(device, **module, number++, probe)) {
      printOutput(probe.launch.entry, *words, options.words);
    } else {
      std::cerr << probe.launch.entry << " failed\n"
                << words.error().message << '\n';
      ++failures;
    }
  }
  if (failures != 0)
    return makeError(failures, " of ", probes->size(), " probes failed");
  return {};
}

static Status runOnDevice(const Options &options) {
  if (options.device == "cuda") {
    Result<std::unique_ptr<Device>> gpu = openCudaDevice();
    if (!gpu)
      return gpu.error();
    std::cout << "# " << (*gpu)->info().name << ", " << (*gpu)->info().driver
              << '\n';
    return runFile(**gpu, options);
  }
  std::unique_ptr<Emulator> emulator = createEmulator({.seed = options.seed});
  Status status = runFile(*emulator, options);
  if (status && options.counters)
    printCounters(emulator->counters());
  return status;
}

static bool parseOptions(const std::vector<std::string> &words,
                         Options &options) {
  bool valid = true;
  for (size_t i = 0; valid && i < words.size(); ++i) {
    const std::string &word = words[i];
    if (word == "--counters")
      options.counters = true;
    else if (i + 1 == words.size())
      options.path = word;
    else if (word == "--device")
      options.device = words[++i];
    else if (word == "--entry")
      options.entry = words[++i];
    else if (word == "--seed")
      valid = parseNumber(words[++i], options.seed);
    else
      valid = word == "--words" && parseNumber(words[++i], options.words);
  }
  return valid && !options.path.empty() &&
         (options.device == "emu" ||
          (options.device == "cuda" && !options.counters));
}

int main(int argc, char **argv) {
  Options options;
  if (!parseOptions({argv + 1, argv + argc}, options)) {
    std::cerr << "usage: heddle-probe --device cuda|emu [--entry NAME] "
                 "[--words N] FILE.ptx\n"
                 "With emu, also [--seed N] [--counters].\n";
    return 2;
  }
  Status status = runOnDevice(options);
  if (!status)
    std::cerr << status.error().message << '\n';
  return status ? 0 : 1;
}
