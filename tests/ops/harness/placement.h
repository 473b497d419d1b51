#pragma once

#include "tests/ops/harness/array.h"

// Moves arrays to a device and back. Only whole blocks of bytes cross, so the strides there are exactly those chosen
// here, and no strided copy or cast of the library takes part.

namespace wick::test {

/// The layout of a tensor in its storage.
enum class Arrangement : uint8_t {
  Contiguous,
  /// The first dimension is the innermost.
  Transposed,
  /// At an offset, with a gap after every element.
  Sliced,
  /// At an offset, with a gap after every row.
  Padded,
  /// The first or the last dimension has stride 0, so it repeats its first position.
  ExpandedFirst,
  ExpandedLast,
  /// The second dimension is the innermost.
  ChannelsLast,
  /// Each operand has a different layout.
  Mixed,
};

const char* name_of(Arrangement arrangement);
bool repeats_elements(Arrangement arrangement);

/// An array on a device.
class Placed {
 public:
  /// An undefined tensor.
  Placed() = default;
  Placed(const Array& array, Arrangement arrangement, Device device);

  const Tensor& tensor() const { return tensor_; }
  /// Whether every byte of the storage is as it was.
  bool is_unchanged() const;
  /// The same for the bytes between the elements.
  bool gaps_are_unchanged() const;

 private:
  TensorSpec spec_;
  Tensor original_;
  Tensor storage_;
  Tensor tensor_;
};

Array fetch(const Tensor& tensor);

}  // namespace wick::test
