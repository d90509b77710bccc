//===- Rows.h - What the ein passes ask the heuristic -----------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each question is about a stage with no contraction, and is answered from the
// schedule that the stage would get.
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_SCHEDULE_ROWS_H
#define HEDDLE_SCHEDULE_ROWS_H

#include "heddle/Analysis/Sweeps.h"
#include "heddle/Schedule/Architecture.h"

namespace heddle {

/// Whether \p stage has enough rows, or short enough ones, for a block or a
/// cluster to do all the work of each.
bool canKeepRowsTogether(ein::StageOp stage, const Architecture &architecture);

/// Whether each row is read once, and stays in registers for every sweep.
bool holdsRowsOnChip(ein::StageOp stage, const Architecture &architecture);

/// Among how many blocks the reductions of \p stage should be divided.
int64_t partsFor(ein::StageOp stage, const Architecture &architecture);

/// The length of the segments into which the scan of \p stage should be cut, so
/// that blocks share it; 0 if there are enough rows.
int64_t segmentFor(ein::StageOp stage, const Architecture &architecture);

} // namespace heddle

#endif // HEDDLE_SCHEDULE_ROWS_H
