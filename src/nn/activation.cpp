#include <wick/nn/activation.h>

#include <wick/ops.h>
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

Tensor functional::selu(const Tensor& input, const SELUFuncOptions& options) {
  return options.inplace() ? selu_(input) : wick::selu(input);
}

Tensor functional::celu(const Tensor& input, const CELUFuncOptions& options) {
  return options.inplace() ? celu_(input, options.alpha()) : wick::celu(input, options.alpha());
}

Tensor functional::threshold(const Tensor& input, const ThresholdFuncOptions& options) {
  return options.inplace() ? threshold_(input, options.threshold(), options.value())
                           : wick::threshold(input, options.threshold(), options.value());
}

Tensor functional::rrelu(const Tensor& input, const RReLUFuncOptions& options) {
  return options.inplace() ? rrelu_(input, options.lower(), options.upper(), options.training())
                           : wick::rrelu(input, options.lower(), options.upper(), options.training());
}

Tensor functional::prelu(const Tensor& input, const Tensor& weight) { return wick::prelu(input, weight); }

Tensor functional::glu(const Tensor& input, const GLUFuncOptions& options) { return wick::glu(input, options.dim()); }

Tensor functional::hardshrink(const Tensor& input, const HardshrinkFuncOptions& options) {
  return wick::hardshrink(input, options.lambda());
}

Tensor functional::softshrink(const Tensor& input, const SoftshrinkFuncOptions& options) {
  return wick::softshrink(input, options.lambda());
}

Tensor functional::mish(const Tensor& input) { return wick::mish(input); }

Tensor functional::softsign(const Tensor& input) { return input / (input.abs() + 1); }

Tensor functional::tanhshrink(const Tensor& input) { return input - input.tanh(); }

Tensor functional::softmin(const Tensor& input, const SoftminFuncOptions& options) {
  return (-input).softmax(options.dim(), options.dtype());
}

Tensor functional::gumbel_softmax(const Tensor& logits, const GumbelSoftmaxFuncOptions& options) {
  const Tensor soft = ((logits - empty_like(logits).exponential_().log_()) / options.tau()).softmax(options.dim());
  return options.hard()
             ? zeros_like(soft).scatter_(options.dim(), soft.argmax(options.dim(), true), 1) + (soft - soft.detach())
             : soft;
}

Tensor Softmax2dImpl::forward(const Tensor& input) {
  check(input.dim() == 3 || input.dim() == 4, "Softmax2d", "the input has sizes {}; pass [N, C, H, W] or [C, H, W]",
        input.sizes());
  return input.softmax(-3);
}

Tensor RReLUImpl::forward(const Tensor& input) {
  return functional::rrelu(input, functional::RReLUFuncOptions()
                                      .lower(options.lower())
                                      .upper(options.upper())
                                      .training(is_training())
                                      .inplace(options.inplace()));
}

PReLUImpl::PReLUImpl(PReLUOptions settings) : options(settings) { PReLUImpl::reset(); }

void PReLUImpl::reset() { weight = register_parameter("weight", full(options.num_parameters(), options.init())); }
void PReLUImpl::pretty_print(std::ostream& out) const {
  out << "torch::nn::PReLU(num_parameters=" << options.num_parameters() << ')';
}

}  // namespace wick::nn
