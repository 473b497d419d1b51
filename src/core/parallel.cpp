#include <wick/core/parallel.h>

#include "src/core/arithmetic.h"
#include "src/core/deferral.h"
#include "src/core/processors.h"
#include "src/core/thread_pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace wick {
namespace {

/// More than any machine has cores. It keeps a typing mistake from exhausting the system's threads.
constexpr int kMostThreads = 4096;

constinit thread_local int chunk_number = -1;

/// Sets what `get_thread_num` returns. A nested call runs on its caller's thread, and so keeps the caller's number.
class ChunkScope {
 public:
  explicit ChunkScope(int chunk) : outer_(chunk_number) { chunk_number = outer_ < 0 ? chunk : outer_; }
  ChunkScope(const ChunkScope&) = delete;
  ChunkScope& operator=(const ChunkScope&) = delete;
  ~ChunkScope() { chunk_number = outer_; }

 private:
  int outer_;
};

/// A positive count from the environment, or 0. OMP_NUM_THREADS may be a list, whose first entry counts.
int64_t count_from_environment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::max<int64_t>(std::strtoll(text, nullptr, 10), 0);
}

int64_t usable_processors() {
  int64_t count = std::thread::hardware_concurrency();
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) count = CPU_COUNT(&allowed);
  // A container's quota, as microseconds of processor time in each period. Without one the file starts with "max".
  std::ifstream limit("/sys/fs/cgroup/cpu.max");
  int64_t quota = 0;
  int64_t period = 0;
  if (limit >> quota >> period && quota > 0 && period > 0) count = std::min(count, ceil_div(quota, period));
#endif
  return count;
}

int64_t threads_from_environment() {
  const int64_t own = count_from_environment("WICK_NUM_THREADS");
  return own > 0 ? own : count_from_environment("OMP_NUM_THREADS");
}

int within_limits(int64_t threads) { return static_cast<int>(std::clamp<int64_t>(threads, 1, kMostThreads)); }

constinit std::atomic<bool> is_count_set = false;

std::atomic<int>& thread_count() {
  static std::atomic<int> count =
      within_limits(threads_from_environment() > 0 ? threads_from_environment() : usable_processors());
  return count;
}

}  // namespace

int get_num_threads() { return thread_count().load(std::memory_order_relaxed); }

void set_num_threads(int count) {
  check(count >= 1 && count <= kMostThreads, "set_num_threads", "{} is no thread count; pass 1 to {}", count,
        kMostThreads);
  thread_count().store(count, std::memory_order_relaxed);
  is_count_set = true;
}

void detail::share_processors(int processes) {
  if (!is_count_set && threads_from_environment() == 0) thread_count() = within_limits(usable_processors() / processes);
}

int get_thread_num() { return std::max(chunk_number, 0); }

void detail::run_in_chunks(int64_t begin, int64_t end, int64_t grain, FunctionRef<void(int64_t, int64_t)> body) {
  const int64_t length = end - begin;
  const int64_t chunks = std::min<int64_t>(get_num_threads(), ceil_div(length, std::max<int64_t>(grain, 1)));
  if (chunks == 1) return body(begin, end);
  deferral::flush({deferral::Cause::Kind::RunsAtOnce, "parallel_for"});
  const ModeScope undeferred(modes::kDefer, false);
  const bool is_in_kernel = is_active(modes::kInKernel);
  const auto start_of = [&](int64_t chunk) {
    return begin + (length / chunks * chunk) + std::min(chunk, length % chunks);
  };
  run_on_pool(static_cast<int>(chunks), [&](int chunk) {
    const ChunkScope scope(chunk);
    const ModeScope kernel(modes::kInKernel, is_in_kernel);
    body(start_of(chunk), start_of(chunk + 1));
  });
}

}  // namespace wick
