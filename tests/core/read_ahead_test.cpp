#include "src/core/read_ahead.h"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

namespace wick::test {
namespace {

/// The address of each piece of 60 bytes that the predictor offers.
std::vector<uintptr_t> offered_by(ReadAhead& predictor) {
  std::vector<uintptr_t> addresses;
  for (ReadAhead::Stream next = predictor.take(60); next.bytes > 0; next = predictor.take(60))
    addresses.push_back(next.address);
  return addresses;
}

TEST(ReadAhead, FollowsARepeatedOrderUpToItsLeadAndStopsWhenItChanges) {
  const auto predictor = std::make_unique<ReadAhead>();
  const auto read = [&](uintptr_t address) {
    predictor->note({address, 100}, /*longest_lead=*/200);
    return offered_by(*predictor);
  };
  using Addresses = std::vector<uintptr_t>;
  for (const uintptr_t address : {1000, 2000, 3000, 4000}) EXPECT_EQ(read(address), Addresses());
  EXPECT_EQ(read(1000), (Addresses{2000, 2060, 3000, 3060}));
  EXPECT_EQ(read(2000), (Addresses{4000, 4060}));
  EXPECT_EQ(read(3000), (Addresses{1000, 1060}));
  EXPECT_EQ(read(9000), Addresses());
}

}  // namespace
}  // namespace wick::test
