#pragma once

#include <wick/wick.h>

#include "tests/support/assertions.h"

// These tests run on whichever module is loaded: on a GPU, or on the simulation.

namespace wick::test {

/// Whether `function` gives on the GPU what it gives on the CPU, where floating operands are float64.
template <class Function, class... Tensors>
testing::AssertionResult agrees(double tolerance, const Function& function, const Tensors&... operands) {
  const auto exact = [](const Tensor& tensor) { return tensor.is_floating_point() ? tensor.to(kDouble) : tensor; };
  const Tensor result = function(operands.cuda()...);
  if (!result.is_cuda()) return testing::AssertionFailure() << "the result is on " << result.device();
  return matches(exact(result.cpu()), function(exact(operands)...), tolerance);
}

/// Changes one of the switches in <wick/cuda.h> for a scope.
class Switch {
 public:
  Switch(void (*set)(bool), bool value) : set_(set), value_(value) { set_(value_); }
  Switch(const Switch&) = delete;
  Switch& operator=(const Switch&) = delete;
  ~Switch() { set_(!value_); }

 private:
  void (*set_)(bool);
  bool value_;
};

inline bool is_simulated() {
  const char* module = std::getenv("WICK_CUDA_MODULE");
  return module != nullptr && std::string_view(module).ends_with("_sim.so");
}

/// Queues enough on the current stream that a real GPU is still at it when the host has queued its next few calls.
inline void keep_busy() {
  const Tensor x = ones({is_simulated() ? 16 : 1 << 24}, kCUDA);
  for (int round = 0; round < 200; ++round) x.sin_();
}

/// Tensors that leave no free block of 64 KiB on the GPU.
inline std::vector<Tensor> fill_the_gpu() {
  std::vector<Tensor> all;
  for (int64_t size = int64_t{1} << 30; size >= int64_t{1} << 16; size /= 4) {
    EXPECT_TRUE(throws([&] {
      for (;;) all.push_back(empty({size}, dtype(kByte).device(kCUDA)));
    }));
  }
  return all;
}

}  // namespace wick::test
