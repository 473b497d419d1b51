#include "src/io/zip.h"

#include "src/io/cursor.h"
#include "src/io/limits.h"

namespace wick::io {
namespace {

// The records of PKWARE's APPNOTE, by their signatures.
constexpr std::string_view kLocalHeader = "PK\3\4";
constexpr std::string_view kDirectoryEntry = "PK\1\2";
constexpr std::string_view kEnd = "PK\5\6";
constexpr std::string_view kEnd64 = "PK\6\6";
constexpr std::string_view kEnd64Locator = "PK\6\7";

constexpr const char* kDirectory = "its zip directory";

/// The fields of the record with which `bytes` start.
Cursor record_in(std::string_view bytes, std::string_view signature) {
  Cursor cursor(bytes, kDirectory);
  require_well_formed(cursor.take(signature.size()) == signature, "a record of {} is not in its place", kDirectory);
  return cursor;
}

std::string read_directory(const Source& source) {
  // Only a comment, whose length has 16 bits, may follow the last record.
  constexpr size_t kLongestEnd = 22 + 0xffff;
  constexpr size_t kLocatorSize = 20;
  constexpr size_t kEnd64Size = 56;
  constexpr size_t kTailSize = kEnd64Size + kLocatorSize + kLongestEnd;
  const uint64_t tail_start = source.size() - std::min<uint64_t>(source.size(), kTailSize);
  const std::string tail_bytes = source.bytes(tail_start, kTailSize);
  const std::string_view tail = tail_bytes;
  size_t end = tail.rfind(kEnd);
  if (end == std::string_view::npos) reject_as_truncated(kDirectory);

  Cursor fields = record_in(tail.substr(end), kEnd);
  fields.take(8);  // disks and counts
  uint64_t size = fields.number<uint32_t>();
  uint64_t offset = fields.number<uint32_t>();
  fields.counted<uint16_t>();  // the comment
  if (end >= kEnd64Size + kLocatorSize && tail.substr(end - kLocatorSize).starts_with(kEnd64Locator)) {
    end -= kEnd64Size + kLocatorSize;
    fields = record_in(tail.substr(end), kEnd64);
    fields.take(36);  // a length, versions, disks and counts
    size = fields.number<uint64_t>();
    offset = fields.number<uint64_t>();
  }
  require_within("zip directory's size in bytes", size, kMaxHeaderBytes);
  require_well_formed(size <= tail_start + end && offset <= tail_start + end - size, "{} lies outside it", kDirectory);
  const uint64_t start = tail_start + end - size;
  require(offset == start || source.bytes(start - offset, kLocalHeader.size()) != kLocalHeader,
          "it is several zips in a row, as a shard of a distributed checkpoint is; in Python, save all of it with one "
          "call of torch.save");
  return source.bytes(offset, size);
}

/// A number that does not fit 32 bits is all ones, and the real one is in an extra field.
void apply_zip64_fields(std::string_view extras, std::initializer_list<uint64_t*> numbers) {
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

/// Where the bytes of the member whose own header is at `offset` start.
uint64_t start_of_member(const Source& source, uint64_t offset, uint64_t packed_size) {
  constexpr size_t kHeaderSize = 30;
  const std::string bytes = source.bytes(offset, kHeaderSize);
  Cursor header = record_in(bytes, kLocalHeader);
  header.take(22);  // what the directory repeats
  const auto name_length = header.number<uint16_t>();
  const uint64_t start = offset + kHeaderSize + name_length + header.number<uint16_t>();
  if (start > source.size() || packed_size > source.size() - start) reject_as_truncated(kDirectory);
  return start;
}

std::pair<std::string, ByteRangePtr> next_member(Cursor& directory, const SourcePtr& source) {
  constexpr uint16_t kDeflated = 8;
  constexpr uint16_t kEncrypted = 1;
  // A match of 258 bytes takes at least two bits.
  constexpr uint64_t kBestRatio = 1032;
  directory = record_in(directory.rest(), kDirectoryEntry);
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
  apply_zip64_fields(directory.take(extras_length), {&size, &packed_size, &offset});
  directory.take(comment_length);

  const bool is_deflated = method == kDeflated;
  if ((flags & kEncrypted) != 0 || (method != 0 && !is_deflated)) {
    reject("its member {} is encrypted, or packed by another method than deflate; zip it plainly", excerpt(name));
  }
  if (is_deflated ? size / kBestRatio > packed_size : size != packed_size) {
    reject_as_damaged("its member {} claims to unpack {} bytes to {}", excerpt(name), packed_size, size);
  }
  const std::shared_ptr<ByteRange> member =
      uncompressed_range(source, start_of_member(*source, offset, packed_size), size);
  // PyTorch may leave the checksum out, and writes 0.
  member->checksum = checksum;
  if (is_deflated) member->deflated_size = packed_size;
  return {std::string(name), member};
}

}  // namespace

Zip read_zip(const SourcePtr& source) {
  Zip zip;
  uint64_t members = 0;
  uint64_t packed = 0;
  uint64_t unpacked = 0;
  const std::string bytes = read_directory(*source);
  for (Cursor directory(bytes, kDirectory); !directory.rest().empty();) {
    auto [name, member] = next_member(directory, source);
    require_within("number of members", ++members, kMaxEntries);
    require_well_formed((packed += member->deflated_size.value_or(member->size)) <= source->size(),
                        "its members overlap");
    require_within("unpacked size in bytes", unpacked += member->size, kMaxUnpackedBytes);
    if (name.starts_with("__MACOSX/")) continue;
    if (ByteRangePtr* earlier = zip.find(name)) {
      *earlier = member;
    } else {
      zip.insert(std::move(name), member);
    }
  }
  return zip;
}

}  // namespace wick::io
