//===- ScatterTable.cpp - Statements with computed targets ----------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "ScatterTable.h"

#include "heddle/Tensors/Traversal.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace heddle;
using namespace heddle::reference;
using ast::Statement;

Value reference::oldValue(const TensorState &state,
                          std::span<const int64_t> position) {
  return state.memory ? loadValue(*state.memory, position) : Value::zero();
}

Value reference::addToElement(const Reducer &adder, ElementType stored,
                              Value old, const Partial &terms) {
  if (terms.count == 0)
    return terms.hasUnsureRange ? forget(stored, old) : old;
  bool converts = isFloat(stored) != isFloat(adder.type);
  Partial sum = adder.single(converts ? cast(stored, adder.type, old) : old);
  adder.append(sum, terms);
  return cast(adder.type, stored, adder.finish(sum, old));
}

ScatterTable::ScatterTable(Execution &execution, const Statement &statement)
    : execution(execution), statement(statement),
      state(execution.tensors[statement.tensor]),
      stored(execution.kernel.tensors[statement.tensor].type),
      strides(rowMajorStrides(state.shape)),
      adder(execution.adderOf(statement)) {
  constexpr int64_t pointsPerRound = 1 << 18;
  std::vector<Job> jobs;
  int64_t points = 0;
  Evaluator loops(execution);
  bool isSure = loops.forEachBatch(statement.indices, [&](Lanes lanes) {
    Job &job = jobs.emplace_back(Position(), lanes);
    for (unsigned index : statement.indices)
      job.outerIndices.push_back(loops.valueOf(index));
    if ((points += lanes.count) < pointsPerRound)
      return;
    runJobs(jobs);
    jobs.clear();
    points = 0;
  });
  runJobs(jobs);
  if (!isSure)
    isUnsure = true;
}

void ScatterTable::runJobs(std::span<const Job> jobs) {
  size_t numTasks = std::min<size_t>(jobs.size(), 128);
  std::vector<std::vector<Write>> writes(numTasks);
  execution.forEachTask(int64_t(numTasks),
                        [&](Evaluator &evaluator, int64_t task) {
                          for (size_t job = jobs.size() * task / numTasks;
                               job < jobs.size() * (task + 1) / numTasks; ++job)
                            collect(evaluator, jobs[job], writes[task]);
                        });
  for (const std::vector<Write> &ofTask : writes)
    for (const Write &write : ofTask)
      apply(write);
}

void ScatterTable::collect(Evaluator &evaluator, const Job &job,
                           std::vector<Write> &writes) const {
  for (auto [index, value] : llvm::zip(statement.indices, job.outerIndices))
    evaluator.bind(index, value);
  size_t rank = statement.subscripts.size();
  std::vector<Integer> subscripts(rank * job.lanes.count);
  Evaluator::Scratch batch(evaluator);
  for (auto [dimension, subscript] : llvm::enumerate(statement.subscripts)) {
    evaluator.evaluate(*subscript, job.lanes, *batch);
    for (int lane = 0; lane < job.lanes.count; ++lane)
      subscripts[lane * rank + dimension] = batch->at(lane).integer();
  }
  evaluator.evaluate(*statement.value, job.lanes, *batch);
  for (int lane = 0; lane < job.lanes.count; ++lane)
    collectPoint(evaluator, std::span(subscripts).subspan(lane * rank, rank),
                 batch->at(lane), writes);
}

/// A subscript that came from a near tie may send the write to any element of
/// a box.
void ScatterTable::collectPoint(Evaluator &evaluator,
                                std::span<const Integer> subscripts,
                                Value value, std::vector<Write> &writes) const {
  Position position, corner, box;
  bool isInside = true;
  for (auto [subscript, extent] : llvm::zip(subscripts, state.shape)) {
    position.push_back(subscript.value);
    isInside &= subscript.value >= 0 && subscript.value < extent;
    if (!isInside)
      continue;
    corner.push_back(std::max<int64_t>(subscript.low, 0));
    box.push_back(std::min(subscript.high, extent - 1) - corner.back() + 1);
  }
  if (!isInside)
    return evaluator.reportOutside(statement.tensor, position,
                                   statement.location);

  auto offsetOf = [&](std::span<const int64_t> at) {
    return std::inner_product(at.begin(), at.end(), strides.begin(),
                              int64_t(0));
  };
  constexpr size_t maxWrites = 1 << 20;
  int64_t target = offsetOf(position), candidates = countElements(box);
  if (candidates > 1 && writes.size() + candidates > maxWrites)
    isUnsure = true;
  if (candidates == 1 || isUnsure)
    return writes.push_back({target, value, /*isMade=*/true, /*isSure=*/true});
  for (int64_t candidate = 0; candidate < candidates; ++candidate) {
    int64_t element = offsetOf(corner) + offsetOf(positionOf(box, candidate));
    writes.push_back({element, value, element == target, /*isSure=*/false});
  }
}

void ScatterTable::apply(const Write &write) {
  if (execution.hasFailed())
    return;
  std::unique_ptr<Page> &page = pages[write.element / pageSize];
  if (!page) {
    static const size_t maxPages = hostMemoryBytes() / 2 / sizeof(Page);
    if (pages.size() <= maxPages)
      page.reset(new (std::nothrow) Page());
    if (!page)
      return execution.fail("the host has no room for the writes to '" +
                            execution.kernel.tensors[statement.tensor].name +
                            "'");
  }
  Partial &cell = (*page)[write.element % pageSize];

  if (statement.kind != Statement::Kind::Assign) {
    Value term = write.value, none = Value::zero();
    if (!write.isSure)
      term = write.isMade ? hull(adder.type, term, none)
                          : hull(adder.type, none, term);
    return adder.append(cell, adder.single(term));
  }

  // The last write wins here, but on a device any one may.
  Value value = cast(adder.type, stored, write.value);
  if (cell.count++ == 0)
    cell.total = write.isSure
                     ? value
                     : oldValue(state, positionOf(state.shape, write.element));
  if (!execution.tracksErrors)
    cell.total = value;
  else if (write.isMade)
    cell.total = hull(stored, value, cell.total);
  else
    cell.total = hull(stored, cell.total, value);
}

Value ScatterTable::finalValue(Value old, const Partial &cell) const {
  if (statement.kind != Statement::Kind::Assign)
    return addToElement(adder, stored, old, cell);
  return cell.count ? cell.total : old;
}

void ScatterTable::read(std::span<const int64_t> position, int count,
                        Batch &out) const {
  Position at(position.begin(), position.end());
  int64_t element =
      std::inner_product(at.begin(), at.end(), strides.begin(), int64_t(0));
  out.reset();
  for (int lane = 0; lane < count; ++lane, ++element) {
    Value value = oldValue(state, at);
    if (auto page = pages.find(element / pageSize); page != pages.end())
      value = finalValue(value, (*page->second)[element % pageSize]);
    out.set(lane, isUnsure ? forget(stored, value) : value);
    if (!at.empty())
      ++at.back();
  }
}
