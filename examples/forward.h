#pragma once

#include <torch/torch.h>

#include <functional>
#include <utility>

namespace examples {

using Forward = std::function<torch::Tensor(const torch::Tensor&)>;

/// The model's `forward`, compiled if that is asked for. Only that part of these examples needs Wick.
inline Forward forward_of(torch::nn::Sequential model, bool compiles) {
#ifdef WICK_VERSION_MAJOR
  if (compiles) return wick::compile(model);
#endif
  TORCH_CHECK(!compiles, "--compile needs Wick, and this program was built with LibTorch");
  return [model = std::move(model)](const torch::Tensor& input) mutable { return model->forward(input); };
}

}  // namespace examples
