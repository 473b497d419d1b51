#pragma once

#include "src/io/source.h"

#include <atomic>
#include <optional>

struct z_stream_s;

namespace wick::io {

/// Continues a CRC-32 over `bytes`, on all threads.
uint32_t extend_checksum(uint32_t sum, std::span<const char> bytes);

/// A run of bytes in a source, such as a member of a zip.
struct ByteRange {
  SourcePtr source;
  uint64_t offset;
  uint64_t size;
  /// The compressed size, if the range is deflated. `size` is always the uncompressed one.
  std::optional<uint64_t> deflated_size{};
  /// A CRC-32, or 0 if there is none.
  uint32_t checksum = 0;
  mutable std::atomic<bool> is_verified = false;

  std::string bytes() const;
  /// Throws if the source has changed or the checksum is wrong. It keeps none of the bytes in memory.
  void verify() const;
};
using ByteRangePtr = std::shared_ptr<const ByteRange>;

/// A range with no compression and no checksum.
std::shared_ptr<ByteRange> uncompressed_range(SourcePtr source, uint64_t offset, uint64_t size);

/// Reads a range from front to back, and inflates it if it is deflated.
class ByteRangeReader {
 public:
  explicit ByteRangeReader(const ByteRange& range);
  ByteRangeReader(const ByteRangeReader&) = delete;
  ByteRangeReader& operator=(const ByteRangeReader&) = delete;
  ~ByteRangeReader();

  uint64_t position() const { return position_; }

  void read(std::span<char> destination);
  /// `count` bytes, or fewer at the end of the range.
  std::string take(uint64_t count);
  void skip(uint64_t count);
  /// If there is a checksum to verify, reads the rest of the range and throws if it is wrong.
  void finish();

 private:
  void inflate_to(std::span<char> destination);

  const ByteRange& range_;
  bool computes_checksum_;
  uint32_t checksum_ = 0;
  uint64_t position_ = 0;
  std::unique_ptr<z_stream_s> inflater_;
  std::string deflated_;
};

}  // namespace wick::io
