#include "src/io/npy.h"

#include "tests/fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wick::io;
  return wick::fuzz::try_reading(data, size, [](const Source& source) {
    if (source.bytes().starts_with("PK")) return read_npz(read_zip(source.bytes()));
    return Contents{{kLoneKey, read_npy(source.bytes())}};
  });
}
