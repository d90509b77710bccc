//===- ImportTest.cpp - Imported kernels against the reference ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each program is imported, transformed and interpreted, and its results must
// be the reference evaluator's.
//
//===----------------------------------------------------------------------===//

#include "Interpreter.h"
#include "heddle/Conversion/SourceToEin.h"
#include "heddle/Frontend/Frontend.h"
#include "heddle/Reference/Evaluate.h"
#include "heddle/Tensors/Elements.h"
#include "heddle/Tensors/Fill.h"
#include "heddle/Tensors/HostTensor.h"
#include "heddle/Transforms/Ein/Passes.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

#include <gtest/gtest.h>

#include <cstring>

using namespace mlir;
using namespace heddle;
using namespace heddle::test;

namespace {

using Values = std::map<std::string, std::vector<double>>;

struct Case {
  std::string name;
  std::string source;
  /// A size that is not here is 8, which random subscripts stay below.
  NamedSizes sizes;
  /// An input that is not here is random.
  Values inputs;
  /// The tensor that a subscript misses.
  std::string fault;

  friend void PrintTo(const Case &c, std::ostream *os) { *os << c.name; }
};

void *addressOf(const HostTensor &tensor, int64_t position) {
  return static_cast<char *>(tensor.data()) +
         position * byteSizeOf(tensor.type());
}

class Import : public testing::TestWithParam<Case> {
protected:
  void SetUp() override {
    Result<ast::Program> parsed = parseProgram("test.hed", GetParam().source);
    ASSERT_TRUE(parsed) << parsed.error().message;
    program = std::move(*parsed);
    for (const std::string &name : kernel().signature.sizes)
      sizes.push_back(
          GetParam().sizes.contains(name) ? GetParam().sizes.at(name) : 8);
  }

  const ast::Kernel &kernel() const { return program.kernels.front(); }

  std::vector<HostTensor> makeArguments() const {
    std::vector<HostTensor> tensors;
    for (const Parameter &parameter : kernel().signature.parameters) {
      HostTensor &tensor = tensors.emplace_back(std::move(
          *HostTensor::allocate(parameter.type, shapeOf(parameter, sizes))));
      fillRandom(tensor.view(), tensors.size());
      auto given = GetParam().inputs.find(parameter.name);
      if (given == GetParam().inputs.end())
        continue;
      for (int64_t i = 0; i < tensor.numElements(); ++i) {
        double value = given->second[i % given->second.size()];
        if (isFloat(tensor.type()))
          convertElement(tensor.type(), addressOf(tensor, i), value);
        else
          storeElement(tensor.type(), addressOf(tensor, i), value);
      }
    }
    return tensors;
  }

  /// Imports the kernel, and passes it through text.
  OwningOpRef<ModuleOp> import(bool exactSizes) {
    const Signature &signature = kernel().signature;
    NamedSizes exact;
    if (exactSizes)
      for (auto [name, size] : llvm::zip(signature.sizes, sizes))
        exact[name] = size;
    OwningOpRef<ModuleOp> module = importKernel(
        context, "test.hed", kernel(), kernel().scheduleFor("sm_80"), "sm_80",
        *assumeRowMajor(signature, exact));
    EXPECT_TRUE(succeeded(verify(*module)));
    module->walk(
        [](Operation *op) { EXPECT_TRUE(isa<FileLineColLoc>(op->getLoc())); });
    std::string text;
    llvm::raw_string_ostream(text) << *module;
    return parseSourceString<ModuleOp>(text, &context);
  }

  Interpreter interpret(ModuleOp module) const {
    auto op = *module.getOps<ein::KernelOp>().begin();
    Interpreter interpreter;
    for (auto [name, size] : llvm::zip(kernel().signature.sizes, sizes))
      interpreter.sizes[name] = size;
    llvm::StringMap<Type> types;
    for (auto scalar : op.getOps<ein::ScalarOp>())
      types[scalar.getName()] = scalar.getType();
    for (auto tensor : op.getOps<ein::TensorOp>())
      if (!tensor.getTemporary())
        types[tensor.getName()] = tensor.getType().getElementType();

    for (auto [parameter, tensor] :
         llvm::zip(kernel().signature.parameters, makeArguments())) {
      if (parameter.role == Parameter::Role::Result)
        continue;
      for (int64_t i = 0; i < tensor.numElements(); ++i) {
        uint64_t bits = 0;
        std::memcpy(&bits, addressOf(tensor, i), byteSizeOf(tensor.type()));
        interpreter.parameters[parameter.name].push_back(
            fromBits(types[parameter.name], bits));
      }
    }
    interpreter.run(op);
    return interpreter;
  }

  static void compare(const Interpreter::Elements &actual,
                      const HostTensor &expected) {
    ASSERT_EQ(int64_t(actual.size()), expected.numElements());
    ElementType type = expected.type();
    for (auto [i, element] : llvm::enumerate(actual)) {
      SCOPED_TRACE(i);
      ASSERT_TRUE(element) << "unwritten";
      uint64_t bits = toBits(element);
      if (!isFloat(type)) {
        ASSERT_EQ(loadElement<int64_t>(type, &bits),
                  loadElement<int64_t>(type, addressOf(expected, i)));
        continue;
      }
      auto x = loadElement<double>(type, &bits);
      auto y = loadElement<double>(type, addressOf(expected, i));
      if (x != y && !(std::isnan(x) && std::isnan(y)))
        ASSERT_NEAR(x, y, std::isinf(y) ? 0 : 1e-5 * (1 + std::abs(y)));
    }
  }

  void check(bool exactSizes, function_ref<void(PassManager &)> addPasses) {
    OwningOpRef<ModuleOp> module = import(exactSizes);
    ASSERT_TRUE(module);
    PassManager passes(&context);
    addPasses(passes);
    passes.addPass(ein::createExpandScalarsPass());
    ASSERT_TRUE(succeeded(passes.run(*module)));
    Interpreter interpreter = interpret(*module);

    std::vector<HostTensor> expected = makeArguments();
    Call call{sizes};
    for (const HostTensor &tensor : expected)
      call.arguments.push_back(tensor.view());
    Status valid = validateCall(kernel().signature, call);
    ASSERT_TRUE(valid) << valid.error().message;
    Status status = evaluateReference(kernel(), call);
    ASSERT_EQ(interpreter.fault, GetParam().fault);
    ASSERT_EQ(bool(status), GetParam().fault.empty());
    if (!status)
      return;
    for (auto [parameter, tensor] :
         llvm::zip(kernel().signature.parameters, expected)) {
      SCOPED_TRACE(parameter.name);
      compare(interpreter.parameters[parameter.name], tensor);
    }
  }

  static void addEveryPass(PassManager &passes) {
    passes.addPass(ein::createFusePass());
    passes.addPass(ein::createHoistReductionsPass());
    passes.addPass(ein::createHoistFactorsPass());
    passes.addPass(ein::createSplitReductionsPass());
    passes.addPass(createCanonicalizerPass());
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  ast::Program program;
  std::vector<int64_t> sizes;
};

TEST_P(Import, Plain) {
  check(/*exactSizes=*/false, [](PassManager &) {});
}

TEST_P(Import, Transformed) { check(/*exactSizes=*/false, addEveryPass); }

TEST_P(Import, TransformedWithExactSizes) {
  check(/*exactSizes=*/true, addEveryPass);
}

constexpr double inf = INFINITY;

const Case cases[] = {
#include "Programs.inc"
};

INSTANTIATE_TEST_SUITE_P(Programs, Import, testing::ValuesIn(cases),
                         testing::PrintToStringParamName());

TEST(AssumptionsOf, ReadsBackWhatWasImported) {
  Result<ast::Program> program = parseProgram("test.hed", R"(
    kernel plain(A: f16[M, N], s: f32) -> (B: f32[N, M]) { B[j, i] = A[i, j] }
    kernel wide(A: f16[M, N], s: f32) -> (B: f32[N, M]) {
      B[j, i] = sum[p in 0..M * N](A[i, j] + p)
    })");
  ASSERT_TRUE(program) << program.error().message;
  Assumptions assumptions{{{48, 16, 48}, {std::nullopt, 4, 100}},
                          {{0, 16}, {}, {std::nullopt, 4}},
                          /*narrowIndices=*/true};
  MLIRContext context;
  auto readBack = [&](const ast::Kernel &kernel) {
    OwningOpRef<ModuleOp> module = importKernel(context, "test.hed", kernel,
                                                nullptr, "sm_80", assumptions);
    return assumptionsOf(*module->getOps<ein::KernelOp>().begin(),
                         kernel.signature);
  };
  EXPECT_EQ(readBack(program->kernels[0]), assumptions);
  EXPECT_FALSE(readBack(program->kernels[1]).narrowIndices);
}

} // namespace
