#pragma once

#include <cstdint>
#include <limits>

namespace wick::cpu {

/// What a kernel can do to its sums while they are still in registers: add a residual, and then clamp, as ReLU does.
template <class T>
struct RegisterEpilogue {
  static constexpr T kUnbounded = std::numeric_limits<T>::infinity();

  /// The epilogue of the part of the result that starts that many elements on.
  RegisterEpilogue from(int64_t offset) const { return {residual ? residual + offset : nullptr, clamps, low, high}; }

  /// Null, or laid out as the result is.
  const T* residual = nullptr;
  bool clamps = false;
  T low = -kUnbounded;
  T high = kUnbounded;
};

}  // namespace wick::cpu
