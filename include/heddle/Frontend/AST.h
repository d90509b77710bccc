//===- AST.h - The checked syntax tree ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel after checking. Names are numbers, `def`s are inlined, and every
// conversion and index range is explicit, so a reader of this tree needs no
// rule of the language about names, types or ranges.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_FRONTEND_AST_H
#define HEDDLE_FRONTEND_AST_H

#include "heddle/Frontend/Location.h"
#include "heddle/Frontend/Schedule.h"
#include "heddle/Runtime/Signature.h"

#include <memory>

namespace heddle::ast {

/// No expression is deeper than this, so recursion over one is safe.
constexpr unsigned maxExprDepth = 1000;
/// No walk of one expression visits more nodes than this.
constexpr unsigned maxExprNodes = 100'000;

/// Operands have the result's type unless noted, and that is a compute type:
/// `f32`, `f64`, `i32` or `i64`, or `bool` where noted. Integers wrap.
enum class Op : uint8_t {
  // One operand, integer or float.
  Neg,
  Abs,
  // One float operand. `Round` takes ties to even.
  Exp,
  Exp2,
  Expm1,
  Log,
  Log2,
  Log1p,
  Sqrt,
  Rsqrt,
  Tanh,
  Erf,
  Erfc,
  Sin,
  Cos,
  Floor,
  Ceil,
  Round,
  // Two operands, integer or float. `FloorDiv` and `Mod` follow NumPy (on
  // integers, a zero divisor gives 0). `Min` and `Max` propagate NaN.
  Add,
  Sub,
  Mul,
  FloorDiv,
  Mod,
  Min,
  Max,
  // Two float operands.
  Div,
  Pow,
  // Two integer operands, or two of `bool`.
  BitAnd,
  BitOr,
  BitXor,
  // Two integer operands. A count that is negative, or at least the width,
  // shifts every bit out. `ShiftRight` keeps the sign.
  ShiftLeft,
  ShiftRight,
  // Two operands of one type, never `bool`; the result is `bool`. Only
  // `NotEqual` holds of a NaN.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  // On `bool`. `And` and `Or` evaluate the second operand only if needed.
  Not,
  And,
  Or,
  // A `bool` and two values (possibly `bool`); only the chosen is evaluated.
  Where,
};

/// The body has the reduction's type, except under `ArgMax` and `ArgMin`, which
/// have one index and give `i64`. `Mean` is float; `Any` and `All` are `bool`.
enum class Reduction : uint8_t {
  Sum,
  Prod,
  Max,
  Min,
  Mean,
  Any,
  All,
  ArgMax,
  ArgMin
};

/// What keeps a subscripted access inside its tensor.
enum class Bounds : uint8_t {
  Proved,  ///< Nothing is needed, once the signature's requirements hold.
  Padded,  ///< Outside the tensor, the value is Expr::padding.
  Checked, ///< Outside, a read gives 0, a write is dropped, and it is an error.
};

/// Only `Read`, `Scalar` and `Cast` can have a type that is not a compute type,
/// and their user is then a `Convert`. A node may have several users; walking
/// it once for each is right, and stays within the limits above.
struct Expr {
  enum class Kind : uint8_t {
    /// `real` if the type is a float (already rounded to it), else `integer`.
    Literal,
    /// Signature::sizes[number], as `i64`.
    Size,
    /// Kernel::indices[number], as `i64`.
    Index,
    /// The scalar parameter Kernel::tensors[number], in its declared type.
    Scalar,
    /// An element of Kernel::tensors[number], in its stored type. The operands
    /// are its `i64` subscripts. Reads of an `inout` see the old values.
    Read,
    /// An implicit conversion of the operand: a widening, an integer to a
    /// float, or any compute type to `bool` (non-zero, NaN included, is true).
    Convert,
    /// The user's cast of the operand, which has a compute type, to `type`.
    /// That may be the operand's own type.
    Cast,
    /// The user's `tf32(...)`. The operand and the result are `f32`.
    CastTf32,
    /// `op` on the operands.
    Apply,
    /// `reduction` of operand 0 over `indices`, the outermost first.
    Reduce,
    /// Evaluates operand 0 into Kernel::locals[number], then gives operand 1.
    /// This is how a `def` uses an argument twice.
    Bind,
    /// The value of the enclosing `Bind` of this `number`.
    Local,
  };

  Kind kind = Kind::Literal;
  ElementType type = ElementType::I64;
  /// In the user's file: code from the prelude has its call's location.
  Location location;
  std::vector<const Expr *> operands;

  unsigned number = 0;
  int64_t integer = 0;
  double real = 0;
  Op op = Op::Add;

  // For `Read`.
  Bounds bounds = Bounds::Checked;
  /// Set if `bounds` is `Padded`. Such a read has the compute type common to
  /// the tensor and this value, which has it too: widen the element to it.
  const Expr *padding = nullptr;

  // For `Reduce`.
  Reduction reduction = Reduction::Sum;
  std::vector<unsigned> indices;
  /// A literal: the result over an empty range. It is also the identity, except
  /// for `Mean` (NaN), `ArgMax` and `ArgMin` (-1).
  const Expr *empty = nullptr;

  /// The depth and the node count of the tree below, index bounds included.
  unsigned depth = 1;
  unsigned nodes = 1;
};

/// One binding of an index. Two reductions over `k` are two of these.
struct Index {
  std::string name;
  Location location;
  /// `i64`. `upper` is excluded, and `upper <= lower` is empty. They may use
  /// tensors, enclosing indices, and the indices listed before this one.
  const Expr *lower = nullptr;
  const Expr *upper = nullptr;
};

/// A parameter or a `let`.
struct Tensor {
  enum class Role : uint8_t { Input, Scalar, InOut, Result, Let };

  std::string name;
  Location location;
  Role role = Role::Input;
  /// A `let` has a compute type.
  ElementType type = ElementType::F32;
  /// Never negative in a valid call.
  std::vector<SizeExpr> shape;
  /// `shape` again, as `i64` trees of `Literal`, `Size`, `Apply` and `Convert`.
  std::vector<const Expr *> extents;
};

struct Statement {
  enum class Kind : uint8_t {
    /// Every element of a result. The subscripts are the indices, in order,
    /// and those run from 0 to the tensor's extents.
    Define,
    /// The same for a `let`.
    Let,
    /// A result starts at zero, and `value` is added for each point. The sum
    /// is kept in `value`'s type, and cast once at the end.
    Scatter,
    /// `=` on an `inout`; other elements keep their values.
    Assign,
    /// `+=` on an `inout`: as `Scatter`, but starting from the old values,
    /// which `value`'s type can hold.
    Accumulate,
  };

  Kind kind = Kind::Define;
  Location location;
  /// Into Kernel::tensors.
  unsigned tensor = 0;
  /// Into Kernel::indices, the outermost first.
  std::vector<unsigned> indices;
  /// `i64`, one for each dimension.
  std::vector<const Expr *> subscripts;
  /// Of the write: `Proved` or `Checked`.
  Bounds bounds = Bounds::Proved;
  /// Whether distinct points are known to write distinct elements.
  bool distinct = true;
  /// Has a compute type. Storing it casts to the tensor's type as `Cast` does.
  const Expr *value = nullptr;
};

struct Kernel {
  std::string name;
  Location location;
  Signature signature;
  /// One for each of Signature::requirements.
  std::vector<Location> requirementLocations;
  /// The parameters, numbered as in the signature, and then the `let`s.
  std::vector<Tensor> tensors;
  std::vector<Index> indices;
  /// Operand 0 of each `Bind`, by its number.
  std::vector<const Expr *> locals;
  /// In the order of the source. Each `let`, result and `inout` has one.
  std::vector<Statement> statements;
  std::vector<Schedule> schedules;
  /// Owns the expressions.
  std::vector<std::unique_ptr<Expr>> arena;

  /// The schedule written for \p architecture, such as "sm_90a", else the
  /// plain one, else null.
  const Schedule *scheduleFor(std::string_view architecture) const;
};

struct Program {
  std::string fileName;
  std::string text;
  std::vector<Kernel> kernels;
};

/// The type in which arithmetic on \p type is done, except that `bool` stays.
ElementType computeTypeOf(ElementType type);

/// The operator or function as a user writes it, such as "//" or "exp".
std::string_view nameOf(Op op);
std::string_view nameOf(Reduction reduction);

/// \p expr in the language's notation. An implicit conversion reads `<f32>x`.
std::string toString(const Expr &expr, const Kernel &kernel);

} // namespace heddle::ast

#endif // HEDDLE_FRONTEND_AST_H
