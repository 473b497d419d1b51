#pragma once

#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"

// What the tests of `compile` share.

namespace wick::test {

using Tensors = std::vector<Tensor>;

/// Calls a compiled function twice, and returns what the second call gave. That must have been a replay.
template <class Function, class... Args>
auto replayed(const Function& fast, const Args&... arguments) {
  fast(arguments...);
  const int64_t before = fast.stats().replays;
  auto result = fast(arguments...);
  EXPECT_EQ(fast.stats().replays, before + 1) << fast.explain();
  return result;
}

inline int64_t count_of(const std::string& text, std::string_view part) {
  int64_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

/// Two convolutions with batch norms and a shortcut, whose statistics and weights are not the usual zeros and ones.
struct ResidualImpl : nn::Module {
  ResidualImpl(int64_t channels, uint64_t seed) {
    manual_seed(seed);
    first = register_module("first", nn::Conv2d(nn::Conv2dOptions(channels, channels, 3).padding(1).bias(false)));
    second = register_module("second", nn::Conv2d(nn::Conv2dOptions(channels, channels, 3).padding(1)));
    first_norm = register_module("first_norm", nn::BatchNorm2d(channels));
    second_norm = register_module("second_norm", nn::BatchNorm2d(channels));
    const NoGradGuard no_grad;
    for (const nn::BatchNorm2d& norm : {first_norm, second_norm}) {
      for (const Tensor& tensor : {norm->weight, norm->bias, norm->running_mean, norm->running_var})
        tensor.uniform_(0.5, 1.5);
    }
  }

  Tensor forward(const Tensor& x) { return (second_norm(second(first_norm(first(x)).relu_())) + x).relu(); }

  nn::Conv2d first{nullptr};
  nn::Conv2d second{nullptr};
  nn::BatchNorm2d first_norm{nullptr};
  nn::BatchNorm2d second_norm{nullptr};
};
WICK_MODULE(Residual);

inline nn::Sequential make_cnn() {
  manual_seed(1);
  return nn::Sequential(nn::Conv2d(nn::Conv2dOptions(3, 16, 3).padding(1)), nn::ReLU(), nn::MaxPool2d(2),
                        Residual(16, 2), nn::AdaptiveAvgPool2d(1), nn::Flatten(), nn::Dropout(0.25), nn::Linear(16, 5));
}

inline nn::Sequential make_mlp() {
  manual_seed(1);
  return nn::Sequential(nn::Linear(6, 20), nn::Tanh(), nn::Linear(20, 3));
}

}  // namespace wick::test
