#include "tests/ops/harness/inputs.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace wick::test {
namespace {

constexpr int kLargestSmallInteger = 9;
constexpr double kNearestToZero = 0.25;

Real draw(const Operand& operand, ScalarType dtype, double fraction) {
  const double real = operand.low + ((operand.high - operand.low) * fraction);
  if (isFloatingType(dtype)) return operand.avoids_zero ? real + std::copysign(kNearestToZero, real) : real;
  if (dtype == kBool) return operand.avoids_zero || fraction < 0.5 ? 1 : 0;
  if (!operand.follows_dtype()) return std::floor(real);
  const int unsigned_low = operand.low < 0 ? 0 : 1;
  const int low = operand.low < 0 && dtype != kByte ? -kLargestSmallInteger : unsigned_low;
  const double whole = low + std::floor((kLargestSmallInteger + 1 - low) * fraction);
  return whole == 0 && operand.avoids_zero ? 1 : whole;
}

ScalarType dtype_of(const Operand& operand, ScalarType tested) {
  return operand.follows_dtype() ? tested : operand.dtype;
}

Array ordinary(const Operand& operand, const Ints& sizes, ScalarType tested) {
  if (operand.is_absent) return {};
  Array array(operand.is_number ? Ints() : sizes, dtype_of(operand, tested));
  for (int64_t i = 0; i < array.numel(); ++i) {
    const Real value = operand.is_number ? operand.low : draw(operand, array.dtype, scatter(operand.position + 1, i));
    array.values[i] = rounded(value, array.dtype);
  }
  return array;
}

std::vector<Real> special_magnitudes(ScalarType dtype) {
  const Real top = largest(dtype);
  if (!isFloatingType(dtype)) return {0, 1, 2, 3, 7, 63, 64, top, top - 1, top + 1, std::floor(top / 2) + 1};
  const Real epsilon = epsilon_of(dtype);
  const Real tiny = smallest(dtype);
  const Real pi = std::numbers::pi_v<Real>;
  return {0, tiny, tiny / epsilon, epsilon, 0.5L - (epsilon / 4), 0.5, 1 - (epsilon / 2), 1, 1 + epsilon, 1.5, 2, 2.5,
          3, pi / 2, pi, 20,
          // Where exp and cosh overflow, and where exp becomes subnormal.
          std::log(top) - 0.25L, std::log(top) + 0.25L, -std::log(tiny) - 4,
          // The last number with a fraction, and the first odd one with none.
          (1 / epsilon) - 0.5L, (1 / epsilon) + 1, 1e10, top, kInf, kNan};
}

std::vector<Real> special_values(const Operand& operand, ScalarType dtype) {
  if (operand.is_number) return {operand.low};
  std::vector<Real> values;
  for (const Real magnitude : dtype == kBool ? std::vector<Real>{0, 1} : special_magnitudes(dtype)) {
    for (const Real value : {rounded(magnitude, dtype), rounded(-magnitude, dtype)}) {
      if (value != 0 || !operand.avoids_zero || isFloatingType(dtype)) values.push_back(value);
    }
  }
  return values;
}

}  // namespace

Arrays ordinary_inputs(const Row& row, const Sample& sample, ScalarType dtype, ScalarType other_dtype) {
  Arrays inputs;
  for (const Operand& operand : row.operands) {
    const Ints& sizes = sample[std::min(operand.position, sample.size() - 1)];
    inputs.push_back(ordinary(operand, sizes, operand.position == 0 ? dtype : other_dtype));
  }
  return inputs;
}

Arrays special_inputs(const Row& row, ScalarType dtype) {
  int64_t combinations = 1;
  for (const Operand& operand : row.operands)
    combinations *= std::ssize(special_values(operand, dtype_of(operand, dtype)));
  Arrays inputs = ordinary_inputs(row, {Ints{combinations}}, dtype, dtype);
  int64_t run = 1;
  for (const Operand& operand : row.operands) {
    Array& input = inputs[operand.position];
    const std::vector<Real> values = special_values(operand, input.dtype);
    for (int64_t i = 0; i < input.numel(); ++i) input.values[i] = values[(i / run) % values.size()];
    run *= std::ssize(values);
  }
  return inputs;
}

Arrays wide_ranging_inputs(const Row& row, ScalarType dtype) {
  constexpr int64_t kCount = 1500;
  // Every second value stays within 2^7 of 1, where functions have most of their features.
  constexpr double kNearExponent = 7;
  const auto far_exponent = static_cast<double>(std::log2(largest(dtype)));
  Arrays inputs = ordinary_inputs(row, {Ints{kCount}}, dtype, dtype);
  for (const Operand& operand : row.operands) {
    if (!operand.follows_dtype()) continue;
    for (int64_t i = 0; i < kCount; ++i) {
      const double exponent = (i % 2 == 0 ? kNearExponent : far_exponent) * ((2 * scatter(operand.position, i)) - 1);
      Real& value = inputs[operand.position].values[i];
      value = rounded(std::copysign(std::exp2(exponent), scatter(operand.position, i + kCount) - 0.5), dtype);
    }
  }
  return inputs;
}

std::vector<Real> values_to_plant(ScalarType dtype) {
  if (isFloatingType(dtype)) return {kNan, kInf, -kInf};
  // A double drops the last bit of these, and a Real holds their products with small integers.
  if (dtype == kLong) return {0x1p55L + 1, -0x1p55L - 1};
  return {largest(dtype), rounded(largest(dtype) + 1, dtype)};
}

Array coarse_noise(const Ints& sizes, ScalarType dtype, uint64_t seed) {
  constexpr double kSteps = 64;
  Array array(sizes, dtype);
  for (int64_t i = 0; i < array.numel(); ++i)
    array.values[i] = std::round(kSteps * ((2 * scatter(seed, i)) - 1)) / kSteps;
  return array;
}

}  // namespace wick::test
