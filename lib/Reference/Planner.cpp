//===- Planner.cpp - Estimate work, and find what to reuse ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planner.h"

#include "Evaluator.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace heddle;
using namespace heddle::reference;
using ast::Expr;
using Reuse = ReductionPlan::Reuse;

int64_t reference::workOf(const Expr &expr) {
  switch (expr.kind) {
  case Expr::Kind::Apply:
    if (!isFloat(expr.operands.back()->type))
      return expr.type == ElementType::I64 ? 0 : 4;
    return isInexactFunction(expr.op) ? 48 : 16;
  case Expr::Kind::Cast:
    return 4;
  case Expr::Kind::CastTf32:
    return 8;
  default:
    return 0;
  }
}

bool reference::isDot(const Reducer &reducer, const Expr &term) {
  return reducer.isSum() && term.kind == Expr::Kind::Apply &&
         term.op == ast::Op::Mul;
}

/// Makes a copy of an input that is contiguous along \p dimension, if there is
/// room for one.
static void repack(TensorState &state, size_t dimension) {
  TensorView view = *state.memory;
  auto swapLast = [&](TensorView &tensor) {
    std::swap(tensor.shape[dimension], tensor.shape.back());
    std::swap(tensor.strides[dimension], tensor.strides.back());
  };
  swapLast(view);
  Result<HostTensor> copy = HostTensor::copyOf(view);
  if (!copy)
    return;
  view = copy->view();
  swapLast(view);
  state.repacked.try_emplace(dimension, std::move(*copy), view);
}

namespace {
/// Walks a statement with each index at the middle of its range, which gives
/// triangular and data-dependent ranges a typical length.
class Planner {
public:
  explicit Planner(Execution &execution)
      : execution(execution), kernel(execution.kernel), probe(execution) {
    probe.ignoreSubscriptErrors();
  }

  void plan(const ast::Statement &statement) {
    double points = enter(statement.indices, 1);
    double work = points * 8;
    for (const Expr *subscript : statement.subscripts)
      work += visit(*subscript, points);
    work += visitTerms(execution.adderOf(statement), *statement.value, points);

    TensorState &state = execution.tensors[statement.tensor];
    state.work = work + inheritedWork;
    state.depth = statement.value->depth + inheritedDepth;
  }

private:
  /// Opens loops that are reached \p times times, and counts their iterations.
  double enter(std::span<const unsigned> indices, double times) {
    for (unsigned index : indices) {
      const ast::Index &range = kernel.indices[index];
      visit(*range.lower, times);
      visit(*range.upper, times);
      int64_t lower = probe.evaluateOnce(*range.lower).value.integer;
      int64_t upper = probe.evaluateOnce(*range.upper).value.integer;
      probe.bind(index, std::midpoint(lower, upper));
      trips[index] = std::max(double(upper) - double(lower), 1.0);
      times = std::min(times * trips[index], 1e30);
      loops.push_back(index);
    }
    return times;
  }

  /// The work of evaluating \p expr so many \p times.
  double visit(const Expr &expr, double times) {
    if (expr.kind == Expr::Kind::Reduce)
      return visitReduction(expr, times);
    double work = times * double(workOf(expr));
    for (const Expr *operand : expr.operands)
      work += visit(*operand, times);
    if (expr.padding)
      visit(*expr.padding, times);
    if (expr.kind == Expr::Kind::Read)
      visitRead(expr, times);
    return work;
  }

  double visitTerms(const Reducer &reducer, const Expr &term, double times) {
    bool dot = isDot(reducer, term);
    return visit(term, times) +
           times * double(workOfTerm(dot) - (dot ? workOf(term) : 0));
  }

  void visitRead(const Expr &read, double times) {
    TensorState &state = execution.tensors[read.number];
    if (!state.memory) {
      inheritedWork = std::max(inheritedWork, state.work);
      inheritedDepth = std::max(inheritedDepth, state.depth);
      return;
    }
    if (loops.empty() || times < 4 * double(countElements(state.shape)))
      return;
    for (auto [dimension, subscript] : llvm::enumerate(read.operands))
      if (subscript->kind == Expr::Kind::Index &&
          subscript->number == loops.back() && state.shape[dimension] >= 32 &&
          std::abs(state.memory->strides[dimension]) > 1 &&
          !state.repacked.contains(dimension))
        repack(state, dimension);
  }

  double visitReduction(const Expr &expr, double times) {
    const Expr &term = *expr.operands[0];
    ReductionPlan plan;
    plan.reducer = {expr.reduction, term.type, execution.accuracyOf(expr),
                    execution.analysis.isF8Product(term)};
    chooseReuse(expr, plan);

    size_t outerLoops = loops.size();
    double terms = enter(expr.indices, 1);

    double steps = trips[expr.indices.front()];
    double distinct = times;
    if (plan.reuse == Reuse::Whole)
      distinct = std::min(times, countPoints(plan.key));
    else if (plan.reuse != Reuse::None)
      distinct = times * std::min(1.0, scanStride / steps);
    double work = visitTerms(plan.reducer, term, distinct * terms);
    double workPerTerm = work / (distinct * terms);
    loops.resize(outerLoops);

    // Looking up a short reduction costs more than repeating it.
    if (plan.reuse == Reuse::Whole && terms * workPerTerm < 256)
      plan.reuse = Reuse::None;
    if (plan.reuse != Reuse::None)
      plan.cache = std::make_unique<PartialCache>();
    plan.workPerStep = workPerTerm * terms / steps;
    execution.reductions[&expr] = std::move(plan);
    constexpr double workOfStarting = 128;
    return work + distinct * workOfStarting;
  }

  double countPoints(const IndexSet &indices) {
    double points = 1;
    for (unsigned index : indices)
      points *= trips[index];
    return points;
  }

  /// The outer indices that the terms use, and that bound the inner loops.
  IndexSet indicesOfTerms(const Expr &expr) const {
    const Analysis &analysis = execution.analysis;
    IndexSet used = analysis.freeIndices(*expr.operands[0]);
    for (unsigned index : llvm::drop_begin(expr.indices)) {
      unite(used, analysis.freeIndices(*kernel.indices[index].lower));
      unite(used, analysis.freeIndices(*kernel.indices[index].upper));
    }
    llvm::erase_if(used, [&](unsigned index) {
      return llvm::is_contained(expr.indices, index);
    });
    return used;
  }

  void chooseReuse(const Expr &expr, ReductionPlan &plan) const {
    const Analysis &analysis = execution.analysis;
    const IndexSet &free = analysis.freeIndices(expr);
    const ast::Index &range = kernel.indices[expr.indices.front()];
    // It is a scan if some index moves one bound, and changes nothing else.
    for (auto [reuse, fixed] : {std::pair(Reuse::Prefix, range.lower),
                                std::pair(Reuse::Suffix, range.upper)}) {
      plan.key = indicesOfTerms(expr);
      unite(plan.key, analysis.freeIndices(*fixed));
      if (plan.key != free) {
        plan.reuse = reuse;
        return;
      }
    }
    if (free.size() < loops.size())
      plan.reuse = Reuse::Whole;
  }

  Execution &execution;
  const ast::Kernel &kernel;
  Evaluator probe;
  /// The open loops, the outermost first, and the length of each index's range.
  std::vector<unsigned> loops;
  llvm::DenseMap<unsigned, double> trips;
  /// The most of any computed tensor that the statement reads.
  double inheritedWork = 0;
  unsigned inheritedDepth = 0;
};
} // namespace

void reference::planStatement(Execution &execution,
                              const ast::Statement &statement) {
  Planner(execution).plan(statement);
}
