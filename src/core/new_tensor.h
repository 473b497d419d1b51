#pragma once

#include <wick/tensor.h>

// Making tensors, below the dispatcher.

namespace wick {

/// The bytes of storage that `spec` reaches. Throws if it describes no valid tensor.
size_t storage_bytes(const TensorSpec& spec);

/// A tensor that shares neither the history nor the private version of any other. `spec` must lie inside the storage.
Tensor tensor_on(Storage storage, const TensorSpec& spec);

/// An uninitialised tensor with a storage of its own.
Tensor allocate_tensor(const TensorSpec& spec, Device device);

/// A tensor on the storage of `tensor` that shares its version counter, and nothing of its part in autograd.
Tensor alias_of(const Tensor& tensor, const TensorSpec& spec);

/// Gives a tensor the sizes and strides of `layout`, growing its storage if need be.
void resize_tensor(const Tensor& tensor, const TensorSpec& layout);

}  // namespace wick
