#pragma once

#include <wick/nn/module.h>
#include <wick/ops/create.h>

#include "src/common/quantized_layout.h"

namespace wick::nn {

/// The buffer of a quantised layer that holds the version of its weight's layout. It has the dtype that the weight had
/// and follows `Module::to`, so it also tells an `Embedding` which dtype to give.
inline constexpr const char* kQuantizedVersionName = "quantized_version";

inline Tensor register_quantized_version(Module& layer, const TensorOptions& options) {
  return layer.register_buffer(kQuantizedVersionName, full({}, quantized::kLayoutVersion, options));
}

/// The last setting in a layer's `pretty_print`, if its weight is quantised.
inline std::string describe_bits(const Tensor& weight) {
  return quantized::is_quantized(weight) ? str(", bits=", quantized::Layout::of(weight).bits) : "";
}

}  // namespace wick::nn
