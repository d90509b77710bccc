//===- JitTest.cpp - Classes of calls, and the disk cache -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Jit/Jit.h"

#include "heddle/Frontend/Frontend.h"
#include "heddle/Jit/Classes.h"
#include "heddle/Runtime/PlanFormat.h"

#include "llvm/Support/FileSystem.h"

#include <gmock/gmock.h>

#include <fstream>
#include <set>

using namespace heddle;
namespace fs = std::filesystem;

static constexpr const char *matmul = R"(
kernel matmul(A: bf16[M, K], B: bf16[K, N]) -> (C: bf16[M, N]) {
  C[i, j] = sum[k](A[i, k] * B[k, j])
}
)";

static TensorView matrix(int64_t rows, int64_t columns) {
  return {nullptr, ElementType::BF16, {rows, columns}, {columns, 1}};
}

static Call matmulCall(int64_t m, int64_t k, int64_t n) {
  return {{m, k, n}, {matrix(m, k), matrix(k, n), matrix(m, n)}};
}

static Signature matmulSignature() {
  return parseProgram("m.hed", matmul)->kernels[0].signature;
}

/// The number of classes that \p callAt meets from 1 to 4096.
static size_t countClasses(llvm::function_ref<Call(int64_t)> callAt) {
  Signature signature = matmulSignature();
  std::vector<Assumptions> classes;
  for (int64_t size = 1; size <= 4096; ++size) {
    Call call = callAt(size);
    Assumptions found = classify(signature, call);
    EXPECT_TRUE(admits(found, signature, call)) << size;
    if (std::ranges::find(classes, found) == classes.end())
      classes.push_back(found);
  }
  return classes.size();
}

TEST(Classes, AreFewAndAdmitTheirCalls) {
  EXPECT_EQ(countClasses([](int64_t m) { return matmulCall(m, 64, 64); }), 6U);
  EXPECT_LE(countClasses([](int64_t k) { return matmulCall(64, k, 64); }), 27U);
  EXPECT_LE(countClasses([](int64_t n) { return matmulCall(64, 64, n); }), 27U);
}

TEST(Classes, KeepThreeAlignments) {
  alignas(16) char memory[32] = {};
  Call call = matmulCall(64, 64, 64);
  for (auto [offset, alignment] : {std::pair(16, 16), {8, 4}, {4, 4}, {2, 2}}) {
    call.arguments[0].data = memory + offset;
    EXPECT_EQ(classify(matmulSignature(), call).tensors[0].alignment,
              alignment);
  }
}

TEST(Jit, SweepsMWithSixVariants) {
  Result<ast::Program> program = parseProgram("m.hed", matmul);
  auto jit = createJit(*program, program->kernels[0], {});
  std::set<std::shared_ptr<const Variant>> variants;
  for (int64_t m = 1; m <= 4096; ++m) {
    Call call = matmulCall(m, 4096, 4096);
    auto variant = jit->variantFor(call, {.major = 9}, {});
    ASSERT_TRUE(variant) << variant.error().message;
    ASSERT_TRUE(admits((*variant)->guard, jit->signature(), call));
    variants.insert(*variant);
  }
  EXPECT_EQ(variants.size(), 6U);
}

TEST(Jit, LocatesAFailedRequirement) {
  Result<ast::Program> program =
      parseProgram("r.hed", "kernel f(X: f32[N]) -> (Y: f32[N]) {\n"
                            "  require N > 2\n  Y[i] = X[i]\n}");
  ASSERT_TRUE(program) << program.error().message;
  auto jit = createJit(*program, program->kernels[0], {});
  std::optional<int64_t> sizes[] = {1};
  Status status = checkSizes(jit->signature(), sizes);
  ASSERT_FALSE(status);
  EXPECT_THAT(status.error().message, testing::StartsWith("r.hed:2:"));
}

namespace {
/// What a new process would ask for.
struct Request {
  std::string source = matmul, fileName = "m.hed";
  std::string assembler = "assembler", build = "build";
  int major = 9;
  int64_t m = 16;
};

class Cache : public testing::Test {
protected:
  void SetUp() override {
    llvm::SmallString<128> path;
    ASSERT_FALSE(llvm::sys::fs::createUniqueDirectory("heddle-cache", path));
    directory = path.c_str();
  }
  void TearDown() override { fs::remove_all(directory); }

  bool compiles(const Request &request) {
    bool hasAssembled = false;
    auto assemble = [&](const std::string &) -> Result<std::string> {
      hasAssembled = true;
      return request.assembler;
    };
    Result<ast::Program> program =
        parseProgram(request.fileName, request.source);
    if (!program) {
      ADD_FAILURE() << program.error().message;
      return false;
    }
    auto variant = createJit(*program, program->kernels[0],
                             {directory, 1 << 30, request.build})
                       ->variantFor(matmulCall(request.m, 64, 64),
                                    {.major = request.major},
                                    {request.assembler, assemble});
    EXPECT_EQ(variant ? (*variant)->cubin : variant.error().message,
              request.assembler);
    return hasAssembled;
  }

  fs::path directory;
  Plan plan{matmulSignature()};
};
} // namespace

TEST_F(Cache, HitsOnlyIfNothingHasChanged) {
  std::string schedule = concat(matmul, "schedule matmul { mma ");
  const Request requests[] = {{},
                              {.source = schedule + "sync }"},
                              {.source = schedule + "wgmma }"},
                              {.fileName = "other.hed"},
                              {.assembler = "other"},
                              {.build = "other"},
                              {.major = 8},
                              {.m = 17}};
  for (bool isFirstTime : {true, false})
    for (const Request &request : requests)
      EXPECT_EQ(compiles(request), isFirstTime) << &request - requests;
}

TEST_F(Cache, RebuildsADamagedEntry) {
  ASSERT_TRUE(compiles({}));
  fs::path entry = *fs::directory_iterator(directory);
  std::fstream(entry).seekp(1000).put('\xff');
  EXPECT_TRUE(compiles({}));
  fs::resize_file(entry, 0);
  EXPECT_TRUE(compiles({}));
  EXPECT_FALSE(compiles({}));
}

TEST_F(Cache, EvictsTheLeastRecentlyUsed) {
  DiskCache cache(directory, 2 * serialize(plan).size(), "build");
  cache.store({"a"}, plan);
  cache.store({"b"}, plan);
  EXPECT_TRUE(cache.load({"a"}));
  cache.store({"c"}, plan);
  EXPECT_TRUE(cache.load({"a"}));
  EXPECT_FALSE(cache.load({"b"}));
  EXPECT_TRUE(cache.load({"c"}));
}

TEST_F(Cache, RemovesOnlyItsOwnStaleFiles) {
  auto create = [&](const std::string &name, int hoursAgo) {
    fs::path path = directory / name;
    std::ofstream(path) << "contents";
    fs::last_write_time(path, fs::file_time_type::clock::now() -
                                  std::chrono::hours(hoursAgo));
    return path;
  };
  std::string entry = std::string(64, 'a') + ".plan";
  fs::path stale = create(entry + ".0123456789ab.tmp", 2),
           inUse = create(entry + ".ba9876543210.tmp", 0),
           foreignPlan = create("mine.plan", 2),
           foreignTemporary = create("mine.tmp", 2);
  DiskCache(directory, 1, "build").store({"a"}, plan);
  EXPECT_THAT(
      std::vector<fs::path>(fs::directory_iterator(directory), {}),
      testing::UnorderedElementsAre(inUse, foreignPlan, foreignTemporary));
}

TEST_F(Cache, KeepsThePartsOfAKeyApart) {
  DiskCache cache(directory, 1 << 20, "build");
  cache.store({"ab", "c"}, plan);
  EXPECT_TRUE(cache.load({"ab", "c"}));
  EXPECT_FALSE(cache.load({"a", "bc"}));
}
