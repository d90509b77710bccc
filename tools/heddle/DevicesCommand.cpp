//===- DevicesCommand.cpp - heddle devices --------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Options.h"
#include "heddle/Driver/Output.h"
#include "heddle/Emulator/Emulator.h"
#include "heddle/Runtime/Cuda.h"

using namespace heddle;

namespace {
class DevicesCommand final : public Command {
public:
  Status run(Report &report) override {
    Status status = listGpus(report);
    DeviceInfo emulator = createEmulator()->info();
    report.text += concat("emu: ", formatDevice(emulator), "\n");
    report.json["emulator"] = jsonDevice(emulator);
    return status;
  }

private:
  static Status listGpus(Report &report) {
    Result<std::vector<DeviceInfo>> gpus = listCudaDevices();
    if (!gpus)
      return suggestEmulator(gpus.error());
    llvm::json::Array list;
    for (const DeviceInfo &gpu : *gpus) {
      report.text +=
          concat("cuda ", list.size(), ": ", formatDevice(gpu), "\n");
      list.push_back(jsonDevice(gpu));
    }
    report.json["gpus"] = std::move(list);
    return {};
  }
};
} // namespace

std::unique_ptr<Command> heddle::createDevicesCommand(cl::SubCommand &) {
  return std::make_unique<DevicesCommand>();
}
