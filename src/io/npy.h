#pragma once

#include "src/io/contents.h"
#include "src/io/elements.h"
#include "src/io/zip.h"

// NumPy's formats. A .npy file is a header in Python's syntax and the elements, and a .npz file is a zip of those.

namespace wick::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// How NumPy describes an array.
struct ArrayHeader {
  /// The byte order, the kind and the width, such as "<f4".
  std::string descr;
  Dims sizes;
  /// Whether the first dimension is the innermost, which the tensor's strides then say too.
  bool is_fortran = false;
};

/// A new tensor from the first bytes of `elements`.
Entry read_array(const ArrayHeader& header, std::string_view elements);

Entry read_npy(std::string_view bytes);
Contents read_npz(const Zip& zip);
void write_npy(const Tensor& tensor, const Sink& sink);

}  // namespace wick::io
