#pragma once

#include <torch/torch.h>

namespace fine_tune {

/// A text cut into passages of equal length. The target of each token is the one after it.
class Passages : public torch::data::datasets::Dataset<Passages> {
 public:
  /// There must be at least two tokens. The last passage is padded, with targets that the loss ignores.
  Passages(const std::vector<int64_t>& tokens, int64_t length) {
    const torch::Tensor text = torch::tensor(tokens);
    const int64_t count = text.size(0) - 1;
    length = std::min(length, count);
    const int64_t padding = (length - count % length) % length;
    const int64_t ignored = torch::nn::CrossEntropyLossOptions().ignore_index();
    inputs_ = torch::constant_pad_nd(text.slice(0, 0, -1), {0, padding}, 0).view({-1, length});
    targets_ = torch::constant_pad_nd(text.slice(0, 1), {0, padding}, ignored).view({-1, length});
  }

  torch::data::Example<> get(size_t index) override {
    return {inputs_[static_cast<int64_t>(index)], targets_[static_cast<int64_t>(index)]};
  }
  torch::optional<size_t> size() const override { return inputs_.size(0); }

 private:
  torch::Tensor inputs_;
  torch::Tensor targets_;
};

}  // namespace fine_tune
