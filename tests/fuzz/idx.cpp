#include "src/data/idx.h"

#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const int file = memfd_create("idx", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size)) std::abort();
  for (const int rank : {1, 3}) {
    wick::fuzz::try_reading(data, size, [rank](const wick::io::SourcePtr& /*source*/) {
      return wick::data::read_idx("/proc/self/fd/" + std::to_string(file), rank);
    });
  }
  return 0;
}
