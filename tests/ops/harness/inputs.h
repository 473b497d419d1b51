#pragma once

#include "tests/ops/harness/row.h"

// The values that a row's operands are given. Each is exactly representable in its dtype.

namespace wick::test {

/// Values from each operand's range. Operand 0 has `dtype`, and the others `other_dtype`.
Arrays ordinary_inputs(const Row& row, const Sample& sample, ScalarType dtype, ScalarType other_dtype);

/// For an elementwise row, every combination of NaN, infinities, zeros, subnormals, extremes and the points where
/// functions overflow or change their method.
Arrays special_inputs(const Row& row, ScalarType dtype);

/// For an elementwise row and a floating dtype, values of both signs and every magnitude.
Arrays wide_ranging_inputs(const Row& row, ScalarType dtype);

/// For the other rows, the values to plant among the ordinary ones.
std::vector<Real> values_to_plant(ScalarType dtype);

/// Multiples of 1/64 in [-1, 1], which every floating dtype holds.
Array coarse_noise(const Ints& sizes, ScalarType dtype, uint64_t seed);

}  // namespace wick::test
