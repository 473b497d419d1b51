#include <wick/nn/activation.h>

#include <wick/ops/activation.h>

#include "src/core/check.h"

namespace wick::nn {

Tensor functional::relu(const Tensor& input, const ReLUFuncOptions& options) {
  return options.inplace() ? input.relu_() : input.relu();
}

Tensor functional::relu6(const Tensor& input, const ReLU6FuncOptions& options) {
  return options.inplace() ? relu6_(input) : wick::relu6(input);
}

Tensor functional::leaky_relu(const Tensor& input, const LeakyReLUFuncOptions& options) {
  return options.inplace() ? leaky_relu_(input, options.negative_slope())
                           : wick::leaky_relu(input, options.negative_slope());
}

Tensor functional::elu(const Tensor& input, const ELUFuncOptions& options) {
  return options.inplace() ? elu_(input, options.alpha()) : wick::elu(input, options.alpha());
}

Tensor functional::hardtanh(const Tensor& input, const HardtanhFuncOptions& options) {
  const double low = options.min_val();
  const double high = options.max_val();
  check(low <= high, "hardtanh", "min_val {} exceeds max_val {}; swap them", low, high);
  return options.inplace() ? hardtanh_(input, low, high) : wick::hardtanh(input, low, high);
}

Tensor functional::softplus(const Tensor& input, const SoftplusFuncOptions& options) {
  return wick::softplus(input, options.beta(), options.threshold());
}

Tensor functional::gelu(const Tensor& input, const GELUFuncOptions& options) {
  return wick::gelu(input, options.approximate());
}
Tensor functional::silu(const Tensor& input) { return wick::silu(input); }
Tensor functional::logsigmoid(const Tensor& input) { return log_sigmoid(input); }

Tensor functional::softmax(const Tensor& input, const SoftmaxFuncOptions& options) {
  return input.softmax(options.dim(), options.dtype());
}

Tensor functional::log_softmax(const Tensor& input, const LogSoftmaxFuncOptions& options) {
  return input.log_softmax(options.dim(), options.dtype());
}

}  // namespace wick::nn
