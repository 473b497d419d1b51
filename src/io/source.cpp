#include "src/io/source.h"

#include <wick/cpu.h>

#include <wick/core/parallel.h>

#include "src/io/errors.h"
#include "src/io/file_descriptor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <chrono>
#include <istream>
#include <mutex>
#include <thread>

namespace wick::io {
namespace {

/// Maps new pages with one call, instead of a fault for each. A kernel before 5.14 refuses, which does no harm.
void populate([[maybe_unused]] std::span<char> memory) {
#ifdef MADV_POPULATE_WRITE
  static const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t head = -reinterpret_cast<uintptr_t>(memory.data()) % page;
  if (memory.size() > head + (4 * page))
    madvise(&memory[head], (memory.size() - head) / page * page, MADV_POPULATE_WRITE);
#endif
}

/// An open regular file. Reads still work after another file is renamed over it, and throw after a write into it.
class OpenFile {
 public:
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  explicit OpenFile(const std::string& path)
      : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), opened_(status()) {
    require(S_ISREG(opened_.st_mode), "it is not a regular file; name one, or load from a stream");
  }

  int number() const { return file_.number(); }
  uint64_t size() const { return opened_.st_size; }

  void read(uint64_t offset, std::span<char> destination) const {
    constexpr int64_t kGrain = 1 << 20;
    parallel_for(0, std::ssize(destination), kGrain, [&](int64_t first, int64_t last) {
      populate(destination.subspan(first, last - first));
      while (first < last) {
        const ssize_t received = pread(number(), &destination[first], last - first, static_cast<off_t>(offset) + first);
        if (received == 0) reject_as_changed();
        if (received < 0 && errno != EINTR) reject_with_errno();
        first += std::max<ssize_t>(received, 0);
      }
    });
    const struct stat now = status();
    if (now.st_size != opened_.st_size || modified(now) != modified(opened_)) reject_as_changed();
  }

  std::string read_all() const {
    require_memory(size());
    std::string bytes(size(), '\0');
    read(0, bytes);
    return bytes;
  }

  /// File times advance with the kernel's tick, so a write in the same tick as the last one would go unnoticed.
  void wait_for_next_tick() const {
    constexpr std::chrono::milliseconds kLongestTick(10);
    const auto age = std::chrono::system_clock::now().time_since_epoch() - modified(opened_);
    if (std::chrono::abs(age) < kLongestTick) std::this_thread::sleep_for(kLongestTick - age);
  }

 private:
  static std::chrono::duration<long double> modified(const struct stat& facts) {
    return std::chrono::duration<long double>(facts.st_mtim.tv_sec) + std::chrono::nanoseconds(facts.st_mtim.tv_nsec);
  }

  [[noreturn]] static void reject_as_changed() {
    reject("it has been overwritten since it was opened; load it again, or read what is needed before writing to it");
  }

  struct stat status() const {
    struct stat facts{};
    if (!file_.is_open() || fstat(number(), &facts) != 0) reject_with_errno();
    return facts;
  }

  FileDescriptor file_;
  struct stat opened_;
};

/// A mapping announces itself by a shared lock on a byte that no file reaches. The lock belongs to the open file, which
/// the mapping keeps alive.
struct flock mapping_lock(short type) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = std::numeric_limits<off_t>::max() - 1;
  lock.l_len = 1;
  return lock;
}

/// Runs `use` on the stream's buffer, at the start of what is to be read, and then puts it back where it was.
template <class Use>
auto with_buffer(std::istream& stream, const Use& use) {
  require(!stream.fail(), "it has failed, or was never opened; check it first");
  std::streambuf& buffer = *stream.rdbuf();
  try {
    const std::streampos start = buffer.pubseekoff(0, std::ios::cur, std::ios::in);
    // A stream that was just written, or opened at its end, is read from the beginning.
    if (buffer.sgetc() == std::char_traits<char>::eof()) buffer.pubseekpos(0, std::ios::in);
    auto result = use(buffer);
    if (start != std::streampos(-1)) buffer.pubseekpos(start, std::ios::in);
    return result;
  } catch (const std::ios::failure& failure) {
    reject("{}; check what it reads from", failure.what());
  }
}

}  // namespace

void Source::read(uint64_t offset, std::span<char> destination) const {
  if (offset > size_ || destination.size() > size_ - offset) reject_as_truncated("its data");
  read_(offset, destination);
}

std::string Source::bytes(uint64_t offset, uint64_t count) const {
  offset = std::min(offset, size_);
  std::string bytes(std::min(count, size_ - offset), '\0');
  read(offset, bytes);
  return bytes;
}

SourcePtr open_file(const std::string& path) {
  // Up to this size, a second copy in memory costs less than a descriptor and a system call for each tensor.
  constexpr uint64_t kLargestReadAtOnce = 4 << 20;
  const auto file = std::make_shared<OpenFile>(path);
  if (file->size() <= kLargestReadAtOnce) return source_from(file->read_all());
  file->wait_for_next_tick();
  return std::make_shared<Source>(file->size(),
                                  [file](uint64_t offset, std::span<char> to) { file->read(offset, to); });
}

std::string read_file(const std::string& path) { return OpenFile(path).read_all(); }

SourcePtr map_file(const std::string& path) {
  const OpenFile file(path);
  const size_t size = file.size();
  if (size == 0) return source_from({});
  // Few pages are ever written, so a file larger than the memory need not be refused.
  const auto map = [&] {
    return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file.number(), 0);
  };
  void* address = map();
  if (address == MAP_FAILED && errno == ENOMEM) {
    cpu::empty_cache();
    address = map();
  }
  if (address == MAP_FAILED) reject_with_errno();
  const std::shared_ptr<char> data(static_cast<char*>(address), [size](char* start) { munmap(start, size); });
  struct flock lock = mapping_lock(F_RDLCK);
  fcntl(file.number(), F_OFD_SETLK, &lock);
  const auto read = [data](uint64_t offset, std::span<char> to) {
    std::copy_n(data.get() + offset, to.size(), to.data());
  };
  return std::make_shared<Source>(size, read, data.get());
}

bool is_mapped(const std::string& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock = mapping_lock(F_WRLCK);
  const off_t byte = lock.l_start;
  return fcntl(file.number(), F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK && lock.l_start == byte;
}

SourcePtr read_stream(std::istream& stream) {
  // In chunks, because one block that grows would hold its bytes twice as it moves.
  static constexpr size_t kChunk = 1 << 16;
  std::vector<std::string> chunks = with_buffer(stream, [](std::streambuf& buffer) {
    std::vector<std::string> received;
    do {
      std::string& chunk = received.emplace_back(kChunk, '\0');
      size_t filled = 0;
      for (std::streamsize count = 1; count > 0 && filled < kChunk; filled += count) {
        count = buffer.sgetn(&chunk[filled], static_cast<std::streamsize>(kChunk - filled));
      }
      chunk.resize(filled);
    } while (received.back().size() == kChunk);
    return received;
  });
  const uint64_t size = ((chunks.size() - 1) * kChunk) + chunks.back().size();
  return std::make_shared<Source>(size, [chunks = std::move(chunks)](uint64_t offset, std::span<char> to) {
    for (size_t done = 0; done < to.size();) {
      done += chunks[(offset + done) / kChunk].copy(&to[done], to.size() - done, (offset + done) % kChunk);
    }
  });
}

SourcePtr source_from(std::string bytes) {
  const size_t size = bytes.size();
  return std::make_shared<Source>(size, [bytes = std::move(bytes)](uint64_t offset, std::span<char> to) {
    bytes.copy(to.data(), to.size(), offset);
  });
}

BorrowedSource::BorrowedSource(std::istream& stream) {
  const auto [start, end] = with_buffer(stream, [](std::streambuf& buffer) {
    const std::streamoff first = buffer.pubseekoff(0, std::ios::cur, std::ios::in);
    return std::pair(first, first < 0 ? first : std::streamoff(buffer.pubseekoff(0, std::ios::end, std::ios::in)));
  });
  if (start < 0 || end <= start) {
    source_ = read_stream(stream);
    return;
  }
  lend(end - start,
       [&stream, first = start, mutex = std::make_shared<std::mutex>()](uint64_t offset, std::span<char> to) {
         const std::scoped_lock lock(*mutex);
         const bool is_whole = with_buffer(stream, [&](std::streambuf& buffer) {
           const std::streampos place = first + static_cast<std::streamoff>(offset);
           return buffer.pubseekpos(place, std::ios::in) == place &&
                  buffer.sgetn(to.data(), std::ssize(to)) == std::ssize(to);
         });
         if (!is_whole) reject_as_truncated("its data");
       });
}

BorrowedSource::BorrowedSource(std::string_view bytes) {
  lend(bytes.size(), [bytes](uint64_t offset, std::span<char> to) { bytes.copy(to.data(), to.size(), offset); });
}

void BorrowedSource::lend(uint64_t size, Source::Read read) {
  read_ = std::make_shared<Source::Read>(std::move(read));
  source_ = std::make_shared<Source>(size, [loan = std::weak_ptr(read_)](uint64_t offset, std::span<char> to) {
    const std::shared_ptr<Source::Read> lent = loan.lock();
    require(lent != nullptr, "the call of load that was given it has returned; keep an archive by its load_from");
    (*lent)(offset, to);
  });
}

}  // namespace wick::io
