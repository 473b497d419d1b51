#include "src/io/byte_range.h"

#include <wick/core/parallel.h>

#include "src/core/arithmetic.h"
#include "src/io/errors.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace wick::io {

uint32_t extend_checksum(uint32_t sum, std::span<const char> bytes) {
  constexpr int64_t kPiece = int64_t{1} << 18;
  const auto piece_at = [bytes](int64_t i) {
    return bytes.subspan(i * kPiece, std::min<size_t>(kPiece, bytes.size() - (i * kPiece)));
  };
  std::vector<uLong> sums(ceil_div(std::ssize(bytes), kPiece));
  parallel_for(0, std::ssize(sums), 1, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      sums[i] = crc32_z(0, reinterpret_cast<const Bytef*>(piece_at(i).data()), piece_at(i).size());
    }
  });
  for (int64_t i = 0; i < std::ssize(sums); ++i) sum = crc32_combine(sum, sums[i], std::ssize(piece_at(i)));
  return sum;
}

std::string ByteRange::bytes() const {
  require_memory(size);
  ByteRangeReader reader(*this);
  std::string bytes = reader.take(size);
  reader.finish();
  return bytes;
}

void ByteRange::verify() const {
  source->read(offset, {});
  ByteRangeReader(*this).finish();
}

std::shared_ptr<ByteRange> uncompressed_range(SourcePtr source, uint64_t offset, uint64_t size) {
  return std::make_shared<ByteRange>(std::move(source), offset, size);
}

ByteRangeReader::ByteRangeReader(const ByteRange& range)
    : range_(range), computes_checksum_(range.checksum != 0 && !range.is_verified) {
  if (!range.deflated_size) return;
  inflater_ = std::make_unique<z_stream>();
  if (inflateInit2(inflater_.get(), -MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

ByteRangeReader::~ByteRangeReader() {
  if (inflater_) inflateEnd(inflater_.get());
}

void ByteRangeReader::read(std::span<char> destination) {
  if (destination.size() > range_.size - position_) reject_as_truncated("its elements");
  if (inflater_) {
    inflate_to(destination);
  } else {
    range_.source->read(range_.offset + position_, destination);
  }
  if (computes_checksum_) checksum_ = extend_checksum(checksum_, destination);
  position_ += destination.size();
}

std::string ByteRangeReader::take(uint64_t count) {
  std::string bytes(std::min(count, range_.size - position_), '\0');
  read(bytes);
  return bytes;
}

void ByteRangeReader::skip(uint64_t count) {
  constexpr uint64_t kPiece = 4 << 20;
  for (std::string piece; count > 0; count -= piece.size()) {
    piece.resize(std::min(count, kPiece));
    read(piece);
  }
}

void ByteRangeReader::finish() {
  if (!computes_checksum_) return;
  skip(range_.size - position_);
  require_well_formed(checksum_ == range_.checksum, "a member's checksum is wrong");
  range_.is_verified = true;
}

void ByteRangeReader::inflate_to(std::span<char> destination) {
  constexpr uint64_t kInput = 1 << 16;
  z_stream& stream = *inflater_;
  while (!destination.empty()) {
    if (stream.avail_in == 0) {
      const uint64_t left = *range_.deflated_size - stream.total_in;
      deflated_ = range_.source->bytes(range_.offset + stream.total_in, std::min(left, kInput));
      stream.next_in = reinterpret_cast<const Bytef*>(deflated_.data());
      stream.avail_in = deflated_.size();
    }
    // zlib counts what is available in 32 bits.
    const uInt room = std::min<size_t>(destination.size(), UINT32_MAX);
    stream.next_out = reinterpret_cast<Bytef*>(destination.data());
    stream.avail_out = room;
    const int status = inflate(&stream, Z_NO_FLUSH);
    destination = destination.subspan(room - stream.avail_out);
    require_well_formed(status == Z_OK || (status == Z_STREAM_END && destination.empty()),
                        "a member does not inflate to its {} bytes", range_.size);
  }
}

}  // namespace wick::io
