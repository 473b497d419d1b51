#include "tests/support/assertions.h"

#include <wick/ops.h>

#include "src/core/visit_dtype.h"

#include <bit>
#include <cmath>

namespace wick::test {
namespace {

TEST(Promotion, FollowsPyTorchsTable) {
  // What torch.promote_types gives, with rows and columns in the order of kEveryDtype, one letter for each dtype.
  constexpr std::string_view kLetters = "?BcsilhbfD";
  constexpr std::array<std::string_view, 10> kTable{"?BcsilhbfD", "BBssilhbfD", "cscsilhbfD", "ssssilhbfD",
                                                    "iiiiilhbfD", "llllllhbfD", "hhhhhhhffD", "bbbbbbfbfD",
                                                    "fffffffffD", "DDDDDDDDDD"};
  for (size_t a = 0; a < kTable.size(); ++a) {
    for (size_t b = 0; b < kTable.size(); ++b) {
      EXPECT_EQ(promote_types(kEveryDtype[a], kEveryDtype[b]), kEveryDtype[kLetters.find(kTable[a][b])])
          << a << ", " << b;
    }
  }
}

TEST(Promotion, NumbersAndZeroDimTensorsCountOnlyAcrossKinds) {
  const Tensor shorts = make({2, 3}, kShort);
  EXPECT_EQ(result_type(shorts, 1000), kShort);
  EXPECT_EQ(result_type(shorts, 2.5), kFloat);
  EXPECT_EQ(result_type(make({1}, kBool), 1), kLong);
  EXPECT_EQ(result_type(make({1}, kHalf), 2.5), kHalf);
  EXPECT_EQ(result_type(1, 2.5), kFloat);
  EXPECT_EQ((shorts + make({1}, {}, kLong)).scalar_type(), kShort);
  EXPECT_EQ((shorts + make({1}, kLong)).scalar_type(), kLong);
  EXPECT_EQ((shorts + make({1}, {}, kDouble)).scalar_type(), kDouble);
  EXPECT_EQ((make({1}) + make({1}, {}, kDouble)).scalar_type(), kFloat);
  EXPECT_EQ((make({1}, {}, kInt) + make({1}, {}, kLong)).scalar_type(), kLong);
  EXPECT_EQ((make({1}, {}, kHalf) * 2.5).scalar_type(), kHalf);
}

TEST(Promotion, UsesTheDefaultDtype) {
  set_default_dtype(kDouble);
  const std::array results{zeros({1}), make({1}, kInt) * 0.5, make({1}, kInt) / 2, sqrt(make({4}, kLong)),
                           tensor({0.1})};
  set_default_dtype(kFloat);
  for (const Tensor& result : results) EXPECT_EQ(result.scalar_type(), kDouble);
  EXPECT_TRUE(throws([] { set_default_dtype(kInt); }, {"set_default_dtype", "int32"}));
}

TEST(Dtype, PrintsAndHasItsSize) {
  EXPECT_EQ(str(kFloat, ' ', kBFloat16, ' ', TypeMeta(kDouble)), "Float BFloat16 double");
  for (const ScalarType dtype : kEveryDtype) {
    with_element_type(dtype, [dtype]<class T>(T* /*type*/) {
      EXPECT_EQ(elementSize(dtype), sizeof(T));
      EXPECT_EQ(kScalarTypeOf<T>, dtype);
    });
  }
}

TEST(Dtype, HasATensCode) {
  // In the order of kEveryDtype.
  constexpr std::array kCodes{11, 0, 1, 2, 3, 4, 5, 15, 6, 7};
  for (size_t i = 0; i < kCodes.size(); ++i) EXPECT_EQ(dtype_with_aten_code(kCodes[i]), kEveryDtype[i]);
  for (const DtypeInfo& info : kDtypeInfos) EXPECT_EQ(dtype_with_aten_code(info.aten_code), info.dtype);
  constexpr int kQuantisedInt8 = 12;
  EXPECT_EQ(dtype_with_aten_code(kQuantisedInt8), nullopt);
}

TEST(Dtype, IsRefusedByCodeThatHasNotOptedIn) {
  const auto size = []<class T> { return sizeof(T); };
  EXPECT_EQ(visit_among<DtypeSet{kShort}>(kShort, size), 2);
  EXPECT_TRUE(throws([&] { visit_among<DtypeSet{kShort}>(kInt, size); }, {"int32 is not supported"}));
  EXPECT_EQ(visit_widened(kHalf, size), 4);
  EXPECT_TRUE(throws([&] { visit_widened(kLong, size); }, {"int64 is not supported"}));

  // `Undefined` has the value that the next row of the table will have.
  constexpr ScalarType kNext = ScalarType::Undefined;
  EXPECT_TRUE(throws([&] { visit_dtype(kNext, size); }, {"not supported"}));
  EXPECT_TRUE(throws([&] { visit_floating(kNext, size); }, {"not supported"}));
  EXPECT_TRUE(throws([&] { visit_widest(kNext, size); }, {"not supported"}));
  EXPECT_TRUE(throws([] { has_gradient(kNext); }, {"no derivative"}));
  EXPECT_TRUE(has_gradient(kBFloat16));
  EXPECT_FALSE(has_gradient(kBool));
}

TEST(Scalar, KeepsItsKindAndEveryBit) {
  constexpr int64_t kOdd = (int64_t{1} << 62) + 1;
  EXPECT_EQ(Scalar(kOdd).toLong(), kOdd);
  EXPECT_EQ(Scalar(true).type(), kBool);
  EXPECT_EQ(Scalar(uint8_t{3}).type(), kLong);
  EXPECT_EQ(Scalar(0.5F).type(), kDouble);
  EXPECT_EQ(Scalar(-2.9).toInt(), -2);
}

TEST(Scalar, RefusesToOverflow) {
  EXPECT_TRUE(throws([] { Scalar(128).to<int8_t>(); }, {"128", "int8"}));
  EXPECT_TRUE(throws([] { Scalar(kNan).toLong(); }));
  EXPECT_TRUE(throws([] { Scalar(0x1p63).toLong(); }));
  EXPECT_TRUE(throws([] { Scalar(1e39).toFloat(); }));
  EXPECT_EQ(Scalar(kInf).toFloat(), kInf);
}

/// The fields of a 16-bit floating format, from which its values follow with no help from the library.
struct Format {
  ScalarType dtype;
  int fraction_bits;
  int bias;

  int infinity() const { return ((2 * bias) + 1) << fraction_bits; }

  /// Treats the pattern of infinity as one more finite value.
  double exact(int magnitude) const {
    const int exponent = magnitude >> fraction_bits;
    const int fraction = magnitude & ((1 << fraction_bits) - 1);
    return std::ldexp(fraction + (exponent > 0 ? 1 << fraction_bits : 0), std::max(exponent, 1) - bias - fraction_bits);
  }

  uint16_t encode(float value) const { return dtype == kHalf ? Half(value).x : BFloat16(value).x; }
  float decode(uint16_t bits) const {
    return dtype == kHalf ? static_cast<float>(std::bit_cast<Half>(bits))
                          : static_cast<float>(std::bit_cast<BFloat16>(bits));
  }
};

constexpr std::array kFormats{Format{kHalf, 10, 15}, Format{kBFloat16, 7, 127}};
constexpr int kSignBit = 0x8000;

TEST(ReducedFloats, DecodeEveryPattern) {
  for (const Format& format : kFormats) {
    std::vector<uint16_t> patterns;
    Reals expected;
    for (int bits = 0; bits < 2 * kSignBit; ++bits) {
      const int magnitude = bits % kSignBit;
      const double special = magnitude == format.infinity() ? kInf : kNan;
      const double value =
          (bits < kSignBit ? 1 : -1) * (magnitude < format.infinity() ? format.exact(magnitude) : special);
      ASSERT_TRUE(std::isnan(value) ? std::isnan(format.decode(bits)) : format.decode(bits) == value) << bits;
      patterns.push_back(bits);
      expected.push_back(value);
    }
    EXPECT_TRUE(holds(from_blob(patterns.data(), {std::ssize(patterns)}, format.dtype).to(kFloat), expected));
  }
}

TEST(ReducedFloats, RoundToNearestWithTiesToEven) {
  for (const Format& format : kFormats) {
    std::vector<float> values;
    std::vector<uint16_t> expected;
    for (int below = 0; below < format.infinity(); ++below) {
      const auto middle = static_cast<float>((format.exact(below) + format.exact(below + 1)) / 2);
      values.insert(values.end(), {static_cast<float>(format.exact(below)), std::nextafter(middle, 0.0F), -middle,
                                   std::nextafter(middle, HUGE_VALF)});
      for (const int bits : {below, below, kSignBit + below + (below % 2), below + 1}) expected.push_back(bits);
    }
    const Tensor cast = from_blob(values.data(), {std::ssize(values)}).to(format.dtype);
    const auto* cast_bits = static_cast<const uint16_t*>(cast.data_ptr());
    for (size_t i = 0; i < values.size(); ++i) {
      ASSERT_TRUE(format.encode(values[i]) == expected[i] && cast_bits[i] == expected[i])
          << format.dtype << ' ' << values[i];
    }
  }
}

template <class T>
void expect_arithmetic_in_own_type(float lost_to_rounding) {
  const T one = 1;
  static_assert(std::is_same_v<decltype(one + one), T> && std::is_same_v<decltype(-one), T>);
  static_assert(std::is_same_v<decltype(one * 2), T> && std::is_same_v<decltype(int64_t{2} / one), T>);
  static_assert(std::is_same_v<decltype(one - 1.0F), float> && std::is_same_v<decltype(1.0 - one), double>);
  EXPECT_EQ(one + T(lost_to_rounding), 1);
  EXPECT_EQ(one + lost_to_rounding, 1 + lost_to_rounding);
  EXPECT_EQ((one / 3).x, T(1.0F / 3).x);
  EXPECT_EQ(2 - (one * 5), -3);
  T total = 3;
  total *= total;
  total -= 1;
  EXPECT_EQ(total, 8);
  double wide = 0.5;
  wide += total;
  EXPECT_EQ(wide, 8.5);
}

TEST(ReducedFloats, ComputeInTheirOwnType) {
  expect_arithmetic_in_own_type<Half>(0x1p-11F);
  expect_arithmetic_in_own_type<BFloat16>(0x1p-8F);
  EXPECT_EQ(Half(300) * Half(300), kInf);
}

TEST(ReducedFloats, KeepEveryNanANan) {
  for (const Format& format : kFormats) {
    for (const uint32_t pattern : {0x7f800001U, 0x7fffffffU, 0xffffc000U}) {
      std::vector<float> nans(35, std::bit_cast<float>(pattern));
      EXPECT_TRUE(std::isnan(format.decode(format.encode(nans[0]))));
      EXPECT_TRUE(holds(from_blob(nans.data(), {35}).to(format.dtype), Reals(35, kNan)));
    }
  }
}

}  // namespace
}  // namespace wick::test
