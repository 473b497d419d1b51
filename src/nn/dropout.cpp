#include <wick/nn/dropout.h>

#include <wick/ops/random.h>

#include "src/core/check.h"
#include "src/ops/define.h"

namespace wick::nn {
namespace {

functional::DropoutFuncOptions call_options(const DropoutOptions& options, bool training) {
  return functional::DropoutFuncOptions().p(options.p()).inplace(options.inplace()).training(training);
}

}  // namespace

Tensor functional::dropout(const Tensor& input, const DropoutFuncOptions& options) {
  return options.inplace() ? dropout_(input, options.p(), options.training())
                           : wick::dropout(input, options.p(), options.training());
}

namespace functional {

WICK_COMPOSITE(dropout2d, (const Tensor& input, const Dropout2dFuncOptions& options) -> Tensor) {
  require(options.p() >= 0 && options.p() <= 1, "p is {}; a probability lies between 0 and 1", options.p());
  if (!options.training() || options.p() == 0) return input;
  require(input.dim() >= 2, "the input {} has no channels; pass one of sizes [N, C, ...]", input.sizes());
  Dims one_for_each_channel(input.sizes().size(), 1);
  one_for_each_channel[0] = input.size(0);
  one_for_each_channel[1] = input.size(1);
  const Tensor factors = wick::dropout(input.new_ones(one_for_each_channel), options.p(), /*train=*/true);
  return options.inplace() ? input.mul_(factors) : input.mul(factors);
}

}  // namespace functional

Tensor DropoutImpl::forward(const Tensor& input) {
  return functional::dropout(input, call_options(options, is_training()));
}

Tensor Dropout2dImpl::forward(const Tensor& input) {
  return functional::dropout2d(input, call_options(options, is_training()));
}

}  // namespace wick::nn
