#pragma once

#include <cstdint>

// Limits on what a file may contain. Each is checked before memory is allocated. docs/files.md states them.

namespace wick::io {

/// The size of a header, an index or a zip's directory, and of all the keys in a pickle. Python's safetensors has
/// the same bound.
inline constexpr uint64_t kMaxHeaderBytes = 100'000'000;
/// The number of tensors and plain values. A model of a trillion parameters has about 140,000.
inline constexpr uint64_t kMaxEntries = 1'000'000;
/// Objects in a pickle, of which a tensor takes about ten.
inline constexpr uint64_t kMaxPickledObjects = 16'000'000;
inline constexpr uint64_t kMaxNesting = 100;
inline constexpr uint64_t kMaxDimensions = 64;
/// The total uncompressed size of a zip's members.
inline constexpr uint64_t kMaxUnpackedBytes = uint64_t{1} << 40;

}  // namespace wick::io
