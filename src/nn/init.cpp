#include <wick/nn/init.h>

#include <wick/core/grad_mode.h>
#include <wick/ops.h>

#include "src/common/widen.h"
#include "src/core/check.h"
#include "src/nn/default_init.h"
#include "src/nn/seeded_init.h"

#include <cmath>

namespace wick::nn {
namespace {

struct Fans {
  double in;
  double out;
};

Fans fans_of(const char* op, const Tensor& weight) {
  check(weight.dim() >= 2, op, "a tensor {} has no fan-in and fan-out; pass one with at least 2 dimensions",
        weight.sizes());
  double window = 1;
  for (const int64_t size : weight.sizes().slice(2)) window *= static_cast<double>(size);
  return {static_cast<double>(weight.size(1)) * window, static_cast<double>(weight.size(0)) * window};
}

double xavier_fan(const char* op, const Tensor& weight) {
  const Fans fans = fans_of(op, weight);
  return (fans.in + fans.out) / 2;
}

double kaiming_fan(const char* op, const Tensor& weight, const init::FanModeType& mode) {
  const Fans fans = fans_of(op, weight);
  return std::holds_alternative<enumtype::kFanIn>(mode) ? fans.in : fans.out;
}

}  // namespace

void default_init(const Tensor& weight, const Tensor& bias) {
  const double fan_in = fans_of("reset_parameters", weight).in;
  const double bound = fan_in > 0 ? 1 / std::sqrt(fan_in) : 0;
  init::uniform_(weight, -bound, bound);
  if (bias.defined()) init::uniform_(bias, -bound, bound);
}

namespace init {

double calculate_gain(const NonlinearityType& nonlinearity, double slope) {
  if (std::holds_alternative<enumtype::kTanh>(nonlinearity)) return 5.0 / 3;
  if (std::holds_alternative<enumtype::kReLU>(nonlinearity)) return std::sqrt(2.0);
  if (std::holds_alternative<enumtype::kLeakyReLU>(nonlinearity)) return std::sqrt(2 / (1 + (slope * slope)));
  return 1;
}

Tensor constant_(const Tensor& tensor, const Scalar& value) {
  const NoGradGuard no_grad;
  return tensor.fill_(value);
}

Tensor zeros_(const Tensor& tensor) { return constant_(tensor, 0); }
Tensor ones_(const Tensor& tensor) { return constant_(tensor, 1); }

Tensor uniform_(const Tensor& tensor, double low, double high) {
  const NoGradGuard no_grad;
  return tensor.uniform_(low, high);
}

Tensor normal_(const Tensor& tensor, double mean, double std) {
  const NoGradGuard no_grad;
  return tensor.normal_(mean, std);
}

// An empty weight has a fan of 0, so its standard deviation would not be finite.

Tensor uniform_for_fan(const Tensor& tensor, double gain, double fan, const optional<Generator>& generator) {
  const NoGradGuard no_grad;
  const double bound = std::sqrt(3.0) * (gain / std::sqrt(fan));
  return tensor.numel() == 0 ? tensor : tensor.uniform_(-bound, bound, generator);
}

Tensor normal_for_fan(const Tensor& tensor, double gain, double fan, const optional<Generator>& generator) {
  const NoGradGuard no_grad;
  return tensor.numel() == 0 ? tensor : tensor.normal_(0, gain / std::sqrt(fan), generator);
}

Tensor trunc_normal_(const Tensor& tensor, double mean, double std, double a, double b) {
  return trunc_normal_(tensor, mean, std, a, b, nullopt);
}

Tensor trunc_normal_(const Tensor& tensor, double mean, double std, double a, double b,
                     const optional<Generator>& generator) {
  check(std > 0 && a <= b, "trunc_normal_",
        "std is {} and the bounds are {} and {}; make it positive, and put the lower first", std, a, b);
  const NoGradGuard no_grad;
  // The distribution function keeps its digits only in the left tail, so an interval on the right is mirrored.
  const double scale = a + b > 2 * mean ? -std : std;
  const auto share_below = [&](double bound) { return std::erfc((mean - bound) / scale / std::sqrt(2.0)) / 2; };
  const auto [low, high] = std::minmax({share_below(a), share_below(b)});
  const Tensor shares = empty_like(tensor, kDouble).uniform_(low, high, generator);
  return tensor.copy_(
      special_ndtri(shares.clamp_min_(std::numeric_limits<double>::min())).mul_(scale).add_(mean).clamp_(a, b));
}

Tensor eye_(const Tensor& tensor) {
  check(tensor.dim() == 2, "eye_", "the tensor has sizes {}; pass a matrix", tensor.sizes());
  constant_(zeros_(tensor).detach().diagonal(), 1);
  return tensor;
}

Tensor dirac_(const Tensor& tensor, int64_t groups) {
  check(tensor.dim() >= 3 && groups > 0 && tensor.size(0) % groups == 0, "dirac_",
        "sizes {} are not those of a convolution's weight with {} groups", tensor.sizes(), groups);
  Tensor centre = zeros_(tensor).detach();
  while (centre.dim() > 2) centre = centre.select(2, centre.size(2) / 2);
  centre.unflatten(0, {groups, tensor.size(0) / groups}).diagonal(0, 1, 2).fill_(1);
  return tensor;
}

Tensor orthogonal_(const Tensor& tensor, double gain) { return orthogonal_(tensor, gain, nullopt); }

Tensor orthogonal_(const Tensor& tensor, double gain, const optional<Generator>& generator) {
  fans_of("orthogonal_", tensor);
  const NoGradGuard no_grad;
  const Tensor draws = randn_like(widen(tensor).flatten(1), generator);
  const bool is_wide = draws.size(0) < draws.size(1);
  const auto [q, r] = linalg_qr(is_wide ? draws.t() : draws);
  // These signs make the distribution uniform.
  const Tensor columns = q * (r.diagonal().sgn() * gain);
  return tensor.copy_((is_wide ? columns.t() : columns).reshape(tensor.sizes()));
}

Tensor sparse_(const Tensor& tensor, double sparsity, double std) { return sparse_(tensor, sparsity, std, nullopt); }

Tensor sparse_(const Tensor& tensor, double sparsity, double std, const optional<Generator>& generator) {
  check(tensor.dim() == 2 && sparsity >= 0 && sparsity <= 1, "sparse_",
        "the tensor has sizes {} and sparsity is {}; pass a matrix and a share", tensor.sizes(), sparsity);
  const NoGradGuard no_grad;
  const auto zeros = static_cast<int64_t>(std::ceil(sparsity * static_cast<double>(tensor.size(0))));
  return tensor.normal_(0, std, generator)
      .scatter_(0, rand_like(tensor, generator, kDouble).argsort(0).narrow(0, 0, zeros), 0);
}

std::tuple<int64_t, int64_t> _calculate_fan_in_and_fan_out(const Tensor& tensor) {
  const Fans fans = fans_of("_calculate_fan_in_and_fan_out", tensor);
  return {static_cast<int64_t>(fans.in), static_cast<int64_t>(fans.out)};
}

Tensor xavier_uniform_(const Tensor& tensor, double gain) {
  return uniform_for_fan(tensor, gain, xavier_fan("xavier_uniform_", tensor), nullopt);
}

Tensor xavier_normal_(const Tensor& tensor, double gain) {
  return normal_for_fan(tensor, gain, xavier_fan("xavier_normal_", tensor), nullopt);
}

Tensor kaiming_uniform_(const Tensor& tensor, double slope) { return kaiming_uniform_(tensor, slope, kFanIn); }

Tensor kaiming_uniform_(const Tensor& tensor, double slope, const FanModeType& mode) {
  return kaiming_uniform_(tensor, slope, mode, kLeakyReLU);
}

Tensor kaiming_uniform_(const Tensor& tensor, double slope, const FanModeType& mode,
                        const NonlinearityType& nonlinearity) {
  const double gain = calculate_gain(nonlinearity, slope);
  return uniform_for_fan(tensor, gain, kaiming_fan("kaiming_uniform_", tensor, mode), nullopt);
}

Tensor kaiming_normal_(const Tensor& tensor, double slope) { return kaiming_normal_(tensor, slope, kFanIn); }

Tensor kaiming_normal_(const Tensor& tensor, double slope, const FanModeType& mode) {
  return kaiming_normal_(tensor, slope, mode, kLeakyReLU);
}

Tensor kaiming_normal_(const Tensor& tensor, double slope, const FanModeType& mode,
                       const NonlinearityType& nonlinearity) {
  const double gain = calculate_gain(nonlinearity, slope);
  return normal_for_fan(tensor, gain, kaiming_fan("kaiming_normal_", tensor, mode), nullopt);
}

}  // namespace init
}  // namespace wick::nn
