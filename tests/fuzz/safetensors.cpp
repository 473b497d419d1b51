#include "src/io/safetensors.h"

#include "tests/fuzz/fuzz.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return wick::fuzz::try_reading(data, size, wick::io::read_safetensors);
}
