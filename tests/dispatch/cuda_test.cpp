#include <wick/wick.h>

#include "tests/support/assertions.h"
#include "tests/support/fresh_process.h"

// tests/cuda_sim/loading_test.cpp has the cases that need a module.

namespace wick::test {
namespace {

TEST(CudaDeathTest, WithoutAModuleThereAreNoDevices) {
  expect_in_child([] { return lacks_cuda("/no/such/module.so", "no module"); });
}

TEST(Cuda, ACpuProgramLoadsNoneOfIt) {
  const Tensor x = randn({2, 3, 4, 4}, requires_grad());
  conv2d(x, ones({1, 3, 2, 2})).sum().backward();
  cuda::manual_seed(1);
  cuda::empty_cache();
  EXPECT_FALSE(x.is_pinned());
  ASSERT_TRUE(has_loaded("libc."));
  for (const char* library : {"libwick_cuda", "libcuda", "libcublas", "libcudnn"}) {
    EXPECT_FALSE(has_loaded(library)) << library;
  }
}

TEST(Cuda, AnEventThatWasNeverRecordedIsDone) {
  const cuda::Event event(/*enable_timing=*/true);
  EXPECT_TRUE(event.query());
  event.synchronize();
  EXPECT_TRUE(throws([&] { event.elapsed_time(event); }, {"cuda::Event::elapsed_time", "never recorded"}));
}

}  // namespace
}  // namespace wick::test
