#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

#include <set>

namespace wick::test {
namespace {

using Order = std::vector<size_t>;

Order share_of(size_t rank, size_t epoch, bool allow_duplicates) {
  data::samplers::DistributedRandomSampler sampler(20, 3, rank, allow_duplicates);
  sampler.set_epoch(epoch);
  sampler.reset();
  Order all;
  while (const optional<Order> batch = sampler.next(4)) all.insert(all.end(), batch->begin(), batch->end());
  return all;
}

TEST(DistributedRandomSampler, GivesEqualSharesThatCoverTheIndicesOrDoNotMeet) {
  for (const bool allow_duplicates : {true, false}) {
    std::set<size_t> seen;
    for (size_t rank = 0; rank < 3; ++rank) {
      const Order share = share_of(rank, 5, allow_duplicates);
      EXPECT_EQ(share.size(), allow_duplicates ? 7 : 6);
      seen.insert(share.begin(), share.end());
    }
    EXPECT_EQ(seen.size(), allow_duplicates ? 20 : 18);
    EXPECT_LT(*seen.rbegin(), 20);
  }
  EXPECT_NE(share_of(0, 1, true), share_of(0, 2, true));
  EXPECT_TRUE(throws([] { share_of(3, 0, true); }, {"DistributedSampler", "rank 3"}));
}

}  // namespace
}  // namespace wick::test
