#pragma once

#include "src/compile/waiting.h"
#include "src/core/fork_safe_mutex.h"

#include <unistd.h>

#include <memory>

// A child process must be able to call a compiled function whatever the parent's other threads were doing in it.

namespace wick::compiler {

/// One lock for the caches, budgets and counts of all compiled functions. It is held only briefly, and never while a
/// kernel runs or a tensor is freed.
[[nodiscard]] inline std::unique_lock<std::mutex> lock_bookkeeping() {
  struct Bookkeeping;
  return std::unique_lock(fork_safe_mutex<Bookkeeping>());
}

/// State that a thread may keep locked for a long time. After a fork, the child gets a new, empty state.
template <class State>
class PerProcess {
  struct Guarded {
    std::mutex mutex;
    State state;
  };

 public:
  class Locked {
   public:
    explicit Locked(std::shared_ptr<Guarded> guarded)
        : guarded_(std::move(guarded)), lock_(guarded_->mutex, std::try_to_lock) {
      if (!lock_) wait_for_other_thread([this] { lock_.lock(); });
    }
    State& operator*() const { return guarded_->state; }
    State* operator->() const { return &guarded_->state; }

   private:
    std::shared_ptr<Guarded> guarded_;
    std::unique_lock<std::mutex> lock_;
  };

  [[nodiscard]] Locked lock() { return Locked(current()); }

 private:
  std::shared_ptr<Guarded> current() {
    std::shared_ptr<Guarded> inherited;
    const auto lock = lock_bookkeeping();
    if (std::exchange(process_, getpid()) != getpid()) inherited = std::exchange(guarded_, std::make_shared<Guarded>());
    return guarded_;
  }

  pid_t process_ = 0;
  std::shared_ptr<Guarded> guarded_;
};

}  // namespace wick::compiler
