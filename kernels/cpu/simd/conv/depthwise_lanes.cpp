#include "kernels/cpu/simd/conv/depthwise_lanes.h"

#include "kernels/cpu/simd/registers.h"
#include "kernels/cpu/work.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD::depthwise {
namespace {

// Enough independent sums to hide their latency: of two vectors of each pixel, or of taps for the weight's gradient.
constexpr int kPixelsAtOnce = 5;
constexpr int kTapsAtOnce = 9;
// The pixels that stay in the first-level cache while the gradient's sums pass along their channels.
constexpr int64_t kPixelsPerSum = 16;

/// Computes some vectors of some pixels, from `channel` on. Only a single vector may have fewer `lanes` than all.
template <int Pixels, int Vectors, class T>
HWY_INLINE void slide_tile(const Windows<T>& windows, int64_t pixel, int64_t channel, int64_t lanes, const T* weights,
                           const T* bias, const RegisterEpilogue<T>& epilogue) {
  const T* sources[Pixels];
  Vec<T> sums[Pixels][Vectors];
#pragma GCC unroll 8
  for (int i = 0; i < Pixels; ++i) sources[i] = opaque(windows.source + windows.source_pixels[pixel + i] + channel);
  for_each_sum(sums, [&](Vec<T>& sum, int /*i*/, int64_t lane) { sum = load(bias + channel + lane); });
  const int64_t* const pixels = windows.target_pixels + pixel;
  T* const target = windows.target + channel;
  for (const int64_t distance : windows.source_ahead) {
#pragma GCC unroll 8
    for (int i = 0; i < Pixels; ++i) prefetch(sources[i], distance);
  }
  if (!windows.source_ahead.empty()) {
#pragma GCC unroll 8
    for (int i = 0; i < Pixels; ++i) prefetch(target, pixels[i] + windows.target_ahead);
  }
  for (const TapOffsets tap : windows.taps) {
    for_each_sum(sums, [&](Vec<T>& sum, int i, int64_t lane) {
      sum =
          mul_add(load_first(sources[i] + tap.source + lane, lanes), load(weights + tap.weight + channel + lane), sum);
    });
  }
  if (const T* const residual = epilogue.from(channel).residual) {
    for_each_sum(sums,
                 [&](Vec<T>& sum, int i, int64_t lane) { sum = sum + load_first(residual + pixels[i] + lane, lanes); });
  }
  if (epilogue.clamps) {
    for_each_sum(sums,
                 [&](Vec<T>& sum, int /*i*/, int64_t /*lane*/) { sum = bounded(sum, epilogue.low, epilogue.high); });
  }
  for_each_sum(sums, [&](Vec<T>& sum, int i, int64_t lane) { store_first(sum, target + pixels[i] + lane, lanes); });
}

template <int Pixels, class T>
void slide_pixels(const Windows<T> windows, int64_t pixel, const T* weights, const T* bias,
                  const RegisterEpilogue<T> epilogue) {
  constexpr int kVectors = Pixels == 1 ? 8 : 2;
  int64_t channel = 0;
  for (; channel + (kVectors * kLanes<T>) <= windows.channels; channel += kVectors * kLanes<T>)
    slide_tile<Pixels, kVectors>(windows, pixel, channel, kLanes<T>, weights, bias, epilogue);
  for (; channel < windows.channels; channel += kLanes<T>)
    slide_tile<Pixels, 1>(windows, pixel, channel, std::min(windows.channels - channel, kLanes<T>), weights, bias,
                          epilogue);
}

/// `offsets` are the taps' in the source, of which the last is repeated if there are too few.
template <class T>
HWY_INLINE void add_vector_of_products(const Windows<T>& windows, Span pixels,
                                       const std::array<int64_t, kTapsAtOnce>& offsets, ArrayRef<TapOffsets> taps,
                                       int64_t channel, int64_t lanes, T* totals) {
  Vec<T> sums[kTapsAtOnce];
#pragma GCC unroll 9
  for (Vec<T>& sum : sums) sum = 0;
  for (int64_t pixel = pixels.first; pixel < pixels.end(); ++pixel) {
    const T* const source = opaque(windows.source + windows.source_pixels[pixel] + channel);
    const Vec<T> factor = load_first(windows.target + windows.target_pixels[pixel] + channel, lanes);
    if (channel % kLineFloats == 0 && !windows.source_ahead.empty()) {
      for (const int64_t distance : windows.source_ahead) prefetch(source, distance);
      prefetch(windows.target, windows.target_pixels[pixel] + channel + windows.target_ahead);
    }
#pragma GCC unroll 9
    for (int i = 0; i < kTapsAtOnce; ++i) sums[i] = mul_add(load_first(source + offsets[i], lanes), factor, sums[i]);
  }
#pragma GCC unroll 9
  for (size_t i = 0; i < kTapsAtOnce; ++i) {
    if (i < taps.size()) store(load(totals + taps[i].weight + channel) + sums[i], totals + taps[i].weight + channel);
  }
}

}  // namespace

template <class T>
void slide(const Windows<T>& windows, const T* weights, const T* bias, const RegisterEpilogue<T>& epilogue) {
  int64_t pixel = 0;
  for (; pixel + kPixelsAtOnce <= windows.pixels; pixel += kPixelsAtOnce)
    slide_pixels<kPixelsAtOnce>(windows, pixel, weights, bias, epilogue);
  // A last bunch that would be partial overlaps the one before it.
  if (pixel > 0 && windows.pixels - pixel > 2)
    return slide_pixels<kPixelsAtOnce>(windows, windows.pixels - kPixelsAtOnce, weights, bias, epilogue);
  for (; pixel < windows.pixels; ++pixel) slide_pixels<1>(windows, pixel, weights, bias, epilogue);
}

template <class T>
void add_products(const Windows<T>& windows, T* sums) {
  const int64_t whole = windows.channels & -kLanes<T>;
  // With one line of channels, no pixel is read again.
  for (const Span pixels : Spans(windows.pixels, windows.channels > kLineFloats ? kPixelsPerSum : 4 * kPixelsPerSum)) {
    for (const Span span : Spans(std::ssize(windows.taps), kTapsAtOnce)) {
      const ArrayRef<TapOffsets> taps = windows.taps.slice(span.first, span.count);
      std::array<int64_t, kTapsAtOnce> offsets;
      for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = taps[std::min(i, taps.size() - 1)].source;
      for (int64_t channel = 0; channel < whole; channel += kLanes<T>)
        add_vector_of_products(windows, pixels, offsets, taps, channel, kLanes<T>, sums);
      if (whole < windows.channels)
        add_vector_of_products(windows, pixels, offsets, taps, whole, windows.channels - whole, sums);
    }
  }
}

template void slide(const Windows<float>&, const float*, const float*, const RegisterEpilogue<float>&);
template void slide(const Windows<double>&, const double*, const double*, const RegisterEpilogue<double>&);
template void add_products(const Windows<float>&, float*);
template void add_products(const Windows<double>&, double*);

}  // namespace wick::cpu::WICK_SIMD::depthwise
HWY_AFTER_NAMESPACE();
