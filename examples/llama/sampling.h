#pragma once

#include <torch/torch.h>

namespace llama {

struct Sampling {
  /// The logits are divided by it. 0 always takes the likeliest token.
  double temperature = 0.3;
  /// Only this many of the likeliest tokens can be drawn. 0 allows all.
  int64_t top_k = 50;
  /// Of those, only the fewest likeliest whose probabilities add up to this can be drawn.
  double top_p = 0.9;
};

/// Draws a token from a vector of logits, with the default generator.
int64_t sample(const torch::Tensor& logits, const Sampling& sampling);

}  // namespace llama
