#pragma once

#include <wick/core/half.h>

#include <algorithm>
#include <limits>

#include "kernels/cpu/simd/vec.h"
#include "src/core/visit_dtype.h"

// Conversions of consecutive 16-bit floats. They give what the scalar ones do, except for the payload of a NaN.

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

using SixteenBitTag = hn::Rebind<uint16_t, Tag<float>>;

// Callers convert a page at a time, which is too short for the processor's own prefetcher to get ahead.
inline constexpr int64_t kSixteenBitsAhead = 1024;

// Highway's other targets emulate float16, without its infinities.
template <class T>
inline constexpr bool kConvertsByVectors =
    kIsX86 || (kLanes<float> > 1 && (std::is_same_v<T, BFloat16> || HWY_ARCH_ARM_A64));

/// Loads a vector of any floating type, as the type that it is computed in.
template <class In>
HWY_INLINE Vec<Widened<In>> load_widened(const In* from) {
  if constexpr (std::is_floating_point_v<In>) {
    return load(from);
  } else if constexpr (!kConvertsByVectors<In>) {
    std::array<float, kLanes<float>> lanes;
    std::copy_n(from, lanes.size(), lanes.begin());
    return load(lanes.data());
  } else if constexpr (std::is_same_v<In, Half>) {
    const auto bits = hn::LoadU(SixteenBitTag(), &from->x);
    return hn::PromoteTo(Tag<float>(), hn::BitCast(hn::Rebind<hwy::float16_t, Tag<float>>(), bits));
  } else {
    const auto bits = hn::LoadU(SixteenBitTag(), &from->x);
    return hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(hn::PromoteTo(Tag<uint32_t>(), bits)));
  }
}

template <class In>
HWY_NOINLINE Vec<float> load_widened_by_pieces(const In* from, int64_t count) {
  std::array<In, kLanes<float>> padded{};
  std::copy_n(from, count, padded.begin());
  return load_widened(padded.data());
}

/// The same for the first `count` lanes. The others are zero.
template <class In>
HWY_INLINE Vec<Widened<In>> load_first_widened(const In* from, int64_t count) {
  if constexpr (std::is_floating_point_v<In>) {
    return load_first(from, count);
  } else {
    return load_widened_by_pieces(from, count);
  }
}

template <class In>
HWY_INLINE void widen_row(const In* from, float* to, int64_t count) {
  int64_t i = 0;
  if constexpr (kConvertsByVectors<In>) {
#pragma GCC unroll 4
    for (; i + kLanes<float> <= count; i += kLanes<float>) {
      prefetch(from + i, kSixteenBitsAhead);
      store(load_widened(from + i), to + i);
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
