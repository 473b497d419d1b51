// What torch.save writes, in both formats. It starts where `io::load` does, so it covers zips and the choice of format.

#include "src/io/formats.h"
#include "tests/fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return wick::fuzz::try_reading(data, size, wick::io::read_contents);
}
