//===- Functions.cpp - The `def`s of a file, and the prelude --------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Functions.h"
#include "Operators.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/SaveAndRestore.h"

namespace heddle::frontend {

using syntax::Node;

// No form here cancels in a tail, as 1 + erf(x) and 1 + tanh(x) would, and an
// `exp` that overflows does so in a divisor.
static constexpr StringRef preludeText = R"(
def relu(x) = max(x, 0)
def sigmoid(x) = 1 / (1 + exp(-x))
def silu(x) = x / (1 + exp(-x))
def gelu(x) = 0.5 * x * erfc(-sqrt(0.5) * x)
def gelu_tanh(x) =
  x / (1 + exp(x * (-1.5957691216057308 - 0.07135481627260025 * x * x)))
def softplus(x) = max(x, 0) + log1p(exp(-abs(x)))
def clamp(x, lo, hi) = min(max(x, lo), hi)
def isnan(x) = x != x
)";

/// Checks `def`s, callees first, and finds how each uses its parameters.
class Functions::Analysis {
public:
  explicit Analysis(Functions &functions)
      : functions(functions), diagnostics(functions.diagnostics) {}

  void analyze(Function &function) {
    if (!finished.try_emplace(&function, false).second)
      return;
    Frame frame{function};
    function.isValid = true;
    function.usages.resize(function.def->parameters.size());
    for (const Token &parameter : function.def->parameters)
      declare(frame, parameter.text, parameter.location);
    Parameters always = visit(function.def->body, frame);
    for (unsigned number : always.set_bits())
      function.usages[number].always = true;
    finished[&function] = true;
  }

private:
  using Parameters = llvm::SmallBitVector;

  struct Frame {
    Function &function;
    /// The parameters, then the indices in scope.
    SmallVector<StringRef> names;
  };

  /// Gives the parameters that every evaluation of \p node evaluates.
  Parameters visit(const Node &node, Frame &frame) {
    Parameters always(frame.function.usages.size());
    llvm::SaveAndRestore deeper(depth, depth + 1);
    if (depth > ast::maxExprDepth) {
      syntax::reportTooDeep(diagnostics, node.location);
      frame.function.isValid = false;
    } else if (node.kind == Node::Kind::Name) {
      visitName(node, frame, always);
    } else if (node.kind == Node::Kind::Subscript) {
      fail(frame, node.location,
           "a 'def' is a scalar function and cannot read tensors; pass the "
           "element as an argument");
    } else if (node.kind == Node::Kind::Reduce) {
      visitReduction(node, frame);
    } else {
      visitOperation(node, frame, always);
    }
    return always;
  }

  void visitName(const Node &node, Frame &frame, Parameters &always) {
    size_t number = llvm::find(frame.names, node.name) - frame.names.begin();
    if (number == frame.names.size()) {
      std::vector<std::string> names(frame.names.begin(), frame.names.end());
      fail(frame, node.location,
           "unknown name " + quote(node.name) +
               " (a 'def' sees only its parameters)" +
               suggest(node.name, names));
    } else if (number < always.size()) {
      ++frame.function.usages[number].count;
      always.set(number);
    }
  }

  void visitReduction(const Node &node, Frame &frame) {
    size_t outer = frame.names.size();
    for (const Node &index : llvm::drop_end(node.operands)) {
      if (index.kind != Node::Kind::Range)
        fail(frame, index.location,
             "an index in a 'def' needs a range; write '" + index.name +
                 " in lo..hi'");
      for (const Node &bound : index.operands)
        visit(bound, frame);
      declare(frame, index.name, index.location);
    }
    visit(node.operands.back(), frame);
    frame.names.truncate(outer);
  }

  void visitOperation(const Node &node, Frame &frame, Parameters &always) {
    SmallVector<Parameters, 3> operands;
    for (const Node &operand : node.operands)
      operands.push_back(visit(operand, frame));
    bool isCall = node.kind == Node::Kind::Call;
    const Function *callee = isCall ? resolve(node, frame) : nullptr;
    if (!frame.function.isValid)
      return;
    if (isCall && !callee && node.name == "where") {
      always = operands[0] | (operands[1] & operands[2]);
      return;
    }
    for (auto [number, operand] : llvm::enumerate(operands))
      if (callee ? callee->usages[number].always
                 : number == 0 || !isLazy(node.op))
        always |= operand;
  }

  /// Checks a call, and gives its `def` if it has one.
  const Function *resolve(const Node &call, Frame &frame) {
    Function &caller = frame.function;
    if (!functions.checkCall(call, caller.inPrelude))
      caller.isValid = false;
    const Function *callee = functions.find(call.name, caller.inPrelude);
    if (!callee)
      return nullptr;
    analyze((callee->inPrelude ? functions.preludeFunctions
                               : functions.fileFunctions)[call.name]);
    if (!finished[callee])
      fail(frame, call.location,
           "this call makes " + quote(call.name) +
               " recursive, but a 'def' is inlined");
    caller.isValid &= callee->isValid;
    return callee;
  }

  void declare(Frame &frame, StringRef name, Location location) {
    if (llvm::is_contained(frame.names, name))
      fail(frame, location,
           quote(name) + " is already a name in " +
               quote(frame.function.def->name.text));
    frame.names.push_back(name);
  }

  void fail(Frame &frame, Location location, const Twine &message) {
    diagnostics.error(location, message);
    frame.function.isValid = false;
  }

  Functions &functions;
  Diagnostics &diagnostics;
  /// False while a function is being analysed.
  llvm::DenseMap<const Function *, bool> finished;
  unsigned depth = 0;
};

Functions::Functions(ArrayRef<syntax::Def> defs, Diagnostics &diagnostics)
    : diagnostics(diagnostics),
      prelude(syntax::parseFile(preludeText, diagnostics)) {
  declare(prelude.defs, /*inPrelude=*/true);
  declare(defs, /*inPrelude=*/false);
  Analysis analysis(*this);
  for (const syntax::Def &def : prelude.defs)
    analysis.analyze(preludeFunctions[def.name.text]);
  for (const syntax::Def &def : defs)
    analysis.analyze(fileFunctions[def.name.text]);
}

void Functions::declare(ArrayRef<syntax::Def> defs, bool inPrelude) {
  for (const syntax::Def &def : defs) {
    auto [entry, isNew] =
        (inPrelude ? preludeFunctions : fileFunctions)
            .try_emplace(def.name.text, Function{&def, inPrelude});
    if (!isNew) {
      diagnostics.error(def.name.location, "the function " +
                                               quote(def.name.text) +
                                               " is defined twice");
      diagnostics.note(entry->second.def->name.location, "the first is here");
    }
  }
}

const Function *Functions::find(StringRef name, bool fromPrelude) const {
  if (auto found = fileFunctions.find(name);
      !fromPrelude && found != fileFunctions.end())
    return &found->second;
  auto found = preludeFunctions.find(name);
  return found == preludeFunctions.end() ? nullptr : &found->second;
}

std::vector<std::string> Functions::names() const {
  std::vector<std::string> names = {"pad", "tf32"};
  for (const Operator &entry : allOperators())
    if (entry.precedence == Precedence::Call)
      names.push_back(entry.name.str());
  for (const auto *table : {&preludeFunctions, &fileFunctions})
    for (StringRef name : table->keys())
      names.push_back(name.str());
  llvm::sort(names);
  return names;
}

bool Functions::checkCall(const Node &call, bool fromPrelude) const {
  StringRef name = call.name;
  const Function *function = find(name, fromPrelude);
  std::optional<size_t> arity;
  if (function)
    arity = function->def->parameters.size();
  else if (const Operator *builtin = findFunction(name))
    arity = builtin->arity;
  else if (name == "pad")
    arity = 2;
  else if (name == "tf32" || parseElementType(name))
    arity = 1;
  if (arity == call.operands.size())
    return true;

  std::string advice =
      !function && findReduction(name)
          ? ("; a reduction names its index, as in " + name + "[k](...)").str()
          : "";
  if (arity)
    diagnostics.error(call.location,
                      quote(name) + " takes " + counted(*arity, "argument") +
                          ", not " + Twine(call.operands.size()) + advice);
  else
    diagnostics.error(call.location,
                      "unknown function " + quote(name) +
                          (advice.empty()
                               ? suggestOrList(name, names(), "functions")
                               : advice));
  return false;
}

} // namespace heddle::frontend
