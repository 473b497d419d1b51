#pragma once

#include <wick/core/half.h>

#include <limits>

#include "kernels/cpu/simd/vec.h"

// Conversions of consecutive 16-bit floats. They give what the scalar ones do, except for the payload of a NaN.

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

using SixteenBitTag = hn::Rebind<uint16_t, Tag<float>>;

// Callers convert a page at a time, which is too short for the processor's own prefetcher to get ahead.
inline constexpr int64_t kSixteenBitsAhead = 1024;

// Highway's other targets emulate float16, without its infinities.
template <class T>
inline constexpr bool kConvertsByVectors = kIsX86 || (std::is_same_v<T, BFloat16> && kLanes<float> > 1);

template <class In>
HWY_INLINE void widen_row(const In* from, float* to, int64_t count) {
  int64_t i = 0;
  if constexpr (kConvertsByVectors<In>) {
#pragma GCC unroll 4
    for (; i + kLanes<float> <= count; i += kLanes<float>) {
      prefetch(from + i, kSixteenBitsAhead);
      const auto bits = hn::LoadU(SixteenBitTag(), &from[i].x);
      if constexpr (std::is_same_v<In, Half>) {
        store<float>(hn::PromoteTo(Tag<float>(), hn::BitCast(hn::Rebind<hwy::float16_t, Tag<float>>(), bits)), to + i);
      } else {
        store<float>(hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(hn::PromoteTo(Tag<uint32_t>(), bits))), to + i);
      }
    }
  }
  for (; i < count; ++i) to[i] = from[i];
}

template <class Out>
HWY_INLINE void narrow_row(const float* from, Out* to, int64_t count) {
  int64_t i = 0;
  if constexpr (kConvertsByVectors<Out>) {
#pragma GCC unroll 4
    for (; i + kLanes<float> <= count; i += kLanes<float>) {
      prefetch(to + i, kSixteenBitsAhead);
      const Vec<float> x = load(from + i);
      if constexpr (std::is_same_v<Out, Half>) {
        hn::StoreU(hn::BitCast(SixteenBitTag(), hn::DemoteTo(hn::Rebind<hwy::float16_t, Tag<float>>(), x.raw)),
                   SixteenBitTag(), &to[i].x);
      } else {
        // Rounds to the nearest, and a tie to even. A NaN could carry into the exponent, so it is replaced first.
        const Vec<uint32_t> bits =
            bits_of(select(x == x, x, std::numeric_limits<float>::quiet_NaN()));  // NOLINT(misc-redundant-expression)
        const Vec<uint32_t> rounded = bits + (Vec<uint32_t>(hn::ShiftRight<16>(bits.raw)) & 1) + 0x7FFF;
        hn::StoreU(hn::DemoteTo(SixteenBitTag(), hn::BitCast(Tag<int32_t>(), hn::ShiftRight<16>(rounded.raw))),
                   SixteenBitTag(), &to[i].x);
      }
    }
  }
  for (; i < count; ++i) to[i] = from[i];
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
