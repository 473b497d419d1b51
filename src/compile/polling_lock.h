#pragma once

#include "src/compile/waiting.h"

#include <atomic>
#include <chrono>
#include <thread>

namespace wick::compiler {

/// A mutex for state that one thread locks for every operator, and others hardly ever do. It takes a third of the time
/// of `std::mutex`, because unlocking wakes nobody: a thread that waits polls.
class PollingLock {
 public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) [[unlikely]]
      wait_for_other_thread([this] { wait(); });
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  /// The holder may be adding one kernel to a trace, or running a whole graph.
  [[gnu::noinline]] void wait() const {
    constexpr int kYieldsBeforeSleeping = 100;
    for (int polls = 0; is_held_.load(std::memory_order_relaxed); polls += polls < kYieldsBeforeSleeping ? 1 : 0) {
      if (polls < kYieldsBeforeSleeping) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(50));
      }
    }
  }

  std::atomic<bool> is_held_ = false;
};

}  // namespace wick::compiler
