#pragma once

#include <wick/tensor.h>

#include "kernels/cpu/simd/vec.h"

#include <complex>
#include <numbers>
#include <vector>

namespace wick::cpu::WICK_SIMD {

/// The powers of exp(sign * 2 pi i / n). Each is a product from two short tables, which is exact to a double's
/// rounding.
class RootsOfUnity {
 public:
  RootsOfUnity(int64_t n, bool forward) : shift_((std::bit_width(static_cast<uint64_t>(n)) + 1) / 2) {
    const double step = (forward ? -2 : 2) * std::numbers::pi / static_cast<double>(n);
    for (int64_t k = 0; k < int64_t{1} << shift_; ++k) fine_.push_back(std::polar(1.0, step * static_cast<double>(k)));
    for (int64_t k = 0; k <= n >> shift_; ++k)
      coarse_.push_back(std::polar(1.0, step * static_cast<double>(k << shift_)));
  }

  /// `k` is from 0 to n.
  std::complex<double> operator[](int64_t k) const {
    const std::complex<double> a = coarse_[k >> shift_];
    const std::complex<double> b = fine_[k & ((int64_t{1} << shift_) - 1)];
    return {(a.real() * b.real()) - (a.imag() * b.imag()), (a.real() * b.imag()) + (a.imag() * b.real())};
  }

 private:
  int shift_;
  std::vector<std::complex<double>> fine_;
  std::vector<std::complex<double>> coarse_;
};

/// Transforms the middle dimension of complex tensors [outer, n, inner] with any strides, which may be one tensor. The
/// time grows with n's largest prime factor. With `twiddles`, element [k, j] of each result is also multiplied by
/// twiddles[k * j].
void transform_side_by_side(const Tensor& out, const Tensor& in, bool forward, double scale,
                            const RootsOfUnity* twiddles = nullptr);

/// The spectrum of a real line of 2m elements follows from that of the m complex numbers which its pairs make, and the
/// reverse. These convert between the two, for contiguous rows [lines, m + 1] of `half` and [lines, m] of `paired`. The
/// first works in place.
void untangle_pairs(const Tensor& half);
void tangle_pairs(const Tensor& paired, const Tensor& half);

}  // namespace wick::cpu::WICK_SIMD
