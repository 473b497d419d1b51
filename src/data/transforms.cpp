#include <wick/data/transforms.h>

#include <wick/ops/copy.h>
#include <wick/ops/create.h>

#include "src/core/check.h"

namespace wick::detail {
namespace {

Tensor per_channel(ArrayRef<double> values) {
  check(!values.empty(), "Normalize", "a list is empty; give one value, or one for each channel");
  return tensor(values, TensorOptions(kFloat).device(kCPU)).view({-1, 1, 1});
}

template <class Example>
Tensor stack_member(const std::vector<Example>& examples, Tensor Example::* member) {
  std::vector<Tensor> tensors;
  tensors.reserve(examples.size());
  for (const Example& example : examples) tensors.push_back(example.*member);
  return stack(tensors);
}

}  // namespace

ChannelStatistics::ChannelStatistics(ArrayRef<double> means, ArrayRef<double> deviations)
    : mean(per_channel(means)), stddev(per_channel(deviations)) {
  for (const double deviation : deviations) {
    check(static_cast<float>(deviation) != 0, "Normalize", "stddev is {}; pass one that can divide", deviation);
  }
}

Tensor ChannelStatistics::normalize(const Tensor& image) const {
  return in_name_of("Normalize", [&] { return image.sub(mean.to(image.device())).div(stddev.to(image.device())); });
}

data::Example<> stack_examples(const std::vector<data::Example<>>& examples) {
  return {stack_member(examples, &data::Example<>::data), stack_member(examples, &data::Example<>::target)};
}

data::TensorExample stack_examples(const std::vector<data::TensorExample>& examples) {
  return stack_member(examples, &data::TensorExample::data);
}

}  // namespace wick::detail
