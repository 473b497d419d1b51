#pragma once

#include <wick/tensor.h>

#include <array>
#include <limits>
#include <vector>

// These functions read and write elements through pointers, so that they do not share a bug in the library's copies and
// casts.

namespace wick::test {

using Ints = std::vector<int64_t>;
using Reals = std::vector<double>;

inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInf = std::numeric_limits<double>::infinity();

inline constexpr std::array kEveryDtype{kBool, kByte, kChar, kShort, kInt, kLong, kHalf, kBFloat16, kFloat, kDouble};

/// A contiguous CPU tensor that holds `values` in row-major order.
Tensor make(const Reals& values, IntArrayRef sizes, ScalarType dtype = kFloat);
Tensor make(const Reals& values, ScalarType dtype = kFloat);

/// Pseudo-random values in [-1, 1] that depend only on `seed`, and do not use the library's generator.
Tensor noise(IntArrayRef sizes, uint64_t seed = 0, ScalarType dtype = kFloat);

/// The elements in row-major order, from any device.
Reals values_of(const Tensor& tensor);

/// The distance from 1 to the next number of a floating dtype, and 0 for the others.
double epsilon_of(ScalarType dtype);

/// Calls `body` with a null pointer to the C++ type of a dtype's elements.
template <class Body>
auto with_element_type(ScalarType dtype, const Body& body) {
  switch (dtype) {
    case kBool:
      return body(static_cast<bool*>(nullptr));
    case kByte:
      return body(static_cast<uint8_t*>(nullptr));
    case kChar:
      return body(static_cast<int8_t*>(nullptr));
    case kShort:
      return body(static_cast<int16_t*>(nullptr));
    case kInt:
      return body(static_cast<int32_t*>(nullptr));
    case kLong:
      return body(static_cast<int64_t*>(nullptr));
    case kHalf:
      return body(static_cast<Half*>(nullptr));
    case kBFloat16:
      return body(static_cast<BFloat16*>(nullptr));
    case kFloat:
      return body(static_cast<float*>(nullptr));
    default:
      return body(static_cast<double*>(nullptr));
  }
}

/// For each position in `sizes`, in row-major order, `first` plus the sum of its indices times `strides`.
Ints offsets_of(IntArrayRef sizes, IntArrayRef strides, int64_t first = 0);

/// A number in [0, 1) that looks random and depends on the arguments alone.
double scatter(uint64_t seed, uint64_t position);

}  // namespace wick::test
