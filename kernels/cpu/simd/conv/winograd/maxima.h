#pragma once

#include "kernels/cpu/simd/math.h"

// Maxima in one instruction, which may drop a NaN. Their callers detect NaNs from a sum instead.

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::winograd {

HWY_INLINE Vec<float> larger(Vec<float> a, Vec<float> b) { return hn::Max(a.raw, b.raw); }

HWY_INLINE float greatest_lane(Vec<float> x) { return hn::GetLane(hn::MaxOfLanes(Tag<float>(), x.raw)); }

}  // namespace wick::cpu::WICK_SIMD::winograd
HWY_AFTER_NAMESPACE();
