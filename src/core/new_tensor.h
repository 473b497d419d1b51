#pragma once

#include <wick/tensor.h>

// Functions that make tensors and storages without going through the dispatcher.

namespace wick {

/// A storage that has no memory until `adopt_memory` gives it some.
Storage unallocated_storage(size_t nbytes, Device device);

/// Frees the memory of `storage`, and makes it use that of `memory` from now on.
void adopt_memory(const Storage& storage, Storage memory);

/// The number of bytes that a storage needs to hold `spec`. Throws if `spec` describes no valid tensor.
size_t storage_bytes(const TensorSpec& spec);

/// A new tensor on `storage`, with no autograd history and no private version counter. `spec` must lie inside the
/// storage.
Tensor tensor_on(Storage storage, const TensorSpec& spec);

/// An uninitialised tensor with a storage of its own.
Tensor allocate_tensor(const TensorSpec& spec, Device device);

/// A tensor on the storage of `tensor` that shares its version counter, but not its autograd history.
Tensor alias_of(const Tensor& tensor, const TensorSpec& spec);

/// Gives a tensor the sizes and strides of `layout`, growing its storage if need be.
void resize_tensor(const Tensor& tensor, const TensorSpec& layout);

}  // namespace wick
