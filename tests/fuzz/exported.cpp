// Fuzzes the reader of torch.export's files.

#include "src/jit/exported/exported_file.h"
#include "tests/fuzz/models.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return wick::fuzz::try_loading(
      data, size, [](const wick::io::Zip& zip) { return wick::jit::read_exported(zip, "", wick::kCPU); });
}
