#include <wick/nn/layer_norm.h>

#include <wick/nn/init.h>
#include <wick/ops/create.h>
#include <wick/ops/normalization.h>

#include "src/core/check.h"

namespace wick::nn {
namespace {

Tensor empty_if(bool wanted, IntArrayRef sizes) { return wanted ? empty(sizes) : Tensor(); }

void start_as_identity(const Tensor& weight, const Tensor& bias) {
  if (weight.defined()) init::ones_(weight);
  if (bias.defined()) init::zeros_(bias);
}

}  // namespace

Tensor functional::layer_norm(const Tensor& input, const LayerNormFuncOptions& options) {
  return wick::layer_norm(input, options.normalized_shape(), options.weight(), options.bias(), options.eps());
}

Tensor functional::group_norm(const Tensor& input, const GroupNormFuncOptions& options) {
  return wick::group_norm(input, options.num_groups(), options.weight(), options.bias(), options.eps());
}

LayerNormImpl::LayerNormImpl(std::vector<int64_t> normalized_shape)
    : LayerNormImpl(LayerNormOptions(std::move(normalized_shape))) {}
LayerNormImpl::LayerNormImpl(LayerNormOptions settings) : options(std::move(settings)) { LayerNormImpl::reset(); }

Tensor LayerNormImpl::forward(const Tensor& input) {
  return layer_norm(input, options.normalized_shape(), weight, bias, options.eps());
}

void LayerNormImpl::reset() {
  weight = register_parameter("weight", empty_if(options.elementwise_affine(), options.normalized_shape()));
  bias =
      register_parameter("bias", empty_if(options.elementwise_affine() && options.bias(), options.normalized_shape()));
  reset_parameters();
}

void LayerNormImpl::reset_parameters() { start_as_identity(weight, bias); }

void LayerNormImpl::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::LayerNorm(", IntArrayRef(options.normalized_shape()), ", eps=", options.eps(),
             ", elementwise_affine=", options.elementwise_affine(), ')');
}

RMSNormImpl::RMSNormImpl(int64_t size) : RMSNormImpl(std::vector{size}) {}
RMSNormImpl::RMSNormImpl(std::vector<int64_t> normalized_shape)
    : RMSNormImpl(RMSNormOptions(std::move(normalized_shape))) {}
RMSNormImpl::RMSNormImpl(RMSNormOptions settings) : options(std::move(settings)) { RMSNormImpl::reset(); }

Tensor RMSNormImpl::forward(const Tensor& input) {
  return rms_norm(input, options.normalized_shape(), weight, options.eps());
}

void RMSNormImpl::reset() {
  weight = register_parameter("weight", empty_if(options.elementwise_affine(), options.normalized_shape()));
  reset_parameters();
}

void RMSNormImpl::reset_parameters() { start_as_identity(weight, Tensor()); }

void RMSNormImpl::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::RMSNorm(", IntArrayRef(options.normalized_shape()),
             ", eps=", options.eps() ? str(*options.eps()) : "None",
             ", elementwise_affine=", options.elementwise_affine(), ')');
}

GroupNormImpl::GroupNormImpl(int64_t num_groups, int64_t num_channels)
    : GroupNormImpl(GroupNormOptions(num_groups, num_channels)) {}
GroupNormImpl::GroupNormImpl(const GroupNormOptions& settings) : options(settings) { GroupNormImpl::reset(); }

Tensor GroupNormImpl::forward(const Tensor& input) {
  return group_norm(input, options.num_groups(), weight, bias, options.eps());
}

void GroupNormImpl::reset() {
  const int64_t channels = options.num_channels();
  check(options.num_groups() > 0 && channels >= 0 && channels % options.num_groups() == 0, "GroupNorm",
        "{} channels do not split into {} groups; choose a positive number that divides them", channels,
        options.num_groups());
  weight = register_parameter("weight", empty_if(options.affine(), channels));
  bias = register_parameter("bias", empty_if(options.affine(), channels));
  reset_parameters();
}

void GroupNormImpl::reset_parameters() { start_as_identity(weight, bias); }

void GroupNormImpl::pretty_print(std::ostream& out) const {
  out << str(std::boolalpha, "torch::nn::GroupNorm(", options.num_groups(), ", ", options.num_channels(),
             ", eps=", options.eps(), ", affine=", options.affine(), ')');
}

}  // namespace wick::nn
