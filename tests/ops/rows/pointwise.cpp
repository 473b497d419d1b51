#include "tests/ops/rows/rows.h"

#include <wick/dispatch/op.h>

#include <cmath>

namespace wick::test {
namespace {

constexpr Operand kPositive = kX.in(0.25, 3);
constexpr Operand kBelowOne = kX.in(-0.9, 0.9);
constexpr Operand kDivisor = kY.nonzero();

// These numbers are exact in every dtype that they are used with, so the result does not depend on the precision in
// which an operator keeps them.
const Number kReal{1, 2.5};
const Number kWhole{1, 3};
const Number kRealFirst{0, 2.5};
const Number kWholeFirst{0, 3};

/// The error allowed, in epsilons, to a function that has no exact result.
constexpr double kUlps = 4;

constexpr auto kSame = [](auto x) { return x; };

/// Finishes the row of a function that has no exact result.
template <class F>
Row& approximates(Row& row, F function) {
  return row.gives(floating).maps(function).within(kUlps);
}

void add_exact_unary_rows(Table& table) {
  table.add(FORMS(abs), kX).takes(kNumbers).maps_exactly([](auto x) { return x <= 0 ? 0 - x : x; });
  table.add(FORMS(neg), kX).takes(kNumbers).maps_exactly([](auto x) { return -x; });
  table.add(Forms("neg", [](const Tensor& x) { return -x; }), kX).takes(kNumbers).maps_exactly([](auto x) {
    return -x;
  });
  table.add(FORMS(sign), kX).maps_exactly([](auto x) { return int{x > 0} - int{x < 0}; });
  table.add(FORMS(square), kX).gives([](ScalarType x) { return x == kBool ? kLong : x; }).maps_exactly([](auto x) {
    return x * x;
  });
  table.add(FORMS(relu), kX).takes(kNumbers).maps_exactly([](auto x) { return x < 0 ? 0 : x; }).is(Trait::AnyZeroSign);

  table.add(FORMS(floor), kX).takes(kNumbers).maps([](double x) { return std::floor(x); }).maps_integers(kSame);
  table.add(FORMS(ceil), kX).takes(kNumbers).maps([](double x) { return std::ceil(x); }).maps_integers(kSame);
  table.add(FORMS(trunc), kX).takes(kNumbers).maps([](double x) { return std::trunc(x); }).maps_integers(kSame);
  table.add(FORMS(round), kX).takes(kNumbers).maps([](double x) { return std::nearbyint(x); }).maps_integers(kSame);
  table.add(FORMS(round), kX.in(-50, 50), -1)
      .takes(kFloats)
      .maps([](double x) { return std::nearbyint(x / 10) * 10; })
      .is(Trait::NeedsOrdinaryValues);

  table.add(FORMS(isnan), kX).gives(kBool).maps([](double x) { return std::isnan(x); });
  table.add(FORMS(isinf), kX).gives(kBool).maps([](double x) { return std::isinf(x); });
  table.add(FORMS(isfinite), kX).gives(kBool).maps([](double x) { return std::isfinite(x); });
  table.add(FORMS(logical_not), kX).gives(kBool).maps([](double x) { return x == 0; });
  table.add(FORMS(nan_to_num), kX, 1.5, 8.0, -3.0).maps_integers(kSame).maps([](double x) {
    if (std::isinf(x)) return x > 0 ? 8 : -3.0;
    return std::isnan(x) ? 1.5 : x;
  });

  const auto flipped = [](const Arrays& in) {
    return tabulate(in[0].sizes, [&](const Ints& at) { return (in[0].dtype == kBool ? 1 : -1) - in[0].at(at); });
  };
  table.add(FORMS(bitwise_not), kX).takes(kBits).elementwise().expect(flipped);
  table.add(Forms("bitwise_not", [](const Tensor& x) { return ~x; }), kX).takes(kBits).elementwise().expect(flipped);
}

void add_approximated_rows(Table& table) {
  approximates(table.add(FORMS(reciprocal), kX.nonzero()), [](double x) { return 1 / x; }).within(0);
  approximates(table.add(FORMS(sqrt), kPositive), [](double x) { return std::sqrt(x); }).within(0);
  approximates(table.add(FORMS(rsqrt), kPositive), [](double x) { return 1 / std::sqrt(x); });
  approximates(table.add(FORMS(exp), kX), [](double x) { return std::exp(x); });
  approximates(table.add(FORMS(exp2), kX), [](double x) { return std::exp2(x); });
  approximates(table.add(FORMS(expm1), kX), [](double x) { return std::expm1(x); });
  approximates(table.add(FORMS(log), kPositive), [](double x) { return std::log(x); });
  approximates(table.add(FORMS(log2), kPositive), [](double x) { return std::log2(x); });
  approximates(table.add(FORMS(log10), kPositive), [](double x) { return std::log10(x); });
  approximates(table.add(FORMS(log1p), kBelowOne), [](double x) { return std::log1p(x); });
  approximates(table.add(FORMS(sin), kX), [](double x) { return std::sin(x); });
  approximates(table.add(FORMS(cos), kX), [](double x) { return std::cos(x); });
  approximates(table.add(FORMS(tan), kBelowOne), [](double x) { return std::tan(x); });
  approximates(table.add(FORMS(asin), kBelowOne), [](double x) { return std::asin(x); });
  approximates(table.add(FORMS(acos), kBelowOne), [](double x) { return std::acos(x); });
  approximates(table.add(FORMS(atan), kX), [](double x) { return std::atan(x); });
  approximates(table.add(FORMS(sinh), kX), [](double x) { return std::sinh(x); });
  approximates(table.add(FORMS(cosh), kX), [](double x) { return std::cosh(x); });
  approximates(table.add(FORMS(tanh), kX), [](double x) { return std::tanh(x); });
  approximates(table.add(FORMS(erf), kX), [](double x) { return std::erf(x); });
  approximates(table.add(FORMS(sigmoid), kX), [](double x) {
    return 1 / (1 + std::exp(-x));
  }).is(Trait::FlushesSubnormals);
  approximates(table.add(FORMS(atan2), kX, kDivisor), [](double y, double x) { return std::atan2(y, x); });
  approximates(table.add(FORMS(hypot), kX, kDivisor), [](double x, double y) { return std::hypot(x, y); });
}

/// The rows of one operator of two operands, which share their dtypes and their reference.
class Binary {
 public:
  Binary(Table& table, Dtypes dtypes, const Operand& other = kY) : table_(table), dtypes_(dtypes), other_(other) {}

  /// Rows for two tensors, and for a tensor and each kind of number.
  template <class AnyForms>
  Binary& with(const AnyForms& forms) {
    return keep(table_.add(forms, kX, other_)).keep(table_.add(forms, kX, kReal)).keep(table_.add(forms, kX, kWhole));
  }

  /// Rows for a C++ operator, with a number on either side.
  template <class AnyForms>
  Binary& infix(const AnyForms& forms) {
    return keep(table_.add(forms, kX, other_))
        .keep(table_.add(forms, kX, kWhole))
        .keep(table_.add(forms, kWholeFirst, other_));
  }

  Binary& keep(Row& row) {
    rows_.push_back(&row.takes(dtypes_));
    return *this;
  }

  /// Calls `finish` on each row, to give it its reference.
  void each(FunctionRef<void(Row&)> finish) const {
    for (Row* row : rows_) finish(*row);
  }

  template <class F>
  void map_exactly(F function) const {
    for (Row* row : rows_) row->maps_exactly(function);
  }

  template <class F>
  void test(F predicate) const {
    for (Row* row : rows_) row->gives(kBool).maps_exactly(predicate);
  }

 private:
  Table& table_;
  Dtypes dtypes_;
  Operand other_;
  std::vector<Row*> rows_;
};

constexpr auto kFmod = []<class T>(T x, T y) {
  if constexpr (std::is_same_v<T, double>) {
    return std::fmod(x, y);
  } else {
    return x % y;
  }
};

/// Whether rounding the quotient down differs from rounding it toward zero.
constexpr auto kRoundsFurther = [](auto x, auto y) { return kFmod(x, y) != 0 && (x < 0) != (y < 0); };

constexpr auto kRemainder = [](auto x, auto y) { return kRoundsFurther(x, y) ? kFmod(x, y) + y : kFmod(x, y); };

constexpr auto kFloorDivide = []<class T>(T x, T y) {
  if constexpr (std::is_same_v<T, double>) {
    if (y == 0) return x / y;
    return std::copysign(std::nearbyint((x - std::fmod(x, y)) / y) - (kRoundsFurther(x, y) ? 1 : 0), x / y);
  } else {
    return (x / y) - (kRoundsFurther(x, y) ? 1 : 0);
  }
};

/// As in PyTorch, a floating quotient is rounded to the dtype of the computation before it is truncated.
Array truncated_quotients(const Arrays& in) {
  const ScalarType computed = isReducedFloatingType(in[0].dtype) ? kFloat : in[0].dtype;
  return tabulate(broadcast(in[0].sizes, in[1].sizes),
                  [&](const Ints& at) { return std::trunc(rounded(in[0].at(at) / in[1].at(at), computed)); });
}

/// Wraps around as int64 does. A negative exponent gives the truncated reciprocal.
Wide integer_power(Wide base, Wide exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? integer_power(base, -exponent) : 0;
  if (exponent == 0) return 1;
  const auto root = static_cast<uint64_t>(integer_power(base, exponent / 2));
  return static_cast<int64_t>(root * root * (exponent % 2 == 0 ? 1 : static_cast<uint64_t>(base)));
}

void add_arithmetic_rows(Table& table) {
  Binary(table, kAnyDtype).with(FORMS(add)).infix(OPERATORS(add, +)).map_exactly([](auto x, auto y) { return x + y; });
  Binary(table, kNumbers).with(FORMS(sub)).infix(OPERATORS(sub, -)).map_exactly([](auto x, auto y) { return x - y; });
  Binary(table, kAnyDtype).with(FORMS(mul)).infix(OPERATORS(mul, *)).map_exactly([](auto x, auto y) { return x * y; });
  Binary(table, kNumbers).with(FORMS(rsub)).map_exactly([](auto x, auto y) { return y - x; });

  // Scaling by a power of two is exact, so these hold with or without a fused multiply-add, unless the product
  // overflows.
  table.add(FORMS(add), kX, kY, 2)
      .maps_exactly([](auto x, auto y) { return x + (2 * y); })
      .is(Trait::NeedsOrdinaryValues);
  table.add(FORMS(add), kX, kWhole, 2).maps_exactly([](auto x, auto y) { return x + (2 * y); });
  table.add(FORMS(sub), kX, kY, 0.5)
      .takes(kFloats)
      .maps([](double x, double y) { return x - (y / 2); })
      .is(Trait::NeedsOrdinaryValues);
  table.add(FORMS(rsub), kX, kY, 2)
      .takes(kNumbers)
      .maps_exactly([](auto x, auto y) { return y - (2 * x); })
      .is(Trait::NeedsOrdinaryValues);

  const auto power = [](Row& row) {
    row.maps([](double x, double y) { return std::pow(x, y); })
        .maps_integers([](Wide x, Wide y) { return integer_power(x, y); })
        .within(kUlps);
  };
  power(table.add(FORMS(pow), kPositive, kY).takes(kNumbers));
  power(table.add(FORMS(pow), kRealFirst, kY).takes(kNumbers));
  power(table.add(FORMS(pow), kPositive, kReal).takes(kNumbers));
  for (const int exponent : {0, 1, 2, 3}) power(table.add(FORMS(pow), kX, Number{1, exponent}).takes(kNumbers));
  for (const int exponent : {-1, -2}) power(table.add(FORMS(pow), kX.nonzero(), Number{1, exponent}).takes(kFloats));
  // Unlike C's pow, these give what sqrt gives at minus infinity and minus zero.
  approximates(table.add(FORMS(pow), kPositive, Number{1, 0.5}), [](double x) { return std::sqrt(x); });
  approximates(table.add(FORMS(pow), kPositive, Number{1, -0.5}), [](double x) { return 1 / std::sqrt(x); });

  constexpr auto kLarger = [](auto x, auto y) { return x > y || std::isnan(static_cast<double>(x)) ? x : y; };
  constexpr auto kSmaller = [](auto x, auto y) { return x < y || std::isnan(static_cast<double>(x)) ? x : y; };
  table.add(FORMS(maximum), kX, kY).maps_exactly(kLarger).is(Trait::AnyZeroSign);
  table.add(FORMS(minimum), kX, kY).maps_exactly(kSmaller).is(Trait::AnyZeroSign);
  table.add(FORMS(max), kX, kY).maps_exactly(kLarger).is(Trait::AnyZeroSign);
  table.add(FORMS(min), kX, kY).maps_exactly(kSmaller).is(Trait::AnyZeroSign);
}

void add_division_rows(Table& table) {
  Binary(table, kAnyDtype, kDivisor).with(FORMS(div)).infix(OPERATORS(div, /)).each([](Row& row) {
    row.gives(floating).maps([](double x, double y) { return x / y; });
  });
  // A quotient near 1 / epsilon may already round up to the next whole number in the division, before floor or trunc is
  // applied.
  Binary(table, kNumbers, kDivisor)
      .with(FORMS(floor_divide))
      .keep(table.add(FORMS(div), kX, kDivisor, "floor"))
      .keep(table.add(FORMS(div), kX, kWhole, "floor"))
      .each([](Row& row) { row.maps_exactly(kFloorDivide).within(2); });
  table.add(FORMS(div), kX, kDivisor, "trunc").takes(kNumbers).elementwise().expect(truncated_quotients);
  table.add(FORMS(div), kX, kWhole, "trunc").takes(kNumbers).elementwise().expect(truncated_quotients);
  Binary(table, kNumbers, kDivisor)
      .with(FORMS(remainder))
      .infix(OPERATOR(remainder, %))
      .keep(table.add(FORMS(remainder), kRealFirst, kDivisor))
      .map_exactly(kRemainder);
  Binary(table, kNumbers, kDivisor).with(FORMS(fmod)).map_exactly(kFmod);
}

void add_bitwise_rows(Table& table) {
  Binary(table, kBits).infix(FORMS(bitwise_and)).infix(OPERATORS(bitwise_and, &)).each([](Row& row) {
    row.maps_integers([](Wide x, Wide y) { return x & y; });
  });
  Binary(table, kBits).infix(FORMS(bitwise_or)).infix(OPERATORS(bitwise_or, |)).each([](Row& row) {
    row.maps_integers([](Wide x, Wide y) { return x | y; });
  });
  Binary(table, kBits).infix(FORMS(bitwise_xor)).infix(OPERATORS(bitwise_xor, ^)).each([](Row& row) {
    row.maps_integers([](Wide x, Wide y) { return x ^ y; });
  });
}

void add_comparison_rows(Table& table) {
  Binary(table, kAnyDtype).with(FORMS(eq)).infix(OPERATOR(eq, ==)).test([](auto x, auto y) { return x == y; });
  Binary(table, kAnyDtype).with(FORMS(ne)).infix(OPERATOR(ne, !=)).test([](auto x, auto y) { return x != y; });
  Binary(table, kAnyDtype).with(FORMS(lt)).infix(OPERATOR(lt, <)).test([](auto x, auto y) { return x < y; });
  Binary(table, kAnyDtype).with(FORMS(le)).infix(OPERATOR(le, <=)).test([](auto x, auto y) { return x <= y; });
  Binary(table, kAnyDtype).with(FORMS(gt)).infix(OPERATOR(gt, >)).test([](auto x, auto y) { return x > y; });
  Binary(table, kAnyDtype).with(FORMS(ge)).infix(OPERATOR(ge, >=)).test([](auto x, auto y) { return x >= y; });
  table.add(FORMS(logical_and), kX, kY).gives(kBool).maps([](double x, double y) { return x != 0 && y != 0; });
  table.add(FORMS(logical_or), kX, kY).gives(kBool).maps([](double x, double y) { return x != 0 || y != 0; });
  table.add(FORMS(logical_xor), kX, kY).gives(kBool).maps([](double x, double y) { return (x != 0) != (y != 0); });
}

void add_where_rows(Table& table) {
  // The method takes the condition second.
  const auto method = [](auto&& condition, auto&& x, auto&& y) -> decltype(x.where(condition, y)) {
    return x.where(condition, y);
  };
  const Forms forms("where", FUNCTION(where), method, Lacking(), Lacking(), FUNCTION(where_out));
  constexpr auto kChosen = [](auto x, auto y, auto condition) { return condition != 0 ? x : y; };
  table.add(forms, kZ.of(kBool), kX, kY).maps_exactly(kChosen);
  table.add(forms, kZ.of(kBool), kX, kReal).maps_exactly(kChosen);
  table.add(forms, kZ.of(kBool), kWholeFirst, kY).maps_exactly(kChosen);
}

void add_cast_rows(Table& table) {
  for (const ScalarType dtype : kEveryDtype) {
    Row& row = table.add(FORMS(to), kX.in(-100, 100), dtype).gives(dtype).maps_exactly(kSame);
    // Converting NaN, or a float that is out of range, to an integer has no defined result.
    if (kIntegers.has(dtype)) row.is(Trait::NeedsOrdinaryValues);
  }
  const Forms together("cast_together", [](const Tensor& first, const Tensor& second, const Tensor& third) {
    const auto [a, b, c] = ops::cast_together(first, second, third, kFloat);
    return Tensors{a, b, c};
  });
  table.add(together, kX, kY, kZ.only_if(true))
      .takes(kFloats)
      .gives(kFloat)
      .is(Trait::Detached)
      .on({2, 3}, {5}, {})
      .on({0, 3}, {2, 3, 4, 5}, {1})
      .on({131, 757}, {67}, {40, 40})
      .expect_all([](Arrays in) {
        for (Array& array : in) array.dtype = kFloat;
        return in;
      });
}

}  // namespace

void add_pointwise_rows(Table& table) {
  add_exact_unary_rows(table);
  add_approximated_rows(table);
  add_arithmetic_rows(table);
  add_division_rows(table);
  add_bitwise_rows(table);
  add_comparison_rows(table);
  add_where_rows(table);
  add_cast_rows(table);
}

}  // namespace wick::test
