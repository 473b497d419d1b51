#include "kernels/cpu/simd/quantized/rounding.h"

#include "kernels/cpu/simd/vec.h"

#include <limits>

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

void round_blocks(const float* from, RoundedBlock* to, int64_t count, int32_t weight_offset) {
  constexpr float kLargestCode = 127;
  // A block with smaller elements than this rounds as if it had one so large, which keeps the factor below finite.
  constexpr float kLeastPeak = kLargestCode * std::numeric_limits<float>::min();
  const Tag<int32_t> integers;
  const hn::Rebind<int8_t, Tag<int32_t>> bytes;
  for (RoundedBlock* block = to; block != to + count; ++block, from += quantized::kBlockLength) {
    // Magnitudes are ordered as their bits are, with NaN above infinity.
    auto highest = hn::BitCast(integers, Vec<float>(kLeastPeak).raw);
    for (int64_t i = 0; i < quantized::kBlockLength; i += kLanes<float>)
      highest = hn::Max(highest, hn::BitCast(integers, hn::Abs(load(from + i).raw)));
    const float peak = hn::GetLane(hn::BitCast(Tag<float>(), hn::MaxOfLanes(integers, highest)));
    if (!(peak <= std::numeric_limits<float>::max())) {
      *block = {{}, std::numeric_limits<float>::quiet_NaN(), 0};
      continue;
    }
    const Vec<float> factor = kLargestCode / peak;
    auto sum = hn::Zero(integers);
    for (int64_t i = 0; i < quantized::kBlockLength; i += kLanes<float>) {
      const auto codes = hn::NearestInt((load(from + i) * factor).raw);
      sum = hn::Add(sum, codes);
      hn::StoreU(hn::DemoteTo(bytes, codes), bytes, &block->codes[i]);
    }
    block->scale = peak * (1 / kLargestCode);
    block->correction = -weight_offset * hn::GetLane(hn::SumOfLanes(integers, sum));
  }
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
