#pragma once

#include <wick/wick.h>

#include "tests/support/assertions.h"
#include "tests/support/scratch_folder.h"

// A small classification problem, on the device that is being tested.

namespace wick::test {

inline Device test_device() { return is_testing_cuda() ? kCUDA : kCPU; }

/// Points of 6 coordinates. The class is the place of the largest among the first 3.
struct Points : data::datasets::Dataset<Points> {
  explicit Points(int64_t count, uint64_t seed = 0)
      : inputs(noise({count, 6}, seed)), classes(inputs.narrow(1, 0, 3).argmax(1)) {}

  data::Example<> get(size_t index) override { return {inputs[index], classes[index]}; }
  optional<size_t> size() const override { return inputs.size(0); }

  Tensor inputs;
  Tensor classes;
};

/// A loader that shuffles.
inline auto loader_of(const Points& points, size_t batch_size) {
  return data::make_data_loader(Points(points).map(data::transforms::Stack<>()), batch_size);
}

inline nn::Sequential make_plain_model(uint64_t seed = 1) {
  manual_seed(seed);
  nn::Sequential model(nn::Linear(6, 16), nn::Tanh(), nn::Linear(16, 3));
  model->to(test_device());
  return model;
}

/// A model that has buffers and draws random numbers.
inline nn::Sequential make_noisy_model(uint64_t seed = 1) {
  manual_seed(seed);
  // The stored checkpoints began from weights drawn in this order. That of arguments is up to the compiler.
  const nn::Linear last(16, 3);
  nn::Sequential model(nn::Linear(6, 16), nn::BatchNorm1d(16), nn::ReLU(), nn::Dropout(0.2), last);
  model->to(test_device());
  return model;
}

/// Every parameter and buffer, end to end.
inline Tensor weights_of(const nn::Module& model) {
  std::vector<Tensor> parts;
  for (const auto& weight : model.state_dict()) parts.push_back(weight->to(kCPU, kDouble).flatten());
  return cat(parts);
}

inline Tensor cross_entropy(const Tensor& output, const Tensor& target) { return cross_entropy_loss(output, target); }

inline FitOptions quietly(int64_t epochs) { return FitOptions(epochs).verbose(false); }

}  // namespace wick::test
