#include <wick/primitives/random.h>

#include "kernels/common/philox.h"
#include "kernels/cpu/simd/generate.h"
#include "kernels/cpu/simd/kernels.h"
#include "kernels/cpu/simd/math.h"
#include "src/core/arithmetic.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// The random bits of a tensor: element i gets the i-th `Word` from the first counter on.
template <class Word>
class RandomBits {
 public:
  using Batch = std::array<Word, kBatch>;

  RandomBits(const Generator& generator, const Tensor& out)
      : state_(generator.reserve(ceil_div(out.numel(), kPerCounter))) {}

  /// The words of `count` elements from `first` on, and of those that share their counters. The others are 0.
  Batch batch(int64_t first, int64_t count) const {
    Batch words{};
    const uint64_t counter = state_.counter + (first / kPerCounter);
    for (int64_t i = 0; i < ceil_div(count, kPerCounter); ++i) {
      const auto [a, b, c, d] = philox(state_.seed, counter + i);
      if constexpr (kPerCounter == 4) {
        words[4 * i] = a;
        words[(4 * i) + 1] = b;
        words[(4 * i) + 2] = c;
        words[(4 * i) + 3] = d;
      } else {
        words[2 * i] = a | (Word{b} << 32);
        words[(2 * i) + 1] = c | (Word{d} << 32);
      }
    }
    return words;
  }

 private:
  static constexpr int64_t kPerCounter = sizeof(PhiloxWords) / sizeof(Word);

  PhiloxState state_;
};

template <class T>
using WordFor = hwy::MakeUnsigned<T>;

/// A number in [0, 1), from as many of the top bits as `T` holds.
template <class T>
HWY_INLINE T unit_interval(WordFor<T> word) {
  constexpr int kDigits = std::numeric_limits<T>::digits;
  const auto top = static_cast<hwy::MakeSigned<T>>(word >> ((8 * sizeof(T)) - kDigits));
  return static_cast<T>(top) / static_cast<T>(WordFor<T>{1} << kDigits);
}

template <class Element, class T = Widened<Element>>
void uniform_batch(const RandomBits<WordFor<T>>& bits, int64_t first, int64_t count, T from, T to, Element* values) {
  const auto words = bits.batch(first, count);
  const T excluded = Element(to);
  for (int64_t i = 0; i < count; ++i) {
    // Rounding can reach the end that the interval leaves out.
    const Element value = from + (unit_interval<T>(words[i]) * (to - from));
    values[i] = value < excluded ? value : Element(from);
  }
}

/// Box and Muller's transform: each pair of words gives a pair of elements.
template <class T>
void normal_batch(const RandomBits<WordFor<T>>& bits, int64_t first, int64_t count, T mean, T deviation, T* values) {
  const auto words = bits.batch(first, count);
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

void bernoulli_batch(const RandomBits<uint32_t>& bits, int64_t first, int64_t count, double p, uint8_t* values) {
  const auto words = bits.batch(first, count);
  // One bit short of a word, so that p = 1 has a threshold too.
  const auto threshold = static_cast<uint32_t>(p * 0x1p31);
  for (int64_t i = 0; i < count; ++i) values[i] = (words[i] >> 1) < threshold ? 1 : 0;
}

void uniform(const Tensor& out, IntArrayRef /*sizes*/, ScalarType dtype, Device /*device*/, double from, double to,
             const Generator& generator) {
  visit_floating(dtype, [&]<class Element> {
    using T = Widened<Element>;
    const RandomBits<WordFor<T>> bits(generator, out);
    generate<Element>(out, [&](int64_t first, int64_t count, Element* values) {
      uniform_batch(bits, first, count, static_cast<T>(from), static_cast<T>(to), values);
    });
  });
}

void normal(const Tensor& out, IntArrayRef /*sizes*/, ScalarType dtype, Device /*device*/, double mean,
            double deviation, const Generator& generator) {
  visit_widened(dtype, [&]<class T> {
    const RandomBits<WordFor<T>> bits(generator, out);
    generate<T>(out, [&](int64_t first, int64_t count, T* values) {
      normal_batch(bits, first, count, static_cast<T>(mean), static_cast<T>(deviation), values);
    });
  });
}

void randint(const Tensor& out, IntArrayRef /*sizes*/, ScalarType /*dtype*/, Device /*device*/, int64_t low,
             int64_t high, const Generator& generator) {
  const RandomBits<uint64_t> bits(generator, out);
  const uint64_t range = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  generate<int64_t>(out, [&](int64_t first, int64_t count, int64_t* values) {
    const auto words = bits.batch(first, count);
    for (int64_t i = 0; i < count; ++i) values[i] = static_cast<int64_t>(low + (words[i] % range));
  });
}

void bernoulli(const Tensor& out, IntArrayRef /*sizes*/, Device /*device*/, double p, const Generator& generator) {
  const RandomBits<uint32_t> bits(generator, out);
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
