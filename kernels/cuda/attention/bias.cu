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

struct ClearBlocked {
  __device__ void operator()(int64_t query) const {
    const Offsets<3> at = queries[query];
    if (!is_blocked[at[2]]) return;
    record[at[0]] = std::numeric_limits<float>::infinity();
    for (int64_t i = 0; i < features; ++i) result.set(at[1] + (i * feature_stride), 0);
  }

  Positions<3> queries;
  float* record;
  Operand<Reals<float>> result;
  const bool* is_blocked;
  int64_t features;
  int64_t feature_stride;
};

}  // namespace

void make_bias(const Tensor& bias, const Tensor& is_blocked, const Tensor& mask, bool causal) {
  for_each_line(
      Lines<2>(bias, &mask, {0, 0, 0, 1}, Parts::One),
      MakeBias{Operand<Reals<float>>(bias), is_blocked.data_ptr<bool>(), MaskTerms<float>(mask), bias.size(2), causal});
}

void clear_blocked_queries(const Tensor& result, const Tensor& record, const Tensor& is_blocked) {
  const Tensor first_features = result.select(3, 0);
  const Tensor flags = is_blocked.select(3, 0);
  const Positions<3> queries(Iteration(record, {&first_features, &flags}));
  for_each_index(queries.count(), ClearBlocked{queries, record.data_ptr<float>(), Operand<Reals<float>>(result),
                                               flags.data_ptr<bool>(), result.size(3), result.stride(3)});
}

}  // namespace wick::gpu
