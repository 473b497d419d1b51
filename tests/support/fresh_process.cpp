#include "tests/support/fresh_process.h"

#include "tests/support/assertions.h"

#include <wick/cuda.h>
#include <wick/ops.h>

#include <fstream>

namespace wick::test {

bool has_loaded(const std::string& name) {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(name) != std::string::npos) return true;
  }
  return false;
}

testing::AssertionResult lacks_cuda(const char* module, std::string_view cause) {
  setenv("WICK_CUDA_MODULE", module, 1);
  if (cuda::is_available() || cuda::device_count() != 0) return testing::AssertionFailure() << "CUDA is available";
  cuda::empty_cache();
  const Tensor host = ones({2});
  if (host.is_pinned()) return testing::AssertionFailure() << "a tensor is pinned";
  for (const auto& result : {throws([] { ones({2}, kCUDA); }, {"ones: CUDA is not available: ", cause}),
                             throws([&] { host.cuda(); }, {"to: CUDA is not available: ", cause}),
                             throws([&] { host.pin_memory(); }, {"pin_memory: ", cause}),
                             throws([] { cuda::synchronize(); }, {"cuda::synchronize: ", cause}),
                             throws([] { cuda::Stream(); }, {"cuda::Stream: ", cause})}) {
    if (!result) return result;
  }
  return holds(host + host, {2, 2});
}

}  // namespace wick::test
