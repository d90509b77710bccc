//===- Header.cpp - The C header of a library -----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The names in a signature are letters, digits and underscores. Behind `arg_`
// none is a keyword, a macro or a name of ours.
//
//===----------------------------------------------------------------------===//

#include "Entry.h"

#include "heddle/Runtime/Error.h"

#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace heddle;
using Kind = SizeExpr::Kind;
using Role = Parameter::Role;
using Strings = std::vector<std::string>;

static constexpr const char *launchFunction = R"(
#ifndef HEDDLE_AOT_LAUNCH
#define HEDDLE_AOT_LAUNCH
/* Opens the plan on first use. Of threads that race, one's kernel is kept. */
static inline heddle_error *heddle_aot_launch(
    heddle_kernel **slot, const void *plan, size_t bytes,
    const heddle_tensor *arguments, size_t argument_count,
    const heddle_size *sizes, size_t size_count, void *stream) {
  heddle_kernel *kernel = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
  if (!kernel) {
    heddle_kernel *opened = NULL;
    heddle_error *error = heddle_kernel_from_plan(plan, bytes, &opened);
    if (error)
      return error;
    if (__atomic_compare_exchange_n(slot, &kernel, opened, 0, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
      kernel = opened;
    else
      heddle_kernel_free(opened);
  }
  return heddle_kernel_launch(kernel, arguments, argument_count, sizes,
                              size_count, stream);
}
#endif
)";

namespace {
/// An operator of SizeExpr, as a C function of `a` and `b`.
struct Operator {
  const char *name, *body;
};

/// Writes the functions of kernels, and collects the operators that they use.
class HeaderWriter {
public:
  void addKernel(const LibraryEntry &entry);
  std::string finish(const std::string &guard) const;

private:
  std::string expression(const SizeExpr &size, const Signature &signature);
  void addStrided(const LibraryEntry &entry);
  void addDense(const LibraryEntry &entry);

  std::map<std::string, std::string> operators;
  std::string functions;
};
} // namespace

static Operator operatorFor(Kind kind) {
  switch (kind) {
  case Kind::Add:
    return {"add", "(int64_t)((uint64_t)a + (uint64_t)b)"};
  case Kind::Sub:
    return {"sub", "(int64_t)((uint64_t)a - (uint64_t)b)"};
  case Kind::Mul:
    return {"mul", "(int64_t)((uint64_t)a * (uint64_t)b)"};
  case Kind::FloorDiv:
    return {"floordiv", "b == 0 ? 0 : b == -1 ? (int64_t)-(uint64_t)a\n"
                        "      : a / b - (a % b != 0 && (a < 0) != (b < 0))"};
  case Kind::CeilDiv:
    return {"ceildiv", "b == 0 ? 0 : b == -1 ? (int64_t)-(uint64_t)a\n"
                       "      : a / b + (a % b != 0 && (a < 0) == (b < 0))"};
  case Kind::Mod:
    return {"mod",
            "b == 0 || b == -1 ? 0\n"
            "      : a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0)"};
  case Kind::Min:
    return {"min", "a < b ? a : b"};
  case Kind::Max:
    return {"max", "a < b ? b : a"};
  case Kind::BitAnd:
    return {"and", "a & b"};
  case Kind::BitOr:
    return {"or", "a | b"};
  case Kind::BitXor:
    return {"xor", "a ^ b"};
  case Kind::ShiftLeft:
    return {"shl", "(uint64_t)b < 64 ? (int64_t)((uint64_t)a << b) : 0"};
  case Kind::ShiftRight:
    return {"shr", "a >> ((uint64_t)b < 64 ? b : 63)"};
  case Kind::Equal:
    return {"eq", "a == b"};
  case Kind::Less:
    return {"lt", "a < b"};
  case Kind::LessEqual:
    return {"le", "a <= b"};
  default:
    llvm_unreachable("a parameter's shape has no other operator");
  }
}

/// C has no narrow floats, so those are bits by value and `void` by address.
static std::string cTypeOf(ElementType type, bool byValue) {
  switch (type) {
  case ElementType::F64:
    return "double";
  case ElementType::F32:
    return "float";
  case ElementType::Bool:
    return "bool";
  default:
    if (isFloat(type) && !byValue)
      return "void";
    return concat(nameOf(type).starts_with('i') ? "int" : "uint",
                  8 * byteSizeOf(type), "_t");
  }
}

static std::string argument(const std::string &name) { return "arg_" + name; }

static std::string declareDense(const Parameter &parameter) {
  bool isScalar = parameter.role == Role::Scalar;
  return concat(parameter.role == Role::Input ? "const " : "",
                cTypeOf(parameter.type, isScalar), isScalar ? " " : " *",
                argument(parameter.name));
}

static std::string declareStrided(const Parameter &parameter) {
  return parameter.role == Role::Scalar
             ? declareDense(parameter)
             : "heddle_tensor " + argument(parameter.name);
}

static std::string tensorOf(const Parameter &parameter, const std::string &data,
                            const char *device, const std::string &shape) {
  return concat("{", data, ", ", device, ", HEDDLE_",
                llvm::StringRef(nameOf(parameter.type)).upper(), ", ",
                parameter.shape.size(), ", ", shape, ", NULL}");
}

/// The sizes that are not by themselves a dimension of an input.
static Strings sizesToGive(const Signature &signature) {
  Strings names;
  for (size_t s = 0; s < signature.sizes.size(); ++s)
    if (llvm::none_of(signature.parameters, [&](const Parameter &parameter) {
          return parameter.role != Role::Result &&
                 llvm::is_contained(parameter.shape, SizeExpr::size(s));
        }))
      names.push_back(signature.sizes[s]);
  return names;
}

static std::string describe(const Parameter &parameter,
                            const Signature &signature) {
  Strings shape;
  for (const SizeExpr &dimension : parameter.shape)
    shape.push_back(dimension.toString(signature.sizes));
  return concat(parameter.role == Role::Result  ? "result "
                : parameter.role == Role::InOut ? "inout "
                                                : "",
                parameter.name, ": ", nameOf(parameter.type),
                shape.empty() ? "" : "[" + llvm::join(shape, ", ") + "]");
}

static std::string beginFunction(const std::string &name,
                                 const Strings &parameters) {
  return concat("static inline heddle_error *", name, "(\n    ",
                llvm::join(parameters, ",\n    "), ") {\n");
}

std::string HeaderWriter::expression(const SizeExpr &size,
                                     const Signature &signature) {
  if (size.kind == Kind::Constant)
    return size.value == INT64_MIN ? "INT64_MIN" : concat(size.value);
  if (size.kind == Kind::Size)
    return argument(signature.sizes[size.value]);
  Strings operands;
  for (const SizeExpr &operand : size.operands)
    operands.push_back(expression(operand, signature));
  if (size.kind == Kind::Select)
    return concat("(", operands[0], " ? ", operands[1], " : ", operands[2],
                  ")");
  auto [name, body] = operatorFor(size.kind);
  operators[name] = body;
  return concat("heddle_aot_", name, "(", llvm::join(operands, ", "), ")");
}

void HeaderWriter::addStrided(const LibraryEntry &entry) {
  Strings parameters, tensors, sizes;
  std::string body;
  for (const Parameter &parameter : entry.signature.parameters) {
    parameters.push_back(declareStrided(parameter));
    tensors.push_back(argument(parameter.name));
    if (parameter.role != Role::Scalar)
      continue;
    std::string scalar = "scalar_" + parameter.name;
    body +=
        concat("  const heddle_tensor ", scalar, " = ",
               tensorOf(parameter, "&" + tensors.back(), "HEDDLE_HOST", "NULL"),
               ";\n");
    tensors.back() = scalar;
  }
  for (const std::string &size : sizesToGive(entry.signature)) {
    parameters.push_back("int64_t " + argument(size));
    sizes.push_back(concat("{\"", size, "\", ", argument(size), "}"));
  }
  parameters.emplace_back("void *stream");

  body += concat("  const heddle_tensor arguments[] = {",
                 llvm::join(tensors, ", "), "};\n");
  if (!sizes.empty())
    body += concat("  const heddle_size sizes[] = {", llvm::join(sizes, ", "),
                   "};\n");
  functions += concat(beginFunction(entry.strided, parameters), body,
                      "  return heddle_aot_launch(\n      &",
                      entry.kernelSymbol, ",\n      ", entry.planSymbol, ", ",
                      entry.plan.size(), ",\n      arguments, ", tensors.size(),
                      sizes.empty() ? ", NULL, " : ", sizes, ", sizes.size(),
                      ", stream);\n}\n");
}

void HeaderWriter::addDense(const LibraryEntry &entry) {
  const Signature &signature = entry.signature;
  Strings parameters, arguments;
  std::string body;
  for (const Parameter &parameter : signature.parameters) {
    parameters.push_back(declareDense(parameter));
    arguments.push_back(argument(parameter.name));
    if (parameter.role == Role::Scalar)
      continue;
    Strings extents;
    for (const SizeExpr &dimension : parameter.shape)
      extents.push_back(expression(dimension, signature));
    std::string shape = extents.empty() ? "NULL" : "shape_" + parameter.name;
    if (!extents.empty())
      body += concat("  const int64_t ", shape, "[] = {",
                     llvm::join(extents, ", "), "};\n");
    std::string tensor = "tensor_" + parameter.name;
    body += concat(
        "  const heddle_tensor ", tensor, " = ",
        tensorOf(parameter, "(void *)" + arguments.back(), "device", shape),
        ";\n");
    arguments.back() = tensor;
  }
  for (const std::string &size : signature.sizes)
    parameters.push_back("int64_t " + argument(size));
  for (const std::string &size : sizesToGive(signature))
    arguments.push_back(argument(size));
  parameters.insert(parameters.end(), {"int32_t device", "void *stream"});
  arguments.emplace_back("stream");
  functions +=
      concat(beginFunction(entry.dense, parameters), body, "  return ",
             entry.strided, "(", llvm::join(arguments, ", "), ");\n}\n");
}

void HeaderWriter::addKernel(const LibraryEntry &entry) {
  functions += concat("\nextern const unsigned char ", entry.planSymbol,
                      "[];\nextern heddle_kernel *", entry.kernelSymbol,
                      ";\n\n/* Kernel ", entry.signature.name, "\n");
  for (const Parameter &parameter : entry.signature.parameters)
    functions += concat(" *   ", describe(parameter, entry.signature), "\n");
  functions += " * on tensors with any strides. */\n";
  addStrided(entry);
  functions += "\n/* The same on dense row-major tensors, which are all on one "
               "device: a CUDA\n * ordinal, or HEDDLE_HOST. */\n";
  addDense(entry);
}

std::string HeaderWriter::finish(const std::string &guard) const {
  std::string text = concat(
      "/* Written by `heddle compile --emit lib`. Link with the object file of "
      "the\n * same name and with libheddle_runtime. A function returns null, "
      "or an error\n * for heddle_error_message and heddle_error_free. */\n\n",
      "#ifndef ", guard, "\n#define ", guard,
      "\n\n#include <heddle/heddle.h>\n#include <stdbool.h>\n\n"
      "#ifdef __cplusplus\nextern \"C\" {\n#endif\n",
      launchFunction);
  for (const auto &[name, body] : operators) {
    std::string macro = "HEDDLE_AOT_" + llvm::StringRef(name).upper();
    text +=
        concat("\n#ifndef ", macro, "\n#define ", macro,
               "\nstatic inline int64_t heddle_aot_", name,
               "(int64_t a, int64_t b) {\n  return ", body, ";\n}\n#endif\n");
  }
  return text + functions + "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";
}

std::string heddle::emitHeader(std::span<const LibraryEntry> entries) {
  HeaderWriter writer;
  for (const LibraryEntry &entry : entries)
    writer.addKernel(entry);
  return writer.finish(llvm::StringRef(entries.front().planSymbol).upper());
}
