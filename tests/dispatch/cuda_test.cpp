#include <wick/cuda.h>
#include <wick/ops/create.h>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

TEST(Cuda, WithoutABackendThereAreNoDevices) {
  EXPECT_FALSE(cuda::is_available());
  EXPECT_EQ(cuda::device_count(), 0U);
  EXPECT_TRUE(throws([] { cuda::synchronize(); }, {"cuda::synchronize", "CUDA is not available"}));
  EXPECT_TRUE(throws([] { ones({2}, kCUDA); }, {"CUDA is not available"}));
}

}  // namespace
}  // namespace wick::test
