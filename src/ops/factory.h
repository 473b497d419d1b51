#pragma once

#include <wick/core/default_device.h>
#include <wick/tensor.h>

// What the factories share: reading `TensorOptions`.

namespace wick {

/// The device of a new tensor.
inline Device device_for(const TensorOptions& options) {
  return options.has_device() ? options.device() : get_default_device();
}

/// The format that a call names, in its argument or its options, or else `usual`.
MemoryFormat format_for(const TensorOptions& options, optional<MemoryFormat> format, MemoryFormat usual);

/// The layout of a new tensor of these sizes.
TensorSpec spec_for(IntArrayRef sizes, const TensorOptions& options, optional<MemoryFormat> format = nullopt);

/// The layout of a new tensor like `model`, which `options` override.
TensorSpec spec_like(const Tensor& model, const TensorOptions& options, optional<MemoryFormat> format);

/// A pinned copy of a tensor on any device, in the same order in memory.
Tensor pinned_copy(const Tensor& source, bool non_blocking = false);

/// Gives a new tensor the rest of its options.
inline Tensor finish(Tensor tensor, const TensorOptions& options) {
  if (options.pinned_memory()) tensor = tensor.pin_memory();
  if (options.requires_grad()) tensor.requires_grad_();
  return tensor;
}

}  // namespace wick
