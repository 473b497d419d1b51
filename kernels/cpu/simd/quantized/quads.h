#pragma once

#include "kernels/cpu/simd/vec.h"
#include "src/common/quantized_layout.h"

// Dot products of the four bytes in each 32-bit lane. Highway 1.0 has none, so each instruction set spells its own.
// `HasDot` says whether to use the instruction for it, which is an extension: VNNI on x86, and SDOT on Arm. It is
// written in assembly, so that the compiler can use that extension nowhere else.

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

/// Four codes in each lane.
using Quads = Vec<int32_t>;

/// What is added to each weight's level to give the byte that is multiplied. x86 wants one factor unsigned.
template <int Bits, bool HasDot>
inline constexpr int kWeightOffset = Bits == 4 ? -quantized::four_bit_levels()[0] : (kIsX86 && HasDot ? 128 : 0);

alignas(16) inline constexpr auto kOffsetLevels = [] {
  std::array<uint8_t, 16> bytes{};
  for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = quantized::four_bit_levels()[i] + kWeightOffset<4, true>;
  return bytes;
}();

HWY_INLINE Quads load_quads(const uint8_t* from) {
  Quads quads;
  std::memcpy(&quads.raw, from, sizeof quads.raw);
  return quads;
}

HWY_INLINE Quads broadcast_quad(const int8_t* from) {
  int32_t quad = 0;
  std::memcpy(&quad, from, sizeof quad);
  return quad;
}

/// The offset levels of the codes in the low nibbles.
HWY_INLINE Quads levels_of_nibbles(Quads codes) {
#if HWY_TARGET == HWY_SCALAR
  uint32_t levels = 0;
  for (int shift = 0; shift < 32; shift += 8) levels |= kOffsetLevels[(hn::GetLane(codes.raw) >> shift) & 15] << shift;
  return static_cast<int32_t>(levels);
#else
  return hn::TableLookupBytes(hn::LoadDup128(Tag<uint8_t>(), kOffsetLevels.data()), (codes & 0x0F0F0F0F).raw);
#endif
}

/// The bytes to multiply for codes 4n to 4n + 3 of a block and for those 16 further on. `line` is line n of a panel.
template <int Bits, bool HasDot>
HWY_INLINE void load_weights(const uint8_t* line, Quads& low, Quads& high) {
  low = load_quads(line);
  if constexpr (Bits == 4) {
    high = levels_of_nibbles(hn::ShiftRight<4>(low.raw));
    low = levels_of_nibbles(low);
  } else {
    constexpr int32_t kFlips = kWeightOffset<8, HasDot> == 0 ? ~0x7F7F7F7F : 0;
    high = load_quads(line + (4 * quantized::kPanelRows * quantized::kQuad)) ^ kFlips;
    low = low ^ kFlips;
  }
}

#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2

#if HWY_TARGET == HWY_AVX3

HWY_INLINE Quads add_dot(Quads sums, Quads weights, Quads inputs) {
  auto lanes = sums.raw.raw;
  asm("vpdpbusd %2, %1, %0" : "+v"(lanes) : "v"(weights.raw.raw), "v"(inputs.raw.raw));
  return Quads::Raw{lanes};
}

/// The sums of pairs of products of unsigned and signed bytes, in 16 bits.
HWY_INLINE Vec<int16_t> pair_products(Quads weights, Quads inputs) {
  return Vec<int16_t>::Raw{_mm512_maddubs_epi16(weights.raw.raw, inputs.raw.raw)};
}

HWY_INLINE Quads sums_of_pairs(Vec<int16_t> x) {
  return Quads::Raw{_mm512_madd_epi16(x.raw.raw, _mm512_set1_epi16(1))};
}

HWY_INLINE Quads with_signs_of(Quads signs, Quads x) {
  return Quads::Raw{
      _mm512_mask_sub_epi8(x.raw.raw, _mm512_movepi8_mask(signs.raw.raw), _mm512_setzero_si512(), x.raw.raw)};
}

#else

HWY_INLINE Quads add_dot(Quads sums, Quads weights, Quads inputs) {
  auto lanes = sums.raw.raw;
  asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(lanes) : "x"(weights.raw.raw), "x"(inputs.raw.raw));
  return Quads::Raw{lanes};
}

HWY_INLINE Vec<int16_t> pair_products(Quads weights, Quads inputs) {
  return Vec<int16_t>::Raw{_mm256_maddubs_epi16(weights.raw.raw, inputs.raw.raw)};
}

HWY_INLINE Quads sums_of_pairs(Vec<int16_t> x) {
  return Quads::Raw{_mm256_madd_epi16(x.raw.raw, _mm256_set1_epi16(1))};
}

HWY_INLINE Quads with_signs_of(Quads signs, Quads x) { return Quads::Raw{_mm256_sign_epi8(x.raw.raw, signs.raw.raw)}; }

#endif

/// The weights' signs move to the inputs, as a pair of products with bytes up to 255 could overflow 16 bits.
HWY_INLINE Quads signed_dot(Quads weights, Quads inputs) {
  const Quads magnitudes = hn::BitCast(Tag<int32_t>(), hn::Abs(hn::BitCast(Tag<int8_t>(), weights.raw)));
  return sums_of_pairs(pair_products(magnitudes, with_signs_of(weights, inputs)));
}

#elif HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR

HWY_INLINE Quads add_dot(Quads sums, Quads weights, Quads inputs) {
  auto lanes = sums.raw.raw;
  // The encoding of SDOT, as an assembler accepts its name only for processors that all have it.
  asm(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      ".set .Lnumber_of_v\\n, \\n\n"
      ".endr\n"
      ".inst 0x4e809400 | .Lnumber_of_%0 | (.Lnumber_of_%1 << 5) | (.Lnumber_of_%2 << 16)"
      : "+w"(lanes)
      : "w"(weights.raw.raw), "w"(inputs.raw.raw));
  return Quads::Raw(lanes);
}

HWY_INLINE Quads signed_dot(Quads weights, Quads inputs) {
  const int8x16_t a = vreinterpretq_s8_s32(weights.raw.raw);
  const int8x16_t b = vreinterpretq_s8_s32(inputs.raw.raw);
  // Inputs are at most 127 in magnitude, so a pair of products fits 16 bits.
  return Quads::Raw(vpaddlq_s16(vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b))));
}

#else

HWY_INLINE Quads signed_dot(Quads weights, Quads inputs) {
  const auto dot = [](int32_t a, int32_t b) {
    int32_t sum = 0;
    for (int shift = 0; shift < 32; shift += 8)
      sum += static_cast<int8_t>(a >> shift) * static_cast<int8_t>(b >> shift);
    return sum;
  };
  return per_lane(dot, weights, inputs);
}

HWY_INLINE Quads add_dot(Quads sums, Quads weights, Quads inputs) { return sums + signed_dot(weights, inputs); }

#endif

/// Adds the products of what `load_weights` gave with the matching quads of the input.
template <int Bits, bool HasDot>
HWY_INLINE void add_products(Quads& sums, Quads low_weights, Quads high_weights, Quads low_inputs, Quads high_inputs) {
  if constexpr (HasDot) {
    sums = add_dot(add_dot(sums, low_weights, low_inputs), high_weights, high_inputs);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  } else if constexpr (Bits == 4) {
    static_assert(4 * 127 * kOffsetLevels.back() <= INT16_MAX);
    sums = sums + sums_of_pairs(pair_products(low_weights, low_inputs) + pair_products(high_weights, high_inputs));
#endif
  } else {
    sums = sums + signed_dot(low_weights, low_inputs) + signed_dot(high_weights, high_inputs);
  }
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
