#include "kernels/cpu/simd/attention/rows.h"

#include "kernels/cpu/simd/math.h"
#include "kernels/cpu/simd/philox.h"
#include "kernels/cpu/simd/ranking.h"
#include "kernels/cpu/simd/sweep.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::attention {
namespace {

template <class T>
HWY_INLINE Grid whole_vectors(int64_t count) {
  return {1, round_up(count, kLanes<T>)};
}

HWY_INLINE Vec<float> exp_of_negative(Vec<float> x) { return exp2_of_negative(x * std::numbers::log2e); }
HWY_INLINE Vec<double> exp_of_negative(Vec<double> x) { return exp(x); }

}  // namespace

template <class T>
void flags_to_terms(T* flags, int64_t count) {
  for_each_vector<T>({1, count},
                     [flags](auto lanes) { lanes.store(select(lanes.load(flags) == 0, -kInfinity<T>, 0), flags); });
}

template <class T>
Span visible_span(const T* terms, int64_t count) {
  const auto is_hidden = [=](int64_t at) {
    return all_of(load_first(terms + at, std::min(count - at, kLanes<T>), -kInfinity<T>) == -kInfinity<T>);
  };
  int64_t first = 0;
  int64_t end = round_up(count, kLanes<T>);
  while (first < end && is_hidden(first)) first += kLanes<T>;
  while (first < end && is_hidden(end - kLanes<T>)) end -= kLanes<T>;
  return {first, end - first};
}

template <class T>
PowerSum<T> exponentiate(T* scores, const T* terms, int64_t count) {
  const Grid grid = whole_vectors<T>(count);
  const int64_t last = grid.columns - kLanes<T>;
  const Mask<T> is_inside{hn::FirstN(Tag<T>(), static_cast<size_t>(count - last))};
  if (terms != nullptr) {
    for_each_vector<T>({1, count}, [=](auto lanes) {
      const Vec<T> term = lanes.load(terms);
      const Vec<T> score = load(scores + lanes.column);
      store(select(term == -kInfinity<T>, term, score + term), scores + lanes.column);
    });
  }
  store(select(is_inside, load(scores + last), -kInfinity<T>), scores + last);
  const T top = Ranking<T, true>::best_of(scores, grid.columns);
  const Vec<T> shift = top == -kInfinity<T> ? 0 : top;
  const double sum = sum_grid<T>(grid, [=](auto lanes) {
    const Vec<T> power = exp_of_negative(lanes.load(scores) - shift);
    lanes.store(power, scores);
    return power;
  })[0];
  return {top, static_cast<T>(sum)};
}

template <class T>
void scale_row(T* row, T factor, int64_t count) {
  for (int64_t i = 0; i < count; i += kLanes<T>) store(load(row + i) * factor, row + i);
}

template <class T>
void multiply_rows(T* row, const T* factors, int64_t count) {
  for (int64_t i = 0; i < count; i += kLanes<T>) store(load(row + i) * load(factors + i), row + i);
}

template <class T>
void draw_dropout(const RandomWords<uint32_t>& bits, int64_t counter, double probability, T* factors, int64_t count) {
  constexpr int64_t kPerCounter = RandomWords<uint32_t>::kPerCounter;
  const BernoulliThreshold keeps(1 - probability);
  const auto scale = static_cast<T>(probability < 1 ? 1 / (1 - probability) : 0);
  std::array<uint32_t, kDrawsAtOnce> words;
  for (int64_t first = 0; first < count; first += kDrawsAtOnce) {
    for (int64_t i = 0; i < kDrawsAtOnce; i += kCountersAtOnce * kPerCounter)
      draw_vector(bits, counter + ((first + i) / kPerCounter), &words[i]);
    for (int64_t i = 0; i < kDrawsAtOnce; ++i) factors[first + i] = keeps(words[i]) ? scale : 0;
  }
}

template <class T>
void softmax_gradient(T* gradient, const T* weights, int64_t count) {
  const Vec<T> mean =
      sum_grid<T>({1, count}, [=](auto lanes) { return lanes.load(gradient) * lanes.load(weights); })[0];
  for (int64_t i = 0; i < count; i += kLanes<T>) store((load(gradient + i) - mean) * load(weights + i), gradient + i);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define WICK_INSTANTIATE(T)                                                               \
  template void flags_to_terms(T*, int64_t);                                              \
  template Span visible_span(const T*, int64_t);                                          \
  template PowerSum<T> exponentiate(T*, const T*, int64_t);                               \
  template void scale_row(T*, T, int64_t);                                                \
  template void multiply_rows(T*, const T*, int64_t);                                     \
  template void draw_dropout(const RandomWords<uint32_t>&, int64_t, double, T*, int64_t); \
  template void softmax_gradient(T*, const T*, int64_t);
// NOLINTEND(bugprone-macro-parentheses)
WICK_INSTANTIATE(float)
WICK_INSTANTIATE(double)
#undef WICK_INSTANTIATE

}  // namespace wick::cpu::WICK_SIMD::attention
HWY_AFTER_NAMESPACE();
