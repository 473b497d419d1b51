#include <wick/dispatch/op.h>
#include <wick/ops.h>
#include <wick/ops/pooling.h>

#include <cmath>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

/// The lists are {height, width}.
struct Sliding {
  Ints kernel;
  Ints stride;
  Ints padding{0, 0};
  Ints dilation{1, 1};
  bool ceil_mode = false;
};

const std::vector<Sliding>& slidings() {
  static const std::vector<Sliding> all{{{2, 2}, {2, 2}},
                                        {{2, 2}, {2, 2}, {0, 0}, {1, 1}, true},
                                        {{3, 3}, {2, 2}},
                                        {{3, 3}, {2, 2}, {1, 1}},
                                        {{3, 3}, {1, 1}, {1, 1}},
                                        {{1, 2}, {2, 1}},
                                        {{3, 2}, {3, 3}, {1, 1}, {1, 1}, true},
                                        {{2, 3}, {1, 2}, {1, 1}, {3, 2}, true}};
  return all;
}

/// For each element of `y`, the row-major positions in `x` of its window. `covered(axis, window)` gives them along one
/// axis.
template <class Covered>
std::vector<Ints> windows_of(const Tensor& x, const Tensor& y, const Covered& covered) {
  std::vector<Ints> windows(y.numel());
  for (int64_t i = 0; i < y.numel(); ++i) {
    const int64_t plane = i / y.size(3) / y.size(2);
    for (const int64_t row : covered(0, i / y.size(3) % y.size(2))) {
      for (const int64_t column : covered(1, i % y.size(3))) {
        windows[i].push_back((((plane * x.size(2)) + row) * x.size(3)) + column);
      }
    }
  }
  return windows;
}

std::vector<Ints> sliding_windows(const Tensor& x, const Tensor& y, const Sliding& s) {
  return windows_of(x, y, [&](int axis, int64_t window) {
    Ints pixels = offsets_of({s.kernel[axis]}, {s.dilation[axis]}, (window * s.stride[axis]) - s.padding[axis]);
    std::erase_if(pixels, [&](int64_t pixel) { return pixel < 0 || pixel >= x.size(2 + axis); });
    return pixels;
  });
}

std::array<Tensor, 2> leaves_in_both_formats(const Tensor& x) {
  return {x.clone().requires_grad_(x.is_floating_point()),
          x.clone(MemoryFormat::ChannelsLast).requires_grad_(x.is_floating_point())};
}

std::string described(const Tensor& x, const Sliding& s) {
  return str(x.scalar_type(), x.sizes(), " with strides ", x.strides(), ", window ", IntArrayRef(s.kernel), " by ",
             IntArrayRef(s.stride), " padded ", IntArrayRef(s.padding));
}

void expect_max_pool(const Tensor& images, const Sliding& s) {
  const Reals in = values_of(images);
  for (const Tensor& x : leaves_in_both_formats(images)) {
    SCOPED_TRACE(described(x, s));
    const auto [y, indices] = max_pool2d_with_indices(x, s.kernel, s.stride, s.padding, s.dilation, s.ceil_mode);
    const Tensor grad = noise(y.sizes(), 1, kDouble);
    const Reals dy = values_of(grad);
    Reals maxima;
    Reals positions;
    Reals dx(in.size());
    for (const Ints& window : sliding_windows(x, y, s)) {
      int64_t best = window.front();
      for (const int64_t i : window) best = in[i] > in[best] || std::isnan(in[i]) ? i : best;
      dx[best] += dy[maxima.size()];
      maxima.push_back(in[best]);
      positions.push_back(static_cast<double>(best % (x.size(2) * x.size(3))));
    }
    EXPECT_TRUE(y.is_contiguous(x.suggest_memory_format()));
    EXPECT_TRUE(holds(y, maxima));
    EXPECT_TRUE(holds(indices, positions));
    if (!x.requires_grad()) continue;
    y.backward(grad.to(y.scalar_type()));
    EXPECT_TRUE(holds(x.grad(), dx, 8 * epsilon_of(x.scalar_type())));
  }
}

/// Checks that `y` holds the means of these windows of `x`, and its gradient.
void expect_means(const Tensor& x, const Tensor& y, const std::vector<Ints>& windows) {
  const Tensor grad = noise(y.sizes(), 1, y.scalar_type());
  const Reals in = values_of(x);
  const Reals dy = values_of(grad);
  Reals means(dy.size());
  Reals dx(in.size());
  for (size_t i = 0; i < windows.size(); ++i) {
    for (const int64_t pixel : windows[i]) {
      means[i] += in[pixel] / static_cast<double>(windows[i].size());
      dx[pixel] += dy[i] / static_cast<double>(windows[i].size());
    }
  }
  y.backward(grad);
  EXPECT_TRUE(y.is_contiguous(x.suggest_memory_format()));
  EXPECT_TRUE(holds(y, means, 4 * epsilon_of(x.scalar_type())));
  EXPECT_TRUE(holds(x.grad(), dx, 4 * epsilon_of(x.scalar_type())));
}

void expect_avg_pool(const Tensor& images, Sliding s) {
  s.dilation = {1, 1};
  for (const Tensor& x : leaves_in_both_formats(images)) {
    SCOPED_TRACE(described(x, s));
    const Tensor y = avg_pool2d(x, s.kernel, s.stride, s.padding, s.ceil_mode, /*count_include_pad=*/false);
    expect_means(x, y, sliding_windows(x, y, s));
  }
}

TEST(MaxPool, EveryWindowOnNarrowAndWideImages) {
  for (const Sliding& sliding : slidings()) {
    for (const Ints& sizes : {Ints{2, 3, 7, 5}, {1, 19, 6, 14}, {2, 2, 5, 71}}) expect_max_pool(noise(sizes), sliding);
  }
}

TEST(MaxPool, HalvesImagesOfEveryEvenWidth) {
  for (int64_t width = 2; width < 72; width += 2) expect_max_pool(noise({2, 3, 4, width}), {{2, 2}, {2, 2}});
}

TEST(MaxPool, ChoosesItsLoopsByLayout) {
  const Tensor x = noise({2, 3, 9, 9});
  EXPECT_TRUE(mentions(trace_of([&] { max_pool2d(x.contiguous(MemoryFormat::ChannelsLast), 2); }), {"channels\n"}));
  EXPECT_TRUE(mentions(trace_of([&] { max_pool2d(x, 9); }), {"one by one"}));
}

TEST(MaxPool, TiesGoToTheFirstAndNanToTheLast) {
  Reals values = values_of(noise({2, 5, 8, 38}));
  for (double& value : values) value = value > 0.8 ? kNan : (value > 0.3 ? 1 : -kInf);
  for (const Sliding& sliding : slidings()) expect_max_pool(make(values, {2, 5, 8, 38}), sliding);
}

TEST(MaxPool, EveryDtype) {
  const Tensor x = noise({2, 9, 5, 20}).abs() * 100;
  for (const ScalarType dtype : kEveryDtype) {
    if (dtype != kBool) expect_max_pool(x.to(dtype), {{3, 3}, {2, 2}, {1, 1}});
  }
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  EXPECT_EQ(max_pool1d(tensor({{kLargest - 2, kLargest - 1}}), 2).item<int64_t>(), kLargest - 1);
  EXPECT_TRUE(holds(max_pool1d(make({0x1p30, 0x1p30 + 1}, {1, 2}, kInt), 2), {0x1p30 + 1}));
}

TEST(MaxPool, WindowsAtAndBeyondWhatAByteCounts) {
  const Tensor x = arange(2 * 18 * 40, kFloat).view({1, 2, 18, 40});
  expect_max_pool(x, {{16, 16}, {2, 2}});
  expect_max_pool(x, {{17, 16}, {1, 2}});
}

TEST(AvgPool, EveryWindowOnNarrowAndWideImages) {
  for (const Sliding& sliding : slidings()) {
    for (const Ints& sizes : {Ints{2, 3, 7, 5}, {1, 19, 6, 14}, {2, 2, 5, 71}}) expect_avg_pool(noise(sizes), sliding);
    expect_avg_pool(noise({2, 9, 6, 11}, 0, kDouble), sliding);
  }
}

TEST(AvgPool, CountsPaddingButNotWhatOverhangsIt) {
  const Tensor x = make({2, 4, 6, 8}, {1, 1, 4});
  EXPECT_TRUE(holds(avg_pool2d(x, {1, 3}, {1, 2}, {0, 1}, true), {2, 6, 4}));
  EXPECT_TRUE(holds(avg_pool2d(x, {1, 3}, {1, 2}, {0, 1}, true, true, 2), {3, 9, 4}));
}

TEST(AvgPool, AdaptiveWindowsShrinkAndGrow) {
  for (const Ints& size : {Ints{1, 1}, {3, 4}, {7, 1}, {9, 23}}) {
    for (const Tensor& x : leaves_in_both_formats(noise({2, 17, 7, 10}))) {
      const Tensor y = adaptive_avg_pool2d(x, size);
      expect_means(x, y, windows_of(x, y, [&](int axis, int64_t window) {
                     const auto edge = [&](int64_t at) {
                       return static_cast<double>(at * x.size(2 + axis)) / size[axis];
                     };
                     const auto first = static_cast<int64_t>(edge(window));
                     return offsets_of({static_cast<int64_t>(std::ceil(edge(window + 1))) - first}, {1}, first);
                   }));
    }
  }
}

TEST(AvgPool, LargeWindowsStayAccurate) {
  const Tensor x = full({1, 2, 1000, 1000}, 0.7);
  for (const Tensor& input : {x, x.contiguous(MemoryFormat::ChannelsLast)}) {
    EXPECT_TRUE(holds(avg_pool2d(input, 1000), {0.7, 0.7}, 1e-6));
    EXPECT_TRUE(holds(adaptive_avg_pool2d(input, 1), {0.7, 0.7}, 1e-6));
  }
}

TEST(Pooling, RejectsBadInput) {
  const Tensor x = ones({1, 1, 4, 4});
  EXPECT_TRUE(throws([&] { max_pool2d(x, 5); }, {"max_pool2d: ", "spans 5", "has 4"}));
  EXPECT_TRUE(throws([&] { max_pool2d(x, 0); }, {"kernel_size [0, 0]"}));
  EXPECT_TRUE(throws([&] { max_pool2d(x, 2, {0}); }, {"stride [0, 0]"}));
  EXPECT_TRUE(throws([&] { max_pool2d(x, 2, 2, 2); }, {"padding 2"}));
  EXPECT_TRUE(throws([&] { max_pool2d(x, 2, 2, 0, int64_t{1} << 62); }, {"dilation"}));
  EXPECT_TRUE(throws([&] { max_pool2d(x, 2, 1, 1, 5); }, {"misses all 4 pixels"}));
  EXPECT_TRUE(throws([&] { max_pool2d(x, {1, 2, 3}); }, {"1 value, or one for each of 2 axes"}));
  EXPECT_TRUE(throws([&] { max_pool2d(x[0][0], 2); }, {"[4, 4]"}));
  EXPECT_TRUE(throws([&] { max_pool1d(x, 2); }, {"max_pool1d: ", "[1, 1, 4, 4]"}));
  EXPECT_TRUE(throws([&] { avg_pool2d(x, 2, 2, 0, false, true, 0); }, {"avg_pool2d: ", "divisor_override"}));
  EXPECT_TRUE(throws([&] { adaptive_avg_pool2d(x, -1); }, {"adaptive_avg_pool2d: ", "output_size"}));
  EXPECT_TRUE(throws([] { adaptive_avg_pool2d(empty({1, 1, 0, 4}), 1); }, {"empty"}));
}

TEST(Pooling, RejectsChoicesThatNoWindowHas) {
  const auto backward = [] {
    ops::max_pool2d_backward(ones({1, 1, 1, 1}), full({1, 1, 1, 1}, 4, kByte), {1, 1, 3, 3}, MemoryFormat::Contiguous,
                             {2, 2}, {2, 2}, {0, 0}, {1, 1}, false);
  };
  EXPECT_TRUE(throws(backward, {"max_pool2d_backward: ", "choice"}));
}

TEST(PoolingThreads, EverySplitGivesTheSameResult) {
  const ThreadCount threads(3);
  const Tensor x = noise({4, 17, 30, 26});
  for (const Sliding& sliding : {slidings()[0], slidings()[3]}) {
    expect_max_pool(x, sliding);
    expect_avg_pool(x, sliding);
  }
}

}  // namespace
}  // namespace wick::test
