#pragma once

#include "src/io/source.h"

#include <atomic>
#include <optional>

struct z_stream_s;

namespace wick::io {

/// A run of bytes in a source, such as a member of a zip.
struct ByteRange {
  SourcePtr source;
  uint64_t offset;
  uint64_t size;
  /// The bytes that it takes in the source, if it is deflated.
  std::optional<uint64_t> deflated_size{};
  /// A CRC-32, or 0 if there is none.
  uint32_t checksum = 0;
  mutable std::atomic<bool> is_verified = false;

  std::string bytes() const;
  /// Throws if reading it would, and keeps none of it in memory.
  void verify() const;
};
using ByteRangePtr = std::shared_ptr<const ByteRange>;

/// Bytes that a source has as they are.
std::shared_ptr<ByteRange> uncompressed_range(SourcePtr source, uint64_t offset, uint64_t size);

/// Reads an extent from front to back.
class ByteRangeReader {
 public:
  explicit ByteRangeReader(const ByteRange& range);
  ByteRangeReader(const ByteRangeReader&) = delete;
  ByteRangeReader& operator=(const ByteRangeReader&) = delete;
  ~ByteRangeReader();

  uint64_t position() const { return position_; }

  void read(std::span<char> destination);
  /// `count` bytes, or fewer where the extent ends.
  std::string take(uint64_t count);
  void skip(uint64_t count);
  /// Throws if the checksum is wrong, for which it reads what is left.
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
