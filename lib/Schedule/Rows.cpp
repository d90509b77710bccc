//===- Rows.cpp - What the ein passes ask the heuristic -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "heddle/Schedule/Rows.h"

#include "Distribution.h"

using namespace mlir;
using namespace heddle;

/// A second launch takes about as long as this many steps of a block.
constexpr int64_t stepsPerLaunch = 8;

bool heddle::canKeepRowsTogether(ein::StageOp stage,
                                 const Architecture &architecture) {
  Distribution distribution(stage, architecture);
  int64_t spare = distribution.allowsCluster()
                      ? architecture.blocksPerCluster / distribution.cluster
                      : 1;
  return !distribution.isRagged &&
         (distribution.typicalBlocks() * spare >= 2 * architecture.processors ||
          distribution.typicalSteps() <= stepsPerLaunch * spare);
}

bool heddle::holdsRowsOnChip(ein::StageOp stage,
                             const Architecture &architecture) {
  return Distribution(stage, architecture).isResident();
}

/// How many times more blocks it would take to keep the device busy.
static int64_t shortageOf(const Distribution &distribution,
                          const Architecture &architecture) {
  int64_t resident = architecture.processors * architecture.warpsPerProcessor *
                     warpSize / std::max(distribution.threads(), 2 * warpSize);
  if (distribution.typicalSteps() <= stepsPerLaunch ||
      2 * distribution.typicalBlocks() > resident)
    return 1;
  return std::min(4 * resident * distribution.cluster /
                      distribution.typicalBlocks(),
                  distribution.typicalSteps() * distribution.cluster);
}

int64_t heddle::partsFor(ein::StageOp stage, const Architecture &architecture) {
  Distribution distribution(stage, architecture);
  if (distribution.isRagged)
    return 1;
  return llvm::bit_floor(uint64_t(shortageOf(distribution, architecture)));
}

int64_t heddle::segmentFor(ein::StageOp stage,
                           const Architecture &architecture) {
  Distribution distribution(stage, architecture);
  // Segments read their terms twice, so half of the bandwidth is enough.
  if (distribution.typicalBlocks() >= architecture.processors ||
      shortageOf(distribution, architecture) == 1)
    return 0;
  return distribution.segmentLength();
}
