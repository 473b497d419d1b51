#include "src/io/zip.h"

#include <wick/core/parallel.h>

#include "src/core/arithmetic.h"
#include "src/io/cursor.h"
#include "src/io/limits.h"

#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace wick::io {
namespace {

// The records of PKWARE's APPNOTE, by their signatures.
constexpr std::string_view kLocalHeader = "PK\3\4";
constexpr std::string_view kDirectoryEntry = "PK\1\2";
constexpr std::string_view kEnd = "PK\5\6";
constexpr std::string_view kEnd64 = "PK\6\6";
constexpr std::string_view kEnd64Locator = "PK\6\7";

constexpr const char* kDirectory = "its zip directory";

/// The fields of the record that `bytes` has at `offset`.
Cursor record_at(std::string_view bytes, uint64_t offset, std::string_view signature) {
  Cursor cursor(bytes, kDirectory);
  cursor.take(offset);
  require_sound(cursor.take(signature.size()) == signature, "a record of {} is not in its place", kDirectory);
  return cursor;
}

std::string_view find_directory(std::string_view bytes) {
  // Only a comment, whose length has 16 bits, may follow the last record.
  constexpr size_t kLongestEnd = 22 + 0xffff;
  constexpr size_t kLocatorSize = 20;
  const size_t searched = bytes.size() - std::min(bytes.size(), kLongestEnd);
  const size_t found = bytes.substr(searched).rfind(kEnd);
  if (found == std::string_view::npos) reject_as_short(kDirectory);
  const size_t end = searched + found;

  Cursor fields = record_at(bytes, end, kEnd);
  fields.take(8);  // disks and counts
  uint64_t size = fields.number<uint32_t>();
  uint64_t offset = fields.number<uint32_t>();
  fields.counted<uint16_t>();  // the comment
  if (end >= kLocatorSize && bytes.substr(end - kLocatorSize).starts_with(kEnd64Locator)) {
    Cursor locator = record_at(bytes, end - kLocatorSize, kEnd64Locator);
    locator.take(4);  // a disk
    fields = record_at(bytes, locator.number<uint64_t>(), kEnd64);
    fields.take(36);  // a length, versions, disks and counts
    size = fields.number<uint64_t>();
    offset = fields.number<uint64_t>();
  }
  require_within("zip directory's size in bytes", size, kMaxHeaderBytes);
  Cursor whole(bytes, kDirectory);
  whole.take(offset);
  return whole.take(size);
}

/// A number that does not fit 32 bits is all ones, and the real one is in an extra field.
void widen(std::string_view extras, std::initializer_list<uint64_t*> numbers) {
  constexpr uint16_t kZip64 = 1;
  for (Cursor cursor(extras, kDirectory); cursor.rest().size() >= 4;) {
    const auto kind = cursor.number<uint16_t>();
    Cursor field(cursor.counted<uint16_t>(), kDirectory);
    if (kind != kZip64) continue;
    for (uint64_t* number : numbers) {
      if (*number == UINT32_MAX) *number = field.number<uint64_t>();
    }
  }
}

std::string_view packed_bytes(std::string_view bytes, uint64_t offset, uint64_t size) {
  Cursor header = record_at(bytes, offset, kLocalHeader);
  header.take(22);  // what the directory repeats
  const auto name_length = header.number<uint16_t>();
  header.take(name_length + header.number<uint16_t>());
  return header.take(size);
}

std::pair<std::string, ZipMember> next_member(Cursor& directory, std::string_view bytes) {
  constexpr uint16_t kEncrypted = 1;
  // A match of 258 bytes takes at least two bits.
  constexpr uint64_t kBestRatio = 1032;
  directory = record_at(directory.rest(), 0, kDirectoryEntry);
  directory.take(4);  // versions
  const auto flags = directory.number<uint16_t>();
  const auto method = directory.number<uint16_t>();
  directory.take(4);  // the time
  const auto checksum = directory.number<uint32_t>();
  uint64_t packed_size = directory.number<uint32_t>();
  uint64_t size = directory.number<uint32_t>();
  const auto name_length = directory.number<uint16_t>();
  const auto extras_length = directory.number<uint16_t>();
  const auto comment_length = directory.number<uint16_t>();
  directory.take(8);  // a disk and attributes
  uint64_t offset = directory.number<uint32_t>();
  const std::string_view name = directory.take(name_length);
  widen(directory.take(extras_length), {&size, &packed_size, &offset});
  directory.take(comment_length);

  const bool is_deflated = method == Z_DEFLATED;
  if ((flags & kEncrypted) != 0 || (method != 0 && !is_deflated)) {
    reject("its member {} is encrypted, or packed by another method than deflate; zip it plainly", excerpt(name));
  }
  if (is_deflated ? size / kBestRatio > packed_size : size != packed_size) {
    reject_as_damaged("its member {} claims to unpack {} bytes to {}", excerpt(name), packed_size, size);
  }
  return {std::string(name), {packed_bytes(bytes, offset, packed_size), size, checksum, is_deflated}};
}

uint64_t unpacking_limit() {
  return std::min(kMaxUnpackedBytes, static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE));
}

void inflate_to(std::string_view packed, std::span<char> destination) {
  z_stream stream{};
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK) throw std::bad_alloc();
  char spare = 0;
  const auto* const input = reinterpret_cast<const Bytef*>(packed.data());
  auto* const output = reinterpret_cast<Bytef*>(destination.empty() ? &spare : destination.data());
  int status = Z_OK;
  while (status == Z_OK) {
    // zlib counts what is available in 32 bits.
    stream.next_in = input + stream.total_in;
    stream.avail_in = std::min<size_t>(packed.size() - stream.total_in, UINT32_MAX);
    stream.next_out = output + stream.total_out;
    stream.avail_out = std::min<size_t>(destination.size() - stream.total_out, UINT32_MAX);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  require_sound(status == Z_STREAM_END && stream.total_out == destination.size(),
                "a member does not inflate to its {} bytes", destination.size());
}

}  // namespace

void ZipMember::unpack_to(std::span<char> destination) const {
  require_sound(destination.size() == size, "a member has {} bytes where {} are needed", size, destination.size());
  if (is_deflated) inflate_to(packed, destination);

  // Each piece is summed while the copy has it in cache.
  constexpr int64_t kPiece = int64_t{1} << 18;
  const auto piece_at = [destination](int64_t i) {
    return destination.subspan(i * kPiece, std::min<size_t>(kPiece, destination.size() - (i * kPiece)));
  };
  std::vector<uLong> sums(ceil_div(std::ssize(destination), kPiece));
  parallel_for(0, std::ssize(sums), 1, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) {
      const std::span<char> piece = piece_at(i);
      if (!is_deflated) packed.copy(piece.data(), piece.size(), i * kPiece);
      sums[i] = crc32_z(0, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
    }
  });
  uLong sum = 0;
  for (int64_t i = 0; i < std::ssize(sums); ++i) sum = crc32_combine(sum, sums[i], std::ssize(piece_at(i)));
  require_sound(checksum == 0 || sum == checksum, "a member's checksum is wrong");
}

std::string ZipMember::unpacked() const {
  std::string bytes(size, '\0');
  unpack_to(bytes);
  return bytes;
}

Zip read_zip(std::string_view bytes) {
  Zip zip;
  const uint64_t limit = unpacking_limit();
  uint64_t packed = 0;
  uint64_t unpacked = 0;
  for (Cursor directory(find_directory(bytes), kDirectory); !directory.rest().empty();) {
    auto [name, member] = next_member(directory, bytes);
    require_within("number of members", zip.size() + 1, kMaxEntries);
    require_sound((packed += member.packed.size()) <= bytes.size(), "its members overlap");
    require_within("unpacked size in bytes", unpacked += member.size, limit);
    if (zip.contains(name)) reject_as_damaged("it has two members called {}", excerpt(name));
    zip.insert(std::move(name), member);
  }
  return zip;
}

}  // namespace wick::io
