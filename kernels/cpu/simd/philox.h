#pragma once

#include "kernels/common/random.h"
#include "kernels/cpu/simd/vec.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

/// The counters that `draw_vector` takes at a time.
inline constexpr int64_t kCountersAtOnce = kLanes<uint64_t>;

/// `RandomWords::draw` for `kCountersAtOnce` counters from `position` on. Each word lies in the lower half of a 64-bit
/// lane, where it can be multiplied to a whole one, and nothing reads the upper half until the end.
template <class Word>
HWY_INLINE void draw_vector(const RandomWords<Word>& bits, int64_t position, Word* words) {
#if HWY_TARGET == HWY_SCALAR
  bits.draw(position, words);
#else
  using Raw = Vec<uint64_t>::Raw;
  const Tag<uint64_t> tag;
  const auto times = [](Raw word, uint32_t multiplier) {
    return hn::MulEven(hn::BitCast(Tag<uint32_t>(), word), hn::Set(Tag<uint32_t>(), multiplier));
  };
  Raw a = hn::Add(hn::Iota(tag, 0), hn::Set(tag, bits.state().counter + position));
  Raw b = hn::ShiftRight<32>(a);
  Raw c = hn::Zero(tag);
  Raw d = c;
#pragma GCC unroll 10
  for (uint64_t round = 0; round < kPhiloxRounds; ++round) {
    const Raw from_a = times(a, kPhiloxMultiplierA);
    const Raw from_c = times(c, kPhiloxMultiplierC);
    a = hn::Xor3(hn::ShiftRight<32>(from_c), b, hn::Set(tag, bits.state().seed + (round * kPhiloxKeyStepA)));
    c = hn::Xor3(hn::ShiftRight<32>(from_a), d, hn::Set(tag, (bits.state().seed >> 32) + (round * kPhiloxKeyStepC)));
    b = from_c;
    d = from_a;
  }
  const Raw lower = hn::Set(tag, UINT32_MAX);
  std::array<uint64_t, 2 * kCountersAtOnce> pairs;
  hn::StoreInterleaved2(hn::OrAnd(hn::ShiftLeft<32>(b), a, lower), hn::OrAnd(hn::ShiftLeft<32>(d), c, lower), tag,
                        pairs.data());
  std::memcpy(words, pairs.data(), sizeof(pairs));
#endif
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
