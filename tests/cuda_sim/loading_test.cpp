#include <wick/cuda.h>
#include <wick/ops.h>

#include "tests/support/assertions.h"
#include "tests/support/fresh_process.h"

#include <dlfcn.h>

#include <filesystem>
#include <thread>

namespace wick::test {
namespace {

namespace fs = std::filesystem;

TEST(LoadingDeathTest, AModuleIsLoadedOnFirstUse) {
  expect_in_child([] {
    setenv("WICK_CUDA_MODULE", WICK_SIMULATED_MODULE, 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    const Tensor host = ones({2}) * 3;
    if (has_loaded("libwick_cuda")) return testing::AssertionFailure() << "it was loaded early";
    return holds(host.cuda() + 1, {4, 4});
  });
}

TEST(LoadingDeathTest, ManyThreadsMayBeTheFirst) {
  expect_in_child([] {
    setenv("WICK_CUDA_MODULE", WICK_SIMULATED_MODULE, 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    std::array<Tensor, 8> results;
    {
      std::vector<std::jthread> threads;
      threads.reserve(results.size());
      for (Tensor& result : results) threads.emplace_back([&result] { result = ones({3}).cuda().sum().cpu(); });
    }
    return holds(stack(results), Reals(results.size(), 3));
  });
}

TEST(LoadingDeathTest, AProgramThatUsesOnlyTheSecondGpuLeavesTheFirstAlone) {
  expect_in_child([] {
    setenv("WICK_SIM_TAKEN_DEVICE", "0", 1);
    setenv("WICK_CUDA_MODULE", WICK_SIMULATED_MODULE, 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    const Tensor x = ones({2, 2}).to(Device(kCUDA, 1), kFloat, /*non_blocking=*/true);
    {
      const cuda::StreamGuard guard{cuda::Stream(1)};
      zeros({3}, kCUDA);
    }
    cuda::empty_cache();
    if (cuda::current_device() != 0) return testing::AssertionFailure() << "the current device has changed";
    return holds(x.mm(x).cpu().pin_memory(), {2, 2, 2, 2});
  });
}

TEST(LoadingDeathTest, ABareFileNameMeansTheWorkingDirectory) {
  expect_in_child([] {
    const fs::path module = WICK_SIMULATED_MODULE;
    fs::current_path(module.parent_path());
    setenv("WICK_CUDA_MODULE", module.filename().c_str(), 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    return holds(ones({1}, kCUDA), {1});
  });
}

TEST(LoadingDeathTest, NamesAMissingDevice) {
  expect_in_child([] {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    return lacks_cuda(WICK_SIMULATED_MODULE, "no device");
  });
}

TEST(LoadingDeathTest, RefusesAnotherVersionAndOtherFiles) {
  expect_in_child([] { return lacks_cuda(WICK_OTHER_VERSION, "install both from one build"); });
  expect_in_child([] { return lacks_cuda(WICK_LIBRARY, "is no CUDA module"); });
  expect_in_child([] { return lacks_cuda("/dev/null", "cannot be loaded"); });
}

TEST(LoadingDeathTest, NamesAMissingDriver) {
  if (dlopen("libcuda.so.1", RTLD_LAZY) != nullptr) GTEST_SKIP() << "this machine has a driver";
  const fs::path module = fs::path(WICK_LIBRARY).replace_filename("libwick_cuda.so");
  if (!fs::exists(module)) GTEST_SKIP() << "the real module was not built";
  // The module beside the library is not even loaded. One that is named asks the real CUDA runtime.
  expect_in_child([] {
    const testing::AssertionResult result = lacks_cuda("", "no driver");
    return has_loaded("libcublas") ? testing::AssertionFailure() << "cuBLAS was loaded" : result;
  });
  expect_in_child([&module] { return lacks_cuda(module.c_str(), "no driver for CUDA"); });
}

}  // namespace
}  // namespace wick::test
