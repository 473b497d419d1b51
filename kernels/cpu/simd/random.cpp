#include <wick/dispatch/op.h>
#include <wick/ops/random.h>

#include "kernels/common/random.h"
#include "kernels/cpu/simd/generate.h"
#include "kernels/cpu/simd/math.h"
#include "kernels/cpu/simd/philox.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// The words of `count` elements from `first` on, and of as many more as make two whole vectors.
template <class Word>
HWY_INLINE std::array<Word, kBatch> batch_of(const RandomWords<Word> bits, int64_t first, int64_t count) {
  constexpr int64_t kPerCounter = RandomWords<Word>::kPerCounter;
  std::array<Word, kBatch> words;
  for (int64_t i = 0; i < ceil_div(count, kPerCounter); i += kCountersAtOnce) {
    draw_vector(bits, (first / kPerCounter) + i, &words[kPerCounter * i]);
  }
  return words;
}

template <class Element, class T = Widened<Element>>
void uniform_batch(const RandomWords<WordFor<T>>& bits, int64_t first, int64_t count, T from, T to, Element* values) {
  const auto words = batch_of(bits, first, count);
  for (int64_t i = 0; i < count; ++i) values[i] = uniform_element<Element>(words[i], from, to);
}

/// Box and Muller's transform: each pair of words gives a pair of elements.
template <class T>
void normal_batch(const RandomWords<WordFor<T>>& bits, int64_t first, int64_t count, T mean, T deviation, T* values) {
  const auto words = batch_of(bits, first, count);
  const int64_t pairs = round_up(ceil_div(count, 2), kLanes<T>);
  std::array<T, kBatch / 2> even;
  std::array<T, kBatch / 2> odd;
  for (int64_t i = 0; i < pairs; ++i) {
    even[i] = unit_interval<T>(words[2 * i]);
    odd[i] = unit_interval<T>(words[(2 * i) + 1]);
  }
  for (int64_t i = 0; i < pairs; i += kLanes<T>) {
    const Vec<T> radius = deviation * sqrt(-2 * log(1 - load(&even[i])));
    const Vec<T> angle = 2 * std::numbers::pi * load(&odd[i]);
    store(mul_add(radius, cos(angle), mean), &even[i]);
    store(mul_add(radius, sin(angle), mean), &odd[i]);
  }
  for (int64_t i = 0; i < pairs; ++i) {
    values[2 * i] = even[i];
    values[(2 * i) + 1] = odd[i];
  }
}

void bernoulli_batch(const RandomWords<uint32_t>& bits, int64_t first, int64_t count, double p, uint8_t* values) {
  const auto words = batch_of(bits, first, count);
  const BernoulliThreshold chance(p);
  for (int64_t i = 0; i < count; ++i) values[i] = chance(words[i]) ? 1 : 0;
}

void uniform(const Tensor& out, IntArrayRef /*sizes*/, ScalarType dtype, Device /*device*/, double from, double to,
             const Generator& generator) {
  visit_floating(dtype, [&]<class Element> {
    using T = Widened<Element>;
    const RandomWords<WordFor<T>> bits(generator, out.numel());
    generate<Element>(out, [&](int64_t first, int64_t count, Element* values) {
      uniform_batch(bits, first, count, static_cast<T>(from), static_cast<T>(to), values);
    });
  });
}

void normal(const Tensor& out, IntArrayRef /*sizes*/, ScalarType dtype, Device /*device*/, double mean,
            double deviation, const Generator& generator) {
  visit_widened(dtype, [&]<class T> {
    const RandomWords<WordFor<T>> bits(generator, out.numel());
    generate<T>(out, [&](int64_t first, int64_t count, T* values) {
      normal_batch(bits, first, count, static_cast<T>(mean), static_cast<T>(deviation), values);
    });
  });
}

void randint(const Tensor& out, IntArrayRef /*sizes*/, ScalarType /*dtype*/, Device /*device*/, int64_t low,
             int64_t high, const Generator& generator) {
  const RandomWords<uint64_t> bits(generator, out.numel());
  generate<int64_t>(out, [&](int64_t first, int64_t count, int64_t* values) {
    const auto words = batch_of(bits, first, count);
    for (int64_t i = 0; i < count; ++i) values[i] = integer_between(words[i], low, high);
  });
}

void bernoulli(const Tensor& out, IntArrayRef /*sizes*/, Device /*device*/, double p, const Generator& generator) {
  const RandomWords<uint32_t> bits(generator, out.numel());
  generate<uint8_t>(
      out, [&](int64_t first, int64_t count, uint8_t* values) { bernoulli_batch(bits, first, count, p, values); });
}

}  // namespace

void register_random_kernels() {
  ops::uniform.set_kernel(kCPU, uniform);
  ops::normal.set_kernel(kCPU, normal);
  ops::randint.set_kernel(kCPU, randint);
  ops::bernoulli.set_kernel(kCPU, bernoulli);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
