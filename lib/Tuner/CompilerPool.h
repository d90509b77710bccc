//===- CompilerPool.h - Compiles candidates on several threads ------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef HEDDLE_LIB_TUNER_COMPILERPOOL_H
#define HEDDLE_LIB_TUNER_COMPILERPOOL_H

#include "heddle/Compiler/Compiler.h"
#include "heddle/Runtime/Kernel.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>

namespace heddle {

class CompilerPool {
public:
  struct Compiled {
    std::string schedule;
    /// Empty if it was refused, or if its PTX has been seen before.
    std::optional<Plan> plan;
  };

  CompilerPool(CompileRequest request, const Assembler &assembler)
      : request(std::move(request)), assembler(assembler) {}
  ~CompilerPool() { stop(); }

  /// On this thread. A repeat of earlier PTX is an error.
  Result<Plan> compile(const std::string &schedule);
  /// Starts on \p schedules, in order. Call it once.
  void start(std::vector<std::string> schedules);
  /// The earliest that is ready, or nothing after a short wait.
  std::optional<Compiled> take();
  /// Waits for those that have been begun, and begins no more.
  void stop();

private:
  void work();

  const CompileRequest request;
  const Assembler &assembler;
  std::vector<std::string> queue;
  std::vector<std::thread> threads;

  std::mutex mutex;
  std::condition_variable hasReady;
  size_t next = 0;
  std::set<std::string> seenPtx;
  /// By the place in `queue`.
  std::map<size_t, Compiled> ready;
};

} // namespace heddle

#endif // HEDDLE_LIB_TUNER_COMPILERPOOL_H
