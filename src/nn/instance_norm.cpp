#include <wick/nn/instance_norm.h>

#include <wick/ops.h>

#include "src/ops/requirements.h"

namespace wick::nn {

Tensor functional::instance_norm(const Tensor& input, const InstanceNormFuncOptions& options) {
  return wick::instance_norm(input, options.weight(), options.bias(), options.running_mean(), options.running_var(),
                             options.use_input_stats(), options.momentum(), options.eps(), /*cudnn_enabled=*/true);
}

Tensor functional::local_response_norm(const Tensor& input, const LocalResponseNormFuncOptions& options) {
  const int64_t size = options.size();
  check(input.dim() >= 3 && size > 0, "local_response_norm",
        "the input has sizes {} and size is {}; pass [N, C, ...] and a positive size", input.sizes(), size);
  const Tensor squares = constant_pad_nd(input.square().flatten(2), {0, 0, size / 2, (size - 1) / 2});
  Tensor sums = squares.narrow(1, 0, input.size(1)).clone();
  for (int64_t shift = 1; shift < size; ++shift) sums.add_(squares.narrow(1, shift, input.size(1)));
  return input * sums.mul_(options.alpha() / static_cast<double>(size))
                     .add_(options.k())
                     .pow(-options.beta())
                     .view(input.sizes());
}

template <size_t D, class Derived>
InstanceNormImpl<D, Derived>::InstanceNormImpl(const InstanceNormOptions& settings) : options(settings) {
  InstanceNormImpl::reset();
}

template <size_t D, class Derived>
Tensor InstanceNormImpl<D, Derived>::forward(const Tensor& input) {
  check(input.dim() == D + 1 || input.dim() == D + 2, fmt::format("InstanceNorm{}d", D),
        "the input has sizes {}; pass [N, C, ...] or [C, ...] with {} more dimensions", input.sizes(), D);
  if (input.dim() == D + 1) return forward(input.unsqueeze(0)).squeeze(0);
  return instance_norm(input, weight, bias, running_mean, running_var, this->is_training() || !running_mean.defined(),
                       options.momentum(), options.eps(), /*cudnn_enabled=*/true);
}

template <size_t D, class Derived>
void InstanceNormImpl<D, Derived>::reset() {
  const auto per_channel = [this](bool wanted) { return wanted ? empty(options.num_features()) : Tensor(); };
  const bool tracks = options.track_running_stats();
  weight = this->register_parameter("weight", per_channel(options.affine()));
  bias = this->register_parameter("bias", per_channel(options.affine()));
  running_mean = this->register_buffer("running_mean", per_channel(tracks));
  running_var = this->register_buffer("running_var", per_channel(tracks));
  num_batches_tracked = this->register_buffer("num_batches_tracked", tracks ? zeros({}, kLong) : Tensor());
  reset_parameters();
}

template <size_t D, class Derived>
void InstanceNormImpl<D, Derived>::reset_running_stats() {
  if (!running_mean.defined()) return;
  running_mean.zero_();
  running_var.fill_(1);
}

template <size_t D, class Derived>
void InstanceNormImpl<D, Derived>::reset_parameters() {
  reset_running_stats();
  if (!weight.defined()) return;
  weight.detach().fill_(1);
  bias.detach().zero_();
}

template <size_t D, class Derived>
void InstanceNormImpl<D, Derived>::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::InstanceNorm", D, "d(", options.num_features(), ", eps=", options.eps(),
             ", momentum=", options.momentum(), ", affine=", options.affine(),
             ", track_running_stats=", options.track_running_stats(), ')');
}

template class InstanceNormImpl<1, InstanceNorm1dImpl>;
template class InstanceNormImpl<2, InstanceNorm2dImpl>;
template class InstanceNormImpl<3, InstanceNorm3dImpl>;

}  // namespace wick::nn
