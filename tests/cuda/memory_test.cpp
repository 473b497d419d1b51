#include "tests/cuda/on_both.h"

#include <random>

namespace wick::test {
namespace {

constexpr int64_t kMebi = 1 << 20;

Tensor bytes(int64_t count) { return empty({count}, dtype(kByte).device(kCUDA)); }

class CudaMemory : public testing::Test {
 protected:
  void SetUp() override {
    cuda::synchronize();
    cuda::empty_cache();
    cuda::reset_peak_memory_stats();
    ASSERT_EQ(cuda::memory_reserved(), 0U);
  }
};

TEST_F(CudaMemory, IsCountedCachedAndReturned) {
  Tensor first = bytes(4 * kMebi);
  const Tensor second = bytes(1);
  const void* address = first.data_ptr();
  EXPECT_EQ(cuda::memory_allocated(), (4 * kMebi) + 512U);
  first.reset();
  EXPECT_EQ(cuda::memory_allocated(), 512U);
  EXPECT_EQ(cuda::max_memory_allocated(), (4 * kMebi) + 512U);
  EXPECT_EQ(cuda::memory_reserved(), 6U * kMebi);
  EXPECT_EQ(bytes((4 * kMebi) - 1000).data_ptr(), address);
  EXPECT_NE(bytes(1000).data_ptr(), address);

  cuda::empty_cache();
  EXPECT_EQ(cuda::memory_reserved(), 2U * kMebi);
  EXPECT_EQ(cuda::max_memory_reserved(), 6U * kMebi);
  cuda::reset_peak_memory_stats();
  EXPECT_EQ(cuda::max_memory_allocated(), 512U);
}

TEST_F(CudaMemory, BlocksAreSplitAndMerged) {
  for (const int64_t part : {kMebi / 4, 32 * kMebi}) {
    const void* address = bytes(3 * part).data_ptr();
    const int64_t before = cuda::memory_stats().driver_allocations;
    std::array parts{bytes(part), bytes(part), bytes(part)};
    EXPECT_EQ(parts[2].data_ptr(), static_cast<const char*>(address) + (2 * part));
    for (const size_t i : {0, 2, 1}) parts[i].reset();
    EXPECT_EQ(bytes(3 * part).data_ptr(), address);
    EXPECT_EQ(cuda::memory_stats().driver_allocations, before);
  }
}

TEST_F(CudaMemory, BlocksNeverOverlapAndAllComeBack) {
  std::mt19937 random(1);
  std::array<Tensor, 32> tensors;
  for (int round = 0; round < 1000; ++round) {
    Tensor& tensor = tensors[random() % tensors.size()];
    tensor.reset();
    if (round % 100 == 0) cuda::empty_cache();
    tensor = bytes(1 + static_cast<int64_t>(random() % (size_t{1} << (8 + (random() % 16)))));
    const auto start = reinterpret_cast<uintptr_t>(tensor.data_ptr());
    ASSERT_EQ(start % 256, 0U);
    for (const Tensor& other : tensors) {
      if (!other.defined() || other.is_same(tensor)) continue;
      const auto other_start = reinterpret_cast<uintptr_t>(other.data_ptr());
      ASSERT_TRUE(start + tensor.nbytes() <= other_start || other_start + other.nbytes() <= start) << round;
    }
    ASSERT_TRUE(holds(tensor[-1].fill_(7), {7}));
  }
  tensors = {};
  EXPECT_EQ(cuda::memory_allocated(), 0U);
  cuda::empty_cache();
  EXPECT_EQ(cuda::memory_reserved(), 0U);
}

TEST_F(CudaMemory, ExpandsForATensorThatKeepsGrowing) {
  for (int64_t size = 2 * kMebi; size <= 40 * kMebi; size += kMebi) bytes(size);
  EXPECT_EQ(cuda::max_memory_reserved(), 40U * kMebi);
  // A copy spans the segments.
  const Tensor values = arange(3 * kMebi, kInt);
  EXPECT_TRUE(equal(values.cuda().cpu(), values));
}

TEST_F(CudaMemory, ExpandsAgainAfterTheGapsAreReturned) {
  Tensor first = bytes(64 * kMebi);
  const Tensor second = bytes(2 * kMebi);
  first[0].fill_(1);
  second[0].fill_(2);
  first.reset();
  cuda::empty_cache();
  EXPECT_EQ(cuda::memory_reserved(), 2U * kMebi);
  first = bytes(64 * kMebi);
  EXPECT_TRUE(holds(first[0].fill_(3) + second[0], {5}));
}

TEST_F(CudaMemory, ASteadyLoopAsksTheDriverForNothing) {
  const Tensor weight = ones({4, 4, 3, 3}, device(kCUDA).requires_grad(true));
  const auto step = [&weight](int64_t batch) {
    conv2d(randn({batch, 4, 6, 6}, kCUDA), weight).relu().mean().backward();
  };
  for (int64_t i = 0; i < 10; ++i) step(1 + (i % 5));
  const int64_t before = cuda::memory_stats().driver_allocations;
  for (int64_t i = 0; i < 20; ++i) step(1 + (i % 5));
  EXPECT_EQ(cuda::memory_stats().driver_allocations, before);
}

TEST_F(CudaMemory, RunningOutThrowsTheFiguresAndDoesNoHarm) {
  const Tensor kept = ones({kMebi}, kCUDA);
  EXPECT_TRUE(throws([] { bytes(kMebi * kMebi); },
                     {"empty: out of memory on cuda:0", "cannot allocate 1048576.0 MiB", "free", "hold 4.0 MiB"}));
  EXPECT_TRUE(throws([] { bytes(std::numeric_limits<int64_t>::max()); }, {"out of memory"}));
  EXPECT_TRUE(holds(kept.sum(), {kMebi}));
}

TEST_F(CudaMemory, RunningOutFirstEmptiesTheCache) {
  std::vector<Tensor> all;
  EXPECT_TRUE(throws(
      [&all] {
        for (;;) all.push_back(bytes(512 * kMebi));
      },
      {"out of memory"}));
  ASSERT_GE(all.size(), 4U);
  all.clear();
  const int64_t retries = cuda::memory_stats().retries;
  // This stream cannot take the blocks that the other has cached.
  const cuda::StreamGuard guard{cuda::Stream()};
  const Tensor large = bytes(1024 * kMebi);
  EXPECT_EQ(cuda::memory_stats().retries, retries + 1);
  EXPECT_EQ(cuda::memory_reserved(), 1024U * kMebi);
}

TEST_F(CudaMemory, ABlockIsNotReusedWhileAnotherStreamReadsIt) {
  const cuda::Stream side;
  Tensor input = full({256}, 3.0, kCUDA);
  const void* address = input.data_ptr();
  // A kernel's first launch loads it, which may take longer than the side stream stays busy.
  Tensor result = input.sum();
  {
    side.wait_stream(cuda::current_stream());
    const cuda::StreamGuard guard(side);
    keep_busy();
    result = input.sum();
  }
  input.reset();
  const Tensor next = zeros({256}, kCUDA);
  cuda::current_stream().synchronize();
  side.synchronize();
  EXPECT_TRUE(holds(result, {768}));
  EXPECT_EQ(empty({256}, kCUDA).data_ptr(), address);
}

TEST_F(CudaMemory, RecordStreamProtectsABlockFromTheCache) {
  const cuda::Stream side;
  Tensor tensor = bytes(4096);
  const void* address = tensor.data_ptr();
  {
    const cuda::StreamGuard guard(side);
    keep_busy();
  }
  tensor.slice(0, 100).record_stream(side);
  tensor.reset();
  EXPECT_NE(bytes(4096).data_ptr(), address);
  EXPECT_TRUE(throws([&] { ones({1}).record_stream(side); }, {"record_stream", "cpu"}));
}

TEST_F(CudaMemory, AStreamDoesNotTakeTheBlocksOfAnother) {
  const void* address = bytes(4096).data_ptr();
  const cuda::StreamGuard guard{cuda::Stream()};
  EXPECT_NE(bytes(4096).data_ptr(), address);
}

TEST_F(CudaMemory, FromBlobRefusesHostMemory) {
  std::array<float, 4> host{};
  EXPECT_TRUE(throws([&] { from_blob(host.data(), {4}, kCUDA); }, {"from_blob", "not in a GPU's memory"}));
}

TEST_F(CudaMemory, AConvolutionMakesDoWithoutItsWorkspace) {
  if (!is_simulated()) GTEST_SKIP() << "a GPU this full has no room for the other engine's code either";
  const Tensor images = ones({4, 64, 12, 12}, dtype(kHalf).device(kCUDA));
  const Tensor weight = ones({64, 64, 3, 3}, images.options());
  const auto largest = [&] { return conv2d(images, weight).max().item<float>(); };
  EXPECT_EQ(largest(), 576);
  // Room for the results stays in the cache, and for nothing else.
  std::vector<Tensor> results{empty({4, 64, 10, 10}, images.options()), bytes(1), bytes(1)};
  const std::vector<Tensor> rest = fill_the_gpu();
  results.clear();
  EXPECT_EQ(largest(), 576);
}

TEST_F(CudaMemory, GrowingKeepsTheElements) {
  const Tensor x = arange(3, kCUDA) + 1;
  x.resize_({100000});
  EXPECT_TRUE(holds(x.slice(0, 0, 3), {1, 2, 3}));
}

TEST(CudaPinned, IsACopyWithTheSameElementsAndLayout) {
  const Tensor source = noise({3, 4}).t();
  const Tensor pinned = source.pin_memory();
  EXPECT_FALSE(source.is_pinned());
  EXPECT_TRUE(pinned.is_pinned() && pinned.is_cpu() && pinned[1].is_pinned());
  EXPECT_EQ(pinned.strides(), source.strides());
  EXPECT_TRUE(matches(pinned, source));
  EXPECT_TRUE(pinned.pin_memory().is_same(pinned));
  EXPECT_FALSE(pinned.clone().is_pinned());
  EXPECT_TRUE(zeros({2}, TensorOptions().pinned_memory(true)).is_pinned());
  EXPECT_TRUE(empty({0}).pin_memory().is_pinned());
  EXPECT_TRUE(throws([&] { source.cuda().pin_memory(); }, {"pin_memory", "cuda:0", ".cpu()"}));
  EXPECT_TRUE(throws([&] { pinned.resize_({100}); }, {"resize_", "pinned"}));
}

TEST(CudaPinned, CopiesDoNotHoldUpTheHost) {
  const Tensor up = make({1, 2, 3}).pin_memory();
  const Tensor down = zeros({3}).pin_memory();
  Tensor fresh;
  const auto round_trip = [&] {
    fresh.reset();
    keep_busy();
    const Tensor doubled = up.to(kCUDA, /*non_blocking=*/true) * 2;
    down.copy_(doubled, /*non_blocking=*/true);
    fresh = doubled.to(device(kCPU).pinned_memory(true), /*non_blocking=*/true);
  };
  // The first one allocates and loads kernels, which may synchronise.
  round_trip();
  cuda::synchronize();
  down.zero_();
  round_trip();
  EXPECT_FALSE(cuda::current_stream().query());
  cuda::synchronize();
  EXPECT_TRUE(holds(down, {2, 4, 6}));
  EXPECT_TRUE(fresh.is_pinned());
  EXPECT_TRUE(holds(fresh, {2, 4, 6}));
}

TEST(CudaPinned, ASourceMayGoBeforeItsCopyHasRun) {
  std::vector<Tensor> copies;
  keep_busy();
  for (int i = 0; i < 6; ++i) {
    const Tensor host = full({100}, i, dtype(kFloat).pinned_memory(i % 2 == 0));
    copies.push_back(host.to(kCUDA, /*non_blocking=*/true));
  }
  EXPECT_TRUE(holds(stack(copies).mean(1), {0, 1, 2, 3, 4, 5}));
}

TEST(CudaCopies, AreCompleteOnTheHostUnlessBothPinnedAndNonBlocking) {
  const Tensor there = arange(6, kCUDA).view({2, 3});
  const Reals values{0, 1, 2, 3, 4, 5};
  keep_busy();
  EXPECT_TRUE(holds(there.to(kCPU, /*non_blocking=*/true), values));
  keep_busy();
  EXPECT_TRUE(holds(zeros({2, 3}, kLong).pin_memory().copy_(there), values));
  keep_busy();
  // The host has to convert these.
  EXPECT_TRUE(holds(zeros({2, 3}, kFloat).pin_memory().copy_(there, /*non_blocking=*/true), values));

  const Tensor host = ones({4});
  keep_busy();
  const Tensor copy = host.to(kCUDA, /*non_blocking=*/true);
  host.zero_();
  EXPECT_TRUE(holds(copy, {1, 1, 1, 1}));
}

}  // namespace
}  // namespace wick::test
