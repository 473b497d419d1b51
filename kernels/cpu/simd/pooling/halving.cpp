#include "kernels/cpu/simd/pooling/halving.h"

#include <wick/core/parallel.h>

#include "kernels/cpu/simd/math.h"
#include "kernels/cpu/simd/pooling/pooling.h"

// A target of one lane has no neighbours to pair.
#if HWY_TARGET != HWY_SCALAR

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

constexpr int64_t kWidth = kLanes<float>;
using Floats = Tag<float>;
using Words = Tag<uint32_t>;

/// A thread's share of an array. Rows are often narrower than a vector, so loads and stores run on into the rows that
/// come later, and are cut short only at `end`.
template <class T>
struct Share {
  using Element = std::remove_const_t<T>;
  using Lanes = hn::Rebind<Element, Floats>;

  HWY_INLINE auto load(int64_t at) const {
    if (HWY_LIKELY(at + kWidth <= end)) return hn::LoadU(Lanes(), data + at);
    std::array<Element, kWidth> padded{};
    if (at < end) std::memcpy(padded.data(), data + at, (end - at) * sizeof(T));
    return hn::LoadU(Lanes(), padded.data());
  }

  HWY_INLINE void store(hn::Vec<Lanes> value, int64_t at) const {
    if (HWY_LIKELY(at + kWidth <= end)) return hn::StoreU(value, Lanes(), data + at);
    std::array<Element, kWidth> padded;
    hn::StoreU(value, Lanes(), padded.data());
    std::memcpy(data + at, padded.data(), (end - at) * sizeof(T));
  }

  T* data;
  int64_t end;
};

}  // namespace

void halve(float* y, uint8_t* choices, const float* x, int64_t strips, int64_t height, int64_t width) {
  parallel_for(0, strips, pooling_grain(height * width), [=](int64_t first, int64_t last) {
    const int64_t half = width / 2;
    const Share<const float> input{x, last * height * width};
    const Share<float> maxima{y, last * half};
    const Share<uint8_t> winners{choices, last * half};
    for (int64_t strip = first; strip < last; ++strip) {
      for (int64_t window = 0; window < half; window += kWidth) {
        const int64_t top = (strip * height * width) + (2 * window);

        const auto top_left = input.load(top);
        const auto top_right = input.load(top + kWidth);

        Vec<float> best = hn::ConcatEven(Floats(), top_right, top_left);
        auto choice = hn::Zero(Words());
        const auto challenge = [&](Vec<float> value, uint32_t tap) {
          const Mask<float> wins = (value > best) | is_nan(value);
          best = select(wins, value, best);
          choice = hn::IfThenElse(hn::RebindMask(Words(), wins.raw), hn::Set(Words(), tap), choice);
        };
        challenge(hn::ConcatOdd(Floats(), top_right, top_left), 1);
        if (height == 2) {
          const auto bottom_left = input.load(top + width);
          const auto bottom_right = input.load(top + width + kWidth);
          challenge(hn::ConcatEven(Floats(), bottom_right, bottom_left), 2);
          challenge(hn::ConcatOdd(Floats(), bottom_right, bottom_left), 3);
        }
        maxima.store(best.raw, (strip * half) + window);
        winners.store(hn::U8FromU32(choice), (strip * half) + window);
      }
    }
  });
}

void halve_backward(float* dx, const float* dy, const uint8_t* choices, int64_t strips, int64_t height, int64_t width) {
  parallel_for(0, strips, pooling_grain(height * width), [=](int64_t first, int64_t last) {
    const int64_t half = width / 2;
    const Share<float> result{dx, last * height * width};
    const Share<const float> grads{dy, last * half};
    const Share<const uint8_t> winners{choices, last * half};
    const auto lane = hn::Iota(Words(), 0);
    const auto each_twice = hn::ShiftRight<1>(lane);
    const auto top_taps = hn::And(lane, hn::Set(Words(), 1));
    const auto bottom_taps = hn::Add(top_taps, hn::Set(Words(), 2));
    const auto fill_row = [&](int64_t strip, int64_t row, auto taps) {
      for (int64_t window = 0; window < half; window += kWidth / 2) {
        const int64_t at = (strip * half) + window;
        const auto grad = hn::TableLookupLanes(grads.load(at), hn::IndicesFromVec(Floats(), each_twice));
        const auto choice =
            hn::TableLookupLanes(hn::PromoteTo(Words(), winners.load(at)), hn::IndicesFromVec(Words(), each_twice));
        result.store(hn::IfThenElseZero(hn::RebindMask(Floats(), hn::Eq(choice, taps)), grad),
                     2 * ((row * half) + window));
      }
    };
    for (int64_t strip = first; strip < last; ++strip) {
      fill_row(strip, height * strip, top_taps);
      if (height == 2) fill_row(strip, (2 * strip) + 1, bottom_taps);
    }
  });
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

#endif
