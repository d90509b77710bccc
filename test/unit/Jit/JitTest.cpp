//===- JitTest.cpp - Classes of calls, and the disk cache -----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Jit/Jit.h"

#include "heddle/Frontend/Frontend.h"
#include "heddle/Jit/Classes.h"
#include "heddle/Jit/RowLengths.h"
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

static const std::vector<bool> noRows(3);

/// The number of classes that \p callAt meets from 1 to 4096.
static size_t countClasses(llvm::function_ref<Call(int64_t)> callAt) {
  Signature signature = matmulSignature();
  std::vector<Assumptions> classes;
  for (int64_t size = 1; size <= 4096; ++size) {
    Call call = callAt(size);
    Assumptions found = classify(signature, noRows, call);
    EXPECT_TRUE(admits(found, signature, call)) << size;
    if (std::ranges::find(classes, found) == classes.end())
      classes.push_back(found);
  }
  return classes.size();
}

TEST(Classes, AreFewAndAdmitTheirCalls) {
  EXPECT_EQ(countClasses([](int64_t m) { return matmulCall(m, 64, 64); }), 11U);
  EXPECT_LE(countClasses([](int64_t k) { return matmulCall(64, k, 64); }), 48U);
  EXPECT_LE(countClasses([](int64_t n) { return matmulCall(64, 64, n); }), 48U);
}

TEST(Classes, KeepThreeAlignments) {
  alignas(16) char memory[32] = {};
  Call call = matmulCall(64, 64, 64);
  for (auto [offset, alignment] : {std::pair(16, 16), {8, 4}, {4, 4}, {2, 2}}) {
    call.arguments[0].data = memory + offset;
    EXPECT_EQ(classify(matmulSignature(), noRows, call).tensors[0].alignment,
              alignment);
  }
}

TEST(Classes, KeepEightBytesForElementsOfFour) {
  Signature signature = matmulSignature();
  Call call = matmulCall(64, 66, 64);
  signature.parameters[0].type = call.arguments[0].type = ElementType::F32;
  EXPECT_EQ(classify(signature, noRows, call).tensors[0].alignment, 8);
}

TEST(Classes, TellWideOffsetsApart) {
  Call call = matmulCall(64, 64, 64);
  Assumptions narrow = classify(matmulSignature(), noRows, call);
  call.arguments[2].strides[0] = 1 << 25;
  EXPECT_TRUE(narrow.narrowOffsets);
  EXPECT_FALSE(classify(matmulSignature(), noRows, call).narrowOffsets);
}

/// What is assumed of K.
static SizeAssumption classOfSize(int64_t size, bool isRowLength) {
  static const Signature signature = matmulSignature();
  return classify(signature, {false, isRowLength, false},
                  matmulCall(1, size, 1))
      .sizes[1];
}

TEST(Classes, GoOnByFactorsOfTwo) {
  using Size = SizeAssumption;
  EXPECT_EQ(classOfSize(1024, false), (Size{{}, 16, 1024}));
  EXPECT_EQ(classOfSize(1280, false), (Size{{}, 256, 2048}));
  EXPECT_EQ(classOfSize(4097, false), (Size{{}, 1, 8192}));
  EXPECT_EQ(classOfSize(65536, false), (Size{{}, 256, 65536}));
  EXPECT_EQ(classOfSize(INT64_MAX, true), (Size{{}, 1, int64_t(1) << 62}));
  EXPECT_EQ(classOfSize(262145, true), (Size{{}, 1, 1 << 19}));
}

TEST(Classes, BoundRowLengths) {
  std::vector<int64_t> buckets = {1,    2,    4,    8,    16,  32,  64,
                                  96,   128,  192,  256,  384, 512, 768,
                                  1024, 1536, 2048, 3072, 4096};
  for (int64_t power = 4096; power < 262144; power *= 2)
    buckets.insert(buckets.end(), {power / 4 * 5, power / 2 * 3, power * 2});
  int64_t least = 0;
  for (int64_t bucket : buckets) {
    for (int64_t size : {least, bucket})
      EXPECT_EQ(
          classOfSize(size, true),
          (SizeAssumption{
              {}, classOfSize(size, false).multipleOf, bucket, bucket, least}))
          << size;
    least = bucket + 1;
  }
}

/// The names of the row lengths, in a kernel with \p body.
static std::string rowLengthsOf(const std::string &body) {
  Result<ast::Program> program = parseProgram(
      "r.hed", "kernel f(X: f32[M, N], W: f32[N, P], v: f32[N], at: i32[M + 1])"
               " -> (Y: f32[M, N]) {" +
                   body + "}");
  if (!program)
    return program.error().message;
  const ast::Kernel &kernel = program->kernels[0];
  std::vector<bool> isRowLength = findRowLengths(kernel);
  std::string names;
  for (size_t s = 0; s < isRowLength.size(); ++s)
    if (isRowLength[s])
      names += kernel.signature.sizes[s];
  return names;
}

TEST(RowLengths, AreThoseOfReductionsBoundByMemory) {
  EXPECT_EQ(rowLengthsOf("Y[i, j] = sum[k](X[i, k] * v[k])"), "N");
  EXPECT_EQ(rowLengthsOf("Y[i, j] = max[k](X[k, j])"), "M");
  EXPECT_EQ(rowLengthsOf("Y[i, j] = sum[k, p](W[k, p])"), "NP");
  EXPECT_EQ(rowLengthsOf("Y[i, j] = sum[k](sum[p](W[k, p]))"), "NP");
  EXPECT_EQ(rowLengthsOf("Y[i, j] = sum[k in 0..N // 2](silu(X[i, 2 * k]))"),
            "N");
  EXPECT_EQ(rowLengthsOf("Y[i, j] = sum[k in 0..j + 1](X[i, k])"), "N");
  EXPECT_EQ(rowLengthsOf("let e[b, a] = exp(X[a, b] - v[b])\n"
                         "Y[i, j] = e[j, i] / sum[k](e[k, i])"),
            "N");
}

TEST(RowLengths, AreNoOthers) {
  EXPECT_EQ(rowLengthsOf("Y[i, j] = X[i, j]"), "");
  EXPECT_EQ(rowLengthsOf("Y[i, j] = sum[k](v[k] * cos(j * k))"), "");
  EXPECT_EQ(rowLengthsOf("Y[i, j] = sum[k in at[i]..at[i + 1]](v[k])"), "");
  EXPECT_EQ(
      rowLengthsOf("let s[i, p] = sum[k](X[i, k] * W[k, p])\n"
                   "let top[i] = max[p](s[i, p])\n"
                   "let e[i, p] = exp(s[i, p] - top[i])\n"
                   "Y[i, j] = sum[p](e[i, p] * W[j, p]) / sum[p](e[i, p])"),
      "");
}

TEST(Jit, SweepsMWithElevenVariants) {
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
  EXPECT_EQ(variants.size(), 11U);
}

TEST(Jit, GivesEachBucketOfARowAVariant) {
  Result<ast::Program> program =
      parseProgram("s.hed", "kernel f(X: bf16[M, N]) -> (Y: bf16[M, 1]) { Y[i, "
                            "j] = sum[k](X[i, k]) }");
  ASSERT_TRUE(program) << program.error().message;
  auto jit = createJit(*program, program->kernels[0], {});
  auto variantFor = [&](int64_t n) {
    auto variant = jit->variantFor({{8, n}, {matrix(8, n), matrix(8, 1)}},
                                   {.major = 9}, {});
    EXPECT_TRUE(variant) << variant.error().message;
    return variant ? *variant : nullptr;
  };
  EXPECT_EQ(variantFor(528), variantFor(768));
  EXPECT_NE(variantFor(768), variantFor(784));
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
  int64_t m = 16, pitch = 64;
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
    Call call = matmulCall(request.m, 64, 64);
    call.arguments[0].strides[0] = request.pitch;
    auto variant = createJit(*program, program->kernels[0],
                             {directory, 1 << 30, request.build})
                       ->variantFor(call, {.major = request.major},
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
                              {.m = 17},
                              {.pitch = 1 << 30}};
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
