#include "tests/support/assertions.h"

#include <wick/ops.h>

#include <algorithm>
#include <thread>

namespace wick::test {
namespace {

TEST(Generator, IsSharedByItsHandlesAndNotByAClone) {
  const Generator generator(7);
  rand({5}, generator);
  const Generator clone = generator.clone();
  const Tensor next = rand({5}, Generator(generator));
  EXPECT_FALSE(matches(rand({5}, generator), next));
  EXPECT_TRUE(matches(rand({5}, clone), next));
}

TEST(Generator, LeavesTheDefaultStreamAlone) {
  manual_seed(3);
  const Tensor expected = randn({5});
  manual_seed(3);
  EXPECT_TRUE(matches(randn({5}, Generator(3)), expected));
  EXPECT_TRUE(matches(randn({5}), expected));
  EXPECT_EQ(default_generator().current_seed(), 3U);
}

TEST(Generator, HasLibTorchsSpellings) {
  const Tensor expected = rand({3}, Generator(5));
  EXPECT_TRUE(matches(rand({3}, make_generator<CPUGeneratorImpl>(5)), expected));
  EXPECT_TRUE(matches(rand({3}, detail::createCPUGenerator(5)), expected));
  manual_seed(5);
  EXPECT_TRUE(matches(rand({3}, detail::getDefaultCPUGenerator()), expected));
}

TEST(Generator, UsesEveryBitOfItsSeed) {
  EXPECT_FALSE(matches(rand({4}, Generator(1)), rand({4}, Generator((uint64_t{1} << 63) + 1))));
  const Generator generator(0);
  const uint64_t fresh = generator.seed();
  EXPECT_TRUE(matches(rand({4}, generator), rand({4}, Generator(fresh))));
}

TEST(Generator, NeverRepeatsWhatAnEarlierCallDrew) {
  const Generator generator(1);
  Reals drawn;
  for (const int64_t count : {1, 3, 17, 64, 129, 2}) {
    for (const double value : values_of(rand({count}, generator, kDouble))) drawn.push_back(value);
  }
  std::ranges::sort(drawn);
  EXPECT_EQ(std::ranges::adjacent_find(drawn), drawn.end());
}

TEST(GeneratorThreads, ClaimDisjointCounters) {
  constexpr uint64_t kClaims = 20'000;
  const Generator generator(0);
  const auto claim = [&generator] {
    for (uint64_t i = 0; i < kClaims; ++i) generator.reserve(3);
  };
  std::thread other(claim);
  claim();
  other.join();
  EXPECT_EQ(generator.reserve(1).counter, 2 * kClaims * 3);
}

}  // namespace
}  // namespace wick::test
