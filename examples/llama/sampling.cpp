#include "examples/llama/sampling.h"

namespace llama {
namespace {

/// Below this temperature a draw would be the likeliest token anyway, and the scaled logits could overflow.
constexpr double kLeastTemperature = 1e-6;

/// Draws an index from the first ones whose probabilities add up to `mass`.
int64_t draw(const torch::Tensor& probabilities, double mass) {
  const torch::Tensor sums = probabilities.cumsum(0, torch::kDouble);
  const int64_t last = std::min(torch::searchsorted(sums, mass).item<int64_t>(), sums.size(0) - 1);
  const double point = (torch::rand({}, torch::kDouble) * sums[last]).item<double>();
  return torch::searchsorted(sums, point).item<int64_t>();
}

}  // namespace

int64_t sample(const torch::Tensor& logits, const Sampling& sampling) {
  if (sampling.temperature < kLeastTemperature) return logits.argmax().item<int64_t>();
  const auto softmax = [&sampling](const torch::Tensor& scores) { return (scores / sampling.temperature).softmax(0); };
  if (sampling.top_k > 0 && sampling.top_k < logits.size(0)) {
    const auto [best, tokens] = logits.topk(sampling.top_k);
    return tokens[draw(softmax(best), sampling.top_p)].item<int64_t>();
  }
  const torch::Tensor probabilities = softmax(logits);
  if (sampling.top_p >= 1) return draw(probabilities, 1);
  // The tokens below this bound add up to less than 1 - top_p, so they need not be sorted. Most are.
  const torch::Tensor bound = probabilities.max().clamp_max((1 - sampling.top_p) / static_cast<double>(logits.size(0)));
  const auto [best, tokens] = probabilities.topk((probabilities >= bound).sum().item<int64_t>());
  return tokens[draw(best, sampling.top_p)].item<int64_t>();
}

}  // namespace llama
