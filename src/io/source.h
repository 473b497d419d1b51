#pragma once

#include <functional>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>

namespace wick::io {

/// The bytes of a file, a stream or a block of memory, to be read in any order and on any thread.
class Source {
 public:
  using Read = std::function<void(uint64_t offset, std::span<char> destination)>;

  Source(uint64_t size, Read read, char* mapping = nullptr) : size_(size), read_(std::move(read)), mapping_(mapping) {}

  uint64_t size() const { return size_; }
  /// Where the bytes lie, if they are mapped. Writes there stay in this process.
  char* mapping() const { return mapping_; }

  /// Throws if there are too few bytes, or if they are no longer those that were opened.
  void read(uint64_t offset, std::span<char> destination) const;
  /// `count` bytes, or fewer where the source ends.
  std::string bytes(uint64_t offset, uint64_t count) const;

 private:
  uint64_t size_;
  Read read_;
  char* mapping_;
};
using SourcePtr = std::shared_ptr<const Source>;

/// Opens a regular file. A small one is read at once, and a large one when its bytes are asked for.
SourcePtr open_file(const std::string& path);
/// All the bytes of a regular file.
std::string read_file(const std::string& path);

/// Maps a regular file. Its pages are read on first use, and copied on first write.
SourcePtr map_file(const std::string& path);
/// Whether a mapping that `map_file` made of this file is alive, in any process.
bool is_mapped(const std::string& path);

/// Reads the rest of a stream, which is then put back where it was if it can be.
SourcePtr read_stream(std::istream& stream);

SourcePtr source_from(std::string bytes);

/// Serves a stream or a block of memory as a source without copying it, for as long as this object lives.
class BorrowedSource {
 public:
  /// A stream that cannot seek is read at once. Any other is left where it was.
  explicit BorrowedSource(std::istream& stream);
  explicit BorrowedSource(std::string_view bytes);

  const SourcePtr& source() const { return source_; }

 private:
  void lend(uint64_t size, Source::Read read);

  std::shared_ptr<Source::Read> read_;
  SourcePtr source_;
};

}  // namespace wick::io
