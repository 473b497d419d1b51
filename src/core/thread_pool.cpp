#include "src/core/thread_pool.h"

#include "src/core/read_ahead.h"
#include "src/core/start_thread.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace wick {
namespace {

/// Longer than the gaps between the operators of a training step, and short enough not to matter on an idle machine.
constexpr std::chrono::microseconds kSpinTime{500};

void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Polls for up to `kSpinTime`, letting other threads have the core if they want it. Returns whether `done` held.
template <class Condition>
bool spin_until(const Condition& done) {
  constexpr int kPollsBetweenYields = 128;
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int poll = 0; poll < kPollsBetweenYields; ++poll) {
      if (done()) return true;
      read_ahead();
      relax_processor();
    }
    std::this_thread::yield();
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

/// Lets one thread wait for a condition that another makes true, with no system call unless the wait is long.
class Signal {
 public:
  template <class Condition>
  void wait(const Condition& done) {
    if (spin_until(done)) return;
    std::unique_lock lock(mutex_);
    sleeping_ = true;
    woken_.wait(lock, done);
    sleeping_ = false;
  }

  /// Call this after a sequentially consistent write has made the condition true.
  void notify() {
    if (!sleeping_) return;
    const std::scoped_lock lock(mutex_);
    woken_.notify_one();
  }

 private:
  std::atomic<bool> sleeping_{false};
  std::mutex mutex_;
  std::condition_variable woken_;
};

class Job {
 public:
  explicit Job(FunctionRef<void(int)> task) : task_(task) {}

  void run(int index) noexcept {
    try {
      task_(index);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  FunctionRef<void(int)> task_;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

/// A pool and its threads are never destroyed, so nothing has to be joined at exit or unwound after `fork`.
class Pool {
 public:
  /// Returns false, having run nothing, if the pool is serving another call.
  bool try_run(int count, Job& job) {
    if (busy_.exchange(true, std::memory_order_acquire)) return false;
    const int helpers = ensure_workers(count - 1);
    unfinished_ = helpers;
    for (int i = 0; i < helpers; ++i) {
      workers_[i]->mailbox = &job;
      workers_[i]->posted.notify();
    }
    job.run(0);
    for (int index = helpers + 1; index < count; ++index) job.run(index);
    // The caller steals the task of any worker that is still waking up.
    for (int i = 0; i < helpers; ++i) serve(*workers_[i]);
    finished_.wait([this] { return unfinished_ == 0; });
    busy_.store(false, std::memory_order_release);
    return true;
  }

 private:
  /// Aligned so that no two mailboxes share a cache line.
  struct alignas(128) Worker {
    int task = 0;
    std::atomic<Job*> mailbox{nullptr};
    Signal posted;
    alignas(128) ReadAhead predictor;
  };

  /// Starts workers until there are `wanted`. Returns how many can be used, which is fewer if the system refuses a
  /// thread.
  int ensure_workers(int wanted) {
    try {
      workers_.reserve(wanted);
      while (std::ssize(workers_) < wanted) {
        auto worker = std::make_unique<Worker>();
        worker->task = static_cast<int>(workers_.size()) + 1;
        start_thread([this, started = worker.get()] { work(*started); }).detach();
        workers_.push_back(std::move(worker));
      }
      return wanted;
    } catch (const std::exception&) {
      return static_cast<int>(workers_.size());
    }
  }

  [[noreturn]] void work(Worker& worker) {
    read_ahead_with(worker.predictor);
    while (true) {
      worker.posted.wait([&worker] { return worker.mailbox != nullptr; });
      serve(worker);
    }
  }

  void serve(Worker& worker) {
    Job* job = worker.mailbox.exchange(nullptr);
    if (job == nullptr) return;
    job->run(worker.task);
    if (--unfinished_ == 0) finished_.notify();
  }

  std::atomic<bool> busy_{false};
  std::vector<std::unique_ptr<Worker>> workers_;
  std::atomic<int> unfinished_{0};
  Signal finished_;
};

Pool& pool() {
  // A forked child has none of the threads, so it starts over. The parent's pool stays reachable for leak checkers.
  static auto* const pools = new std::vector<Pool*>{new Pool};
  [[maybe_unused]] static const int hook = pthread_atfork(nullptr, nullptr, [] { pools->push_back(new Pool); });
  return *pools->back();
}

}  // namespace

void run_on_pool(int count, FunctionRef<void(int)> task) {
  Job job(task);
  if (!pool().try_run(count, job)) {
    for (int index = 0; index < count; ++index) job.run(index);
  }
  job.rethrow_failure();
}

}  // namespace wick
