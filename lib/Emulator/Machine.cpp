//===- Machine.cpp - Scheduling warps -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Warps take turns of random length. Within a warp, the lanes furthest behind
// run first and join others that they meet, and an instruction that needs the
// whole warp holds back those that come early.
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

#include <algorithm>

using namespace heddle;
using namespace heddle::emu;

std::string emu::describe(const Statement &statement) {
  return concat("`", statement.opcode, "` (PTX line ", statement.ptxLine,
                statement.source.empty() ? "" : ", from ", statement.source,
                ")");
}

static Error report(const Statement *statement, const std::string &message) {
  return makeError(statement && !statement->source.empty()
                       ? statement->source + ": error: "
                       : "",
                   message);
}

Result<Kernel> emu::decode(const Entry &entry) {
  Kernel kernel{&entry};
  for (const Statement &statement : entry.statements) {
    Decoder decoder(statement, entry);
    for (auto family : {decodeArithmetic, decodeConversion, decodeLaneExchange,
                        decodeWarpMatrix, decodeWarpgroupMatrix, decodeMemory,
                        decodeCopy, decodeControl})
      family(decoder);
    std::optional<Instruction> instruction = decoder.finish();
    if (!instruction)
      return report(&statement,
                    concat("unknown instruction `", statement.opcode,
                           "`, or unknown operands, at PTX line ",
                           statement.ptxLine));
    kernel.instructions.push_back(*std::move(instruction));
  }
  return kernel;
}

//===----------------------------------------------------------------------===//
// Setting up
//===----------------------------------------------------------------------===//

Machine::Machine(const LaunchContext &launch, int64_t cluster)
    : launch(launch),
      random(launch.options.seed * 0x9E3779B97F4A7C15 + cluster) {
  uint64_t sharedBytes = launch.kernel.entry->dynamicSharedAddress -
                         firstSharedAddress + launch.dynamicSharedBytes;
  for (unsigned rank = 0; rank < launch.clusterSize; ++rank)
    blocks.push_back({cluster * launch.clusterSize + rank, rank,
                      std::vector<uint8_t>(sharedBytes),
                      SharedHistory(sharedBytes)});
  for (Block &block : blocks)
    for (; block.liveWarps * laneCount < launch.threads; ++block.liveWarps)
      initialize(
          *warps.emplace_back(new WarpState{*this, block, block.liveWarps}));
}

static std::optional<uint64_t>
specialValue(std::string_view name, const WarpState &state, unsigned lane) {
  const LaunchContext &launch = state.machine.launch;
  const Block &block = state.block;
  uint64_t below = (uint64_t(1) << lane) - 1;
  const std::pair<std::string_view, uint64_t> values[] = {
      {"%tid", state.number * laneCount + lane},
      {"%ntid", launch.threads},
      {"%ctaid", block.number},
      {"%nctaid", launch.blocks},
      {"%laneid", lane},
      {"%warpid", state.number},
      {"%clusterid", block.number / launch.clusterSize},
      {"%nclusterid", launch.blocks / launch.clusterSize},
      {"%cluster_ctaid", block.rank},
      {"%cluster_nctaid", launch.clusterSize},
      {"%cluster_ctarank", block.rank},
      {"%cluster_nctarank", launch.clusterSize},
      {"%smid", block.number % launch.options.processors},
      {"%nsmid", launch.options.processors},
      {"%dynamic_smem_size", launch.dynamicSharedBytes},
      {"%lanemask_eq", below + 1},
      {"%lanemask_lt", below},
      {"%lanemask_le", 2 * below + 1},
      {"%lanemask_ge", ~below},
      {"%lanemask_gt", ~(2 * below + 1)}};
  // Grids have one dimension, so along the others a count is 1 and a place 0.
  for (auto [known, value] : values)
    if (name.substr(0, name.find('.')) == known)
      return !name.ends_with(".y") && !name.ends_with(".z")
                 ? value
                 : name.starts_with("%n") || name.starts_with("%cluster_n");
  return std::nullopt;
}

void Machine::initialize(WarpState &state) {
  const Entry &entry = *launch.kernel.entry;
  Warp &warp = state.warp;
  warp.state = &state;
  unsigned lanes =
      std::min(laneCount, launch.threads - state.number * laneCount);
  warp.live = allLanes >> (laneCount - lanes);
  state.strands.push_back({0, warp.live});
  state.firstAgent = addAgents(laneCount);
  state.wgmma.agent = addAgents(1);
  state.bulkStores.agent = addAgents(1);
  state.claims.resize(entry.slotNames.size());
  for (unsigned lane = 0; entry.localBytes && lane < lanes; ++lane)
    state.locals.push_back(Allocation::create(entry.localBytes));

  // A register that was never written must not pass for zero.
  Lanes junk;
  junk.fill(random());
  warp.registers.assign(entry.slotNames.size(), junk);
  warp[zeroSlot].fill(0);
  for (auto [slot, value] : entry.constants)
    warp[slot].fill(value);
  for (const auto &[slot, name] : entry.specials)
    for (unsigned lane = 0; lane < laneCount; ++lane) {
      std::optional<uint64_t> value = specialValue(name, state, lane);
      if (!value)
        return fail(nullptr, "unknown special register " + name);
      warp[slot][lane] = *value;
    }
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

void WarpState::wait(std::function<bool()> tryResume,
                     std::function<std::string()> describe) {
  if (tryResume())
    return;
  // Lanes whose guard was false go on.
  uint32_t others = strands[current].lanes & ~warp.active;
  size_t next = strands[current].next;
  strands[current] = {next, warp.active, std::move(tryResume),
                      std::move(describe), statement};
  if (others)
    strands.push_back({next, others});
}

void WarpState::jump(size_t target) {
  if (warp.active == strands[current].lanes) {
    strands[current].next = target;
    return;
  }
  strands[current].lanes &= ~warp.active;
  strands.push_back({target, warp.active});
}

void WarpState::exit() {
  strands[current].lanes &= ~warp.active;
  warp.live &= ~warp.active;
  block.liveWarps -= !warp.live;
}

bool Machine::selectStrand(WarpState &state) {
  std::vector<Strand> &strands = state.strands;
  for (Strand &strand : strands)
    if (strand.tryResume && strand.tryResume())
      strand = {strand.next, strand.lanes};
  for (auto first = strands.begin(); first != strands.end(); ++first)
    for (auto second = strands.begin(); second != first; ++second)
      if (first->next == second->next && !first->tryResume &&
          !second->tryResume)
        first->lanes |= std::exchange(second->lanes, 0);
  std::erase_if(strands, [](const Strand &strand) { return !strand.lanes; });

  const std::vector<Instruction> &code = launch.kernel.instructions;
  std::optional<size_t> best;
  for (size_t number = 0; number < strands.size(); ++number) {
    const Strand &strand = strands[number];
    bool isEarly = strand.next < code.size() &&
                   code[strand.next].isCollective &&
                   strand.lanes != state.warp.live;
    if (!strand.tryResume && !isEarly &&
        (!best || strand.next < strands[*best].next))
      best = number;
  }
  state.current = best.value_or(0);
  return best.has_value();
}

void Machine::step(WarpState &state) {
  Warp &warp = state.warp;
  Strand &strand = state.strands[state.current];
  warp.active = strand.lanes;
  if (strand.next == launch.kernel.instructions.size())
    return state.exit();
  const Instruction &instruction = launch.kernel.instructions[strand.next++];
  const Statement &statement = *(state.statement = instruction.statement);
  ++executed[size_t(instruction.category)];
  if (statement.guard) {
    uint32_t holds = 0;
    for (unsigned lane = 0; lane < laneCount; ++lane)
      holds |= uint32_t(warp[*statement.guard][lane] & 1) << lane;
    warp.active &= statement.isGuardNegated ? ~holds : holds;
    if (!warp.active)
      return;
  }
  if (state.hasFencedWgmma)
    for (Slot slot : instruction.touched)
      if (state.claims[slot] > state.wgmma.completed)
        return warp.fail(
            "register " + launch.kernel.entry->slotNames[slot] +
            " is used before the wait for the wgmma that holds it");
  instruction.action(warp);
}

bool Machine::runWarp(WarpState &state) {
  bool hasRun = false;
  for (uint64_t left = uint64_t(1) << random() % 10; left && !failure; --left) {
    bool isWhole = state.strands.size() == 1 && state.strands.front().lanes &&
                   !state.strands.front().tryResume;
    if (isWhole)
      state.current = 0;
    else if (!selectStrand(state))
      break;
    step(state);
    hasRun = true;
  }
  return hasRun;
}

void Machine::schedule(std::function<void()> completion) {
  if (flipCoin())
    completion();
  else
    completions.emplace(turn + (uint64_t(1) << random() % 12),
                        std::move(completion));
}

void Machine::completeDueWork(bool isStalled) {
  if (isStalled)
    turn = completions.begin()->first;
  while (!completions.empty() && completions.begin()->first <= turn)
    completions.extract(completions.begin()).mapped()();
}

Status Machine::run() {
  while (!failure && std::ranges::any_of(blocks, &Block::liveWarps)) {
    // From a random warp on, find one that can run.
    bool hasRun = false;
    size_t first = random();
    for (size_t tried = 0; tried < warps.size() && !hasRun; ++tried)
      hasRun = runWarp(*warps[(first % warps.size() + tried) % warps.size()]);
    ++turn;
    if (!hasRun && completions.empty())
      reportDeadlock();
    else
      completeDueWork(!hasRun);
  }
  return failure ? Status(*failure) : Status();
}

//===----------------------------------------------------------------------===//
// Reports
//===----------------------------------------------------------------------===//

void Machine::fail(const Statement *statement, const std::string &message) {
  if (!failure)
    failure = report(statement, message);
}

void Machine::reportDeadlock() {
  const Statement *first = nullptr;
  std::vector<std::pair<std::string, std::string>> waiters;
  for (const std::unique_ptr<WarpState> &state : warps)
    for (const Strand &strand : state->strands) {
      const Statement *statement =
          strand.tryResume ? strand.blockedAt
                           : launch.kernel.instructions[strand.next].statement;
      first = first ? first : statement;
      std::string what = concat(" of block ", state->block.number,
                                ": waiting at ", describe(*statement), " for ",
                                strand.tryResume ? strand.describeWait()
                                                 : "the rest of the warp");
      std::string who =
          concat(state->number, strand.lanes == state->warp.live
                                    ? ""
                                    : " (lanes " + hex(strand.lanes) + ")");
      auto same = std::ranges::find(
          waiters, what, &std::pair<std::string, std::string>::first);
      if (same == waiters.end())
        waiters.emplace_back(what, who);
      else
        same->second += ", " + who;
    }
  std::string message = "deadlock in " + launch.kernel.entry->name;
  for (const auto &[what, who] : waiters)
    message += concat("\n  warp ", who, what);
  fail(first, message);
}

void Machine::addCountersTo(EmulatorCounters &total) const {
  static constexpr std::array<const char *, categoryCount> names = {
      "integer",      "float",        "special",         "conversion",
      "move",         "control",      "shuffle",         "atomic",
      "global_load",  "global_store", "shared_load",     "shared_store",
      "other_memory", "async_copy",   "synchronization", "matrix"};
  total += counters;
  for (size_t category = 0; category < categoryCount; ++category)
    if (executed[category])
      total.instructions[names[category]] += executed[category];
}
