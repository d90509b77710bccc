//===- CudaDriver.cpp - The entry points of libcuda -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "CudaDriver.h"

#include <charconv>
#include <dlfcn.h>

using namespace heddle;

/// The earliest PTX that the compiler emits.
static constexpr std::string_view earliestPtx = ".version 8.0";

static std::string nameCudaVersion(int version) {
  return concat("CUDA ", version / 1000, ".", version % 1000 / 10);
}

/// The first CUDA that reads a version of PTX. The numbers run in step, except
/// that CUDA 12.6 brought no new PTX.
static int cudaVersionForPtx(int major, int minor) {
  return 1000 * (major + 4) +
         10 * (major == 8 && minor >= 6 ? minor + 1 : minor);
}

std::string CudaDriver::versionName() const { return nameCudaVersion(version); }

Status CudaDriver::checkReads(std::string_view ptx) const {
  constexpr std::string_view directive = ".version ";
  size_t start = ptx.find(directive);
  if (start == std::string_view::npos)
    return {};
  int major = 0, minor = 0;
  const char *end = ptx.data() + ptx.size();
  const char *dot =
      std::from_chars(ptx.data() + start + directive.size(), end, major).ptr;
  if (dot != end)
    std::from_chars(dot + 1, end, minor);
  int needed = cudaVersionForPtx(major, minor);
  if (version >= needed)
    return {};
  return makeError("the NVIDIA driver supports ", versionName(),
                   ", but the code is PTX ", major, ".", minor,
                   ", which needs ", nameCudaVersion(needed),
                   " or later; update the driver");
}

Error CudaDriver::explain(CudaOutcome outcome) const {
  const char *name = nullptr;
  const char *text = nullptr;
  if (!getErrorName(outcome.code, &name) ||
      !getErrorString(outcome.code, &text))
    return makeError(outcome.function, " failed with error ",
                     static_cast<int>(outcome.code));
  return makeError(outcome.function, " failed: ", text, " (", name, ")");
}

const char *CudaDriver::resolve(void *library) {
  const char *missing = nullptr;
#define HEDDLE_RESOLVE(member, function, suffix)                               \
  (member).address = reinterpret_cast<decltype((member).address)>(             \
      dlsym(library, #function suffix));                                       \
  if (!(member).address)                                                       \
    missing = (member).name;
  HEDDLE_CUDA_FUNCTIONS(HEDDLE_RESOLVE)
#undef HEDDLE_RESOLVE
  return missing;
}

Status CudaDriver::initialise() {
  CudaOutcome outcome = init(0);
  if (outcome)
    outcome = deviceGetCount(&devices);
  if (outcome.code == CUDA_ERROR_NO_DEVICE || (outcome && devices == 0))
    return makeError(
        "the NVIDIA driver finds no GPU; check that nvidia-smi lists one, "
        "and that CUDA_VISIBLE_DEVICES does not hide it");
  if (outcome.code == CUDA_ERROR_STUB_LIBRARY)
    return makeError(
        "libcuda.so.1 is the CUDA toolkit's stub, not a driver; take its "
        "directory off LD_LIBRARY_PATH, or install the NVIDIA driver");
  if (!outcome)
    return makeError(explain(outcome).message,
                     "; check that nvidia-smi works, and reboot if the driver "
                     "was just updated");
  return {};
}

/// Never closed: the driver has threads and exit handlers of its own.
static void *openLibrary() {
  return dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
}

bool CudaDriver::isAbsent() {
  void *library = openLibrary();
  if (!library)
    return true;
  CudaDriver driver;
  driver.resolve(library);
  if (!driver.init.address)
    return false;
  CUresult code = driver.init(0).code;
  return code == CUDA_ERROR_NO_DEVICE || code == CUDA_ERROR_STUB_LIBRARY;
}

Result<CudaDriver> CudaDriver::open() {
  void *library = openLibrary();
  if (!library)
    return makeError("no NVIDIA driver was found (", dlerror(),
                     "); install the driver, or in a container, start it with "
                     "access to the GPU");

  CudaDriver driver;
  const char *missing = driver.resolve(library);
  // An old driver lacks functions too, but its version says more.
  if (driver.driverGetVersion.address &&
      driver.driverGetVersion(&driver.version))
    if (Status status = driver.checkReads(earliestPtx); !status)
      return status.error();
  if (missing)
    return makeError("libcuda.so.1 lacks ", missing,
                     "; reinstall or update the NVIDIA driver");
  if (Status status = driver.initialise(); !status)
    return status.error();
  return driver;
}
