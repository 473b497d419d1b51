// Fuzzes the reader of both formats of torch.save. It enters where `io::load` does, so it also covers the zip reader
// and the detection of the format.

#include "src/io/formats.h"
#include "tests/fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return wick::fuzz::try_reading(data, size, wick::io::read_contents);
}
