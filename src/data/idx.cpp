#include "src/data/idx.h"

#include <wick/ops/create.h>

#include "src/core/check.h"
#include "src/core/deferral.h"

#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <span>
#include <system_error>
#include <utility>

namespace wick::data {
namespace {

using Bytes = std::vector<uint8_t>;

/// A file, which zlib inflates if it is gzipped and passes through if not.
class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (file_ == nullptr) reject_with_errno();
  }

  /// Fills `destination`, or as much of it as the file has left, and returns the number of bytes.
  size_t read_to(std::span<uint8_t> destination) {
    const size_t received = destination.empty() ? 0 : gzfread(destination.data(), 1, destination.size(), file_.get());
    require_no_error();
    return received;
  }

  Bytes read(size_t count) {
    Bytes bytes(count);
    bytes.resize(read_to(bytes));
    return bytes;
  }

  /// An upper bound on the uncompressed size, so that a damaged header cannot exhaust the memory.
  int64_t most_bytes() const {
    // Deflate's best ratio.
    constexpr int64_t kBestRatio = 1032;
    struct stat facts{};
    if (stat(path_.c_str(), &facts) != 0) reject_with_errno();
    return facts.st_size * (gzdirect(file_.get()) != 0 ? 1 : kBestRatio);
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
  const Tensor elements = empty({std::min(count, reader.most_bytes())}, TensorOptions(kByte).device(kCPU));
  const size_t received =
      reader.read_to({static_cast<uint8_t*>(elements_to_write(elements, "MNIST")), elements.nbytes()});
  require(std::cmp_equal(received, count), "{} is cut short: its sizes {} need {} bytes, and it has {}; fetch it again",
          path, sizes, count, received);
  // Reading on to the end also makes zlib verify the checksum.
  require(reader.read(1).empty(), "{} holds more than its sizes {} account for; fetch the file again", path, sizes);
  return elements.view(sizes);
}

}  // namespace wick::data
