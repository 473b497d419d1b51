#pragma once

#include <wick/core/generator.h>

#include "kernels/common/philox.h"
#include "src/core/arithmetic.h"

#include <array>
#include <limits>

// How Philox's bits become elements, so that one seed gives the same tensor on every device.

namespace wick {

/// The random bits of a tensor: element i gets the i-th `Word` from the first counter on.
template <class Word>
class RandomWords {
 public:
  static constexpr int64_t kPerCounter = sizeof(PhiloxWords) / sizeof(Word);

  RandomWords(const Generator& generator, int64_t count) : state_(generator.reserve(ceil_div(count, kPerCounter))) {}

  const PhiloxState& state() const { return state_; }

  /// Writes the words of the `kPerCounter` elements that share the tensor's `position`-th counter.
  [[gnu::always_inline]] WICK_HOST_DEVICE void draw(int64_t position, Word* words) const {
    const auto [a, b, c, d] = philox(state_.seed, state_.counter + position);
    if constexpr (kPerCounter == 4) {
      words[0] = a;
      words[1] = b;
      words[2] = c;
      words[3] = d;
    } else {
      words[0] = a | (Word{b} << 32);
      words[1] = c | (Word{d} << 32);
    }
  }

 private:
  PhiloxState state_;
};

template <class T>
using WordFor = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

/// A number in [0, 1), from as many of the top bits as `T` holds.
template <class T>
[[gnu::always_inline]] constexpr T unit_interval(WordFor<T> word) {
  constexpr int kDigits = std::numeric_limits<T>::digits;
  const auto top = static_cast<std::make_signed_t<WordFor<T>>>(word >> ((8 * sizeof(T)) - kDigits));
  return static_cast<T>(top) / static_cast<T>(WordFor<T>{1} << kDigits);
}

/// An element in [from, to).
template <class Element, class T>
[[gnu::always_inline]] WICK_HOST_DEVICE inline Element uniform_element(WordFor<T> word, T from, T to) {
  // Rounding can give `to` itself, which the interval excludes.
  const Element value = from + (unit_interval<T>(word) * (to - from));
  return static_cast<T>(value) < static_cast<T>(Element(to)) ? value : Element(from);
}

constexpr int64_t integer_between(uint64_t word, int64_t low, int64_t high) {
  return static_cast<int64_t>(low + (word % (static_cast<uint64_t>(high) - static_cast<uint64_t>(low))));
}

/// Turns a word into true with probability `p`.
class BernoulliThreshold {
 public:
  // The threshold has 31 bits and not 32, so that p = 1 is representable too.
  explicit BernoulliThreshold(double p) : threshold_(static_cast<uint32_t>(p * 0x1p31)) {}

  constexpr bool operator()(uint32_t word) const { return (word >> 1) < threshold_; }

 private:
  uint32_t threshold_;
};

}  // namespace wick
