#pragma once

#include <wick/core/function_ref.h>
#include <wick/tensor.h>

#include <bit>
#include <span>

// Between a tensor's elements and a file's bytes.

namespace wick::io {

/// A kind of element in a file, with the name that each format has for it.
struct ElementType {
  ScalarType dtype;
  size_t width;
  std::string_view safetensors;
  std::string_view numpy;
  std::string_view torch;
  std::string_view torch_storage;
  /// Whether it is an unsigned integer that Wick lacks, and reads into a signed dtype.
  bool is_converted = false;
};

const ElementType& element_type(ScalarType dtype);
/// The type that has this name in one of the formats, or null if Wick has no dtype that holds it.
const ElementType* find_element_type(std::string_view ElementType::* format, std::string_view name);

/// The bytes that elements of `element_size` take. Throws if a size is negative, or they are too many to count.
uint64_t byte_count(IntArrayRef sizes, size_t element_size);

/// The memory of a contiguous tensor on the CPU.
std::span<char> memory_of(const Tensor& tensor);

/// Turns a file's bytes, which lie at the start of such a tensor's memory, into its elements: in the host's order, of
/// its own width, and 0 or 1 if they are bools.
void decode_elements(const Tensor& tensor, const ElementType& type, std::endian order);

/// Takes the bytes of a file, piece by piece.
using Sink = std::function<void(std::string_view)>;

/// Gives `write` a sink that fills the stream. Throws if the stream fails.
void write_to_stream(std::ostream& stream, FunctionRef<void(const Sink&)> write);

/// Writes the elements of any tensor in row-major order, as one piece.
void write_elements(const Tensor& tensor, const Sink& sink);

}  // namespace wick::io
