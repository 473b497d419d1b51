#pragma once

#include <wick/tensor.h>

// What `to` does to each tensor of a module.

namespace wick::nn {

/// Throws unless a module may be converted to the dtype.
WICK_API void require_parameter_dtype(optional<Dtype> dtype);

/// Converts a tensor and its gradient for every handle to it. `dtype` applies only to floating and complex tensors.
WICK_API void convert_in_place(const Tensor& tensor, optional<Device> device, optional<Dtype> dtype, bool non_blocking);

}  // namespace wick::nn
