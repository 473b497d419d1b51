#pragma once

#include "src/io/elements.h"

namespace wick::io {

/// Writes a zip whose members are stored as they are, each at a multiple of 64 bytes so that it can be mapped.
class ZipWriter {
 public:
  /// Every member's name starts with `folder`.
  ZipWriter(Sink sink, std::string folder) : sink_(std::move(sink)), folder_(std::move(folder)) {}

  void add(std::string_view name, std::string_view contents);
  /// Adds the elements of a tensor, in row-major order.
  void add_elements(std::string_view name, const Tensor& tensor);
  void finish();

 private:
  void write(std::string_view bytes);

  Sink sink_;
  std::string folder_;
  std::string directory_;
  uint64_t position_ = 0;
  uint64_t count_ = 0;
};

}  // namespace wick::io
