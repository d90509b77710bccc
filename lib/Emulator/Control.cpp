//===- Control.cpp - Branches, barriers and fences ------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Machine.h"

using namespace heddle;
using namespace heddle::emu;
using Kind = Operand::Kind;

static unsigned firstLane(const Warp &warp) {
  return std::countr_zero(warp.active);
}

//===----------------------------------------------------------------------===//
// Barriers
//===----------------------------------------------------------------------===//

/// Adds a warp to the use of \p barrier that is under way, or starts the next.
static std::shared_ptr<Rendezvous> arrive(WarpState &state,
                                          std::shared_ptr<Rendezvous> &barrier,
                                          unsigned expected, bool releases) {
  if (!barrier || barrier->isOver)
    barrier = std::make_shared<Rendezvous>(Rendezvous{0, expected});
  if (barrier->expected != expected)
    state.warp.fail(concat("a barrier is used for ", expected,
                           " threads and for ", barrier->expected, " at once"));
  if (releases)
    state.publish(state.warp.active, barrier->clock);
  barrier->arrived += laneCount;
  return barrier;
}

/// Whether all have come, of a barrier that counts \p liveWarps by default.
static bool isOver(Rendezvous &use, unsigned liveWarps) {
  return use.isOver |=
         use.arrived >= (use.expected ? use.expected : liveWarps * laneCount);
}

static void await(WarpState &state, const std::shared_ptr<Rendezvous> &use,
                  const std::string &name,
                  const std::function<unsigned()> &liveWarps,
                  const std::function<void()> &then) {
  state.wait(
      [&state, use, liveWarps, then] {
        if (!isOver(*use, liveWarps()))
          return false;
        state.clock.join(use->clock);
        then();
        return true;
      },
      [=] {
        return concat(name, ", where ", use->arrived, " of ",
                      use->expected ? use->expected : liveWarps() * laneCount,
                      " threads have arrived");
      });
}

static void decodeClusterBarrier(Decoder &decoder) {
  bool isWait = decoder.requireOneOf({"arrive", "wait"});
  bool releases = decoder.acceptOneOf({"relaxed", "release", "acquire"}) != 0u;
  decoder.defineCollective(Category::Synchronization, [=](Warp &warp) {
    WarpState &state = *warp.state;
    auto liveWarps = [&machine = state.machine] {
      unsigned count = 0;
      for (const Block &block : machine.blocks)
        count += block.liveWarps;
      return count;
    };
    if (isWait != bool(state.clusterArrival))
      return warp.fail("a warp must arrive at the cluster's barrier, and wait "
                       "for it, in turns");
    if (isWait)
      return await(state, std::exchange(state.clusterArrival, nullptr),
                   "the cluster's barrier", liveWarps, [] {});
    // A relaxed arrival still publishes the mbarriers that a fence has covered.
    state.clusterArrival = arrive(state, state.machine.clusterBarrier, 0,
                                  releases || state.hasFencedMbarriers);
    isOver(*state.clusterArrival, liveWarps());
  });
}

/// The use of a block's barrier that the warp joins; null after a report.
static std::shared_ptr<Rendezvous> arriveAtNamed(Warp &warp, Slot name,
                                                 Slot count) {
  WarpState &state = *warp.state;
  uint32_t number = warp[name][firstLane(warp)],
           threads = warp[count][firstLane(warp)];
  if (number >= state.block.barriers.size() || threads % laneCount) {
    warp.fail(
        concat("there is no barrier ", number, " for ", threads, " threads"));
    return nullptr;
  }
  std::shared_ptr<Rendezvous> use =
      arrive(state, state.block.barriers[number], threads, /*releases=*/true);
  isOver(*use, state.block.liveWarps);
  return use;
}

static void awaitNamed(Warp &warp, Slot name,
                       const std::shared_ptr<Rendezvous> &use,
                       const std::function<void()> &then) {
  await(
      *warp.state, use,
      concat("barrier ", uint32_t(warp[name][firstLane(warp)])),
      [&block = warp.state->block] { return block.liveWarps; }, then);
}

static void decodeReducingBarrier(Decoder &decoder) {
  unsigned operation = decoder.requireOneOf({"popc", "and", "or"});
  decoder.type();
  Slot result = decoder.destination(), name = decoder.source(),
       count = zeroSlot;
  Operand vote = decoder.operand(Kind::Value);
  if (decoder.hasOperand())
    count = std::exchange(vote, decoder.operand(Kind::Value)).slots.front();
  decoder.defineCollective(Category::Synchronization, [=](Warp &warp) {
    std::shared_ptr<Rendezvous> use = arriveAtNamed(warp, name, count);
    if (!use)
      return;
    warp.forEachLane([&](unsigned lane) {
      ++use->votes[(warp[vote.slots.front()][lane] & 1) ^ vote.isNegated];
    });
    awaitNamed(warp, name, use, [=, &warp] {
      auto [noes, ayes] = use->votes;
      warp[result].fill(
          std::array<unsigned, 3>{ayes, noes == 0, ayes != 0}[operation]);
    });
  });
}

static void decodeBarrier(Decoder &decoder) {
  decoder.accept("aligned");
  if (decoder.accept("cluster"))
    return decodeClusterBarrier(decoder);
  if (decoder.accept("warp")) {
    decoder.require("sync");
    Slot members = decoder.source();
    return decoder.defineCollective(Category::Synchronization, [=](Warp &warp) {
      if (warp.live & ~warp[members][firstLane(warp)])
        return warp.fail("the emulator synchronises only whole warps");
      warp.state->publish(warp.active, warp.state->clock);
    });
  }

  decoder.accept("cta");
  if (decoder.accept("red"))
    return decodeReducingBarrier(decoder);
  bool waits = decoder.requireOneOf({"arrive", "sync"});
  Slot name = decoder.source(),
       count = decoder.hasOperand() || !waits ? decoder.source() : zeroSlot;
  decoder.defineCollective(Category::Synchronization, [=](Warp &warp) {
    if (std::shared_ptr<Rendezvous> use = arriveAtNamed(warp, name, count);
        use && waits)
      awaitNamed(warp, name, use, [] {});
  });
}

//===----------------------------------------------------------------------===//
// Mbarriers
//===----------------------------------------------------------------------===//

void Mbarrier::advance() {
  if (pendingArrivals || pendingBytes)
    return;
  published.join(gathering);
  published.see(agent, 1, ++phase);
  pendingArrivals = arrivals;
}

static void decodeMbarrierInit(Decoder &decoder, bool invalidates) {
  Operand address = decoder.operand(Kind::Address);
  Slot count = invalidates ? zeroSlot : decoder.source();
  decoder.define(Category::Synchronization, [=](Warp &warp) {
    WarpState &state = *warp.state;
    warp.forEachLane([&](unsigned lane) {
      std::optional<SharedPlace> place = state.findShared(
          addressOf(warp, address, lane), 8, 8, Direction::Write);
      if (!place ||
          !state.touch(*place, 8, state.stamp(Direction::Write, lane), lane))
        return;
      // Waiters and copies point at it, so an invalid one stays, with no count.
      int64_t arrivals = uint32_t(warp[count][lane]);
      place->block->mbarriers[place->offset] = {state.machine.addAgents(1),
                                                arrivals, arrivals};
    });
  });
}

static void decodeMbarrierArrive(Decoder &decoder, Space space, bool arrives) {
  bool expectsBytes = decoder.accept("expect_tx");
  bool releases = !decoder.accept("relaxed");
  Slot token = arrives ? decoder.destination() : sinkSlot;
  Operand address = decoder.operand(Kind::Address);
  std::optional<Slot> amount;
  if (expectsBytes || decoder.hasOperand())
    amount = decoder.source();
  decoder.expect(arrives || expectsBytes);
  decoder.define(Category::Synchronization, [=](Warp &warp) {
    warp.forEachLane([&](unsigned lane) {
      Mbarrier *mbarrier =
          warp.state->findMbarrier(space, addressOf(warp, address, lane), lane);
      if (!mbarrier)
        return;
      int64_t count = amount ? uint32_t(warp[*amount][lane]) : 1;
      if (expectsBytes)
        mbarrier->pendingBytes += std::exchange(count, arrives);
      if (count > mbarrier->pendingArrivals)
        return warp.fail(concat("an mbarrier gets more than the ",
                                mbarrier->arrivals, " arrivals of its phase"));
      if (arrives && releases)
        warp.state->publish(1u << lane, mbarrier->gathering);
      warp[token][lane] = mbarrier->phase;
      mbarrier->pendingArrivals -= count;
      mbarrier->advance();
    });
  });
}

/// `try_wait` may suspend a thread for a while. Here that is for as long as it
/// takes, so that a wait which can never end shows as a deadlock.
static void decodeMbarrierWait(Decoder &decoder, Space space, bool suspends) {
  decoder.accept("parity");
  bool acquires = !decoder.accept("relaxed");
  Slot result = decoder.destination();
  Operand address = decoder.operand(Kind::Address);
  Slot phase = decoder.source();
  if (suspends && decoder.hasOperand())
    decoder.source();
  decoder.define(Category::Synchronization, [=](Warp &warp) {
    std::vector<std::tuple<const Mbarrier *, uint32_t, uint64_t>> awaited;
    auto hasEnded = [](const auto &wait) {
      return (std::get<0>(wait)->phase ^ std::get<1>(wait)) & 1;
    };
    warp.forEachLane([&](unsigned lane) {
      uint64_t at = addressOf(warp, address, lane);
      std::tuple wait(warp.state->findMbarrier(space, at, lane),
                      uint32_t(warp[phase][lane] & 1),
                      uint32_t(at) - firstSharedAddress);
      if (!std::get<0>(wait))
        return;
      warp[result][lane] = suspends || hasEnded(wait);
      if (warp[result][lane] && (awaited.empty() || awaited.back() != wait))
        awaited.push_back(wait);
    });
    warp.state->wait(
        [=, &clock = warp.state->clock] {
          if (!std::ranges::all_of(awaited, hasEnded))
            return false;
          for (const auto &wait : awaited)
            if (acquires)
              clock.join(std::get<0>(wait)->published);
          return true;
        },
        [=] {
          auto [mbarrier, parity, offset] =
              *std::ranges::find_if_not(awaited, hasEnded);
          return concat("phase ", mbarrier->phase,
                        " of the mbarrier at offset ", offset, ", which lacks ",
                        mbarrier->pendingArrivals, " of ", mbarrier->arrivals,
                        " arrivals and ", mbarrier->pendingBytes, " bytes");
        });
  });
}

static void decodeMbarrier(Decoder &decoder) {
  Space space = decoder.space();
  decoder.require("b64");
  decoder.acceptOneOf({"acquire", "release"});
  decoder.acceptOneOf({"cta", "cluster"});
  if (std::optional<unsigned> invalidates =
          decoder.acceptOneOf({"init", "inval"}))
    decodeMbarrierInit(decoder, *invalidates);
  else if (std::optional<unsigned> suspends =
               decoder.acceptOneOf({"test_wait", "try_wait"}))
    decodeMbarrierWait(decoder, space, *suspends);
  else
    decodeMbarrierArrive(decoder, space, decoder.accept("arrive"));
}

//===----------------------------------------------------------------------===//
// The rest
//===----------------------------------------------------------------------===//

static void decodeFence(Decoder &decoder) {
  bool isForMbarriers = decoder.accept("mbarrier_init"),
       isProxy = decoder.accept("proxy");
  if (isProxy)
    decoder.require("async");
  bool coversShared = decoder.space() != Space::Global;
  decoder.acceptOneOf({"sc", "acq_rel", "acquire", "release"});
  decoder.acceptOneOf({"cta", "cluster", "gpu", "gl", "sys"});
  decoder.define(Category::Synchronization, [=](Warp &warp) {
    WarpState &state = *warp.state;
    state.hasFencedMbarriers |= isForMbarriers;
    if (isForMbarriers || (isProxy && coversShared))
      state.clock.fence(state.firstAgent, warp.active, state.time++);
  });
}

void emu::decodeControl(Decoder &decoder) {
  std::string_view name = decoder.name();
  if (name == "bra") {
    decoder.accept("uni");
    size_t target = decoder.operand(Kind::Label).number;
    decoder.define(Category::Control,
                   [=](Warp &warp) { warp.state->jump(target); });
  } else if (name == "ret" || name == "exit") {
    decoder.define(Category::Control, [](Warp &warp) { warp.state->exit(); });
  } else if (name == "trap") {
    decoder.define(Category::Control,
                   [](Warp &warp) { warp.fail("the kernel trapped"); });
  } else if (name == "bar" || name == "barrier") {
    decodeBarrier(decoder);
  } else if (name == "mbarrier") {
    decodeMbarrier(decoder);
  } else if (name == "fence" || name == "membar") {
    decodeFence(decoder);
  } else if (name == "setmaxnreg") {
    decoder.requireOneOf({"inc", "dec"});
    for (std::string_view word : {"sync", "aligned", "u32"})
      decoder.require(word);
    int64_t registers = decoder.immediate();
    decoder.expect(registers >= 24 && registers <= 256 && registers % 8 == 0);
    decoder.defineCollective(Category::Control, [](Warp &) {});
  } else if (name == "nanosleep") {
    decoder.require("u32");
    decoder.source();
    decoder.define(Category::Control, [](Warp &) {});
  }
}
