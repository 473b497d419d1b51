#pragma once

#include <cstdint>

// What a file may ask for, each checked before the memory is taken. docs/files.md states them.

namespace wick::io {

/// Of a header, an index or a zip's directory, and of all the keys in a pickle. Python's safetensors has
/// the same bound.
inline constexpr uint64_t kMaxHeaderBytes = 100'000'000;
/// Tensors, and with them the plain values of a header. A model of a trillion parameters has about 140,000.
inline constexpr uint64_t kMaxEntries = 1'000'000;
/// Objects in a pickle, of which a tensor takes about ten.
inline constexpr uint64_t kMaxPickledObjects = 16'000'000;
inline constexpr uint64_t kMaxNesting = 100;
inline constexpr uint64_t kMaxDimensions = 64;
/// Of all the members of a zip.
inline constexpr uint64_t kMaxUnpackedBytes = uint64_t{1} << 40;

}  // namespace wick::io
