//===- Binding.h - From a call to the arguments of launches ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_RUNTIME_BINDING_H
#define HEDDLE_LIB_RUNTIME_BINDING_H

#include "heddle/Runtime/Device.h"

namespace heddle {

/// Tensor maps address memory in units of this many bytes.
constexpr int64_t rowAlignment = 16;

/// The buffers of one call, from which its launches' arguments are made.
class Binding {
public:
  /// The tensor map of an empty buffer describes \p zeros instead.
  Binding(Device &device, const Variant &variant, const Call &call,
          void *faultFlag, void *zeros);

  /// Lays out the next workspace, and gives its size in bytes.
  Result<int64_t> addWorkspace(const Workspace &workspace);
  /// Gives the last workspace its memory.
  void placeWorkspace(void *address) { buffers.back().data = address; }

  const TensorView &buffer(size_t number) const { return buffers[number]; }
  Result<int64_t> countBlocks(const Launch &launch) const;
  Result<LaunchValue> bind(const Launch &launch,
                           const LaunchArgument &argument) const;

private:
  SizeEnvironment environment() const {
    return {sizes, strides, device.info().processors};
  }
  TensorMapSource describe(const TensorMap &map) const;

  Device &device;
  std::span<const int64_t> sizes;
  std::vector<TensorView> buffers;
  /// As the variant assumes them to be, where the buffers' own go unused.
  std::vector<std::vector<int64_t>> strides;
  void *faultFlag;
  void *zeros;
};

/// Refuses code that the device cannot run.
Status checkFit(const Variant &variant, const DeviceInfo &info);

/// Whether any launch has an argument of \p kind.
bool takes(const Variant &variant, LaunchArgument::Kind kind);

std::vector<std::string> nameBuffers(const Signature &signature,
                                     const Variant &variant);

/// What it means that a fault flag holds \p fault, which is not 0.
Error explainFault(std::string_view kernel,
                   std::span<const std::string> buffers, uint32_t fault);

} // namespace heddle

#endif // HEDDLE_LIB_RUNTIME_BINDING_H
