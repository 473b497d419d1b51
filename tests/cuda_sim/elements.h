#pragma once

#include <wick/core/scalar_type.h>

#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/memory.h"

#include <bit>

namespace wick::sim {

/// Elements on a device, which a library's stand-in reads as doubles. It can write those that are floating.
class Elements {
 public:
  /// Faults unless `count` elements at `address` lie in one allocation on `device`, and are aligned.
  Elements(const void* address, int64_t count, ScalarType dtype, int device, const char* user)
      : data_(count == 0 ? nullptr : resolve(address, count * elementSize(dtype), device, user)), dtype_(dtype) {
    if (reinterpret_cast<uintptr_t>(address) % elementSize(dtype) != 0)
      fault("{} was given a misaligned pointer", user);
  }

  double operator[](int64_t i) const {
    if (dtype_ == kInt) return static_cast<const int32_t*>(data_)[i];
    if (dtype_ == kLong) return static_cast<double>(static_cast<const int64_t*>(data_)[i]);
    if (dtype_ == kDouble) return static_cast<const double*>(data_)[i];
    if (dtype_ == kFloat) return static_cast<const float*>(data_)[i];
    return dtype_ == kHalf ? float{static_cast<const Half*>(data_)[i]} : float{static_cast<const BFloat16*>(data_)[i]};
  }

  /// An element as an operand of a product. Tensor cores drop the last 13 bits of a float32.
  double factor(int64_t i, bool on_tensor_cores) const {
    if (!on_tensor_cores || dtype_ != kFloat) return (*this)[i];
    return std::bit_cast<float>(static_cast<const uint32_t*>(data_)[i] & ~uint32_t{0x1fff});
  }

  /// Sets an element to `value` plus `beta` times itself. With a `beta` of 0 it is not read.
  void update(int64_t i, double value, double beta) const {
    if (beta != 0) value += beta * (*this)[i];
    if (dtype_ == kDouble) static_cast<double*>(data_)[i] = value;
    if (dtype_ == kFloat) static_cast<float*>(data_)[i] = static_cast<float>(value);
    if (dtype_ == kHalf) static_cast<Half*>(data_)[i] = static_cast<float>(value);
    if (dtype_ == kBFloat16) static_cast<BFloat16*>(data_)[i] = static_cast<float>(value);
  }

 private:
  void* data_;
  ScalarType dtype_;
};

}  // namespace wick::sim
