#include "kernels/cuda/attention/bias.h"

#include "kernels/cuda/attention/mask.cuh"
#include "kernels/cuda/device/lines.cuh"
#include "kernels/cuda/device/totals.cuh"

#include <cmath>

namespace wick::gpu {
namespace {

/// A line is a row of the bias and of the mask.
struct MakeBias {
  /// A row whose largest term is beyond this has it subtracted.
  static constexpr float kModerate = 1024;
  /// No score makes up for a term that is this far below the largest.
  static constexpr float kNegligible = 0x1p20F;

  __device__ void operator()(const Line<2>& line) const {
    constexpr float kHidden = MaskTerms<float>::kHidden;
    const int64_t last_key = is_causal ? line.index() % rows : std::numeric_limits<int64_t>::max();
    const auto visible_terms = [&](const Pack<2>& pack) {
      Lanes<float> terms = mask.load(pack[1]);
      for_each_lane(kLanes, [&](int lane) { terms[lane] = pack.first + lane > last_key ? kHidden : terms[lane]; });
      return terms;
    };
    const auto largest_of = [&](const Pack<2>& pack) { return largest_lane(visible_terms(pack), pack.count); };
    const float top = line.fold<Largest<float>>(largest_of).value;
    if (line.is_leader()) is_blocked[line.index()] = top == kHidden;
    const float shift = std::fabs(top) > kModerate ? top : 0;
    line.for_each_pack([&](const Pack<2>& pack) {
      const Lanes<float> terms = visible_terms(pack);
      bias.store(pack[0], [&](int lane) {
        const float term = top == kHidden ? 0 : terms[lane] - shift;
        return term < -kNegligible ? kHidden : term;
      });
    });
  }

  Operand<Reals<float>> bias;
  bool* is_blocked;
  MaskTerms<float> mask;
  int64_t rows;
  bool is_causal;
};

}  // namespace

void make_bias(const Tensor& bias, const Tensor& is_blocked, const Tensor& mask, bool causal) {
  for_each_line(
      Lines<2>(bias, &mask, {0, 0, 0, 1}, Parts::One),
      MakeBias{Operand<Reals<float>>(bias), is_blocked.data_ptr<bool>(), MaskTerms<float>(mask), bias.size(2), causal});
}

}  // namespace wick::gpu
