//===- Passes.td - The pass that decides ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_SCHEDULE_PASSES_TD
#define HEDDLE_SCHEDULE_PASSES_TD

include "mlir/Pass/PassBase.td"

def ChooseSchedulePass : Pass<"ein-choose-schedule", "::heddle::ein::KernelOp"> {
  let summary = "Give every stage a complete schedule";
  let description = [{
    Keeps what the kernel's `request` asks for, and searches over what it leaves
    out for the cheapest schedule that the architecture can run. A directive
    that cannot be honoured, or that no stage has a use for, is an error at its
    line. A stage that has a schedule already keeps it.

    ```mlir
    ein.kernel "matmul" for "sm_80" request #ein.schedule<prefetch = 3> {
      ein.stage "C" ["i", "j"] to (%M, %N) {
    ```
    becomes
    ```mlir
      ein.stage "C" ["i", "j"] to (%M, %N) schedule #ein.schedule<
          tile = ["i" = 128, "j" = 128, "k" = 32], ..., prefetch = 3, mma = sync> {
    ```
  }];
}

#endif // HEDDLE_SCHEDULE_PASSES_TD
