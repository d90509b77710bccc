//===- NpyTest.cpp - Reading and writing .npy files -----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Tensors/Npy.h"
#include "heddle/Tensors/Elements.h"
#include "heddle/Tensors/Fill.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

using namespace heddle;
using namespace testing;
using namespace std::string_literals;
using enum ElementType;

namespace {

std::vector<double> valuesOf(const HostTensor &tensor) {
  std::vector<double> values(tensor.numElements());
  loadElements(tensor.type(), tensor.data(), 1, tensor.numElements(),
               values.data());
  return values;
}

std::string npy(const std::string &type, const std::string &shape,
                const std::string &data, const std::string &fortran = "False",
                char version = 1) {
  std::string header = "{'descr': '" + type + "', 'fortran_order': " + fortran +
                       ", 'shape': " + shape + ", }\n";
  return "\x93NUMPY"s + version + '\0' + char(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

class Npy : public Test {
protected:
  void SetUp() override {
    llvm::SmallString<64> made;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("npy", made));
    directory = made.str();
    path = directory + "/a.npy";
  }
  void TearDown() override { std::filesystem::remove_all(directory); }

  Result<HostTensor> read(const std::string &bytes, ElementType type) {
    std::ofstream(path, std::ios::binary) << bytes;
    return readNpy(path, type);
  }
  std::vector<double> values(const std::string &bytes, ElementType type) {
    Result<HostTensor> tensor = read(bytes, type);
    EXPECT_TRUE(tensor) << tensor.error().message;
    return tensor ? valuesOf(*tensor) : std::vector<double>();
  }
  std::string error(const std::string &bytes, ElementType type = F32) {
    Result<HostTensor> tensor = read(bytes, type);
    return tensor ? "" : tensor.error().message;
  }

  std::string directory, path;
};

TEST_F(Npy, ReadsEveryLayout) {
  for (char version : {1, 2, 3})
    EXPECT_THAT(values(npy("|i1", "(2,)", "\x01\xff", "False", version), I32),
                ElementsAre(1, -1));
  EXPECT_THAT(values(npy("|u1", "(2, 3)", "\1\2\3\4\5\6", "True"), U8),
              ElementsAre(1, 3, 5, 2, 4, 6));
  EXPECT_THAT(values(npy(">i2", "(1,)", "\xff\x01"), I64), ElementsAre(-255));
  EXPECT_THAT(values(npy(">f4", "()", "\x3f\xc0\0\0"s), BF16),
              ElementsAre(1.5));
  EXPECT_THAT(read(npy("<f8", "(4, 0)", ""), F16)->shape(), ElementsAre(4, 0));
}

TEST_F(Npy, ConvertsIntegersOnlyWithoutLoss) {
  EXPECT_THAT(values(npy("<u2", "(1,)", "\0\1"s), BF16), ElementsAre(256));
  EXPECT_THAT(error(npy("<u2", "(2,)", "\0\1\1\1"s), BF16),
              EndsWith("bf16 cannot hold the integer 257 at [1]"));
  EXPECT_THAT(error(npy("|i1", "(1,)", "\xff"), U8), HasSubstr("integer -1"));
  EXPECT_THAT(error(npy("|i1", "(1,)", "\2"), ElementType::Bool),
              HasSubstr("integer 2"));
  EXPECT_THAT(error(npy("<u8", "(1,)", std::string(8, '\xff')), I64),
              HasSubstr("18446744073709551615"));
  EXPECT_THAT(error(npy("<f4", "(0,)", ""), I32),
              HasSubstr("cannot convert float32 to i32"));
}

TEST_F(Npy, NamesWhatIsWrong) {
  EXPECT_EQ(error("1, 2, 3"), path + ": it is not a .npy file");
  EXPECT_THAT(error(npy("|O", "(1,)", "x")), HasSubstr("pickled"));
  EXPECT_THAT(error(npy("<c8", "(0,)", "")), HasSubstr("type '<c8'"));
  EXPECT_THAT(error(npy("<f4", "(-1,)", "")), HasSubstr("malformed"));
  EXPECT_THAT(error(npy("<f4", "(0,)", "", "False", 4)),
              HasSubstr("version 4"));
  EXPECT_THAT(error(npy("<f4", "(4611686018427387904, 4)", "")),
              HasSubstr("truncated"));
  EXPECT_THAT(error("\x93NUMPY\2\0\xff\xff\xff\xff"s), HasSubstr("oversized"));
  EXPECT_THAT(readNpy(directory, F32).error().message,
              HasSubstr("not a regular file"));
  EXPECT_FALSE(readNpy(directory + "/missing.npy", F32));
}

TEST_F(Npy, RefusesEveryTruncation) {
  std::string whole = npy("<f2", "(2, 1)", "abcd");
  EXPECT_EQ(error(whole), "");
  for (size_t size = 0; size < whole.size(); ++size)
    EXPECT_THAT(error(whole.substr(0, size)), StartsWith(path)) << size;
}

TEST_F(Npy, RoundTripsEveryType) {
  for (ElementType type : {F64, F32, F16, BF16, F8E4M3, F8E5M2, I64, I32, I8,
                           U8, ElementType::Bool}) {
    HostTensor tensor = std::move(*HostTensor::allocate(type, {3, 5}));
    fillRandom(tensor.view(), 1);
    TensorView transposed{tensor.data(), type, {5, 3}, {1, 5}};
    ASSERT_TRUE(writeNpy(path, transposed));
    EXPECT_EQ(valuesOf(*readNpy(path, type)),
              valuesOf(*HostTensor::copyOf(transposed)));
  }
}

TEST_F(Npy, AFailedWriteChangesNothing) {
  float one = 1;
  ASSERT_TRUE(writeNpy(path, {&one, F32, {}, {}}));
  EXPECT_FALSE(writeNpy(path, {&one, F32, {1 << 30, 1 << 30}, {0, 0}}));
  EXPECT_FALSE(writeNpy(directory + "/missing/b.npy", {&one, F32, {}, {}}));
  EXPECT_FALSE(writeNpy(directory, {&one, F32, {}, {}}));
  EXPECT_THAT(valuesOf(*readNpy(path, F32)), ElementsAre(1));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory), {}),
            1);
}

} // namespace
