#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

namespace wick::test {
namespace {

using namespace indexing;

TEST(Subscripts, AreViewsUnlessATensorIsAmongThem) {
  const Tensor x = arange(24).view({2, 3, 4});
  const Tensor view = x.index({1, "...", Slice(1, None, 2), None});
  EXPECT_EQ(view.sizes().vec(), (Ints{3, 2, 1}));
  EXPECT_TRUE(view.is_alias_of(x));
  EXPECT_FALSE(x.index({Ellipsis}).is_same(x));
  EXPECT_TRUE(holds(x.index({tensor({1, 0}), -1, tensor({0, 3})}), {20, 11}));
  EXPECT_TRUE(holds(x.index({x > 21}), {22, 23}));
  EXPECT_TRUE(throws([&] { x.index({0, 0, 0, 0}); }, {"index", "too many"}));
  EXPECT_TRUE(throws([&] { x.index({"all"}); }, {"..."}));
  EXPECT_TRUE(throws([&] { x.index({tensor({0.5})}); }, {"index", "float32"}));
}

TEST(Subscripts, ABadIndexChangesNothing) {
  const Tensor x = zeros(3);
  const Tensor indices = tensor({0, 1, 3});
  EXPECT_TRUE(throws([&] { x.index_put_({indices}, 1); }, {"index_put_", "index 3", "size 3"}));
  EXPECT_TRUE(throws([&] { x.index_add_(0, indices, ones(3)); }, {"index_add_", "index 3"}));
  EXPECT_TRUE(throws([&] { x.scatter_(0, -indices, 1); }, {"scatter_", "index -1"}));
  EXPECT_TRUE(holds(x, {0, 0, 0}));
}

TEST(Subscripts, TheLastOfEqualIndicesIsAssignedAndAllAreAccumulated) {
  const Tensor indices = tensor({1, 0, 1});
  EXPECT_TRUE(holds(zeros(2).index_put_({indices}, make({1, 2, 4})), {2, 4}));
  EXPECT_TRUE(holds(zeros(2).index_put_({indices}, make({1, 2, 4}), true), {2, 5}));
}

TEST(Subscripts, AWriteTouchesOnlyWhatItSelectsAndCountsOnce) {
  const Tensor row = zeros(4);
  const Tensor wide = zeros({3, 4});
  wide.slice(1, 0, 4, 2).index_copy_(0, tensor({2}), ones({1, 2}));
  EXPECT_TRUE(holds(wide, {0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0}));
  EXPECT_EQ(wide._version() - zeros({3, 4})._version(), 1);
  EXPECT_TRUE(throws([&] { row.expand({3, 4}).index_add_(0, tensor({0}), ones({1, 4})); }, {"overlap"}));
}

TEST(Overlap, IsRefusedWhereAResultIsGatheredFromWhatItOverwrites) {
  Tensor x = make({1, 2, 3});
  const Tensor order = tensor({2, 0, 1});
  EXPECT_TRUE(throws([&] { index_select_out(x, x, 0, order); }, {"index_select_out", "overlap"}));
  EXPECT_TRUE(throws([&] { gather_out(x, x, 0, order); }, {"overlap"}));
  EXPECT_TRUE(throws([&] { x.scatter_(0, order, x); }, {"overlap"}));
  EXPECT_TRUE(throws([&] { x.index_put_({order}, x); }, {"overlap"}));
  EXPECT_TRUE(throws([&] { cat_out(x, {x}); }, {"overlap"}));
  EXPECT_TRUE(holds(x, {1, 2, 3}));
  EXPECT_TRUE(holds(flip_out(x, x, 0), {3, 2, 1}));
  EXPECT_TRUE(holds(x.cumsum_(0), {3, 5, 6}));
}

TEST(Sorting, PutsNanAboveInfinityAndKeepsTiesInOrderAtAnyLength) {
  for (const int64_t repeats : {1, 50}) {
    const Tensor x = make({kNan, 0.0, kInf, -0.0, -kInf}).repeat(repeats);
    const Tensor firsts = arange(5) * repeats;
    EXPECT_TRUE(holds(std::get<0>(x.sort()).index({firsts}), {-kInf, 0, 0, kInf, kNan}));
    EXPECT_TRUE(holds(x.argsort().narrow(0, repeats, 2), {1, 3}));
    EXPECT_TRUE(holds(std::get<1>(x.topk(1)), {0}));
  }
}

}  // namespace
}  // namespace wick::test
