//===- ChooseSchedule.cpp - Give every stage a schedule -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Planners.h"
#include "heddle/Analysis/Integers.h"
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
  return planPointwise(stage, request);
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
        error << "without a contraction, only `tile` applies, and only to a "
                 "result's indices";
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
          << "' is no operand of a contraction, or shares its tile with a "
             "tensor "
             "that has a directive already; leaving it out would work";

  if (hasContraction)
    return success(isHonoured);
  for (auto [key, isAsked, neutral] :
       {std::tuple("prefetch", request.prefetch > 1, "1"),
        {"reorder", request.reorder == true, "off"},
        {"mma", request.mma > ein::Mma::None, "none"},
        {"copy", request.copy > ein::Copy::Registers, "registers"},
        {"group", request.group > 1, "1"},
        {"occupancy", request.occupancy > 1, "1"}})
    if (isAsked)
      refuse(key)
          << "`" << key
          << "` applies to a contraction: a reduction in which no read varies "
             "with both of two indices of the result; `"
          << key << " " << neutral << "` would work";
  return success(isHonoured);
}

/// Whether a thread loses little by doing all of \p reduce itself.
static bool isShort(ein::ReduceOp reduce) {
  return llvm::all_of(reduce.getUpper(), [](Value upper) {
    return IntegerAnalysis().typicalValueOf(upper) <= 64;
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
      chosen.emplace_back(stage.getScheduleAttr());
      if (!chosen.back().mma &&
          stage
              .walk([&](ein::ReduceOp reduce) {
                return WalkResult(success(isShort(reduce)));
              })
              .wasInterrupted())
        emitRemark(stage.getLoc())
            << "each element of '" << stage.getName()
            << "' is reduced by one thread, as its reduction is no contraction";
    }
    if (!chosen.empty() && failed(checkAllHonoured(kernel, request, chosen)))
      return signalPassFailure();
    kernel.removeRequestAttr();
  }
};
} // namespace
