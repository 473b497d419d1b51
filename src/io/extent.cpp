#include "src/io/extent.h"

#include <wick/core/parallel.h>

#include "src/core/arithmetic.h"
#include "src/io/faults.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace wick::io {
namespace {

/// Continues a CRC-32 over `bytes`, on all threads.
uint32_t extend_sum(uint32_t sum, std::span<const char> bytes) {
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

}  // namespace

std::string Extent::bytes() const {
  require_memory(size);
  ExtentReader reader(*this);
  std::string bytes = reader.take(size);
  reader.finish();
  return bytes;
}

void Extent::verify() const {
  source->read(offset, {});
  ExtentReader(*this).finish();
}

std::shared_ptr<Extent> plain_extent(SourcePtr source, uint64_t offset, uint64_t size) {
  return std::make_shared<Extent>(std::move(source), offset, size);
}

ExtentReader::ExtentReader(const Extent& extent)
    : extent_(extent), is_summing_(extent.checksum != 0 && !extent.is_verified) {
  if (!extent.deflated_size) return;
  inflater_ = std::make_unique<z_stream>();
  if (inflateInit2(inflater_.get(), -MAX_WBITS) != Z_OK) throw std::bad_alloc();
}

ExtentReader::~ExtentReader() {
  if (inflater_) inflateEnd(inflater_.get());
}

void ExtentReader::read(std::span<char> destination) {
  if (destination.size() > extent_.size - position_) reject_as_short("its elements");
  if (inflater_) {
    inflate_to(destination);
  } else {
    extent_.source->read(extent_.offset + position_, destination);
  }
  if (is_summing_) sum_ = extend_sum(sum_, destination);
  position_ += destination.size();
}

std::string ExtentReader::take(uint64_t count) {
  std::string bytes(std::min(count, extent_.size - position_), '\0');
  read(bytes);
  return bytes;
}

void ExtentReader::skip(uint64_t count) {
  constexpr uint64_t kPiece = 4 << 20;
  for (std::string piece; count > 0; count -= piece.size()) {
    piece.resize(std::min(count, kPiece));
    read(piece);
  }
}

void ExtentReader::finish() {
  if (!is_summing_) return;
  skip(extent_.size - position_);
  require_sound(sum_ == extent_.checksum, "a member's checksum is wrong");
  extent_.is_verified = true;
}

void ExtentReader::inflate_to(std::span<char> destination) {
  constexpr uint64_t kInput = 1 << 16;
  z_stream& stream = *inflater_;
  while (!destination.empty()) {
    if (stream.avail_in == 0) {
      const uint64_t left = *extent_.deflated_size - stream.total_in;
      deflated_ = extent_.source->bytes(extent_.offset + stream.total_in, std::min(left, kInput));
      stream.next_in = reinterpret_cast<const Bytef*>(deflated_.data());
      stream.avail_in = deflated_.size();
    }
    // zlib counts what is available in 32 bits.
    const uInt room = std::min<size_t>(destination.size(), UINT32_MAX);
    stream.next_out = reinterpret_cast<Bytef*>(destination.data());
    stream.avail_out = room;
    const int status = inflate(&stream, Z_NO_FLUSH);
    destination = destination.subspan(room - stream.avail_out);
    require_sound(status == Z_OK || (status == Z_STREAM_END && destination.empty()),
                  "a member does not inflate to its {} bytes", extent_.size);
  }
}

}  // namespace wick::io
