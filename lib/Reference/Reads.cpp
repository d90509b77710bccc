//===- Reads.cpp - Load elements, or compute them on demand ---------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Elementwise.h"
#include "Evaluator.h"
#include "ScatterTable.h"
#include "heddle/Tensors/Text.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace heddle;
using namespace heddle::reference;
using ast::Expr;
using ast::Statement;

Value reference::loadValue(const TensorView &tensor,
                           std::span<const int64_t> position) {
  const char *element = addressOf(tensor, position);
  if (isFloat(tensor.type))
    return Real::exact(loadElement<double>(tensor.type, element));
  return Integer::exact(loadElement<int64_t>(tensor.type, element));
}

void Evaluator::reportOutside(unsigned tensor,
                              std::span<const int64_t> position,
                              ast::Location location) {
  if (isSpeculating || execution.hasFailed())
    return;
  const ast::Tensor &declared = kernel.tensors[tensor];
  execution.fail("a subscript is outside '" + declared.name + "': line " +
                 std::to_string(location.line) + " uses " + declared.name +
                 formatSubscripts(position) + ", but the shape is " +
                 formatSubscripts(execution.tensors[tensor].shape));
}

void Evaluator::evaluateRead(const Expr &expr, Lanes lanes, Batch &out) {
  Scratch elements(*this);
  llvm::SmallVector<const Batch *, 6> subscripts;
  for (const Expr *operand : expr.operands) {
    Batch &subscript = borrow();
    evaluate(*operand, lanes, subscript);
    subscripts.push_back(&subscript);
  }
  // A padded read of integers is a float if the padding is.
  ElementType stored = kernel.tensors[expr.number].type;
  bool converts = isFloat(stored) != isFloat(expr.type);
  if (!readLine(expr.number, subscripts, lanes.count,
                converts ? *elements : out))
    gather(expr, subscripts, lanes, out);
  else if (converts)
    castBatch(stored, expr.type, *elements, lanes.count, out);
}

/// Reads evenly spaced elements at once. Returns false if the lanes are not
/// such, or leave the tensor.
bool Evaluator::readLine(unsigned tensor,
                         std::span<const Batch *const> subscripts, int count,
                         Batch &out) {
  const TensorState &state = execution.tensors[tensor];
  const TensorView *memory = state.memory;
  Position position;
  bool moves = false;
  for (auto [dimension, subscript] : llvm::enumerate(subscripts)) {
    int64_t first = subscript->value[0].integer, span = 0;
    int64_t extent = state.shape[dimension];
    if (!subscript->isLinear() || first < 0 || first >= extent ||
        llvm::MulOverflow<int64_t>(subscript->step, count - 1, span) ||
        span < -first || span >= extent - first)
      return false;
    position.push_back(first);
    if (span == 0)
      continue;
    moves = true;
    if (!memory && (dimension + 1 != subscripts.size() || subscript->step != 1))
      return false;
    if (auto copy = state.repacked.find(dimension);
        copy != state.repacked.end())
      memory = &copy->second.second;
  }

  count = moves ? count : 1;
  if (memory) {
    int64_t stride = 0;
    for (size_t dimension = 0; moves && dimension < position.size();
         ++dimension)
      stride += subscripts[dimension]->step * memory->strides[dimension];
    const char *first = addressOf(*memory, position);
    out.reset();
    if (isFloat(memory->type))
      loadElements(memory->type, first, stride, count, &out.value[0].real);
    else
      loadElements(memory->type, first, stride, count, &out.value[0].integer);
  } else {
    computedRow(tensor, position, count, out);
  }
  if (!moves)
    out.setUniform(out.at(0));
  return true;
}

void Evaluator::gather(const Expr &expr,
                       std::span<const Batch *const> subscripts, Lanes lanes,
                       Batch &out) {
  const TensorState &state = execution.tensors[expr.number];
  ElementType stored = kernel.tensors[expr.number].type;
  Scratch one(*this);
  Position position(subscripts.size());
  auto readLane = [&](int lane) -> Value {
    if (!llvm::all_of(llvm::zip(position, state.shape), [](auto pair) {
          return uint64_t(std::get<0>(pair)) < uint64_t(std::get<1>(pair));
        })) {
      if (!expr.padding) {
        reportOutside(expr.number, position, expr.location);
        return Value::zero();
      }
      evaluate(*expr.padding, lanes.slice(lane, lane + 1), *one);
      return one->at(0);
    }
    if (!state.memory)
      computedRow(expr.number, position, 1, *one);
    Value x = state.memory ? loadValue(*state.memory, position) : one->at(0);
    return isFloat(stored) == isFloat(expr.type) ? x
                                                 : cast(stored, expr.type, x);
  };

  work += int64_t(16) * lanes.count;
  out.reset();
  for (int lane = 0; lane < lanes.count; ++lane) {
    bool isSure = true;
    for (auto [subscript, values] : llvm::zip(position, subscripts)) {
      Integer estimate = values->at(lane).integer();
      subscript = estimate.value;
      isSure &= estimate.isPoint();
    }
    Value x = readLane(lane);
    out.set(lane, isSure ? x : forget(expr.type, x));
  }
}

void Evaluator::computedRow(unsigned tensor, std::span<const int64_t> position,
                            int count, Batch &out) {
  const TensorState &state = execution.tensors[tensor];
  if (state.table)
    state.table->read(position, count, out);
  else if (state.cache)
    readCache(tensor, position, count, out);
  else
    computeRow(tensor, position, count, out);
}

void Evaluator::readCache(unsigned tensor, std::span<const int64_t> position,
                          int count, Batch &out) {
  const TensorState &state = execution.tensors[tensor];
  int64_t row = 0;
  for (size_t dimension = 0; dimension + 1 < position.size(); ++dimension)
    row = row * state.shape[dimension] + position[dimension];
  int64_t column = position.empty() ? 0 : position.back();

  Scratch block(*this);
  work += int64_t(2) * count;
  out.reset();
  for (int lane = 0; lane < count;) {
    int64_t number = (column + lane) / state.blockWidth;
    int64_t start = number * state.blockWidth;
    auto size =
        int(std::min<int64_t>(state.blockWidth, state.rowLength() - start));
    auto first = int(column + lane - start);
    int taken = std::min(size - first, count - lane);
    state.cache->read(row * state.blocksPerRow() + number, first, taken, out,
                      lane, [&] {
                        Position origin(position.begin(), position.end());
                        if (!origin.empty())
                          origin.back() = start;
                        // The statement makes its reads whoever wants it.
                        llvm::SaveAndRestore speculation(isSpeculating, false);
                        computeRow(tensor, origin, size, *block);
                        return std::pair<const Batch *, int>(&*block, size);
                      });
    lane += taken;
  }
}

/// Evaluates a statement whose subscripts are plain indices.
void Evaluator::computeRow(unsigned tensor, std::span<const int64_t> position,
                           int count, Batch &out) {
  const TensorState &state = execution.tensors[tensor];
  const Statement &statement = *state.statement;
  const Expr &value = *statement.value;
  ElementType stored = kernel.tensors[tensor].type;
  Lanes lanes;
  for (auto [subscript, first] : llvm::zip(statement.subscripts, position)) {
    bind(subscript->number, first);
    lanes = {subscript->number, first, count};
  }
  if (statement.kind == Statement::Kind::Let)
    return evaluate(value, lanes, out);

  if (statement.kind == Statement::Kind::Define ||
      statement.kind == Statement::Kind::Assign) {
    Scratch unrounded(*this);
    evaluate(value, lanes, *unrounded);
    return castBatch(value.type, stored, *unrounded, count, out);
  }

  Reducer adder = execution.adderOf(statement);
  Position element(position.begin(), position.end());
  out.reset();
  for (int lane = 0; lane < count; ++lane) {
    if (!element.empty())
      bind(lanes.index, element.back() = lanes.first + lane);
    Partial terms;
    terms.hasUnsureRange = !forEachBatch(state.summedIndices, [&](Lanes inner) {
      adder.append(terms, foldBatch(adder, value, inner));
    });
    out.set(lane, addToElement(adder, stored, oldValue(state, element), terms));
  }
}
