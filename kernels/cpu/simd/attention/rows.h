#pragma once

#include <limits>

#include "kernels/common/random.h"
#include "kernels/cpu/work.h"

// What attention does to one query's row of scores. A row has room for whole vectors.

namespace wick::cpu::WICK_SIMD::attention {

/// Turns flags, which are 1 or 0, into terms to add to the scores: 0 or -infinity.
template <class T>
void flags_to_terms(T* flags, int64_t count);

/// Whole vectors of a mask's terms, outside which all are -infinity.
template <class T>
Span visible_span(const T* terms, int64_t count);

/// The sum of exp(score - top) over a row. It is 0 if every key is masked.
template <class T>
struct PowerSum {
  /// What turns the powers into weights.
  T factor() const { return sum == 0 ? 0 : 1 / sum; }

  T top = -std::numeric_limits<T>::infinity();
  T sum = 0;
};

/// Adds the mask's terms, if they are not null, and replaces each score by exp(score - top), where the top is the
/// highest. A term of -infinity hides any score, even a NaN.
template <class T>
PowerSum<T> exponentiate(T* scores, const T* terms, int64_t count);

template <class T>
void scale_row(T* row, T factor, int64_t count);

template <class T>
void multiply_rows(T* row, const T* factors, int64_t count);

/// Writes dropout's factors for the draws from that counter on. They need room for `kDrawsAtOnce` more.
template <class T>
void draw_dropout(const RandomWords<uint32_t>& bits, int64_t counter, double probability, T* factors, int64_t count);
inline constexpr int64_t kDrawsAtOnce = 32;

/// Turns the gradient of the weights into that of the scores.
template <class T>
void softmax_gradient(T* gradient, const T* weights, int64_t count);

}  // namespace wick::cpu::WICK_SIMD::attention
