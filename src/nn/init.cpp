#include <wick/nn/init.h>

#include <wick/core/grad_mode.h>

#include "src/core/check.h"
#include "src/nn/default_init.h"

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

// An empty weight has a fan of 0, so its standard deviation would not be finite.

Tensor uniform_with_deviation(const Tensor& weight, double deviation) {
  const double bound = std::sqrt(3.0) * deviation;
  return weight.numel() == 0 ? weight : init::uniform_(weight, -bound, bound);
}

Tensor normal_with_deviation(const Tensor& weight, double deviation) {
  return weight.numel() == 0 ? weight : init::normal_(weight, 0, deviation);
}

double xavier_deviation(const char* op, const Tensor& weight, double gain) {
  const Fans fans = fans_of(op, weight);
  return gain * std::sqrt(2 / (fans.in + fans.out));
}

double kaiming_deviation(const char* op, const Tensor& weight, double gain, const init::FanModeType& mode) {
  const Fans fans = fans_of(op, weight);
  return gain / std::sqrt(std::holds_alternative<enumtype::kFanIn>(mode) ? fans.in : fans.out);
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

Tensor xavier_uniform_(const Tensor& tensor, double gain) {
  return uniform_with_deviation(tensor, xavier_deviation("xavier_uniform_", tensor, gain));
}

Tensor xavier_normal_(const Tensor& tensor, double gain) {
  return normal_with_deviation(tensor, xavier_deviation("xavier_normal_", tensor, gain));
}

Tensor kaiming_uniform_(const Tensor& tensor, double slope) { return kaiming_uniform_(tensor, slope, kFanIn); }

Tensor kaiming_uniform_(const Tensor& tensor, double slope, const FanModeType& mode) {
  return kaiming_uniform_(tensor, slope, mode, kLeakyReLU);
}

Tensor kaiming_uniform_(const Tensor& tensor, double slope, const FanModeType& mode,
                        const NonlinearityType& nonlinearity) {
  const double gain = calculate_gain(nonlinearity, slope);
  return uniform_with_deviation(tensor, kaiming_deviation("kaiming_uniform_", tensor, gain, mode));
}

Tensor kaiming_normal_(const Tensor& tensor, double slope) { return kaiming_normal_(tensor, slope, kFanIn); }

Tensor kaiming_normal_(const Tensor& tensor, double slope, const FanModeType& mode) {
  return kaiming_normal_(tensor, slope, mode, kLeakyReLU);
}

Tensor kaiming_normal_(const Tensor& tensor, double slope, const FanModeType& mode,
                       const NonlinearityType& nonlinearity) {
  const double gain = calculate_gain(nonlinearity, slope);
  return normal_with_deviation(tensor, kaiming_deviation("kaiming_normal_", tensor, gain, mode));
}

}  // namespace init
}  // namespace wick::nn
