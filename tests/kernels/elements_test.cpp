// The loops that have paths of their own for narrow dtypes and short rows, against plain loops and wider dtypes.

#include <wick/wick.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "tests/support/assertions.h"

namespace wick::test {
namespace {

/// Whole numbers that cover the range of a dtype of 8 or 16 bits.
Tensor whole_noise(IntArrayRef sizes, uint64_t seed, ScalarType dtype) {
  return (noise(sizes, seed) * 1e6).to(kLong).to(dtype);
}

TEST(NarrowIntegers, GiveTheLowBitsOfWideResults) {
  using Binary = Tensor (*)(const Tensor&, const Tensor&);
  for (const ScalarType dtype : {kByte, kChar, kShort}) {
    const Tensor a = whole_noise({3, 211}, 1, dtype);
    for (const Binary op :
         std::initializer_list<Binary>{[](const Tensor& x, const Tensor& y) { return x + y; },
                                       [](const Tensor& x, const Tensor& y) { return x - y; },
                                       [](const Tensor& x, const Tensor& y) { return x * y; },
                                       [](const Tensor& x, const Tensor& y) { return x.maximum(y); },
                                       [](const Tensor& x, const Tensor& y) { return x.minimum(y); },
                                       [](const Tensor& x, const Tensor& y) { return x < y; },
                                       [](const Tensor& x, const Tensor& y) { return x >= y; },
                                       [](const Tensor& x, const Tensor& y) { return where(x > 5, x, y); }}) {
      for (const Tensor& b : {whole_noise({3, 211}, 2, dtype), whole_noise({211}, 3, dtype)}) {
        const Tensor actual = op(a, b);
        EXPECT_TRUE(matches(actual, op(a.to(kLong), b.to(kLong)).to(actual.scalar_type()))) << dtype;
      }
    }
    for (const int64_t number : {-40000, -129, -1, 100, 256, 40000}) {
      EXPECT_TRUE(matches(a > number, a.to(kLong) > number)) << dtype << number;
      EXPECT_TRUE(matches(a == number, a.to(kLong) == number)) << dtype << number;
    }
  }
}

TEST(Bools, AreTrueForAnyByteButZero) {
  std::vector<uint8_t> bytes(200);
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i % 3 == 0 ? 0 : i;
  const Tensor flags = from_blob(bytes.data(), {2, 100}, kBool);
  const Tensor clean = from_blob(bytes.data(), {2, 100}, kByte).clamp_max(1);
  EXPECT_TRUE(matches(logical_xor(flags[0], flags[1]).to(kByte), clean[0] ^ clean[1]));
  EXPECT_TRUE(matches(logical_not(flags).to(kByte), 1 - clean));
}

template <class T>
void expect_scalar_conversions(ScalarType dtype) {
  std::vector<T> all(1 << 16);
  std::vector<float> near;
  for (size_t i = 0; i < all.size(); ++i) all[i] = std::bit_cast<T>(static_cast<uint16_t>(i));
  for (size_t i = 0; i + 1 < all.size(); ++i) {
    const float middle = (static_cast<float>(all[i]) / 2) + (static_cast<float>(all[i + 1]) / 2);
    near.insert(near.end(), {all[i], std::nextafter(middle, -INFINITY), middle, std::nextafter(middle, INFINITY)});
  }
  near.insert(near.begin(),
              {65519, 65520, 3.39e38F, 3.4e38F, std::bit_cast<float>(0x7FFFFFFF), std::bit_cast<float>(0x7F800001)});
  const auto is_same = [](float a, float b) {
    return std::isnan(a) ? std::isnan(b) : std::bit_cast<uint32_t>(a) == std::bit_cast<uint32_t>(b);
  };
  const Tensor wide = from_blob(all.data(), std::ssize(all), dtype).to(kFloat);
  const Tensor narrow = from_blob(near.data(), std::ssize(near), kFloat).to(dtype);
  EXPECT_TRUE(std::equal(all.begin(), all.end(), wide.const_data_ptr<float>(), is_same));
  EXPECT_TRUE(std::equal(near.begin(), near.end(), narrow.const_data_ptr<T>(),
                         [&](float x, T rounded) { return is_same(T(x), rounded); }));
}

TEST(SixteenBitFloats, ConvertByVectorsAsOneByOne) {
  expect_scalar_conversions<Half>(kHalf);
  expect_scalar_conversions<BFloat16>(kBFloat16);
}

TEST(ShortRows, AreCopiedWhateverTheirOrder) {
  for (const ScalarType dtype : {kByte, kShort, kFloat, kLong}) {
    for (int64_t width = 1; width <= 18; ++width) {
      const Tensor rows = whole_noise({101, width}, width, dtype);
      const Reals values = values_of(rows);
      const auto expect = [&](const Tensor& actual, IntArrayRef strides, int64_t first) {
        Reals expected;
        for (const int64_t offset : offsets_of(actual.sizes(), strides, first)) expected.push_back(values[offset]);
        EXPECT_TRUE(holds(actual, expected)) << dtype << actual.sizes() << " with strides " << strides;
      };
      expect(rows.flip(0), {-width, 1}, 100 * width);
      expect(rows.flip(1), {width, -1}, width - 1);
      expect(rows.t().contiguous(), {1, width}, 0);
      expect(rows.select(1, -1).contiguous(), {width}, width - 1);
      expect(rows.slice(1, width / 3).contiguous(), {width, 1}, width / 3);
      expect(rows.index_select(0, arange(100, 0, -3)), {-3 * width, 1}, 100 * width);
    }
  }
}

TEST(Padding, OfDenseImagesMatchesThatOfViews) {
  for (const char* mode : {"constant", "reflect", "replicate", "circular"}) {
    for (const Ints& amounts : {Ints{2, 3}, Ints{0, 0, 1, 4}, Ints{3, -2, -1, 2}, Ints{1, 0, 2, 2, 2, 1}}) {
      for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
        const Tensor view = noise({2, 3, 6, 40}).slice(3, 0, 40, 2);
        EXPECT_TRUE(holds(pad(view.contiguous(format), amounts, mode), values_of(pad(view, amounts, mode))))
            << mode << IntArrayRef(amounts);
      }
    }
  }
  EXPECT_TRUE(holds(pad(make({1, 2}, {1, 2}), {1, 0, 0, 1}), {0, 1, 2, 0, 0, 0}));
  EXPECT_TRUE(holds(pad(zeros({2, 0}), {1, 0}), {0, 0}));
}

TEST(Sorting, LongKeysThatClusterStayStable) {
  // A few distant values hide the differences among the rest from the first pass, and again from the second.
  std::vector<int64_t> keys(5000);
  for (size_t i = 0; i < keys.size(); ++i)
    keys[i] = static_cast<int64_t>((scatter(1, i) - 0.5) * (i % 50 == 0 ? 0x1p63 : i % 5 == 0 ? 0x1p40 : 300));
  Reals order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&keys](double at) { return keys[static_cast<size_t>(at)]; });
  EXPECT_TRUE(holds(from_blob(keys.data(), std::ssize(keys), kLong).argsort(), order));
}

TEST(Sorting, ALineThatExceedsTheCacheStaysStable) {
  const Tensor spread = (noise({300001}, 1, kDouble) * 1e5).round();
  // The outliers leave all the rest in one bucket, which is then divided again.
  const Tensor clustered = cat({spread, make({-1e18, 1e18}, kDouble)});
  for (const Tensor& keys : {spread.to(kFloat), spread.to(kInt), clustered, clustered.to(kLong)}) {
    const Reals values = values_of(keys);
    Reals order(values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater<>(), [&values](double at) { return values[static_cast<size_t>(at)]; });
    EXPECT_TRUE(holds(keys.argsort(0, /*descending=*/true), order)) << keys.scalar_type();
  }
}

TEST(Resizing, ManyLinesGiveWhatEachGivesAlone) {
  using Resize = Tensor (*)(const Tensor&, int64_t);
  const std::array<Resize, 3> filters{
      [](const Tensor& x, int64_t width) { return upsample_nearest2d(x, {1, width}); },
      [](const Tensor& x, int64_t width) { return upsample_bilinear2d(x, {1, width}, false); },
      [](const Tensor& x, int64_t width) { return _upsample_bicubic2d_aa(x, {1, width}, false); }};
  for (const ScalarType dtype : {kFloat, kDouble}) {
    for (const MemoryFormat format : {MemoryFormat::Contiguous, MemoryFormat::ChannelsLast}) {
      const Tensor x = noise({19, 3, 1, 301}, 1, dtype).contiguous(format);
      x[2][1][0][40].fill_(kNan);
      x[17][0][0][300].fill_(kInf);
      x.requires_grad_();
      for (const Resize resize : filters) {
        for (const int64_t width : {7, 170, 777}) {
          const Tensor grad = noise({19, 3, 1, width}, 2, dtype).contiguous(format);
          std::vector<Tensor> alone;
          for (const Tensor& image : x.split(1)) alone.push_back(resize(image, width));
          const Tensor together = resize(x, width);
          EXPECT_TRUE(matches(together, cat(alone))) << dtype << width;
          EXPECT_TRUE(matches(autograd::grad({together}, {x}, {grad})[0], autograd::grad({cat(alone)}, {x}, {grad})[0]))
              << dtype << width;
        }
      }
    }
  }
}

TEST(Resizing, NearestBytesKeepTheirLayout) {
  const Tensor photo = whole_noise({2, 3, 9, 14}, 1, kByte).contiguous(MemoryFormat::ChannelsLast);
  const Tensor resized = upsample_nearest2d(photo, {4, 31});
  EXPECT_TRUE(resized.is_contiguous(MemoryFormat::ChannelsLast));
  EXPECT_TRUE(holds(resized, values_of(upsample_nearest2d(photo.to(kFloat), {4, 31}))));
}

TEST(Scans, LinesSideBySideGiveWhatColumnsGive) {
  for (const int64_t length : {1, 3, 300}) {
    const Tensor rows = noise({11, length}, 1) + 1;
    EXPECT_TRUE(matches(rows.cumsum(1), rows.t().contiguous().cumsum(0).t()));
    EXPECT_TRUE(matches(rows.cumprod(1), rows.t().contiguous().cumprod(0).t()));
  }
}

TEST(Indexing, AnIndexInTheMemoryThatIsWrittenIsReadFirst) {
  std::vector<int64_t> memory{1, 2, 0, -1, 0, 0, 0};
  const Tensor with_gap = from_blob(memory.data(), {2, 3}, {4, 1}, kLong);
  with_gap.scatter_(1, from_blob(memory.data(), {1, 3}, kLong), make({70, 80, 90}, {1, 3}, kLong));
  EXPECT_EQ(memory, (Ints{90, 70, 80, -1, 0, 0, 0}));
}

TEST(Exponentials, ReachSubnormalsAndOverflowAtTheRightPlace) {
  const Tensor x = cat({linspace(-110, -80, 3001), linspace(85, 90, 501)});
  const Reals expected = values_of(x.to(kDouble).exp().to(kFloat));
  const Reals actual = values_of(x.exp());
  for (size_t i = 0; i < actual.size(); ++i) {
    if (std::isinf(expected[i]))
      ASSERT_EQ(actual[i], kInf) << i;
    else
      ASSERT_NEAR(actual[i], expected[i], (3e-7 * expected[i]) + 0x1p-149) << i;
  }
}

TEST(Gelu, IsGoodToTheLastPlacesOfItsGate) {
  const Tensor x = linspace(-9, 9, 36001);
  const Reals inputs = values_of(x);
  const Reals actual = values_of(gelu(x));
  for (size_t i = 0; i < actual.size(); ++i)
    ASSERT_NEAR(actual[i], inputs[i] * std::erfc(-inputs[i] / std::sqrt(2)) / 2, 1.5e-7 * std::abs(inputs[i]))
        << inputs[i];
}

}  // namespace
}  // namespace wick::test
