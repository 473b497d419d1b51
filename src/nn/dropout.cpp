#include <wick/nn/dropout.h>

#include <wick/ops.h>
#include <wick/ops/random.h>

#include "src/core/check.h"
#include "src/ops/define.h"

namespace wick::nn {
namespace {

template <class CallOptions = functional::DropoutFuncOptions>
CallOptions call_options(const DropoutOptions& options, bool training) {
  return CallOptions().p(options.p()).inplace(options.inplace()).training(training);
}

}  // namespace

Tensor functional::dropout(const Tensor& input, const DropoutFuncOptions& options) {
  return options.inplace() ? dropout_(input, options.p(), options.training())
                           : wick::dropout(input, options.p(), options.training());
}

namespace functional {

WICK_COMPOSITE(dropout2d, (const Tensor& input, const Dropout2dFuncOptions& options) -> Tensor) {
  return options.inplace() ? feature_dropout_(input, options.p(), options.training())
                           : feature_dropout(input, options.p(), options.training());
}

}  // namespace functional

Tensor DropoutImpl::forward(const Tensor& input) {
  return functional::dropout(input, call_options(options, is_training()));
}

Tensor Dropout2dImpl::forward(const Tensor& input) {
  return functional::dropout2d(input, call_options(options, is_training()));
}

Tensor functional::dropout3d(const Tensor& input, const Dropout3dFuncOptions& options) {
  return input.dim() == 4 ? dropout2d(input.unsqueeze(0), options).squeeze(0) : dropout2d(input, options);
}

Tensor functional::alpha_dropout(const Tensor& input, const AlphaDropoutFuncOptions& options) {
  return options.inplace() ? alpha_dropout_(input, options.p(), options.training())
                           : wick::alpha_dropout(input, options.p(), options.training());
}

Tensor functional::feature_alpha_dropout(const Tensor& input, const FeatureAlphaDropoutFuncOptions& options) {
  return options.inplace() ? feature_alpha_dropout_(input, options.p(), options.training())
                           : wick::feature_alpha_dropout(input, options.p(), options.training());
}

Tensor Dropout3dImpl::forward(const Tensor& input) {
  return functional::dropout3d(input, call_options(options, is_training()));
}

Tensor AlphaDropoutImpl::forward(const Tensor& input) {
  return functional::alpha_dropout(input, call_options<functional::AlphaDropoutFuncOptions>(options, is_training()));
}

Tensor FeatureAlphaDropoutImpl::forward(const Tensor& input) {
  return functional::feature_alpha_dropout(input,
                                           call_options<functional::AlphaDropoutFuncOptions>(options, is_training()));
}

}  // namespace wick::nn
