//===- Interpreter.h - Runs ein by folding its ops ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_TEST_UNIT_EIN_INTERPRETER_H
#define HEDDLE_TEST_UNIT_EIN_INTERPRETER_H

#include "Ein/Ein.h"

#include "llvm/ADT/StringMap.h"

#include <map>

namespace heddle::test {

/// Runs a kernel with MLIR's constant folders. A plain access outside its
/// tensor, or a read of an unwritten element, fails the current test.
class Interpreter {
public:
  /// Row-major. A null element has not been written.
  using Elements = std::vector<mlir::Attribute>;

  void run(ein::KernelOp kernel);

  llvm::StringMap<int64_t> sizes;
  llvm::StringMap<Elements> parameters;
  /// The tensor of the last bad subscript.
  std::string fault;

private:
  using Values = llvm::SmallVector<mlir::Attribute, 4>;

  Values run(mlir::Block &block, llvm::ArrayRef<mlir::Attribute> arguments);
  Values execute(mlir::Operation *op);
  mlir::Attribute load(ein::LoadOp op);
  void store(ein::StoreOp op);
  mlir::Attribute fold(mlir::Operation *op);
  mlir::Attribute *find(mlir::Value tensor, mlir::ValueRange subscripts);
  void forEachPoint(mlir::ValueRange lower, mlir::ValueRange upper,
                    llvm::function_ref<void(const Values &)> body,
                    Values point = {});
  Values valuesOf(mlir::ValueRange range);
  int64_t integerOf(mlir::Value value);

  llvm::DenseMap<mlir::Value, mlir::Attribute> values;
  std::map<mlir::Operation *, Elements> temporaries;
};

/// The element of \p type that has these bits, and the reverse.
mlir::Attribute fromBits(mlir::Type type, uint64_t bits);
uint64_t toBits(mlir::Attribute element);

} // namespace heddle::test

#endif // HEDDLE_TEST_UNIT_EIN_INTERPRETER_H
