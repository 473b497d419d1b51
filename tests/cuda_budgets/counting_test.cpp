// The counting mode itself.

#include <wick/wick.h>

#include "tests/cuda_budgets/counts.h"
#include "tests/support/assertions.h"

#include <algorithm>

namespace wick::test {
namespace {

TEST(Counting, AKernelACopyAndACallOfALibraryAreEachOneLaunch) {
  const Tensor x = ones({64, 64}, kCUDA);
  const Tensor images = ones({2, 8, 8, 8}, kCUDA);
  const Tensor weight = ones({8, 8, 3, 3}, kCUDA);
  const Tensor pinned = ones({64, 64}).pin_memory();
  const Counts counts = counts_of([&] {
    x.sin_();
    x.copy_(pinned, /*non_blocking=*/true);
    x.mm(x);
    conv2d(images, weight);
  });
  EXPECT_EQ(counts.launches, 4);
  EXPECT_EQ(counts.waits, 0);
}

TEST(Counting, EachCallThatBlocksTheHostIsAWait) {
  const Tensor x = ones({1}, kCUDA);
  const Counts counts = counts_of([&] {
    cuda::synchronize();
    cuda::current_stream().synchronize();
    cuda::current_stream().record_event().synchronize();
    x.item<float>();
  });
  EXPECT_EQ(counts.waits, 4);
  EXPECT_EQ(counts.launches, 1);
}

TEST(Counting, EventsAndQueriesAreNeitherLaunchesNorWaits) {
  const cuda::Stream side;
  const Counts counts = counts_of([&] {
    side.wait_stream(cuda::current_stream());
    side.query();
  });
  EXPECT_EQ(counts.launches, 0);
  EXPECT_EQ(counts.waits, 0);
}

TEST(Counting, AGraphIsOneLaunchAndItsCaptureIsNone) {
  const auto fast = compile([](const Tensor& x) { return x.cumsum(0).exp().cumsum(0).sin().cumsum(0); },
                            CompileOptions().mode("reduce-overhead"));
  const Tensor x = ones({8}, kCUDA);
  std::vector<int64_t> launches(5);
  for (int64_t& count : launches) count = counts_of([&] { fast(x); }).launches;
  // The other two are the copies of the argument and of the result.
  EXPECT_EQ(launches.back(), 1 + 2);
  EXPECT_EQ(std::ranges::max(launches), 5 + 2);
}

TEST(Counting, OnlyAMissOfTheCacheIsADeviceMalloc) {
  cuda::empty_cache();
  const auto allocate = [] { empty({int64_t{1} << 28}, kCUDA); };
  EXPECT_GE(counts_of(allocate).device_mallocs, 1);
  EXPECT_EQ(counts_of(allocate).device_mallocs, 0);
}

TEST(Counting, HasEightyGigabytesThatReadAsZeros) {
  constexpr int64_t kGibi = int64_t{1} << 30;
  const Tensor vast = ones({70 * kGibi}, dtype(kByte).device(kCUDA));
  EXPECT_TRUE(holds(ones({3}).copy_(vast.slice(0, -3)), {0, 0, 0}));
  EXPECT_TRUE(throws([] { empty({20 * kGibi}, dtype(kByte).device(kCUDA)); }, {"out of memory", "of 81920.0 MiB"}));
}

TEST(CountingDeathTest, PrintsTheCountsAtExit) {
  // This style starts the program again, so the child has counted nothing but `main`'s wait.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto program = [] {
    ones({1}, kCUDA).neg_().item<float>();
    std::exit(0);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "^launches=3 waits=2 device_mallocs=1\n$");
}

}  // namespace
}  // namespace wick::test
