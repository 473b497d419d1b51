// Updates in place, by indices and by masks.

#include "tests/support/assertions.h"

#include <wick/ops.h>

#include <functional>
#include <thread>

namespace wick::test {
namespace {

/// More terms for one element than the kernels add up in float32, so they must switch to float64.
constexpr int64_t kMany = 20'000;

// ThreadSanitizer reports any access to the other thread's elements, even one that happens to lose no update.
TEST(ThreadedUpdates, LeaveEachOthersElementsAlone) {
  constexpr int kRounds = 20;
  using Update = std::function<void(const Tensor& table, const Tensor& rows, const Tensor& mask, int round)>;
  const auto ones_for = [](const Tensor& table, const Tensor& rows) { return table.new_ones(rows.sizes()); };
  const std::vector<Update> updates{
      [&](auto& table, auto& rows, auto& /*mask*/, int) { table.index_add_(0, rows, ones_for(table, rows)); },
      [&](auto& table, auto& rows, auto& /*mask*/, int) { table.scatter_(0, rows, 1, "add"); },
      [&](auto& table, auto& rows, auto& /*mask*/, int) {
        table.index_put_({optional(rows)}, ones_for(table, rows), true);
      },
      [&](auto& table, auto& rows, auto& /*mask*/, int round) {
        table.index_copy_(0, rows, ones_for(table, rows) * round);
      },
      [&](auto& table, auto& /*rows*/, auto& mask, int round) { table.masked_fill_(mask, round); }};
  // The rows of the two threads alternate, closely or far apart.
  for (const int64_t spacing : {1, 8}) {
    for (const ScalarType dtype : {kBFloat16, kFloat}) {
      for (size_t kind = 0; kind < updates.size(); ++kind) {
        const Tensor table = zeros({2 * spacing * kMany}, dtype);
        const auto work = [&](int64_t first) {
          const Tensor rows = (arange(kMany) * 2 + first) * spacing;
          const Tensor mask = zeros(table.sizes(), kBool).scatter_(0, rows, true);
          for (int round = 1; round <= kRounds; ++round) updates[kind](table, rows, mask, round);
        };
        std::thread other(work, 1);
        work(0);
        other.join();
        EXPECT_TRUE(holds(table.sum(kDouble), {2 * kMany * kRounds})) << spacing << ' ' << dtype << ' ' << kind;
      }
    }
  }
}

TEST(Updates, RoundEachElementOnceInATableOfAnySize) {
  const Tensor turns = arange(3 * kMany) % 3;
  for (const int64_t size : {3, 400'000}) {
    const Tensor rows = turns * (size / 3);
    for (const ScalarType dtype : {kHalf, kBFloat16, kFloat}) {
      // A strided table, whose rows have two elements.
      const Tensor table = ones({2, size}, dtype).t();
      const Tensor terms = make({0.1, 0.001}, {1, 2}, dtype);
      table.index_add_(0, rows, terms.expand({3 * kMany, 2}));
      const Tensor expected = (terms.to(kDouble) * kMany + 1).to(dtype).expand({3, 2});
      EXPECT_TRUE(matches(table.index_select(0, rows.slice(0, 0, 3)), expected)) << size << ' ' << dtype;
      EXPECT_TRUE(holds((table != 1).sum(), {6})) << size << ' ' << dtype;
    }
  }
}

TEST(Updates, MultiplyWithoutOverflowOnTheWay) {
  const Tensor factors = make({1024, 1024, 0x1p-10, 3, 0x1p-9}, kHalf);
  EXPECT_TRUE(holds(ones({3}, kHalf).scatter_(0, make({2, 2, 2, 0, 2}, kLong), factors, "multiply"), {3, 1, 2}));
}

TEST(Updates, TakeAnExpandedIndex) {
  const Tensor index = make({1, 0, 1}, {3, 1}, kLong).expand({3, 2});
  const Tensor source = make({1, 2, 3, 4, 5, 6}, {3, 2}, kBFloat16);
  EXPECT_TRUE(holds(zeros({2, 2}, kBFloat16).scatter_add_(0, index, source), {3, 4, 6, 8}));
  EXPECT_TRUE(holds(zeros({3, 2}, kBFloat16).scatter_add_(1, index, source), {0, 3, 7, 0, 0, 11}));
}

TEST(Updates, FillTheDiagonalOnceOrAgainBelowAGap) {
  EXPECT_TRUE(holds(zeros({5, 2}).fill_diagonal_(1), {1, 0, 0, 1, 0, 0, 0, 0, 0, 0}));
  EXPECT_TRUE(holds(zeros({5, 2}).fill_diagonal_(1, true), {1, 0, 0, 1, 0, 0, 1, 0, 0, 1}));
  EXPECT_TRUE(holds(zeros({2, 3}).t().fill_diagonal_(1), {1, 0, 0, 1, 0, 0}));
  EXPECT_TRUE(holds(zeros({2, 2, 2}).fill_diagonal_(1), {1, 0, 0, 0, 0, 0, 0, 1}));
}

TEST(Updates, ReachTheSourceOfSet) {
  const Tensor source = make({1, 2, 3, 4});
  const Tensor x = make({0});
  x.set_(source).add_(1);
  x.set_(source, 1, {2}, {2}).neg_();
  EXPECT_TRUE(holds(source, {2, -3, 4, -5}));
  EXPECT_EQ(x.set_().numel(), 0);
  EXPECT_TRUE(throws([&] { x.set_(source, 3, {2}); }, {"set_"}));
}

TEST(Updates, ReadAMaskThatIsTheTensorItself) {
  const Tensor flags = make({1, 0, 1}, kBool);
  EXPECT_TRUE(holds(flags.masked_fill_(flags, false), {0, 0, 0}));
}

}  // namespace
}  // namespace wick::test
