// Tests that sizes, offsets and arguments which keep changing become inputs of one graph.

#include "tests/compile/decoder.h"
#include "tests/compile/models.h"

#include <thread>

namespace wick::test {
namespace {

Tensor tokens(int64_t count, int64_t seed) { return ((arange(count) * 7) + seed).remainder(50).unsqueeze(0); }

/// The counts that must stop growing.
Ints misses_of(const CompileStats& stats) { return {stats.traces, stats.compilations, stats.fallbacks}; }

/// Generates a text for each length of prompt. The cache passes the width of a head, at which unrelated shapes happen
/// to be equal.
void expect_replays(const DecoderOptions& options, const CompileOptions& compile_options, int64_t warm_up,
                    const Ints& prompts = {5, 11}) {
  const NoGradGuard no_grad;
  Decoder eager(options);
  Decoder model(options);
  const auto fast = compile([&model](const Tensor& ids) { return model.forward(ids); }, compile_options);
  // The fused sums of a norm add in another order, and each layer passes the difference on.
  const double tolerance = 16 * epsilon_of(options.dtype);
  const auto agree = [&](const Tensor& ids) {
    const Tensor expected = eager.forward(ids).to(kDouble);
    return (fast(ids).to(kDouble) - expected).abs().max().item<double>() <=
           tolerance * expected.abs().max().item<double>();
  };
  for (const int64_t prompt : prompts) {
    eager.reset();
    model.reset();
    ASSERT_TRUE(agree(tokens(prompt, 0)));
    for (int64_t i = 0; prompt == prompts[0] && i < warm_up; ++i) ASSERT_TRUE(agree(tokens(1, i))) << i;
    const CompileStats before = fast.stats();
    for (int64_t i = 0; i < 30; ++i) ASSERT_TRUE(agree(tokens(1, i))) << i << '\n' << fast.explain();
    EXPECT_EQ(misses_of(fast.stats()), misses_of(before)) << fast.explain();
    EXPECT_EQ(fast.stats().replays, before.replays + 30);
    // Indexing waits once for its positions, and not in each layer.
    const bool is_indexed = options.caching == Caching::IndexPut || options.caching == Caching::IndexCopy;
    EXPECT_EQ(fast.stats().breaks - before.breaks, is_indexed ? 30 : 0);
  }
}

TEST(Growth, ADecoderReplaysInEachSpellingAndDtype) {
  for (const Caching caching :
       {Caching::Narrow, Caching::Shared, Caching::IndexPut, Caching::IndexCopy, Caching::Cat}) {
    for (const bool is_spelled_out : {false, true}) {
      for (const ScalarType dtype : {kFloat, kHalf, kBFloat16}) {
        SCOPED_TRACE(str(static_cast<int>(caching), ' ', is_spelled_out, ' ', dtype));
        expect_replays({.caching = caching, .is_spelled_out = is_spelled_out, .dtype = dtype}, {}, 3);
      }
    }
  }
}

TEST(Growth, ADecoderReplaysInEachMode) {
  for (const Caching caching : {Caching::Narrow, Caching::Cat}) {
    const DecoderOptions options{
        .caching = caching, .is_spelled_out = true, .heads = 3, .key_heads = 1, .head_width = 22};
    expect_replays(options, CompileOptions().mode("reduce-overhead"), 5, {5});
    expect_replays(options, CompileOptions().mode("reduce-overhead").dynamic(true), 3);
    expect_replays(options, CompileOptions().backend("eager"), 3);
    expect_replays(options, CompileOptions().check(true), 3);
  }
}

TEST(Growth, AComplexRotationBreaksNoGraph) {
  const Tensor angles = noise({40, 4});
  int64_t position = 0;
  const auto function = [&](const Tensor& x) {
    const Tensor rotation = complex(angles[position].cos(), angles[position].sin());
    return view_as_real(view_as_complex((x + 1).view({3, 4, 2})) * rotation).flatten(1).relu();
  };
  const auto fast = compile(function, CompileOptions().check(true));
  for (; position < 40; ++position)
    ASSERT_TRUE(matches(fast(noise({3, 8}, position)), function(noise({3, 8}, position))));
  EXPECT_EQ(fast.stats().breaks, 0);
  EXPECT_LE(fast.stats().compilations, 2);
}

TEST(Growth, ShapesThatWereEqualMayPart) {
  const auto function = [](const Tensor& a, const Tensor& b) { return cat({a.exp() + 1, b.exp() + 1}).cumsum(0); };
  const auto fast = compile(function);
  for (const auto& [first, second] : {std::pair(2, 2), {3, 3}, {4, 4}, {4, 9}, {9, 4}, {5, 5}, {700, 2}}) {
    const Tensor a = noise({first}, 1);
    const Tensor b = noise({second}, 2);
    EXPECT_TRUE(matches(fast(a, b), function(a, b), 1e-6)) << first << ' ' << second;
  }
  EXPECT_EQ(fast.stats().compilations, 3);
}

TEST(Growth, ViewsThatCoincidedMayPart) {
  int64_t read = 0;
  int64_t written = 0;
  const auto function = [&](const Tensor& x) {
    const Tensor rows = x * 2;
    rows[written].copy_((rows[read] * rows[written]) + rows[read].exp());
    return rows + rows[written].exp() + rows[read].exp();
  };
  const auto fast = compile(function);
  for (const auto& rows : {std::pair(0, 0), {1, 1}, {2, 2}, {1, 3}, {3, 3}, {3, 0}, {0, 2}}) {
    std::tie(read, written) = rows;
    EXPECT_TRUE(matches(fast(noise({4, 5})), function(noise({4, 5})))) << read << ' ' << written;
  }
  EXPECT_GE(fast.stats().replays, 3);
}

TEST(Growth, AnArgumentThatChangesIsNoConstant) {
  int64_t step = 0;
  const auto function = [&](const Tensor& x) { return x + (arange(step, step + 3) * full({3}, 0.5 * step)).roll(1); };
  const auto fast = compile(function);
  for (step = 2; step < 20; ++step) ASSERT_TRUE(matches(fast(ones({3})), function(ones({3})))) << step;
  EXPECT_EQ(fast.stats().compilations, 2);
}

TEST(Growth, GradientsFollowTheLength) {
  nn::Sequential model = make_mlp();
  const auto fast = compile(model);
  for (int64_t rows = 2; rows < 20; ++rows) {
    const Tensor x = noise({rows, 6}, rows);
    const Tensors expected = autograd::grad({model->forward(x).square().sum()}, model->parameters());
    const Tensors actual = autograd::grad({fast(x).square().sum()}, model->parameters());
    for (size_t i = 0; i < expected.size(); ++i) ASSERT_TRUE(matches(actual[i], expected[i], 1e-5)) << rows;
  }
  EXPECT_EQ(fast.stats().compilations, 2);
}

TEST(Growth, AnIndexOutOfRangeStopsTheFunctionWhereItIs) {
  const Tensor cache = zeros({4, 2});
  int finished = 0;
  const auto fast = compile([&](const Tensor& x, const Tensor& position) {
    cache.index_copy_(0, position, x * 2);
    ++finished;
  });
  for (const int64_t position : {0, 3}) fast(ones({1, 2}), tensor({position}));
  for (const int64_t position : {4, -1})
    EXPECT_TRUE(throws([&] { fast(ones({1, 2}), tensor({position})); }, {"index_copy_", "out of range"}));
  EXPECT_EQ(finished, 2);
  EXPECT_TRUE(holds(cache, {2, 2, 0, 0, 0, 0, 2, 2}));
}

TEST(GrowthThreads, ShareOneGraphAtDifferentLengths) {
  const Tensor weight = noise({8, 8});
  const auto function = [&](const Tensor& keys) { return (linear(keys, weight).tanh() * 2).softmax(0).sum(1); };
  const auto fast = compile(function);
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int first = 10; first < 13; ++first) {
    threads.emplace_back([&, first] {
      for (int length = first; length < 100; length += 3) {
        const Tensor keys = noise({length, 8}, length);
        EXPECT_TRUE(matches(fast(keys), function(keys), 1e-5)) << length;
      }
    });
  }
  threads.clear();
  EXPECT_GE(fast.stats().replays, 80);
}

}  // namespace
}  // namespace wick::test
