#include <wick/ops/create.h>

#include "src/core/arithmetic.h"
#include "src/ops/factory.h"
#include "src/ops/forms.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

namespace wick {

WICK_COMPOSITE(from_file, (std::string_view filename, optional<bool> shared, optional<int64_t> size,
                           TensorOptions options) -> Tensor) {
  const std::string path(filename);
  const bool writes = shared.value_or(false);
  require(options.device().is_cpu(), "a file cannot be mapped on {}; map it on the CPU, and move it with .to()",
          options.device());
  const TensorSpec spec = spec_for(size.value_or(0), options);
  const int64_t bytes = checked_mul(spec.numel(), static_cast<int64_t>(elementSize(spec.dtype)));
  if (bytes == 0) return empty(0, options.device(kCPU));

  const auto require_done = [&](bool succeeded) {
    require(succeeded, "cannot map '{}': {}; check the path, its permissions and the free space", path,
            std::generic_category().message(errno));
  };
  constexpr mode_t kPermissions = 0600;
  // Opening a pipe would otherwise wait for a writer.
  const int descriptor =
      open(path.c_str(), O_CLOEXEC | O_NONBLOCK | (writes ? O_RDWR | O_CREAT : O_RDONLY), kPermissions);
  require_done(descriptor >= 0);
  const std::unique_ptr<const int, void (*)(const int*)> closer(&descriptor, [](const int* open) { close(*open); });
  // A write to a page for which the disk has no room would kill the process, so the room is reserved now.
  errno = writes ? posix_fallocate(descriptor, 0, bytes) : 0;
  require_done(errno == 0);
  const int64_t length = lseek(descriptor, 0, SEEK_END);
  require_done(length >= 0);
  require(length >= bytes, "'{}' has {} bytes, but {} elements of {} take {}; ask for fewer", path, length,
          spec.numel(), spec.dtype, bytes);
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, writes ? MAP_SHARED : MAP_PRIVATE, descriptor, 0);
  require_done(memory != MAP_FAILED);
  return from_blob(memory, spec.sizes, [bytes](void* mapped) { munmap(mapped, bytes); }, options);
}

WICK_FACTORY_OUT(from_file, (std::string_view filename, optional<bool> shared, optional<int64_t> size));

}  // namespace wick
