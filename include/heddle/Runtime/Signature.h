//===- Signature.h - What a kernel takes and gives ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_RUNTIME_SIGNATURE_H
#define HEDDLE_RUNTIME_SIGNATURE_H

#include "heddle/Runtime/ElementType.h"
#include "heddle/Runtime/SizeExpr.h"

namespace heddle {

struct Parameter {
  enum class Role : uint8_t { Input, Scalar, InOut, Result };

  std::string name;
  Role role = Role::Input;
  ElementType type = ElementType::F32;
  std::vector<SizeExpr> shape;
  /// For a result: the inputs, by parameter number, whose very buffer it may
  /// be, because they are read only at the position being written.
  std::vector<unsigned> mayAlias;

  bool isWritten() const { return role == Role::InOut || role == Role::Result; }
};

/// A condition on sizes that is checked before launch: a `require`, the
/// agreement of an index's dimensions, or the range of an affine subscript.
struct Requirement {
  SizeExpr condition;
  /// The error if the condition is 0. Each `{}` stands for the next value.
  std::string message;
  std::vector<SizeExpr> values;
};

struct Signature {
  std::string name;
  std::vector<std::string> sizes;
  /// Inputs, then results, each in the order of the source.
  std::vector<Parameter> parameters;
  std::vector<Requirement> requirements;
};

} // namespace heddle

#endif // HEDDLE_RUNTIME_SIGNATURE_H
