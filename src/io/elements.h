#pragma once

#include <wick/tensor.h>

#include <bit>
#include <span>

// Between a tensor's elements and a file's bytes.

namespace wick::io {

/// The bytes that elements of `element_size` take. Throws if a size is negative, or they are too many to count.
uint64_t byte_count(IntArrayRef sizes, size_t element_size);

/// The memory of a contiguous tensor on the CPU.
std::span<char> memory_of(const Tensor& tensor);

/// Turns the bytes that a file gave such a tensor into elements: in the host's order, and 0 or 1 if they are bools.
void settle(const Tensor& tensor, std::endian order);

/// A new tensor from the bytes of its elements. Throws unless there are just enough.
Tensor tensor_from(std::string_view bytes, IntArrayRef sizes, ScalarType dtype, std::endian order);

/// Takes the bytes of a file, piece by piece.
using Sink = std::function<void(std::string_view)>;

/// Writes the elements of any tensor in row-major order.
void write_elements(const Tensor& tensor, const Sink& sink);

}  // namespace wick::io
