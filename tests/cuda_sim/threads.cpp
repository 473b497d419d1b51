#include "tests/cuda_sim/threads.h"

#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/fiber.h"

#include <array>
#include <deque>
#include <vector>

namespace wick::sim {
namespace {

constexpr unsigned kWarp = 32;
constexpr unsigned kMostThreads = 1024;

uint3 coordinates_of(uint64_t position, dim3 size) {
  if (position < size.x) return {static_cast<unsigned>(position), 0, 0};
  return {static_cast<unsigned>(position % size.x), static_cast<unsigned>(position / size.x % size.y),
          static_cast<unsigned>(position / size.x / size.y)};
}

/// A thread that has started, and the fiber that holds its stack.
struct Thread {
  Fiber* fiber;
  unsigned number;
};

struct Warp {
  /// Shuffles alternate between two buffers, since a lane may reach the next shuffle before the others have read this
  /// one.
  std::array<std::array<unsigned, kWarp>, 2> offers;
  unsigned shuffles = 0;
  std::vector<Thread> waiting;
};

class Scheduler {
 public:
  static Scheduler& instance() {
    static auto* const scheduler = new Scheduler;
    return *scheduler;
  }

  void run_block(FunctionRef<void()> kernel, unsigned threads, bool backward) {
    kernel_ = &kernel;
    threads_ = threads;
    backward_ = backward;
    started_ = 0;
    finished_ = 0;
    while (finished_ < threads_) {
      if (!ready_.empty()) {
        switch_to(ready_.front());
        ready_.pop_front();
      } else if (started_ < threads_) {
        current_.fiber = take_idle_fiber();
      } else {
        fault("deadlock: {} threads wait at a barrier and {} at a shuffle, and the other {} have ended",
              at_barrier_.size(), threads_ - finished_ - at_barrier_.size(), finished_);
      }
      current_.fiber->resume();
    }
  }

  void wait_for_block() { wait_among(at_barrier_, threads_); }

  unsigned shuffle_xor(unsigned value, unsigned distance) {
    const unsigned lane = current_.number % kWarp;
    Warp& warp = warps_[current_.number / kWarp];
    auto& offers = warp.offers[warp.shuffles % 2];
    offers[lane] = value;
    if (warp.waiting.size() + 1 == kWarp) ++warp.shuffles;
    wait_among(warp.waiting, kWarp);
    return offers[lane ^ distance];
  }

 private:
  /// The body of each fiber. It runs one thread after another, and is suspended only when its current thread must wait.
  static void work() {
    Scheduler& self = instance();
    Fiber* const fiber = self.current_.fiber;
    for (;;) {
      while (self.started_ < self.threads_ && self.ready_.empty()) {
        const unsigned turn = self.started_++;
        self.switch_to({fiber, self.backward_ ? self.threads_ - 1 - turn : turn});
        (*self.kernel_)();
        ++self.finished_;
      }
      self.idle_.push_back(fiber);
      fiber->suspend();
    }
  }

  Fiber* take_idle_fiber() {
    if (idle_.empty()) return &fibers_.emplace_back(work);
    Fiber* const fiber = idle_.back();
    idle_.pop_back();
    return fiber;
  }

  void switch_to(Thread thread) {
    current_ = thread;
    running.thread = coordinates_of(thread.number, running.block_size);
  }

  /// Suspends the current thread until `count` are waiting. They go on in the order in which they came.
  void wait_among(std::vector<Thread>& waiting, unsigned count) {
    waiting.push_back(current_);
    if (waiting.size() == count) {
      ready_.insert(ready_.begin(), waiting.begin(), waiting.end());
      waiting.clear();
    }
    current_.fiber->suspend();
  }

  const FunctionRef<void()>* kernel_ = nullptr;
  unsigned threads_ = 0;
  bool backward_ = false;
  unsigned started_ = 0;
  unsigned finished_ = 0;
  Thread current_{};
  std::deque<Thread> ready_;
  std::vector<Thread> at_barrier_;
  std::array<Warp, kMostThreads / kWarp> warps_{};
  std::deque<Fiber> fibers_;
  std::vector<Fiber*> idle_;
};

}  // namespace

void run_grid(dim3 grid_size, dim3 block_size, FunctionRef<void()> kernel) {
  static bool backward = true;
  backward = !backward;
  running.grid_size = grid_size;
  running.block_size = block_size;
  const uint64_t blocks = uint64_t{grid_size.x} * grid_size.y * grid_size.z;
  for (uint64_t turn = 0; turn < blocks; ++turn) {
    running.block = coordinates_of(backward ? blocks - 1 - turn : turn, grid_size);
    Scheduler::instance().run_block(kernel, block_size.x * block_size.y * block_size.z, backward);
  }
}

void wait_for_block() { Scheduler::instance().wait_for_block(); }

unsigned shuffle_xor(unsigned mask, unsigned value, int distance) {
  if (mask != ~0U || distance < 0 || distance >= static_cast<int>(kWarp)) {
    fault("a shuffle has mask {:#x} and distance {}; only those within whole warps are simulated", mask, distance);
  }
  return Scheduler::instance().shuffle_xor(value, distance);
}

}  // namespace wick::sim
