#pragma once

#include <iosfwd>
#include <memory>
#include <string>

namespace wick::io {

/// The bytes of a file, in memory that is this process's alone to write. Copies share it, and keep it alive.
struct Source {
  std::shared_ptr<char> data;
  size_t size = 0;

  std::string_view bytes() const { return {data.get(), size}; }
};

/// Maps a regular file. Its pages are read on first use, and copied on first write.
Source map_file(const std::string& path);

/// The rest of a stream, which is then put back where it was if it can be.
Source read_stream(std::istream& stream);

Source source_from(std::string bytes);

}  // namespace wick::io
