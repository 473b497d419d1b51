#pragma once

#include <wick/core/array_ref.h>

#include "kernels/cpu/simd/gemm/register_epilogue.h"

// The micro-kernels of depthwise convolutions. Their vectors run along channels that are contiguous, and they find
// pixels through tables of offsets, so they treat a channels-last tensor and a `Stage` alike.

namespace wick::cpu::WICK_SIMD::depthwise {

/// A tap's offsets from a pixel of the source, and from the first weight. The weights of a tap are whole vectors.
struct TapOffsets {
  int64_t source;
  int64_t weight;
};

/// Pixels of the target that have the same taps.
template <class T>
struct Windows {
  const T* source;
  const int64_t* source_pixels;
  T* target;
  const int64_t* target_pixels;
  int64_t pixels;
  int64_t channels;
  ArrayRef<TapOffsets> taps;
  /// From a pixel of the source to the lines that a later pixel is the first to read, and the same in the target. They
  /// are prefetched, so the list is empty for tensors that stay in cache.
  IntArrayRef source_ahead;
  int64_t target_ahead;
};

/// Writes the target. `bias` is whole vectors.
template <class T>
void slide(const Windows<T>& windows, const T* weights, const T* bias, const RegisterEpilogue<T>& epilogue);

/// Adds the products of the source and the target to `sums`, which is laid out as the weights are.
template <class T>
void add_products(const Windows<T>& windows, T* sums);

}  // namespace wick::cpu::WICK_SIMD::depthwise
