#include "tests/cuda/on_both.h"

#include <c10/cuda/CUDAGuard.h>

#include <thread>

namespace wick::test {
namespace {

TEST(CudaDevices, AreNamedAndChecked) {
  ASSERT_TRUE(cuda::is_available());
  const auto count = static_cast<DeviceIndex>(cuda::device_count());
  EXPECT_EQ(ones({1}, kCUDA).device(), Device("cuda:0"));
  EXPECT_TRUE(throws([&] { ones({1}, Device(kCUDA, count)); }, {"ones", "there is no cuda:"}));
  EXPECT_TRUE(throws([&] { cuda::set_device(count); }, {"cuda::set_device", "there is no GPU"}));
  EXPECT_TRUE(throws([] { cuda::Stream(-2); }, {"cuda::Stream", "there is no GPU -2"}));
  EXPECT_TRUE(throws([] { cuda::DeviceGuard(Device(kCPU)); }, {"cuda::DeviceGuard", "cpu is not a GPU"}));
}

TEST(CudaDevices, DoNotMixWithTheCpuExceptForANumber) {
  const Tensor there = ones({2, 2}, kCUDA);
  EXPECT_TRUE(throws([&] { there + ones({2}); }, {"add: self is on cuda:0 and other is on cpu", ".to()"}));
  EXPECT_TRUE(throws([&] { matmul(ones({2, 2}), there); }, {"matmul", "cpu", "cuda:0"}));
  EXPECT_TRUE(throws([&] { cat({there, ones({1, 2})}); }, {"cat", "cpu", "cuda:0"}));
  EXPECT_TRUE(holds(full({}, 3.0, kDouble) - there, {2, 2, 2, 2}));
}

class TwoGpus : public testing::Test {
 protected:
  void SetUp() override {
    if (cuda::device_count() < 2) GTEST_SKIP() << "there is one GPU";
  }

  static constexpr Device kSecond{kCUDA, 1};
};

TEST_F(TwoGpus, AGuardChoosesTheDeviceForItsThreadAndScope) {
  {
    const cuda::DeviceGuard guard(kSecond);
    EXPECT_EQ(ones({1}, kCUDA).device(), kSecond);
    std::jthread([] { EXPECT_EQ(cuda::current_device(), 0); }).join();
  }
  EXPECT_EQ(cuda::current_device(), 0);
}

TEST_F(TwoGpus, AnOperatorRunsWhereItsOperandsAre) {
  const auto model = [](const Tensor& x, const Tensor& w) {
    return conv2d(x, w).flatten(1).softmax(1).matmul(x.flatten().slice(0, 0, 18));
  };
  const Tensor x = noise({2, 3, 4, 4});
  const Tensor w = noise({2, 3, 2, 2}, 1);
  for (const Device device : {kSecond, Device(kCUDA, 0), kSecond}) {
    const Tensor result = model(x.to(device), w.to(device));
    EXPECT_EQ(result.device(), device);
    EXPECT_TRUE(matches(result.cpu(), model(x, w), 1e-5));
    EXPECT_EQ(cuda::current_device(), 0);
  }
  EXPECT_TRUE(throws([&] { x.cuda() * x.to(kSecond); }, {"mul", "cuda:0", "cuda:1"}));
}

TEST_F(TwoGpus, ACopyIsInOrderWithTheWorkOnBoth) {
  const Tensor source = zeros({4}, kCUDA);
  const Tensor target = full({4}, 5.0, kSecond);
  keep_busy();
  source.add_(2);
  {
    const cuda::DeviceGuard guard(kSecond);
    keep_busy();
  }
  const Tensor before = target * 1;
  target.copy_(source);
  source.zero_();
  cuda::synchronize(0);
  EXPECT_TRUE(holds(before, {5, 5, 5, 5}));
  EXPECT_TRUE(holds(target + 1, {3, 3, 3, 3}));
  EXPECT_TRUE(holds(source.add_(7).to(kSecond), {7, 7, 7, 7}));
}

TEST_F(TwoGpus, CopiesReachExpandableSegments) {
  const Tensor values = arange(1 << 19, kInt);
  const Tensor older = values.to(kSecond);
  const Tensor newer = values.cuda().to(kSecond);
  EXPECT_TRUE(equal(newer.to(Device(kCUDA, 0)).cpu(), values));
  EXPECT_TRUE(equal(older.copy_(values.flip(0).cuda()).cpu(), values.flip(0)));
}

TEST_F(TwoGpus, FromBlobFindsTheDeviceOfItsPointer) {
  const Tensor owner = full({2}, 3.0, kSecond);
  const Tensor borrowed = from_blob(owner.data_ptr(), {2}, kCUDA);
  EXPECT_EQ(borrowed.device(), kSecond);
  EXPECT_TRUE(holds(borrowed + 1, {4, 4}));
  EXPECT_TRUE(throws([&] { from_blob(owner.data_ptr(), {2}, Device(kCUDA, 0)); }, {"from_blob", "not on cuda:0"}));
}

TEST_F(TwoGpus, GradientsGoBackToTheirDevices) {
  const Tensor x = make({1, 2}).cuda().requires_grad_();
  x.to(kSecond).square().sum().backward();
  EXPECT_EQ(x.grad().device(), x.device());
  EXPECT_TRUE(holds(x.grad(), {2, 4}));
}

TEST_F(TwoGpus, AStreamGuardChoosesItsDeviceToo) {
  const cuda::Stream side(1);
  cuda::Event first(true);
  cuda::Event second(true);
  first.record();
  {
    const cuda::StreamGuard guard(side);
    EXPECT_EQ(cuda::current_device(), 1);
    EXPECT_EQ(cuda::current_stream(), side);
    EXPECT_EQ(cuda::current_stream(0), cuda::default_stream(0));
    second.record();
  }
  EXPECT_EQ(cuda::current_stream(1), cuda::default_stream(1));
  EXPECT_TRUE(throws([&] { first.elapsed_time(second); }, {"elapsed_time", "cuda:0 and cuda:1"}));
}

TEST_F(TwoGpus, AnOptionalGuardActsOnlyWhileItHasADevice) {
  c10::cuda::OptionalCUDAGuard guard;
  EXPECT_EQ(cuda::current_device(), 0);
  guard.set_index(1);
  EXPECT_EQ(cuda::current_device(), 1);
  guard.reset();
  EXPECT_EQ(cuda::current_device(), 0);
}

TEST(CudaStreams, HaveLibTorchsNames) {
  const c10::cuda::CUDAStream side = c10::cuda::getStreamFromPool();
  {
    const c10::cuda::CUDAStreamGuard guard(side);
    EXPECT_EQ(c10::cuda::getCurrentCUDAStream().stream(), side.handle());
    EXPECT_NE(c10::cuda::getDefaultCUDAStream().stream(), side.handle());
  }
  EXPECT_EQ(c10::cuda::getCurrentCUDAStream().unwrap(), cuda::default_stream());
}

TEST(CudaDevices, ReportTheirMemoryByLibTorchsNames) {
  const auto allocated = [] { return c10::cuda::CUDACachingAllocator::getDeviceStats(0).allocated_bytes[0]; };
  // A cached block may be larger than what is asked for.
  c10::cuda::CUDACachingAllocator::emptyCache();
  c10::cuda::CUDACachingAllocator::resetPeakStats(0);
  const int64_t before = allocated().current;
  EXPECT_TRUE(empty({1024}, kCUDA).is_cuda());
  EXPECT_EQ(allocated().current, before);
  EXPECT_EQ(allocated().peak, before + 4096);
}

TEST(CudaStreams, AreHandedOutInTurn) {
  const cuda::Stream first;
  for (int i = 1; i < 32; ++i) {
    const cuda::Stream next;
    EXPECT_NE(next, first);
    EXPECT_NE(next.handle(), cuda::default_stream().handle());
  }
  EXPECT_EQ(cuda::Stream(), first);
}

TEST(CudaStreams, OperatorsReturnBeforeTheyRun) {
  keep_busy();
  cuda::synchronize();
  keep_busy();
  const cuda::Event event = cuda::current_stream().record_event();
  EXPECT_FALSE(event.query());
  EXPECT_FALSE(cuda::current_stream().query());
  while (!event.query()) std::this_thread::yield();
  cuda::current_stream().synchronize();
  EXPECT_TRUE(cuda::current_stream().query());
}

TEST(CudaStreams, OneWaitsForAnother) {
  const cuda::Stream side;
  const Tensor x = noise({2, 1, 3, 3});
  const auto products = [](const Tensor& t) { return conv2d(t.matmul(t), t).sum(1); };
  keep_busy();
  const Tensor input = x.cuda().neg();
  Tensor result;
  {
    side.wait_stream(cuda::current_stream());
    const cuda::StreamGuard guard(side);
    keep_busy();
    result = products(input);
  }
  cuda::current_stream().wait_event(side.record_event());
  EXPECT_TRUE(matches(result.cpu(), products(-x), 1e-5));
}

TEST(CudaStreams, BackwardIsInOrderWithTheStreamsOfTheForwardPass) {
  const cuda::Stream side;
  const Tensor weight = full({2}, 3.0, kCUDA).requires_grad_();
  cuda::synchronize();
  const auto on_side = [&side](FunctionRef<Tensor()> work) {
    const cuda::StreamGuard guard(side);
    keep_busy();
    return work();
  };
  on_side([&] { return (weight * 2).square().sum(); }).backward();
  EXPECT_TRUE(holds(on_side([&] { return weight.grad().cpu(); }), {24, 24}));
}

TEST(CudaEvents, TimeTheWorkBetweenThem) {
  cuda::Event start(/*enable_timing=*/true);
  cuda::Event end(/*enable_timing=*/true);
  start.record();
  keep_busy();
  end.record();
  EXPECT_GT(start.elapsed_time(end), 0);
  EXPECT_TRUE(end.query());
  EXPECT_TRUE(throws([&] { start.elapsed_time(cuda::current_stream().record_event()); }, {"enable_timing"}));
}

TEST(CudaStreams, ThreadsWorkSideBySide) {
  const Tensor x = noise({2, 3, 5, 5});
  const Tensor w = noise({4, 3, 3, 3}, 1);
  const auto model = [](const Tensor& input, const Tensor& weight) {
    const Tensor features = conv2d(input, weight).relu().flatten(1);
    return features.matmul(features.t()).log_softmax(1);
  };
  const Tensor shared_weight = w.cuda();
  // The second round inherits the first one's handles.
  for (int round = 0; round < 2; ++round) {
    std::array<std::jthread, 4> threads;
    for (size_t i = 0; i < threads.size(); ++i) {
      threads[i] = std::jthread([&, i] {
        const cuda::StreamGuard guard(i % 2 == 0 ? cuda::Stream() : cuda::default_stream());
        for (int step = 0; step < 10; ++step) {
          const Tensor input = x * static_cast<double>(i + step) / 10;
          EXPECT_TRUE(matches(model(input.cuda(), shared_weight).cpu(), model(input, w), 1e-4));
        }
      });
    }
  }
}

}  // namespace
}  // namespace wick::test
