//===- SignatureTest.cpp - Sizes, requirements and aliases ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checked.h"

using namespace heddle;
using namespace heddle::test;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Role = Parameter::Role;

TEST(Signature, ListsSizesAndParameters) {
  Checked kernel("kernel k(X: bf16[1 + M, 3], a: f32, inout n: i64) -> (Y: "
                 "u8[(H - 3) // 2 + 1], s: f32) { Y[i] = a; s = 0; n += 1 }");
  const Signature &signature = kernel->signature;
  EXPECT_EQ(signature.name, "k");
  ASSERT_THAT(signature.sizes, ElementsAre("M", "H"));
  std::vector<Role> roles;
  for (const Parameter &parameter : signature.parameters)
    roles.push_back(parameter.role);
  ASSERT_THAT(roles, ElementsAre(Role::Input, Role::Scalar, Role::InOut,
                                 Role::Result, Role::Result));
  EXPECT_EQ(signature.parameters[0].shape[0].toString(signature.sizes),
            "M + 1");
  EXPECT_EQ(kernel.show(kernel->tensors[3].extents[0]), "(H - 3) // 2 + 1");
}

TEST(Signature, Require) {
  Checked kernel("kernel k(X: f32[H, G]) -> (Y: f32) {\nrequire H % G == 0 and "
                 "(G > 1 or not H)\nY = 0 }");
  EXPECT_EQ(kernel.refusal({6, 3}), "");
  EXPECT_EQ(kernel.refusal({0, 1}), "");
  EXPECT_NE(kernel.refusal({6, 1}), "");
  EXPECT_THAT(kernel.refusal({7, 3}),
              testing::AllOf(
                  HasSubstr("t.hed:2:1: error: the kernel requires H % G == 0"),
                  HasSubstr("but H = 7 and G = 3")));
}

/// The inputs that each of the results `Y` and `Z` may alias.
static std::vector<std::vector<unsigned>> aliases(const std::string &body) {
  Checked kernel(
      "kernel k(A: f32[N, N], B: f32[N, N]) -> (Y: f32[N, N], Z: f32[N, N]) {" +
      body + "}");
  std::vector<std::vector<unsigned>> lists;
  for (const Parameter &parameter : kernel->signature.parameters)
    if (parameter.role == Role::Result)
      lists.push_back(parameter.mayAlias);
  return lists;
}

TEST(Aliases, NeedReadsAtTheWrittenPosition) {
  EXPECT_THAT(aliases("Y[i, j] = A[i, j] + B[j, i]; Z[i, j] = 0"),
              ElementsAre(ElementsAre(0), ElementsAre(0)));
  EXPECT_THAT(
      aliases("Z[i, j] = 0; Y[i, j] = A[i, j] / sum[k](A[i, k]) + B[i, j]"),
      ElementsAre(ElementsAre(1), IsEmpty()));
}

TEST(Aliases, FollowLets) {
  EXPECT_THAT(aliases("let a[i, j] = A[i, j]; let b[i, j] = B[i, j]; Z[i, j] = "
                      "0; Y[i, j] = a[i, j] + b[j, i]"),
              ElementsAre(ElementsAre(0), IsEmpty()));
}

TEST(Aliases, RespectLaterReads) {
  EXPECT_THAT(aliases("Y[i, j] = A[i, j] + B[i, j]; Z[i, j] = A[i, j]"),
              ElementsAre(ElementsAre(1), ElementsAre(0, 1)));
}

TEST(Aliases, ExcludeScatters) {
  EXPECT_THAT(aliases("Y[i, j] += A[i, j]; Z[i, j] += B[i, j]"),
              ElementsAre(IsEmpty(), IsEmpty()));
}

TEST(FindKernel, ListsTheChoices) {
  Checked file(
      "kernel a() -> (Y: f32) { Y = 0 }\nkernel b() -> (Y: f32) { Y = 1 }");
  EXPECT_EQ((*findKernel(file.program, "b"))->name, "b");
  EXPECT_EQ(findKernel(file.program, "").error().message,
            "t.hed has several kernels; choose a or b");
  EXPECT_EQ(findKernel(file.program, "c").error().message,
            "t.hed has no kernel 'c'; choose a or b");
  EXPECT_EQ(findKernel(Checked("# nothing").program, "").error().message,
            "t.hed has no kernel");
}
