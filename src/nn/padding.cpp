#include <wick/nn/padding.h>

#include <wick/ops/rearrange.h>

#include "src/nn/mode_names.h"

namespace wick::nn {

Tensor functional::pad(const Tensor& input, const PadFuncOptions& options) {
  return wick::pad(input, options.pad(), kPadModeArguments[options.mode().index()], options.value());
}

}  // namespace wick::nn
