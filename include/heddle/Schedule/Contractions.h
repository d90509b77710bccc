//===- Contractions.h - Advice on contractions ------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The ein passes ask these of a stage with a contraction. The answers take no
// account of the user's schedule.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_SCHEDULE_CONTRACTIONS_H
#define HEDDLE_SCHEDULE_CONTRACTIONS_H

#include "heddle/Schedule/Architecture.h"

namespace heddle {

/// A multiple of every depth that the heuristic gives to a contraction's tile.
constexpr int64_t contractionGranule = 128;

/// Among how many blocks each tile's reduction should be divided.
int64_t contractionPartsFor(ein::StageOp stage,
                            const Architecture &architecture);

/// An operand that is worth a copy in the workspace.
struct Packing {
  mlir::Value operand;
  /// The index along which the copy should be contiguous.
  llvm::StringRef contiguous;
};

llvm::SmallVector<Packing> packingsFor(ein::StageOp stage,
                                       const Architecture &architecture);

} // namespace heddle

#endif // HEDDLE_SCHEDULE_CONTRACTIONS_H
