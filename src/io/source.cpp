#include "src/io/source.h"

#include "src/io/descriptor.h"
#include "src/io/faults.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <istream>

namespace wick::io {

Source map_file(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat facts{};
  if (!file.is_open() || fstat(file.number(), &facts) != 0) reject_with_errno();
  require(S_ISREG(facts.st_mode), "it is not a regular file; name one, or load from a stream");
  const auto size = static_cast<size_t>(facts.st_size);
  if (size == 0) return {};

  // Few pages are ever written, so a file larger than the memory need not be refused.
  void* const data = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file.number(), 0);
  if (data == MAP_FAILED) reject_with_errno();
  return {{static_cast<char*>(data), [size](char* start) { munmap(start, size); }}, size};
}

Source read_stream(std::istream& stream) {
  require(!stream.fail(), "it has failed, or was never opened; check it first");
  constexpr std::streamsize kChunk = 1 << 16;
  std::streambuf& buffer = *stream.rdbuf();
  const std::streampos start = buffer.pubseekoff(0, std::ios::cur, std::ios::in);
  std::string bytes;
  try {
    // One that was just written, or opened at its end.
    if (buffer.sgetc() == std::char_traits<char>::eof()) buffer.pubseekpos(0, std::ios::in);
    for (std::streamsize received = 1; received > 0;) {
      const size_t length = bytes.size();
      bytes.resize(length + kChunk);
      received = buffer.sgetn(&bytes[length], kChunk);
      bytes.resize(length + received);
    }
  } catch (const std::ios::failure& failure) {
    reject("{}; check what it reads from", failure.what());
  }
  if (start != std::streampos(-1)) buffer.pubseekpos(start, std::ios::in);
  return source_from(std::move(bytes));
}

Source source_from(std::string bytes) {
  const auto owner = std::make_shared<std::string>(std::move(bytes));
  return {{owner, owner->data()}, owner->size()};
}

}  // namespace wick::io
