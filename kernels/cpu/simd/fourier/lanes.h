#pragma once

#include "kernels/cpu/simd/vec.h"

#include <cmath>
#include <complex>
#include <utility>
#include <vector>

// KISS FFT transforms one line of `std::complex<Real>`. Here that type holds a vector of real parts and one of
// imaginary parts, so that one run transforms a line in each lane.

namespace wick::cpu::WICK_SIMD {

/// The type of KISS FFT's constants, which stay doubles until they meet the lanes of `T`.
template <class T>
struct LaneConstant {
  LaneConstant(double number) : value(number) {}
  operator double() const { return value; }

  double value;
};

}  // namespace wick::cpu::WICK_SIMD

HWY_BEFORE_NAMESPACE();

template <class T>
class std::complex<wick::cpu::WICK_SIMD::LaneConstant<T>> {
 public:
  using Lanes = wick::cpu::WICK_SIMD::Vec<T>;

  complex() = default;
  HWY_INLINE complex(Lanes re, Lanes im) : re_(re.raw), im_(im.raw) {}
  /// KISS FFT makes a twiddle factor as `exp(complex(0, angle))`. This already is that factor, and `exp` passes it on,
  /// so that the angle is never rounded to `T`.
  complex(int /*zero*/, double angle) : re_(Lanes(std::cos(angle)).raw), im_(Lanes(std::sin(angle)).raw) {}

  HWY_INLINE Lanes real() const { return re_; }
  HWY_INLINE Lanes imag() const { return im_; }

  HWY_INLINE complex operator+(const complex& other) const { return {real() + other.real(), imag() + other.imag()}; }
  HWY_INLINE complex operator-(const complex& other) const { return {real() - other.real(), imag() - other.imag()}; }
  HWY_INLINE complex operator*(const complex& other) const {
    return {wick::cpu::WICK_SIMD::hn::NegMulAdd(im_, other.im_, (real() * other.real()).raw),
            mul_add(real(), other.imag(), imag() * other.real())};
  }
  HWY_INLINE complex operator*(wick::cpu::WICK_SIMD::LaneConstant<T> factor) const {
    return {real() * factor.value, imag() * factor.value};
  }
  HWY_INLINE void operator+=(const complex& other) { *this = *this + other; }
  HWY_INLINE void operator*=(Lanes factor) { *this = {real() * factor, imag() * factor}; }

 private:
  // Outside this instruction set, as in std::allocator, the compiler would assume less alignment.
  alignas(sizeof(Lanes)) typename Lanes::Raw re_;
  typename Lanes::Raw im_;
};

namespace wick::cpu::WICK_SIMD {

template <class T>
using ComplexLanes = std::complex<LaneConstant<T>>;

template <class T>
HWY_INLINE Vec<T> operator*(Vec<T> x, LaneConstant<T> factor) {
  return x * factor.value;
}

}  // namespace wick::cpu::WICK_SIMD

// NOLINTBEGIN(cert-dcl58-cpp): these are for Wick's own types.
template <>
inline wick::cpu::WICK_SIMD::ComplexLanes<float> std::exp(const wick::cpu::WICK_SIMD::ComplexLanes<float>& factor) {
  return factor;
}
template <>
inline wick::cpu::WICK_SIMD::ComplexLanes<double> std::exp(const wick::cpu::WICK_SIMD::ComplexLanes<double>& factor) {
  return factor;
}
// NOLINTEND(cert-dcl58-cpp)

// It is included here so that its functions use this instruction set.
#include <kissfft/kissfft.hh>

HWY_AFTER_NAMESPACE();
