#pragma once

#include "src/io/contents.h"
#include "src/io/zip.h"

// NumPy's formats. A .npy file is a header in Python's syntax and the elements, and a .npz file is a zip of those.

namespace wick::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
/// Stands for the list of fields that describes an array of records.
inline constexpr std::string_view kRecordDescr = "a record of fields";

/// How NumPy describes an array.
struct ArrayHeader {
  /// The byte order, the kind and the width, such as "<f4".
  std::string descr;
  Dims sizes;
  /// Whether the first dimension is the innermost, which the tensor's strides then say too.
  bool is_fortran = false;
};

/// The array whose elements begin at `start` in the range.
Entry array_entry(const ArrayHeader& header, ByteRangePtr range, uint64_t start);

Contents read_npy(const SourcePtr& source);
Contents read_npz(const Zip& zip);
void write_npy(const Tensor& tensor, const Sink& sink);

}  // namespace wick::io
