#include <wick/nn/padding.h>

#include <wick/ops/rearrange.h>

#include "src/nn/padding_modes.h"

namespace wick::nn {

Tensor functional::pad(const Tensor& input, const PadFuncOptions& options) {
  return wick::pad(input, options.pad(), kModeNames[options.mode().index()], options.value());
}

}  // namespace wick::nn
