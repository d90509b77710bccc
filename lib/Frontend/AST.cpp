//===- AST.cpp - Queries on the checked tree, and its printing ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Frontend/AST.h"
#include "Operators.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <charconv>

namespace heddle::ast {

using frontend::Precedence;

const Schedule *Kernel::scheduleFor(std::string_view architecture) const {
  std::string_view family = llvm::StringRef(architecture).rtrim("af");
  for (std::string_view wanted : {architecture, family, std::string_view()})
    for (const Schedule &schedule : schedules)
      if (schedule.architecture == wanted)
        return &schedule;
  return nullptr;
}

ElementType computeTypeOf(ElementType type) {
  if (isFloat(type))
    return type == ElementType::F64 ? type : ElementType::F32;
  return type == ElementType::I8 || type == ElementType::U8 ? ElementType::I32
                                                            : type;
}

std::string_view nameOf(Op op) { return frontend::operatorFor(op).name; }

std::string_view nameOf(Reduction reduction) {
  return frontend::reductionNames()[static_cast<size_t>(reduction)];
}

namespace {

class Printer {
public:
  Printer(const Kernel &kernel, llvm::raw_ostream &out)
      : kernel(kernel), out(out) {}

  /// Adds parentheses if \p expr binds more loosely than \p context.
  void print(const Expr &expr, Precedence context = Precedence::Or) {
    switch (expr.kind) {
    case Expr::Kind::Literal:
      return printLiteral(expr);
    case Expr::Kind::Size:
      return write(kernel.signature.sizes[expr.number]);
    case Expr::Kind::Index:
      return write(kernel.indices[expr.number].name);
    case Expr::Kind::Scalar:
      return write(kernel.tensors[expr.number].name);
    case Expr::Kind::Read:
      return printRead(expr);
    case Expr::Kind::Convert:
      out << '<' << nameOf(expr.type) << '>';
      return print(*expr.operands[0], Precedence::Call);
    case Expr::Kind::Cast:
      return printCall(nameOf(expr.type), expr);
    case Expr::Kind::CastTf32:
      return printCall("tf32", expr);
    case Expr::Kind::Apply:
      return printApply(expr, context);
    case Expr::Kind::Reduce:
      return printReduce(expr);
    case Expr::Kind::Bind:
      return printCall("bind$" + std::to_string(expr.number), expr);
    case Expr::Kind::Local:
      return write("$" + std::to_string(expr.number));
    }
  }

private:
  void write(std::string_view text) { out << text; }

  void printLiteral(const Expr &expr) {
    if (expr.type == ElementType::Bool)
      return write(expr.integer ? "true" : "false");
    if (!isFloat(expr.type))
      return write(std::to_string(expr.integer));
    // The shortest digits that give the value back.
    char buffer[32];
    std::to_chars_result result =
        expr.type == ElementType::F32
            ? std::to_chars(buffer, std::end(buffer),
                            static_cast<float>(expr.real))
            : std::to_chars(buffer, std::end(buffer), expr.real);
    llvm::StringRef digits(buffer, result.ptr - buffer);
    out << digits
        << (digits.find_first_of(".en") == llvm::StringRef::npos ? ".0" : "");
  }

  void printOperands(const Expr &expr, char open, char close) {
    out << open;
    llvm::interleaveComma(expr.operands, out,
                          [&](const Expr *operand) { print(*operand); });
    out << close;
  }

  void printCall(std::string_view name, const Expr &expr) {
    out << name;
    printOperands(expr, '(', ')');
  }

  void printRead(const Expr &expr) {
    out << (expr.padding ? "pad(" : "") << kernel.tensors[expr.number].name;
    if (!expr.operands.empty())
      printOperands(expr, '[', ']');
    if (expr.padding) {
      out << ", ";
      print(*expr.padding);
      out << ')';
    }
  }

  void printApply(const Expr &expr, Precedence context) {
    const frontend::Operator &info = frontend::operatorFor(expr.op);
    if (info.precedence == Precedence::Call)
      return printCall(info.name, expr);
    bool isWrapped = info.precedence < context;
    out << (isWrapped ? "(" : "");
    if (info.arity == 1) {
      out << info.name << (expr.op == Op::Not ? " " : "");
      print(*expr.operands[0], info.precedence);
    } else {
      print(*expr.operands[0], info.precedence);
      out << ' ' << info.name << ' ';
      print(*expr.operands[1], tighter(info.precedence));
    }
    out << (isWrapped ? ")" : "");
  }

  void printReduce(const Expr &expr) {
    out << nameOf(expr.reduction) << '[';
    llvm::interleaveComma(expr.indices, out, [&](unsigned number) {
      const Index &index = kernel.indices[number];
      out << index.name << " in ";
      print(*index.lower);
      out << "..";
      print(*index.upper);
    });
    printCall("]", expr);
  }

  const Kernel &kernel;
  llvm::raw_ostream &out;
};

} // namespace

std::string toString(const Expr &expr, const Kernel &kernel) {
  std::string text;
  llvm::raw_string_ostream out(text);
  Printer(kernel, out).print(expr);
  return text;
}

} // namespace heddle::ast
