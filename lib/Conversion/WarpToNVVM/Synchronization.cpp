//===- Synchronization.cpp - Barriers, lanes and roles --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace heddle;
using namespace heddle::warp;

static constexpr int64_t allLanes = -1;

static Value shuffleWord(Emitter &emitter, Value word, NVVM::ShflKind kind,
                         int64_t operand) {
  return NVVM::ShflOp::create(emitter, word.getType(), emitter.i32(allLanes),
                              word, emitter.i32(operand),
                              emitter.i32(warpSize - 1), kind, nullptr);
}

Value Emitter::threadId() {
  return NVVM::ThreadIdXOp::create(*this, getI32Type());
}

Value Emitter::warpId() {
  // Once for the launch, where the warp is sure to be converged.
  if (auto shuffles = launch().getOps<NVVM::ShflOp>();
      !shuffles.empty() && (*shuffles.begin()).getKind() == NVVM::ShflKind::idx)
    return *shuffles.begin();
  InsertionGuard guard(*this);
  setInsertionPointToStart(launch().getBody());
  return shuffleWord(*this, div(threadId(), warpSize), NVVM::ShflKind::idx, 0);
}

Value Emitter::exchange(Value value, int64_t mask) {
  Type type = value.getType(),
       whole = getIntegerType(type.getIntOrFloatBitWidth());
  Value bits = bitcast(value, whole), result = zero(whole);
  for (unsigned shift = 0; shift < type.getIntOrFloatBitWidth(); shift += 32) {
    Value word =
        shuffleWord(*this, convert(shiftRight(bits, shift), getI32Type()),
                    NVVM::ShflKind::bfly, mask);
    word = whole.isInteger(64) ? arith::ExtUIOp::create(*this, whole, word)
                               : convert(word, whole);
    result = bitXor(result, shiftLeft(word, shift));
  }
  return bitcast(result, type);
}

static void lowerBarrier(Emitter &emitter, BarrierOp barrier,
                         Parts<warp::BarrierOp>) {
  if (!barrier->getParentOfType<RolesOp>()) {
    NVVM::Barrier0Op::create(emitter);
    return;
  }
  int64_t threads =
      barrier->getParentOfType<tile::LaunchOp>().getWarps() * warpSize;
  NVVM::BarrierOp::create(emitter, Type(), emitter.i32(1), emitter.i32(threads),
                          nullptr, nullptr);
}

static Value mbarrierOf(Emitter &emitter, auto op, auto parts) {
  return mbarrierAt(emitter, parts.getMbarriers().front(),
                    op.getMbarriers().getType(), parts.getPosition().front());
}

static void lowerMbarrierWait(Emitter &emitter, MbarrierWaitOp wait,
                              Parts<MbarrierWaitOp> parts) {
  Value mbarrier = mbarrierOf(emitter, wait, parts);
  Value lap = emitter.div(parts.getPosition().front(),
                          wait.getMbarriers().getType().getStages());
  Value parity = emitter.bitAnd(emitter.convert(lap, emitter.getI32Type()), 1);
  auto spin = scf::WhileOp::create(emitter, TypeRange(), ValueRange());
  emitter.createBlock(&spin.getBefore());
  Value isOver = NVVM::MBarrierTryWaitOp::create(emitter, emitter.getI1Type(),
                                                 mbarrier, parity, Value());
  scf::ConditionOp::create(emitter, emitter.equal(isOver, 0), ValueRange());
  emitter.createBlock(&spin.getAfter());
  scf::YieldOp::create(emitter);
}

static void lowerMbarrierArrive(Emitter &emitter, MbarrierArriveOp arrive,
                                Parts<MbarrierArriveOp> parts) {
  // The first lane speaks for the warp, once all lanes are done.
  NVVM::SyncWarpOp::create(emitter, emitter.i32(allLanes));
  Value isFirst = emitter.equal(emitter.rem(emitter.threadId(), warpSize), 0);
  emitter.instruction("@$0 mbarrier.arrive.shared::cta.b64 _, [$1];", {},
                      {isFirst, mbarrierOf(emitter, arrive, parts)});
}

void heddle::addSynchronizationLowerings(Lowerings &lowerings) {
  lowerings.add<BarrierOp>(lowerBarrier);
  lowerings.add<ClusterBarrierOp>(
      [](Emitter &emitter, ClusterBarrierOp barrier, auto) {
        if (barrier.getRelaxed())
          NVVM::ClusterArriveRelaxedOp::create(emitter, emitter.getUnitAttr());
        else
          NVVM::ClusterArriveOp::create(emitter, emitter.getUnitAttr());
        NVVM::ClusterWaitOp::create(emitter, emitter.getUnitAttr());
      });
  lowerings.add<MbarrierWaitOp>(lowerMbarrierWait);
  lowerings.add<MbarrierArriveOp>(lowerMbarrierArrive);
  lowerings.add<MbarrierExpectOp>(
      [](Emitter &emitter, MbarrierExpectOp expect, auto parts) {
        NVVM::MBarrierArriveExpectTxOp::create(
            emitter, emitter.getI64Type(), mbarrierOf(emitter, expect, parts),
            emitter.i32(expect.getBytes()), NVVM::MemScopeKind::CTA,
            /*relaxed=*/false, Value());
      });
  lowerings.add<CommitOp>([](Emitter &emitter, CommitOp, auto) {
    NVVM::CpAsyncCommitGroupOp::create(emitter);
  });
  lowerings.add<WaitCopiesOp>([](Emitter &emitter, WaitCopiesOp wait, auto) {
    NVVM::CpAsyncWaitGroupOp::create(emitter, wait.getPending());
  });
  lowerings.add<ProxyFenceOp>([](Emitter &emitter, ProxyFenceOp, auto) {
    NVVM::FenceProxyOp::create(
        emitter, NVVM::ProxyKind::async_shared,
        emitter.getAttr<NVVM::SharedSpaceAttr>(NVVM::SharedSpace::shared_cta));
  });
}

void heddle::lowerRoles(RolesOp roles) {
  Emitter emitter(roles);
  int64_t consumerWarps = roles->getParentOfType<tile::LaunchOp>().getWarps();
  auto splice = [&](Region &role) {
    emitter.getInsertionBlock()->getOperations().splice(
        emitter.getInsertionPoint(), role.front().getOperations());
  };
  auto branch =
      scf::IfOp::create(emitter, emitter.less(emitter.warpId(), consumerWarps),
                        /*withElseRegion=*/true);

  emitter.setInsertionPointToStart(branch.thenBlock());
  if (roles.getRegisters())
    NVVM::SetMaxRegisterOp::create(emitter, *roles.getRegisters(),
                                   NVVM::SetMaxRegisterAction::increase);
  splice(roles.getConsumer());

  emitter.setInsertionPointToStart(branch.elseBlock());
  if (roles.getRegisters())
    NVVM::SetMaxRegisterOp::create(emitter, tile::producerRegisters,
                                   NVVM::SetMaxRegisterAction::decrease);
  emitter.when(emitter.equal(emitter.warpId(), consumerWarps), [&] {
    emitter.when(
        NVVM::ElectSyncOp::create(emitter, emitter.getI1Type(), Value()),
        [&] { splice(roles.getProducer()); });
  });
  roles.erase();
}
