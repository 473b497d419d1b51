#include "src/io/npy.h"

#include "tests/fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wick::io;
  return wick::fuzz::try_reading(data, size, [](const SourcePtr& source) {
    return source->bytes(0, 2) == "PK" ? read_npz(read_zip(source)) : read_npy(source);
  });
}
