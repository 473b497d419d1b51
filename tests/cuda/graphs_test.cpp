// The memory and the plans that CUDA graphs use, and graphs beside other threads.

#include "tests/compile/models.h"
#include "tests/cuda/on_both.h"

#include <thread>

namespace wick::test {
namespace {

/// Compiles a function, and calls it until it is a CUDA graph.
template <class Function>
auto as_graph(const Function& function, const Tensor& input) {
  auto fast = compile(function, CompileOptions().mode("reduce-overhead"));
  for (int call = 0; call < 3; ++call) fast(input);
  EXPECT_TRUE(mentions(fast.explain(), {"1 CUDA graphs"}));
  return fast;
}

/// Each product copies its operands, whose strides cuBLAS cannot take, to memory that it allocates and frees.
auto strided_products(int count) {
  return [count](const Tensor& x) {
    Tensor y = x;
    for (int i = 0; i < count; ++i) {
      const Tensor corners = y.slice(0, 0, nullopt, 2).slice(1, 0, nullopt, 2);
      y = corners.mm(corners).softmax(1).repeat({2, 2});
    }
    return y;
  };
}

TEST(CudaGraphs, ReuseWhatTheirKernelsFreeAndShareItWithEachOther) {
  const Tensor x = noise({8, 8}).cuda();
  const size_t before = cuda::memory_allocated();
  {
    const auto shorter = as_graph(strided_products(2), x);
    const size_t held = cuda::memory_allocated();
    const auto longer = as_graph(strided_products(10), x);
    EXPECT_GT(held, before);
    EXPECT_EQ(cuda::memory_allocated(), held);
    const Tensors results{shorter(x), longer(x), shorter(-x)};
    EXPECT_TRUE(matches(results[0], strided_products(2)(x)));
    EXPECT_TRUE(matches(results[1], strided_products(10)(x)));
    EXPECT_TRUE(matches(results[2], strided_products(2)(-x)));
  }
  EXPECT_EQ(cuda::memory_allocated(), before);
}

TEST(CudaGraphs, KeepTheirMemoryFromTensorsAfterAnotherGraphHasGone) {
  const Tensor x = noise({8, 8}).cuda();
  optional other = as_graph(strided_products(2), x);
  const auto fast = as_graph(strided_products(3), x);
  other.reset();
  cuda::empty_cache();
  Tensors bystanders(64);
  for (Tensor& tensor : bystanders) tensor = full({16}, 7.0, kCUDA);
  EXPECT_TRUE(matches(fast(x), strided_products(3)(x)));
  EXPECT_TRUE(holds(cat(bystanders).eq(7).all(), {1}));
}

TEST(CudaGraphs, AreRecordedAgainWhenALargerOneMovesTheirTemporaries) {
  const Tensor x = noise({8, 8}).cuda();
  const auto small = as_graph(strided_products(2), x);
  const auto large = as_graph(strided_products(2), noise({64, 64}).cuda());
  Tensors bystanders(64);
  for (Tensor& tensor : bystanders) tensor = full({16}, 7.0, kCUDA);
  EXPECT_TRUE(matches(small(x), strided_products(2)(x)));
  EXPECT_TRUE(holds(cat(bystanders).eq(7).all(), {1}));
}

TEST(CudaGraphs, LeaveALargeArgumentWhereItIs) {
  // The two elements are 32 MiB apart.
  const Tensor x = empty({2, 1 << 23}, kCUDA).select(1, 0).fill_(1);
  const auto fast = as_graph([](const Tensor& input) { return input.cumsum(0).cumsum(0).cumsum(0); }, x);
  EXPECT_EQ(count_of(fast.explain(), "copy("), 1) << fast.explain();
  EXPECT_TRUE(holds(fast(x), {1, 4}));
}

TEST(CudaGraphs, ServeThreadsThatShareAStream) {
  const Tensor x = noise({8, 8}).cuda();
  std::array<std::jthread, 3> threads;
  int products = 1;
  for (std::jthread& thread : threads) {
    thread = std::jthread([&x, count = ++products] {
      const Tensor input = x * count;
      const Tensor expected = strided_products(count)(input);
      const auto fast = compile(strided_products(count), CompileOptions().mode("reduce-overhead"));
      for (int call = 0; call < 30; ++call) EXPECT_TRUE(matches(fast(input), expected));
    });
  }
}

TEST(CudaGraphs, AreCapturedWhileAnotherThreadWaitsForTheDeviceAndFreesMemory) {
  const std::jthread other([](const std::stop_token& stop) {
    for (int64_t length = 1; !stop.stop_requested(); length = (length % 80) + 1) {
      EXPECT_NO_THROW(cuda::synchronize());
      empty({1}).pin_memory();
      EXPECT_NO_THROW(cuda::empty_cache());
      EXPECT_TRUE(throws([] { empty({int64_t{1} << 40}, kCUDA); }, {"out of memory"}));
      // More lengths than cuFFT has cached plans.
      EXPECT_TRUE(holds(real(fft::rfft(ones({length}, kCUDA))[0]), {static_cast<double>(length)}, 1e-5));
    }
  });
  const auto chain = [](Tensor x) {
    for (int i = 0; i < 300; ++i) x = x.flip(0);
    return x;
  };
  const Tensor x = make({1, 2}).cuda();
  for (int round = 0; round < 8; ++round) EXPECT_TRUE(holds(as_graph(chain, x)(x), {1, 2}));
}

TEST(CudaGraphs, KeepAPlanThatTheCacheHasDropped) {
  if (!is_simulated()) GTEST_SKIP() << "a GPU this full has no room for the other engine's code";
  const Tensor images = ones({4, 64, 11, 11}, dtype(kHalf).device(kCUDA));
  const Tensor weight = ones({64, 64, 3, 3}, images.options());
  const auto largest = [&](const Tensor& x) { return conv2d(x, weight).max(); };
  const auto fast = as_graph(largest, images);
  {
    // With no room for the plan's workspace, another takes its place.
    Tensors results{empty({4, 64, 9, 9}, images.options()), ones({1}, kCUDA), ones({1}, kCUDA)};
    const Tensors rest = fill_the_gpu();
    results.clear();
    EXPECT_TRUE(holds(largest(images), {576}));
  }
  EXPECT_TRUE(holds(fast(images), {576}));
}

TEST(CudaPlans, OutliveTheWorkThatIsQueuedWithThem) {
  // More lengths than cuFFT has cached plans.
  constexpr int64_t kLengths = 80;
  Tensors sums;
  for (int64_t length = 1; length <= kLengths; ++length) sums.push_back(real(fft::rfft(ones({length}, kCUDA))[0]));
  EXPECT_TRUE(matches(stack(sums).cpu(), arange(1.0, kLengths + 1), 1e-5));
}

}  // namespace
}  // namespace wick::test
