//===- Execution.cpp - One call of a kernel, as threads share it ----------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Execution.h"

#include "Evaluator.h"
#include "Planner.h"
#include "ScatterTable.h"
#include "heddle/Tensors/Text.h"
#include "heddle/Tensors/Traversal.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Parallel.h"

using namespace heddle;
using namespace heddle::reference;
using ast::Expr;
using ast::Statement;

/// Fewer tasks run on one thread, which may then spread each long reduction.
static constexpr int64_t minParallelTasks = 8;
/// Enough work to make the overhead of a block, and of a task, small.
static constexpr double workPerBlock = 1 << 15, workPerTask = 1 << 18;
/// A walk through tensors that are computed on demand must fit on the stack.
static constexpr unsigned maxDepth = 1024;

int64_t TensorState::numBlocks() const {
  int64_t elements = countElements(shape);
  return elements == 0 ? 0 : elements / rowLength() * blocksPerRow();
}

Execution::Execution(const ast::Kernel &kernel, const Call &call,
                     bool tracksErrors)
    : kernel(kernel), call(call), tracksErrors(tracksErrors), analysis(kernel),
      tensors(kernel.tensors.size()) {}

Execution::~Execution() = default;

void Execution::fail(std::string message) {
  if (!failed.exchange(true))
    error = {std::move(message)};
}

Accuracy Execution::accuracyOf(const Expr &expr) const {
  if (!tracksErrors)
    return Accuracy::Untracked;
  return analysis.mayApproximate(expr) ? Accuracy::Approximate : Accuracy::Full;
}

Reducer Execution::adderOf(const Statement &statement) const {
  const Expr &term = *statement.value;
  return {ast::Reduction::Sum, term.type, accuracyOf(term),
          analysis.isF8Product(term)};
}

Status Execution::bindTensor(unsigned tensor) {
  using Role = ast::Tensor::Role;
  const ast::Tensor &declared = kernel.tensors[tensor];
  TensorState &state = tensors[tensor];
  uint64_t elements = 1;
  for (const Expr *extent : declared.extents) {
    int64_t value = Evaluator(*this).evaluateOnce(*extent).value.integer;
    state.shape.push_back(std::max<int64_t>(value, 0));
    elements = llvm::SaturatingMultiply<uint64_t>(elements, state.shape.back());
  }
  if (elements > INT64_MAX / 2)
    return Error{"'" + declared.name + "' has too many elements: " +
                 formatType(declared.type, state.shape)};
  if (declared.role != Role::Result && declared.role != Role::Let)
    state.memory = &call.arguments[tensor];
  return {};
}

/// Whether the subscripts on the left are distinct indices that cover the
/// tensor, so that each element can be computed without the others.
bool Execution::writesEachElementInPlace(const Statement &statement) {
  TensorState &state = tensors[statement.tensor];
  if (statement.kind == Statement::Kind::Define ||
      statement.kind == Statement::Kind::Let)
    return true;

  auto isConstant = [&](const Expr &bound, int64_t expected) {
    if (!analysis.freeIndices(bound).empty())
      return false;
    Integer value = Evaluator(*this).evaluateOnce(bound).integer();
    return value.isPoint() && value.value == expected;
  };
  state.summedIndices = statement.indices;
  for (auto [subscript, extent] :
       llvm::zip(statement.subscripts, state.shape)) {
    if (subscript->kind != Expr::Kind::Index ||
        !std::erase(state.summedIndices, subscript->number))
      return false;
    const ast::Index &index = kernel.indices[subscript->number];
    if (!isConstant(*index.lower, 0) || !isConstant(*index.upper, extent))
      return false;
  }
  return statement.kind != Statement::Kind::Assign ||
         state.summedIndices.empty();
}

Status Execution::createCache(unsigned tensor, int64_t maxBytes) {
  TensorState &state = tensors[tensor];
  bool isTooDeep = state.depth > maxDepth;
  auto cache =
      BlockCache::create(state.numBlocks(), state.blockWidth, tracksErrors,
                         isTooDeep ? INT64_MAX : maxBytes);
  if (!cache)
    return Error{"no room for '" + kernel.tensors[tensor].name +
                 "': " + cache.error().message};
  state.cache = std::move(*cache);

  // A check may need few elements. But if there are only few, computing them
  // now lets all threads help with each.
  bool isWantedWhole = !tracksErrors || state.numBlocks() < minParallelTasks;
  if (state.cache->holdsEverything() && (isWantedWhole || isTooDeep)) {
    forEachBlock(tensor, [](std::span<const int64_t>, int, const Batch &) {});
    state.depth = 0;
  }
  return {};
}

/// The tensors that the kernel both computes and reads.
static llvm::DenseSet<unsigned> findIntermediates(const Execution &execution) {
  llvm::DenseSet<unsigned> found;
  for (const std::unique_ptr<Expr> &expr : execution.kernel.arena)
    if (expr->kind == Expr::Kind::Read &&
        !execution.tensors[expr->number].memory)
      found.insert(expr->number);
  return found;
}

/// Large intermediates share a fixed part of the host's memory equally.
static int64_t bytesPerCache(const Execution &execution,
                             const llvm::DenseSet<unsigned> &intermediates) {
  constexpr int64_t smallBytes = 4 << 20, maxBytes = int64_t(4) << 30;
  int64_t numLarge = llvm::count_if(intermediates, [&](unsigned tensor) {
    return countElements(execution.tensors[tensor].shape) > smallBytes / 32;
  });
  int64_t budget = std::min(maxBytes, hostMemoryBytes() / 4);
  return std::max(smallBytes, budget / std::max<int64_t>(numLarge, 1));
}

static double workPerElement(const TensorState &state) {
  return std::max(1.0, state.work / double(std::max<int64_t>(
                                        countElements(state.shape), 1)));
}

Status Execution::prepare() {
  for (unsigned tensor = 0; tensor < tensors.size(); ++tensor)
    if (Status bound = bindTensor(tensor); !bound)
      return bound;
  llvm::DenseSet<unsigned> intermediates = findIntermediates(*this);
  int64_t cacheBytes = bytesPerCache(*this, intermediates);

  for (const Statement &statement : kernel.statements) {
    TensorState &state = tensors[statement.tensor];
    state.statement = &statement;
    planStatement(*this, statement);
    if (!writesEachElementInPlace(statement)) {
      state.table = std::make_unique<ScatterTable>(*this, statement);
      state.work = 8 * double(countElements(state.shape));
      state.depth = 0;
    }
    state.blockWidth =
        int(std::clamp<double>(std::min(workPerBlock / workPerElement(state),
                                        double(state.rowLength())),
                               1, Batch::capacity));
    if (!state.table && intermediates.contains(statement.tensor))
      if (Status created = createCache(statement.tensor, cacheBytes); !created)
        return created;
    if (hasFailed())
      break;
  }
  return status();
}

void Execution::forEachTask(
    int64_t numTasks, llvm::function_ref<void(Evaluator &, int64_t)> run) {
  bool isSerial = numTasks < minParallelTasks;
  auto runTask = [&](size_t task) {
    if (hasFailed())
      return;
    Evaluator evaluator(*this, /*mayUseThreads=*/isSerial);
    run(evaluator, int64_t(task));
  };
  if (!isSerial)
    return llvm::parallelFor(0, numTasks, runTask);
  for (int64_t task = 0; task < numTasks; ++task)
    runTask(task);
}

void Execution::forEachBlock(unsigned tensor, BlockVisitor visit) {
  const TensorState &state = tensors[tensor];
  int64_t numBlocks = state.numBlocks();
  auto blocksPerTask = int64_t(std::ceil(
      workPerTask / (workPerElement(state) * state.blockWidth + 256)));
  int64_t numTasks = llvm::divideCeilSigned(numBlocks, blocksPerTask);
  forEachTask(numTasks, [&](Evaluator &evaluator, int64_t task) {
    Evaluator::Scratch values(evaluator);
    int64_t end = std::min(numBlocks, (task + 1) * blocksPerTask);
    for (int64_t block = task * blocksPerTask; block < end; ++block) {
      int64_t row = block / state.blocksPerRow();
      int64_t column = block % state.blocksPerRow() * state.blockWidth;
      auto count =
          int(std::min<int64_t>(state.blockWidth, state.rowLength() - column));
      std::vector<int64_t> position =
          positionOf(state.shape, row * state.rowLength() + column);
      evaluator.computedRow(tensor, position, count, *values);
      visit(position, count, *values);
    }
  });
}
