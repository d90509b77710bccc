//===- FindAliases.cpp - Results that may overwrite an input --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Accesses.h"
#include "Checks.h"

#include "llvm/ADT/STLExtras.h"

namespace heddle::frontend {
namespace {

using Kind = ast::Statement::Kind;

/// How the elements of a tensor depend on one input.
enum class Dependence : uint8_t { None, SamePosition, Other };

bool isAtOwnPosition(const ast::Expr &read, const ast::Statement &statement) {
  return llvm::equal(read.operands, statement.indices,
                     [](const ast::Expr *subscript, unsigned index) {
                       return bareIndex(*subscript) == index;
                     });
}

Dependence dependenceOf(const ast::Statement &statement,
                        ArrayRef<Dependence> known, const ast::Kernel &kernel) {
  bool definesAll =
      statement.kind == Kind::Define || statement.kind == Kind::Let;
  std::vector<const ast::Expr *> roots = statement.subscripts;
  roots.push_back(statement.value);
  Dependence result = Dependence::None;
  forEachAccess(kernel, statement.indices, roots, [&](const Access &access) {
    Dependence source = known[access.read.number];
    if (source != Dependence::None)
      result = std::max({result, source,
                         definesAll && isAtOwnPosition(access.read, statement)
                             ? Dependence::SamePosition
                             : Dependence::Other});
  });
  return result;
}

/// The statements whose result may take the place of \p input. A `let` may be
/// computed wherever it is used, so its reads count there. A result is read
/// back from memory, so its reads count only in its own statement.
ArrayRef<ast::Statement> statementsAfterReads(unsigned input,
                                              const ast::Kernel &kernel) {
  std::vector<Dependence> known(kernel.tensors.size(), Dependence::None);
  known[input] = Dependence::SamePosition;
  size_t lastReader = 0;
  for (auto [position, statement] : llvm::enumerate(kernel.statements)) {
    Dependence dependence = dependenceOf(statement, known, kernel);
    if (statement.kind == Kind::Let)
      known[statement.tensor] = dependence;
    else if (dependence == Dependence::Other)
      return {};
    else if (dependence == Dependence::SamePosition)
      lastReader = position;
  }
  return ArrayRef(kernel.statements).drop_front(lastReader);
}

} // namespace

void findAliases(ast::Kernel &kernel) {
  for (auto [number, input] : llvm::enumerate(kernel.tensors)) {
    if (input.role != ast::Tensor::Role::Input)
      continue;
    for (const ast::Statement &statement :
         statementsAfterReads(number, kernel)) {
      const ast::Tensor &result = kernel.tensors[statement.tensor];
      if (statement.kind == Kind::Define &&
          result.shape.size() == input.shape.size() &&
          byteSizeOf(result.type) == byteSizeOf(input.type))
        kernel.signature.parameters[statement.tensor].mayAlias.push_back(
            number);
    }
  }
}

} // namespace heddle::frontend
