#pragma once

#include "src/io/contents.h"
#include "src/io/source.h"

#include <algorithm>
#include <cstdlib>

// Code that the fuzzers share. A reader may throw `Error`; any other failure is a bug.

namespace wick::fuzz {

/// Sets the checksums of a zip to 0, which means none. They would stop every mutation before a member was parsed.
inline io::SourcePtr source_of(std::string_view bytes) {
  std::string copy(bytes);
  constexpr std::string_view kDirectoryEntry = "PK\1\2";
  constexpr size_t kChecksumOffset = 16;
  for (size_t i = 0; i + kChecksumOffset + 4 <= bytes.size(); ++i) {
    if (bytes.substr(i).starts_with(kDirectoryEntry)) std::fill_n(&copy[i + kChecksumOffset], 4, 0);
  }
  return io::source_from(std::move(copy));
}

/// The kernels trust that a tensor lies inside its storage, and that a bool is 0 or 1.
inline void insist_sound(const Tensor& tensor) {
  if (tensor.numel() == 0) return;
  const size_t extent = tensor.spec().extent() * tensor.itemsize();
  if ((tensor.storage_offset() * tensor.itemsize()) + extent > tensor.storage().nbytes()) std::abort();
  const auto* first = static_cast<const uint8_t*>(tensor.const_data_ptr());
  if (*std::max_element(first, first + extent) > 1 && tensor.scalar_type() == kBool) std::abort();
}

inline void insist_sound(const io::Contents& contents) {
  for (const std::string& key : contents.keys_under({})) contents.find(key);
  io::Listing readable;
  for (const auto& item : io::list_tensors(contents, {})) {
    if ((*item)->get_if<io::StoredTensorPtr>() != nullptr) readable.insert(item.key(), *item);
  }
  for (const auto& tensor : io::read_tensors(readable, {})) insist_sound(*tensor);
}

/// Returns what libFuzzer expects of a target.
template <class Read>
int try_reading(const uint8_t* data, size_t size, const Read& read) {
  try {
    insist_sound(read(source_of({reinterpret_cast<const char*>(data), size})));
  } catch (const Error& error) {
    if (error.msg().empty()) std::abort();
  }
  return 0;
}

}  // namespace wick::fuzz
