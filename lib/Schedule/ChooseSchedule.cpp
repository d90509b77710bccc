//===- ChooseSchedule.cpp - Give every stage a schedule -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planners.h"
#include "heddle/Analysis/Integers.h"
#include "heddle/Analysis/Sweeps.h"
#include "heddle/Schedule/Passes.h"

#include <set>

using namespace mlir;
using namespace heddle;

namespace heddle {
#define GEN_PASS_DEF_CHOOSESCHEDULEPASS
#include "heddle/Schedule/Passes.h.inc"
} // namespace heddle

static Planned plan(ein::StageOp stage, const Schedule &request,
                    const Architecture &architecture) {
  if (std::optional<Planned> planned =
          planContraction(stage, request, architecture))
    return *planned;
  return planSweeps(stage, request, architecture);
}

/// Blames the first directive without which the stage has a schedule, and
/// offers what the search then chooses in its place.
static void reportRefusal(ein::StageOp stage, const Schedule &request,
                          const Refusal &refusal,
                          const Architecture &architecture) {
  auto kernel = stage->getParentOfType<ein::KernelOp>();
  SmallVector<std::string> given = request.keys(), suspects = refusal.suspects;
  llvm::erase_if(suspects, [&](const std::string &key) {
    return !llvm::is_contained(given, key);
  });
  suspects.append(given);
  auto report = [&](StringRef key, const Planned &other,
                    ArrayRef<std::string> changed) {
    InFlightDiagnostic error = emitError(kernel.locateDirective(key))
                               << refusal.reason << "; ";
    llvm::interleave(
        changed, error,
        [&](const std::string &key) {
          std::string text = std::get<Schedule>(other).spell(key);
          error << (text.empty() ? "no `" + key + "`" : "`" + text + "`");
        },
        " with ");
    error << " would work";
  };

  for (const std::string &key : suspects)
    if (Planned other = plan(stage, request.without(key), architecture);
        std::holds_alternative<Schedule>(other))
      return report(key, other, key);
  Schedule rest = request;
  SetVector<std::string, SmallVector<std::string>, std::set<std::string>>
      dropped;
  for (const std::string &key : suspects) {
    rest = rest.without(key);
    dropped.insert(key);
    if (Planned other = plan(stage, rest, architecture);
        std::holds_alternative<Schedule>(other))
      return report(suspects.front(), other, dropped.getArrayRef());
  }
  emitError(stage.getLoc()) << refusal.reason;
}

/// Reports each part of \p request that none of the \p chosen schedules has a
/// use for. To ask for nothing, as `prefetch 1` does, is always honoured.
static LogicalResult checkAllHonoured(ein::KernelOp kernel,
                                      const Schedule &request,
                                      ArrayRef<Schedule> chosen) {
  bool isHonoured = true;
  auto refuse = [&](const Twine &key) {
    isHonoured = false;
    return emitError(kernel.locateDirective(key));
  };
  const Schedule *contraction = llvm::find_if(
      chosen, [](const Schedule &schedule) { return schedule.mma; });
  bool hasContraction = contraction != chosen.end();

  for (auto [key, field] : {std::pair("tile", &Schedule::tile),
                            {"registers", &Schedule::registers},
                            {"warps", &Schedule::warps}})
    for (ein::ExtentAttr extent : request.*field) {
      if (extent.getValue() == 1 ||
          llvm::any_of(chosen, [&, field = field](const Schedule &schedule) {
            return llvm::is_contained(schedule.*field, extent);
          }))
        continue;
      InFlightDiagnostic error = refuse(key);
      if (hasContraction)
        error << "a contraction takes `" << key << "` for only "
              << contraction->spell(key).substr(strlen(key) + 1)
              << " or the like";
      else
        error << "no statement can share '" << extent.getIndex()
              << "' among its threads that way";
      error << "; `" << extent.getIndex() << " = 1` would work";
    }

  for (ein::StagingAttr asked : request.shared)
    if (asked.getArrangement() != ein::Arrangement::None &&
        llvm::none_of(chosen, [&](const Schedule &schedule) {
          return llvm::any_of(schedule.shared, [&](ein::StagingAttr staging) {
            return staging.getTensor() == asked.getTensor();
          });
        }))
      refuse(keyOf(asked))
          << "'" << asked.getTensor()
          << "' is neither an operand of a contraction, with a tile of its "
             "own, nor a row that one tile holds for several reductions; "
             "leaving it out would work";

  auto isUnused = [&](auto field) {
    return llvm::none_of(chosen, [&](const Schedule &schedule) {
      return schedule.*field == request.*field;
    });
  };
  if (request.cluster > 1 && isUnused(&Schedule::cluster))
    refuse("cluster") << "`cluster` applies to a reduction that is no "
                         "contraction or scan, and whose range is the same for "
                         "a whole tile; `cluster 1` would work";
  if (request.stream == true && isUnused(&Schedule::stream))
    refuse("stream") << "`stream` applies to a statement with no contraction; "
                        "`stream off` would work";

  if (hasContraction)
    return success(isHonoured);
  for (auto [key, isAsked, neutral] :
       {std::tuple("prefetch", request.prefetch > 1, "1"),
        {"reorder", request.reorder == true, "off"},
        {"mma", request.mma > ein::Mma::None, "none"},
        {"copy", request.copy > ein::Copy::Registers, "registers"},
        {"group", request.group > 1, "1"}})
    if (isAsked)
      refuse(key)
          << "`" << key
          << "` applies to a contraction: a reduction in which no read varies "
             "with both of two indices of the result; `"
          << key << " " << neutral << "` would work";
  return success(isHonoured);
}

/// The schedule of \p stage, with each axis under all of its names.
static Schedule spellOut(ein::StageOp stage) {
  Schedule schedule(stage.getScheduleAttr());
  if (schedule.mma)
    return schedule;
  IndexUses uses;
  for (const StageAxis &axis : findAxes(stage, findSweeps(stage, uses)))
    for (Schedule::Extents *extents :
         {&schedule.tile, &schedule.registers, &schedule.warps})
      if (std::optional<int64_t> value = lookup(*extents, axis.names.front()))
        for (StringRef name : llvm::drop_begin(axis.names))
          extents->push_back(
              ein::ExtentAttr::get(stage.getContext(), name, *value));
  return schedule;
}

/// Points out each long reduction that is left to a single thread.
static void remarkOnSerialReductions(ein::StageOp stage) {
  constexpr int64_t shortLength = 64;
  IndexUses uses;
  IntegerAnalysis integers;
  SmallVector<Sweep> sweeps = findSweeps(stage, uses);
  stage.walk([&](ein::ReduceOp reduce) {
    auto isShort = [&](Value lower, Value upper) {
      return integers.typicalLengthOf(lower, upper) <= shortLength;
    };
    if (!reduce.getScan() &&
        llvm::none_of(sweeps,
                      [&](Sweep &sweep) { return sweep.op == reduce; }) &&
        !llvm::equal(reduce.getLower(), reduce.getUpper(), isShort))
      emitRemark(reduce.getLoc())
          << "one thread does all of the reduction over '"
          << reduce.getIndexName(0)
          << "', as it is inside a branch or another range; a `let` for it, "
             "with `store`, would share it out";
  });
}

namespace {
struct ChooseSchedule : heddle::impl::ChooseSchedulePassBase<ChooseSchedule> {
  void runOnOperation() override {
    ein::KernelOp kernel = getOperation();
    const Architecture *architecture = Architecture::of(kernel);
    if (!architecture)
      return signalPassFailure();

    Schedule request(kernel.getRequestAttr());
    SmallVector<Schedule, 1> chosen;
    for (auto stage : kernel.getOps<ein::StageOp>()) {
      if (!stage.getSchedule()) {
        Planned planned = plan(stage, request, *architecture);
        if (auto *refusal = std::get_if<Refusal>(&planned)) {
          reportRefusal(stage, request, *refusal, *architecture);
          return signalPassFailure();
        }
        stage.setScheduleAttr(
            std::get<Schedule>(planned).toAttr(&getContext()));
      }
      chosen.push_back(spellOut(stage));
      if (!chosen.back().mma)
        remarkOnSerialReductions(stage);
    }
    if (!chosen.empty() && failed(checkAllHonoured(kernel, request, chosen)))
      return signalPassFailure();
    kernel.removeRequestAttr();
  }
};
} // namespace
