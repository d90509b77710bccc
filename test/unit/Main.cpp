//===- Main.cpp - The entry point of every unit test program --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include <gmock/gmock.h>

#include <filesystem>

int main(int argc, char **argv) {
  testing::InitGoogleMock(&argc, argv);
  // HEDDLE_EXAMPLES_DIR is relative to the root of the build tree or bundle, so
  // that neither the programs nor their cached objects depend on where that is.
  std::filesystem::current_path(
      std::filesystem::canonical("/proc/self/exe").parent_path().parent_path());
  return RUN_ALL_TESTS();
}
