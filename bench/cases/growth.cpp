// Each case runs at one size and at ten times that size, to show that time grows linearly.

#include "bench/cases/cases.h"

namespace bench {
namespace {

void time_convolution(State& state, const Sizes& images, int64_t groups) {
  const Tensor input = torch::randn(images, torch::requires_grad());
  const Tensor weight = torch::randn({images[1], images[1] / groups, 3, 3}, torch::requires_grad());
  const Tensor grad = torch::randn(images);
  measure(state, [&] { return gradients(torch::conv2d(input, weight, {}, 1, 1, 1, groups), {input, weight}, grad); });
  count(state, "flop", 6 * grad.numel() * weight.numel() / images[1]);
}

void time_linear(State& state, int64_t in) {
  const Tensor input = torch::randn({512, in});
  const Tensor weight = torch::randn({512, in});
  measure(state, [&] { return torch::linear(input, weight); });
  count(state, "flop", 2 * input.size(0) * weight.numel());
}

template <class Time>
void add_pair(const std::string& name, Time time) {
  for (const int64_t factor : {1, 10}) {
    add_case(torch::str("growth/", name, "_x", factor), [=](State& state) { time(state, factor); });
  }
}

}  // namespace

void add_growth_cases() {
  add_pair("conv_batch", [](State& state, int64_t factor) { time_convolution(state, {16 * factor, 128, 28, 28}, 1); });
  add_pair("depthwise_width",
           [](State& state, int64_t factor) { time_convolution(state, {1, 64, 224, 224 * factor}, 64); });
  add_pair("linear_inner", [](State& state, int64_t factor) { time_linear(state, 2000 * factor); });
}

}  // namespace bench
