#include <wick/nn/linear.h>

#include <wick/ops.h>
#include <wick/ops/create.h>
#include <wick/ops/matrix.h>

#include "src/core/check.h"
#include "src/nn/default_init.h"
#include "src/nn/quantized_layer.h"

namespace wick::nn {

Tensor functional::linear(const Tensor& input, const Tensor& weight, const Tensor& bias) {
  return wick::linear(input, weight, bias);
}

LinearImpl::LinearImpl(int64_t in_features, int64_t out_features)
    : LinearImpl(LinearOptions(in_features, out_features)) {}

LinearImpl::LinearImpl(const LinearOptions& settings) : options(settings) { LinearImpl::reset(); }

Tensor LinearImpl::forward(const Tensor& input) { return functional::linear(input, weight, bias); }

void LinearImpl::reset() {
  const int64_t in = options.in_features();
  const int64_t out = options.out_features();
  check(in >= 0 && out >= 0, "Linear", "in_features is {} and out_features is {}; neither may be negative", in, out);
  weight = register_parameter("weight", empty({out, in}));
  bias = register_parameter("bias", options.bias() ? empty({out}) : Tensor());
  if (quantized_version.defined()) quantized_version = register_quantized_version(*this, {});
  reset_parameters();
}

void LinearImpl::reset_parameters() { default_init(weight, bias); }

void LinearImpl::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::Linear(in_features=", options.in_features(),
             ", out_features=", options.out_features(), ", bias=", options.bias(), describe_bits(weight), ')');
}

Tensor functional::bilinear(const Tensor& input1, const Tensor& input2, const Tensor& weight, const Tensor& bias) {
  return wick::bilinear(input1, input2, weight, bias);
}

BilinearImpl::BilinearImpl(int64_t in1_features, int64_t in2_features, int64_t out_features)
    : BilinearImpl(BilinearOptions(in1_features, in2_features, out_features)) {}

BilinearImpl::BilinearImpl(BilinearOptions settings) : options(settings) { BilinearImpl::reset(); }

void BilinearImpl::reset() {
  weight =
      register_parameter("weight", empty({options.out_features(), options.in1_features(), options.in2_features()}));
  bias = register_parameter("bias", options.bias() ? empty(options.out_features()) : Tensor());
  reset_parameters();
}

void BilinearImpl::reset_parameters() {
  const double bound = 1 / std::sqrt(std::max<int64_t>(options.in1_features(), 1));
  for (const Tensor& parameter : parameters()) parameter.detach().uniform_(-bound, bound);
}

void BilinearImpl::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::Bilinear(in1_features=", options.in1_features(),
             ", in2_features=", options.in2_features(), ", out_features=", options.out_features(),
             ", bias=", options.bias(), ')');
}

}  // namespace wick::nn
