//===- Evaluator.cpp - Walk expressions, a batch at a time ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Evaluator.h"

#include "Elementwise.h"
#include "Planner.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace heddle;
using namespace heddle::reference;
using ast::Expr;
using ast::Op;

Evaluator::Evaluator(Execution &execution, bool mayUseThreads)
    : execution(execution), kernel(execution.kernel),
      mayUseThreads(mayUseThreads), indexValues(kernel.indices.size()),
      locals(kernel.locals.size()) {}

Batch &Evaluator::borrow() {
  if (numBorrowed == batches.size())
    batches.push_back(std::make_unique_for_overwrite<Batch>());
  return *batches[numBorrowed++];
}

Value Evaluator::evaluateOnce(const Expr &expr) {
  Scratch result(*this);
  evaluate(expr, Lanes(), *result);
  return result->at(0);
}

void Evaluator::evaluate(const Expr &expr, Lanes lanes, Batch &out) {
  constexpr int64_t workOfVisit = 8;
  work += workOfVisit + workOf(expr) * lanes.count;
  switch (expr.kind) {
  case Expr::Kind::Literal:
    return out.setUniform(isFloat(expr.type) ? Value(Real::exact(expr.real))
                                             : Integer::exact(expr.integer));
  case Expr::Kind::Size:
    return out.setUniform(Integer::exact(execution.call.sizes[expr.number]));
  case Expr::Kind::Index:
    if (expr.number == lanes.index)
      return out.setRamp(lanes.first, 1);
    return out.setUniform(Integer::exact(indexValues[expr.number]));
  case Expr::Kind::Scalar:
    return out.setUniform(loadValue(execution.call.arguments[expr.number], {}));
  case Expr::Kind::Read:
    return evaluateRead(expr, lanes, out);
  case Expr::Kind::Convert:
    // Widening changes nothing in a double or an int64_t.
    if (expr.type != ElementType::Bool &&
        isFloat(expr.type) == isFloat(expr.operands[0]->type))
      return evaluate(*expr.operands[0], lanes, out);
    [[fallthrough]];
  case Expr::Kind::Cast:
  case Expr::Kind::CastTf32:
    return evaluateCast(expr, lanes, out);
  case Expr::Kind::Apply:
    if (expr.op == Op::Where || expr.op == Op::And || expr.op == Op::Or)
      return evaluateChoice(expr, lanes, out);
    return evaluateOperator(expr, lanes, out);
  case Expr::Kind::Reduce:
    return evaluateReduction(expr, lanes, out);
  case Expr::Kind::Bind: {
    Scratch bound(*this);
    evaluate(*expr.operands[0], lanes, *bound);
    llvm::SaveAndRestore binding(locals[expr.number], Binding{&*bound, lanes});
    return evaluate(*expr.operands[1], lanes, out);
  }
  case Expr::Kind::Local:
    return evaluateLocal(expr, lanes, out);
  }
}

void Evaluator::evaluateLocal(const Expr &expr, Lanes lanes, Batch &out) {
  auto [values, bound] = locals[expr.number];
  // The planner evaluates bounds apart from the expression around them.
  if (!values)
    return evaluate(*kernel.locals[expr.number], lanes, out);
  if (values->isUniform() || bound.index == Lanes::noIndex)
    return out.setUniform(values->at(0));
  // A reduction in between has fixed the index that the lanes ran over.
  if (bound.index != lanes.index)
    return out.setUniform(
        values->at(int(indexValues[bound.index] - bound.first)));
  auto offset = int(lanes.first - bound.first);
  if (values->form == Batch::Form::Ramp)
    return out.setRamp(values->at(offset).value.integer, values->step);
  out.reset();
  for (int lane = 0; lane < lanes.count; ++lane)
    out.set(lane, values->at(offset + lane));
}

void Evaluator::evaluateCast(const Expr &expr, Lanes lanes, Batch &out) {
  Scratch operand(*this);
  evaluate(*expr.operands[0], lanes, *operand);
  bool isTf32 = expr.kind == Expr::Kind::CastTf32;
  if (execution.tracksErrors && execution.analysis.mayRescale(expr))
    castRescaled(isTf32 ? FloatFormat::tf32() : FloatFormat::of(expr.type),
                 /*mayTruncate=*/isTf32, *operand, lanes.count, out);
  else if (isTf32)
    castToTf32(/*mayTruncate=*/execution.tracksErrors, *operand, lanes.count,
               out);
  else
    castBatch(expr.operands[0]->type, expr.type, *operand, lanes.count, out);
}

void Evaluator::evaluateOperator(const Expr &expr, Lanes lanes, Batch &out) {
  Scratch a(*this), b(*this);
  evaluate(*expr.operands[0], lanes, *a);
  if (expr.operands.size() == 2)
    evaluate(*expr.operands[1], lanes, *b);
  else
    b->setUniform(Value::zero());
  applyToBatch(expr.op, expr.operands[0]->type, execution.accuracyOf(expr), *a,
               *b, lanes.count, out);
}

/// The value of `where`, `and` or `or` if its condition is \p taken.
void Evaluator::evaluateBranch(const Expr &expr, bool taken, Lanes lanes,
                               Batch &out) {
  if (expr.op == Op::Where)
    evaluate(*expr.operands[taken ? 1 : 2], lanes, out);
  else if (taken == (expr.op == Op::And))
    evaluate(*expr.operands[1], lanes, out);
  else
    out.setUniform(Integer::exact(taken));
}

/// Evaluates each branch on just the runs of lanes that choose it.
void Evaluator::evaluateChoice(const Expr &expr, Lanes lanes, Batch &out) {
  Scratch conditions(*this), chosen(*this), other(*this);
  evaluate(*expr.operands[0], lanes, *conditions);
  auto choiceAt = [&](int lane) {
    Integer condition = conditions->at(lane).integer();
    return std::pair(condition.value != 0, condition.isPoint());
  };

  out.reset();
  for (int from = 0, to = 0; from < lanes.count; from = to) {
    auto [taken, isSure] = choiceAt(from);
    while (to < lanes.count && choiceAt(to) == choiceAt(from))
      ++to;
    if (isSure && to - from == lanes.count)
      return evaluateBranch(expr, taken, lanes, out);
    evaluateBranch(expr, taken, lanes.slice(from, to), *chosen);
    // Near a tie, a device may take the other branch.
    if (!isSure) {
      llvm::SaveAndRestore speculation(isSpeculating, true);
      evaluateBranch(expr, !taken, lanes.slice(from, to), *other);
    }
    for (int lane = 0; lane < to - from; ++lane) {
      Value value = chosen->at(lane);
      out.set(from + lane,
              isSure ? value : hull(expr.type, value, other->at(lane)));
    }
  }
}
