// Fuzzes the reader of TorchScript.

#include "src/jit/script/script_file.h"
#include "tests/fuzz/models.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return wick::fuzz::try_loading(data, size, [](const wick::io::Zip& zip) {
    WICK_CHECK(zip.contains("data.pkl") && zip.contains("constants.pkl"),
               "jit::load would not take it for TorchScript");
    return wick::jit::read_script(zip, "", wick::kCPU);
  });
}
