//===- Rings.h - What the passes ask about rings --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TRANSFORMS_WARP_RINGS_H
#define HEDDLE_LIB_TRANSFORMS_WARP_RINGS_H

#include "Warp/Warp.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace heddle::warp {

inline ein::ScheduleAttr scheduleOf(mlir::Operation *op) {
  return op->getParentOfType<tile::LaunchOp>().getSchedule();
}

/// The ops of type \p OpT that take \p ring, or a buffer of it.
template <typename OpT>
llvm::SmallVector<OpT> usersOf(RingOp ring) {
  llvm::SmallVector<OpT> users;
  auto isOfRing = [&](mlir::Value value) {
    auto slot = value.getDefiningOp<SlotOp>();
    return (slot ? slot.getRing() : value) == ring.getResult();
  };
  ring->getParentOp()->walk([&](OpT op) {
    if (llvm::any_of(op->getOperands(), isOfRing))
      users.push_back(op);
  });
  return users;
}

inline bool isFilledByTma(RingOp ring) {
  return !usersOf<CopyTmaOp>(ring).empty();
}

/// A loop that goes round a ring, one position for each step.
struct RingLoop {
  /// Nothing, unless \p loop has each of the four steps once, at its top level.
  static std::optional<RingLoop> match(mlir::scf::ForOp loop);

  /// The writes and copies to the ring, in order.
  llvm::SmallVector<mlir::Operation *> fills() const;

  mlir::scf::ForOp loop;
  RingOp ring;
  AcquireOp acquire;
  PublishOp publish;
  WaitOp wait;
  ReleaseOp release;
};

/// Makes \p loop carry more values, which start as \p inits and go on as
/// \p yields. The old loop is erased.
mlir::scf::ForOp addCarriedValues(mlir::scf::ForOp loop, mlir::ValueRange inits,
                                  mlir::ValueRange yields);

/// Erases the ops under \p root that nothing needs any more.
void eraseDeadOps(mlir::Operation *root);

} // namespace heddle::warp

#endif // HEDDLE_LIB_TRANSFORMS_WARP_RINGS_H
