#include "tests/support/assertions.h"

#include <wick/cpu.h>
#include <wick/ops.h>

#include <thread>

namespace wick::test {
namespace {

constexpr int64_t kMebibyte = 1 << 20;

Tensor bytes(int64_t count) { return empty({count}, kByte); }

TEST(Allocator, AlignsForVectors) {
  for (const int64_t count : {int64_t{64}, int64_t{1000}, int64_t{40'000}, 3 * kMebibyte}) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(bytes(count).data_ptr()) % 64, 0U) << count;
  }
}

TEST(Allocator, ReusesAFreedBlockForASimilarSize) {
  cpu::empty_cache();
  const size_t before = cpu::memory_allocated();
  Tensor block = bytes(kMebibyte);
  const void* address = block.data_ptr();
  EXPECT_EQ(cpu::memory_allocated(), before + kMebibyte);
  block.reset();
  EXPECT_EQ(cpu::memory_allocated(), before);
  EXPECT_EQ(cpu::memory_cached(), size_t{kMebibyte});
  EXPECT_EQ(bytes(kMebibyte - 100).data_ptr(), address);
  cpu::empty_cache();
  EXPECT_EQ(cpu::memory_cached(), 0U);
}

TEST(Allocator, BoundsItsCacheWhileSizesKeepGrowing) {
  cpu::empty_cache();
  constexpr int64_t kLargest = 200;
  for (int64_t size = 1; size <= kLargest; ++size) bytes(size * kMebibyte);
  // Keeping one block of each size class would take more than ten times the memory of the largest block.
  EXPECT_LE(cpu::memory_cached(), size_t{2 * kLargest * kMebibyte});
  cpu::empty_cache();
}

TEST(Allocator, ThrowsWhenTheMemoryIsNotThere) {
  EXPECT_TRUE(throws([] { bytes(int64_t{1} << 55); }, {"empty", "cannot allocate"}));
  EXPECT_TRUE(holds(ones({kMebibyte}).sum(), {kMebibyte}));
}

TEST(AllocatorThreads, NeverShareABlock) {
  const size_t before = cpu::memory_allocated();
  const auto fill_and_read = [](int value) {
    for (int round = 0; round < 300; ++round) {
      const Tensor block = full({10'000}, value, kInt);
      std::this_thread::yield();
      ASSERT_EQ(block.data_ptr<int32_t>()[round], value);
    }
  };
  std::thread other(fill_and_read, 1);
  fill_and_read(2);
  other.join();
  EXPECT_EQ(cpu::memory_allocated(), before);
}

TEST(Storage, LivesAsLongAsItsLastView) {
  std::array<float, 4> data{1, 2, 3, 4};
  int deletions = 0;
  Tensor view = from_blob(data.data(), {2, 2}, [&](void* given) { deletions += given == data.data() ? 1 : 100; })[1];
  view.mul_(10);
  EXPECT_EQ(data[3], 40);
  EXPECT_EQ(deletions, 0);
  view.reset();
  EXPECT_EQ(deletions, 1);
}

TEST(Storage, GrowsUnderItsViewsAndKeepsItsContents) {
  const Tensor x = make({1, 2, 3});
  const Tensor tail = x.narrow(0, 1, 2);
  x.resize_({kMebibyte});
  x[2] = 7;
  EXPECT_TRUE(holds(tail, {2, 7}));
  x.resize_({2, 1});
  EXPECT_TRUE(holds(x, {1, 2}));
}

TEST(Storage, ThatIsBorrowedCannotGrow) {
  std::array<float, 4> data{1, 2, 3, 4};
  const Tensor x = from_blob(data.data(), {2}, {2}, kFloat);
  EXPECT_TRUE(throws([&] { x.resize_({5}); }, {"resize_", "from_blob"}));
  EXPECT_TRUE(holds(x, {1, 3}));
}

}  // namespace
}  // namespace wick::test
