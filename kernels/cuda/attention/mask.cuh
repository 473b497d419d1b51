#pragma once

#include "kernels/cuda/device/operand.cuh"

#include <limits>

namespace wick::gpu {

/// Reads a mask of any dtype as the terms that it adds to scores. An undefined one adds 0.
template <class T>
class MaskTerms {
 public:
  static constexpr T kHidden = -std::numeric_limits<T>::infinity();

  explicit MaskTerms(const Tensor& mask) : mask_(mask), is_bool_(mask.defined() && mask.scalar_type() == kBool) {}

  __device__ __forceinline__ Lanes<T> load(Run run) const {
    Lanes<T> terms = mask_.load(run);
    if (is_bool_) for_each_lane(kLanes, [&](int lane) { terms[lane] = terms[lane] == 0 ? T{kHidden} : 0; });
    return terms;
  }

 private:
  Operand<StorageTypes<T, bool, float, Half, BFloat16, double>> mask_;
  bool is_bool_;
};

}  // namespace wick::gpu
