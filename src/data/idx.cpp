#include "src/data/idx.h"

#include <wick/ops/create.h>

#include "src/core/check.h"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace wick::data {
namespace {

using Bytes = std::vector<uint8_t>;

/// A file, which zlib inflates if it is gzipped and passes through if not.
class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (file_ == nullptr) reject_with_errno();
  }

  /// The next `count` bytes, or fewer where the file ends. Memory grows with what is read, so a damaged header cannot
  /// exhaust it.
  Bytes read(size_t count) {
    constexpr size_t kChunk = size_t{1} << 20;
    Bytes bytes;
    while (bytes.size() < count) {
      const size_t start = bytes.size();
      const size_t wanted = std::min(kChunk, count - start);
      bytes.resize(start + wanted);
      const int received = gzread(file_.get(), &bytes[start], static_cast<unsigned>(wanted));
      require_no_error();
      bytes.resize(start + received);
      if (bytes.size() < start + wanted) break;
    }
    return bytes;
  }

 private:
  [[noreturn]] void reject_with_errno() const {
    reject("cannot read {}: {}; check the path and its permissions", path_, std::generic_category().message(errno));
  }

  void require_no_error() const {
    int code = Z_OK;
    gzerror(file_.get(), &code);
    if (code == Z_ERRNO) reject_with_errno();
    require(code == Z_OK, "the gzipped data in {} is {}; fetch the file again", path_,
            code == Z_BUF_ERROR ? "cut short" : "damaged");
  }

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
};

/// The header is two zero bytes, a code for the element type, the rank, and each size as four big-endian bytes.
Dims read_sizes(Reader& reader, const std::string& path, int rank) {
  constexpr uint8_t kByteElements = 0x08;
  const size_t length = 4 * (1 + rank);
  const Bytes header = reader.read(length);
  require(header.size() >= 4 && header[0] == 0 && header[1] == 0 && header[2] == kByteElements,
          "{} is not an IDX file of bytes; fetch the file again", path);
  require(header[3] == rank, "{} has {} dimensions instead of {}; check that it is the right file", path, header[3],
          rank);
  require(header.size() == length, "{} is cut short in its header; fetch the file again", path);
  Dims sizes(rank, 0);
  for (size_t i = 4; i < length; ++i) sizes[(i / 4) - 1] = (sizes[(i / 4) - 1] << 8) | header[i];
  return sizes;
}

}  // namespace

Tensor read_idx(const std::string& path, int rank) {
  Reader reader(path);
  const Dims sizes = read_sizes(reader, path, rank);
  int64_t count = 1;
  for (const int64_t size : sizes) {
    require(!__builtin_mul_overflow(count, size, &count), "{} claims the impossible sizes {}; fetch the file again",
            path, sizes);
  }
  Bytes elements = reader.read(count);
  require(std::ssize(elements) == count, "{} is cut short: its sizes {} need {} bytes, and it has {}; fetch it again",
          path, sizes, count, elements.size());
  // Reading on to the end also makes zlib verify the checksum.
  require(reader.read(1).empty(), "{} holds more than its sizes {} account for; fetch the file again", path, sizes);

  if (count == 0) return empty(sizes, kByte);
  const auto owner = std::make_shared<Bytes>(std::move(elements));
  return from_blob(owner->data(), sizes, [owner](void* /*data*/) {}, kByte);
}

}  // namespace wick::data
