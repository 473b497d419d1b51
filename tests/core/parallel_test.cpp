#include "tests/support/assertions.h"

#include <wick/core/parallel.h>

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <latch>
#include <mutex>
#include <thread>

namespace wick::test {
namespace {

using Chunks = std::vector<std::pair<int64_t, int64_t>>;

Chunks chunks_of(int64_t begin, int64_t end, int64_t grain) {
  std::mutex mutex;
  Chunks chunks;
  parallel_for(begin, end, grain, [&](int64_t first, int64_t last) {
    const std::scoped_lock lock(mutex);
    chunks.emplace_back(first, last);
  });
  std::ranges::sort(chunks);
  return chunks;
}

/// Returns only if `count` chunks run at the same time.
void meet(int count) {
  std::latch everyone(count);
  parallel_for(0, count, 1, [&](int64_t /*first*/, int64_t /*last*/) { everyone.arrive_and_wait(); });
}

TEST(ThreadPool, CoversTheRangeOnceInEvenChunks) {
  const ThreadCount threads(3);
  EXPECT_EQ(chunks_of(-4, 7, 1), (Chunks{{-4, 0}, {0, 4}, {4, 7}}));
  EXPECT_EQ(chunks_of(0, 10, 6), (Chunks{{0, 5}, {5, 10}}));
  EXPECT_EQ(chunks_of(0, 10, 10), (Chunks{{0, 10}}));
  EXPECT_EQ(chunks_of(0, 2, 0), (Chunks{{0, 1}, {1, 2}}));
  EXPECT_EQ(chunks_of(5, 5, 1), Chunks());
  EXPECT_EQ(chunks_of(5, 2, 1), Chunks());
}

TEST(ThreadPool, RunsChunksAtTheSameTimeAndWakesFromSleep) {
  for (const int count : {2, 5, 3}) {
    const ThreadCount threads(count);
    ASSERT_EQ(get_num_threads(), count);
    meet(count);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

TEST(ThreadPool, RunsANestedCallOnItsCallersThread) {
  const ThreadCount threads(3);
  std::atomic<int64_t> covered = 0;
  parallel_for(0, 3, 1, [&](int64_t /*first*/, int64_t /*last*/) {
    const std::thread::id outer = std::this_thread::get_id();
    parallel_for(0, 100, 1, [&](int64_t first, int64_t last) {
      EXPECT_EQ(std::this_thread::get_id(), outer);
      covered += last - first;
    });
  });
  EXPECT_EQ(covered, 300);
}

TEST(ThreadPool, PassesAnExceptionToTheCallerAndCarriesOn) {
  const ThreadCount threads(3);
  for (const int64_t thrower : {0, 2}) {
    std::latch everyone(3);
    const auto body = [&](int64_t first, int64_t /*last*/) {
      everyone.arrive_and_wait();
      WICK_CHECK(first != thrower, "chunk ", first);
    };
    EXPECT_TRUE(throws([&] { parallel_for(0, 3, 1, body); }, {str("chunk ", thrower)}));
  }
}

TEST(ThreadPool, GivesCompetingCallersTheSameChunks) {
  const ThreadCount threads(2);
  const auto call_often = [] {
    for (int round = 0; round < 500; ++round) ASSERT_EQ(chunks_of(0, 8, 1), (Chunks{{0, 4}, {4, 8}}));
  };
  std::thread other(call_often);
  call_often();
  other.join();
}

TEST(ThreadPool, RefusesACountBelowOne) {
  EXPECT_TRUE(throws([] { set_num_threads(0); }, {"set_num_threads", "0"}));
}

// This suite's name keeps it from ThreadSanitizer, which cannot follow a thread that starts after a fork.
TEST(DefaultCountDeathTest, IsTheProcessorsThatTheProcessMayUse) {
  // The child must start afresh, since the count is decided once.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto count_on_one_processor = [] {
    unsetenv("WICK_NUM_THREADS");
    unsetenv("OMP_NUM_THREADS");
    cpu_set_t allowed;
    CPU_ZERO(&allowed);
    CPU_SET(sched_getcpu(), &allowed);
    sched_setaffinity(0, sizeof(allowed), &allowed);
    std::_Exit(get_num_threads());
  };
  EXPECT_EXIT(count_on_one_processor(), testing::ExitedWithCode(1), "");
}

TEST(Fork, GivesTheChildAWorkingPool) {
  const ThreadCount threads(3);
  meet(3);
  const pid_t child = fork();
  if (child == 0) {
    // A pool that waits for the parent's threads must fail the test, not hang it.
    alarm(60);
    meet(3);
    _exit(0);
  }
  ASSERT_GT(child, 0);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  meet(3);
}

}  // namespace
}  // namespace wick::test
