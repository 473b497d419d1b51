#include <wick/nn/normalization.h>

#include <wick/nn/init.h>
#include <wick/ops/create.h>
#include <wick/ops/normalization.h>

#include "src/core/check.h"

namespace wick::nn {
namespace {

template <size_t D>
constexpr const char* kNormName = std::array{"BatchNorm1d", "BatchNorm2d", "BatchNorm3d"}[D - 1];

}  // namespace

Tensor functional::batch_norm(const Tensor& input, const Tensor& running_mean, const Tensor& running_var,
                              const BatchNormFuncOptions& options) {
  const bool one_value_each = input.numel() > 0 && input.dim() >= 2 && input.numel() == input.size(1);
  if (options.training() && one_value_each) {
    fail("batch_norm", "the input {} has one value for each channel, and so no variance; use a larger batch, or eval()",
         input.sizes());
  }
  return wick::batch_norm(input, options.weight(), options.bias(), running_mean, running_var, options.training(),
                          options.momentum(), options.eps(), /*cudnn_enabled=*/true);
}

template <size_t D, class Derived>
BatchNormImplBase<D, Derived>::BatchNormImplBase(const BatchNormOptions& settings) : options(settings) {
  BatchNormImplBase::reset();
}

template <size_t D, class Derived>
Tensor BatchNormImplBase<D, Derived>::forward(const Tensor& input) {
  check(input.dim() == D + 2 || (D == 1 && input.dim() == 2), kNormName<D>, "the input has sizes {}; pass {}",
        input.sizes(), std::array{"[N, C] or [N, C, L]", "[N, C, H, W]", "[N, C, D, H, W]"}[D - 1]);
  auto call = functional::BatchNormFuncOptions().weight(weight).bias(bias).eps(options.eps());
  if (!running_mean.defined() || (this->is_training() && !options.track_running_stats())) {
    return functional::batch_norm(input, {}, {}, call.training(true));
  }
  if (!this->is_training()) return functional::batch_norm(input, running_mean, running_var, call);

  call.momentum(options.momentum() ? *options.momentum() : 1 / (num_batches_tracked.item<double>() + 1));
  Tensor result = functional::batch_norm(input, running_mean, running_var, call.training(true));
  // This comes last, so that a batch that throws is not counted.
  num_batches_tracked.add_(1);
  return result;
}

template <size_t D, class Derived>
void BatchNormImplBase<D, Derived>::reset() {
  const int64_t channels = options.num_features();
  check(channels >= 0, kNormName<D>, "num_features is {}; it may not be negative", channels);
  const auto per_channel = [channels](bool wanted) { return wanted ? empty({channels}) : Tensor(); };
  const bool tracks = options.track_running_stats();
  weight = this->register_parameter("weight", per_channel(options.affine()));
  bias = this->register_parameter("bias", per_channel(options.affine()));
  running_mean = this->register_buffer("running_mean", per_channel(tracks));
  running_var = this->register_buffer("running_var", per_channel(tracks));
  num_batches_tracked = this->register_buffer("num_batches_tracked", tracks ? empty({}, kLong) : Tensor());
  reset_parameters();
}

template <size_t D, class Derived>
void BatchNormImplBase<D, Derived>::reset_running_stats() {
  if (!running_mean.defined()) return;
  running_mean.zero_();
  running_var.fill_(1);
  num_batches_tracked.zero_();
}

template <size_t D, class Derived>
void BatchNormImplBase<D, Derived>::reset_parameters() {
  reset_running_stats();
  if (!weight.defined()) return;
  init::ones_(weight);
  init::zeros_(bias);
}

template <size_t D, class Derived>
void BatchNormImplBase<D, Derived>::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::", kNormName<D>, '(', options.num_features(), ", eps=", options.eps(),
             ", momentum=", options.momentum() ? str(*options.momentum()) : "None", ", affine=", options.affine(),
             ", track_running_stats=", options.track_running_stats(), ')');
}

template class BatchNormImplBase<1, BatchNorm1dImpl>;
template class BatchNormImplBase<2, BatchNorm2dImpl>;
template class BatchNormImplBase<3, BatchNorm3dImpl>;

}  // namespace wick::nn
