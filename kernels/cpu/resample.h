#pragma once

#include "kernels/common/loops/ranges.h"
#include "src/common/resampling.h"
#include "src/core/arithmetic.h"

namespace wick::loops {

/// A sparse matrix in which each row's entries are consecutive. It has some of the positions along the result's axis.
template <class T>
struct Band {
  /// The positions [first, last) of a resized axis.
  Band(const ResizedAxis& axis, int64_t first, int64_t last) : Band(last - first, axis.most_taps()) {
    std::vector<double> exact(width);
    auto* const all = weights.data_ptr<T>();
    for (int64_t row = 0, *span = spans.data_ptr<int64_t>(); row < last - first; ++row, span += 2) {
      std::tie(span[0], span[1]) = axis.taps(first + row, exact.data());
      std::copy_n(exact.begin(), span[1], all + (row * width));
    }
  }

  Band(int64_t rows, int64_t width)
      : spans(zeros({rows, 2}, kLong)), weights(zeros({rows, width}, kScalarTypeOf<T>)), width(width) {}

  Band transposed(int64_t columns) const {
    const auto for_each_entry = [this, own = spans.data_ptr<int64_t>(),
                                 all = weights.data_ptr<T>()](const auto& visit) {
      for (int64_t row = 0, rows = spans.size(0); row < rows; ++row) {
        for (int64_t tap = 0; tap < own[(2 * row) + 1]; ++tap) visit(row, own[2 * row] + tap, all[(row * width) + tap]);
      }
    };
    const Tensor reaches = zeros({columns, 2}, kLong);
    auto* const reach = reaches.data_ptr<int64_t>();
    int64_t widest = 1;
    for_each_entry([&](int64_t row, int64_t column, T /*weight*/) {
      if (reach[(2 * column) + 1] == 0) reach[2 * column] = row;
      reach[(2 * column) + 1] = row - reach[2 * column] + 1;
      widest = std::max(widest, reach[(2 * column) + 1]);
    });
    Band result(columns, widest);
    result.spans = reaches;
    for_each_entry([&, entries = result.weights.template data_ptr<T>()](int64_t row, int64_t column, T weight) {
      entries[(column * widest) + row - reach[2 * column]] = weight;
    });
    return result;
  }

  /// The first column of each row, and the number of its entries.
  Tensor spans;
  Tensor weights;
  int64_t width;
};

/// Dense tensors [outer, length, inner], of which the band gives the positions from `first` on.
struct ResampledShape {
  int64_t outer;
  int64_t in_length;
  int64_t out_length;
  int64_t inner;
  int64_t first;
};

/// A band as plain pointers.
template <class T>
struct BandView {
  const int64_t* spans;
  const T* weights;
  int64_t rows;
  int64_t width;
};

// Sums start from -0, which leaves the sign of a single term alone.

/// Resizes an axis that has few elements inside it. Several lines go side by side, and share the reading of the band.
template <class Loops, class T, class In>
void resize_lines(T* out, const In* in, BandView<T> band, ResampledShape shape) {
  constexpr int64_t kLines = 4;
  const int64_t lines = shape.outer * shape.inner;
  Loops::run(ceil_div(lines, kLines) * band.rows, kLines * band.width, [=](int64_t first, int64_t last) {
    for_each_row(first, last, band.rows, [&](int64_t group, int64_t begin, int64_t end) {
      std::array<const In*, kLines> sources;
      std::array<T*, kLines> targets;
      for (int64_t i = 0; i < kLines; ++i) {
        // The last group repeats its last line.
        const int64_t line = std::min((group * kLines) + i, lines - 1);
        sources[i] = in + (line / shape.inner * shape.in_length * shape.inner) + (line % shape.inner);
        targets[i] =
            out + (((line / shape.inner * shape.out_length) + shape.first) * shape.inner) + (line % shape.inner);
      }
      for (int64_t row = begin; row < end; ++row) {
        std::array<T, kLines> sums;
        for (T& sum : sums) sum = -T{0};
        for (int64_t tap = 0; tap < band.spans[(2 * row) + 1]; ++tap) {
          for (int64_t i = 0; i < kLines; ++i)
            sums[i] += band.weights[(row * band.width) + tap] * sources[i][(band.spans[2 * row] + tap) * shape.inner];
        }
        for (int64_t i = 0; i < kLines; ++i) targets[i][row * shape.inner] = sums[i];
      }
    });
  });
}

template <class Loops, class T, class In>
void resize_across_lines(T* out, const In* in, BandView<T> band, ResampledShape shape) {
  Loops::run(shape.outer * band.rows * shape.inner, band.width, [=](int64_t first, int64_t last) {
    for_each_row(first, last, band.rows * shape.inner, [&](int64_t outer, int64_t begin, int64_t end) {
      const In* __restrict source = in + (outer * shape.in_length * shape.inner);
      T* __restrict target = out + (((outer * shape.out_length) + shape.first) * shape.inner);
      for_each_row(begin, end, shape.inner, [&](int64_t row, int64_t from, int64_t to) {
        T* __restrict sums = target + (row * shape.inner);
        const int64_t taps = band.spans[(2 * row) + 1];
        const T* const weights = band.weights + (row * band.width);
        const In* terms = source + (band.spans[2 * row] * shape.inner);
        for (int64_t i = from; i < to && taps == 0; ++i) sums[i] = 0;
        for (int64_t i = from; i < to && taps % 2 == 1; ++i) sums[i] = weights[0] * terms[i];
        // The others go in pairs, which halves the passes over the sums.
        for (int64_t tap = taps % 2; tap < taps; tap += 2) {
          const In* const pair = terms + (tap * shape.inner);
          const T near = weights[tap];
          const T far = weights[tap + 1];
          for (int64_t i = from; i < to; ++i)
            sums[i] = (tap == 0 ? -T{0} : sums[i]) + (near * pair[i]) + (far * pair[i + shape.inner]);
        }
      });
    });
  });
}

template <class Loops, class T, class In>
void apply_band(T* out, const In* in, const Band<T>& band, ResampledShape shape) {
  const Tensor& spans = band.spans;
  const Tensor& weights = band.weights;
  const BandView<T> view{spans.data_ptr<int64_t>(), weights.data_ptr<T>(), spans.size(0), band.width};
  constexpr int64_t kFewInner = 4;
  if (shape.inner > kFewInner) return resize_across_lines<Loops>(out, in, view, shape);
  if constexpr (std::is_same_v<T, In>) {
    if (Loops::template kTryResizing<T>(out, in, view, shape)) return;
  }
  resize_lines<Loops>(out, in, view, shape);
}

template <class Loops>
void resample_kernel(const Tensor& out, const Tensor& self, int64_t dim, int64_t size, double step,
                     ops::ResizeFilter filter, bool align_corners, bool transposed) {
  const int64_t length = self.size(dim);
  const ResizedAxis axis{transposed ? size : length,   transposed ? length : size, step, filter, align_corners,
                         self.scalar_type() == kDouble};
  const MemoryFormat format = self.suggest_memory_format();
  const int64_t inner = TensorSpec::dense(out.sizes(), kByte, format).strides[dim];
  ResampledShape shape{out.numel() / size / inner, length, size, inner, 0};
  const auto resample = [&]<class T, class In = T> {
    const DenseInput<In> input(self, format);
    const DenseOutput<T> result(out);
    // The taps of a position take many times the memory of a pixel, so a long axis is resized a stretch at a time.
    const int64_t stretch = transposed ? size : ceil_div(int64_t{1} << 16, axis.most_taps());
    for (; shape.first < size; shape.first += stretch) {
      apply_band<Loops>(result.data(), input.data(),
                        transposed ? Band<T>(axis, 0, length).transposed(size)
                                   : Band<T>(axis, shape.first, std::min(shape.first + stretch, size)),
                        shape);
    }
    result.commit();
  };
  if (self.scalar_type() == kByte) return resample.template operator()<float, uint8_t>();
  visit_widened(out.scalar_type(), resample);
}

}  // namespace wick::loops
