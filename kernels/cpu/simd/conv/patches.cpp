#include "kernels/cpu/simd/conv/patches.h"

#include <tuple>
#include <utility>

#include "kernels/cpu/simd/gemm/pack.h"
#include "kernels/cpu/simd/vec.h"

namespace wick::cpu::WICK_SIMD {
namespace {

/// A dimension of a copy, with its stride on each side.
struct CopyDim {
  int64_t size;
  int64_t from;
  int64_t to;
};

/// Moves the dimension, from `first` on, that has the least stride on one side to `first`.
void bring_forward(std::array<CopyDim, 3>& dims, size_t first, int64_t CopyDim::* side) {
  for (size_t i = first + 1; i < dims.size(); ++i) {
    if (dims[i].size > 1 && (dims[first].size == 1 || dims[i].*side < dims[first].*side))
      std::swap(dims[first], dims[i]);
  }
}

/// Short rows are read mostly by partial loads, and processors do not prefetch for those.
template <class T>
void prefetch_short_rows(const T* from, const CopyDim& rows, const CopyDim& columns) {
  constexpr int64_t kLine = 64 / sizeof(T);
  const int64_t length = columns.size * columns.from;
  if (length > 4 * kLine) return;
  for (int64_t row = 0; row < rows.size; ++row) {
    for (int64_t at = 0; at < length; at += kLine) __builtin_prefetch(from + (row * rows.from) + at);
  }
}

/// Either the channels or the columns are contiguous.
template <class T>
void zero_images(Images<T> images, const ImageDims& sizes) {
  if (sizes.row == 0 || sizes.column == 0) return;
  const bool is_planar = images.strides.channel != 1;
  const int64_t length = is_planar ? sizes.column : ((sizes.column - 1) * images.strides.column) + sizes.channel;
  for (int64_t image = 0; image < sizes.image; ++image) {
    for (int64_t plane = 0; plane < (is_planar ? sizes.channel : 1); ++plane) {
      T* first = images.from(image, plane).data;
      for (int64_t row = 0; row < sizes.row; ++row, first += images.strides.row) {
        if (length == 1) *first = 0;
        if (length > 1) std::fill_n(first, length, T{0});
      }
    }
  }
}

/// Zeroes what lies outside those rows and columns.
template <class T>
void zero_border(Images<T> images, const ImageDims& sizes, Span rows, Span columns) {
  zero_images(images, {sizes.image, sizes.channel, rows.first, sizes.column});
  zero_images(images.from(0, 0, rows.end()), {sizes.image, sizes.channel, sizes.row - rows.end(), sizes.column});
  zero_images(images.from(0, 0, rows.first), {sizes.image, sizes.channel, rows.count, columns.first});
  zero_images(images.from(0, 0, rows.first, columns.end()),
              {sizes.image, sizes.channel, rows.count, sizes.column - columns.end()});
}

}  // namespace

template <class T>
void copy_images(Images<const T> from, Images<T> to, const ImageDims& sizes) {
  CopyDim column{sizes.column, from.strides.column, to.strides.column};
  CopyDim row{sizes.row, from.strides.row, to.strides.row};
  if (row.from == column.size * column.from && row.to == column.size * column.to) {
    column.size *= std::exchange(row.size, 1);
  }
  // Each matrix spans the dimensions along which the two sides are closest to contiguous.
  std::array dims{column, row, CopyDim{sizes.channel, from.strides.channel, to.strides.channel}};
  bring_forward(dims, 0, &CopyDim::to);
  bring_forward(dims, 1, &CopyDim::from);
  const auto [inner, middle, outer] = dims;
  constexpr int64_t kMatricesAhead = 4;
  for (int64_t image = 0; image < sizes.image; ++image) {
    for (int64_t i = 0; i < outer.size; ++i) {
      const T* const matrix = from.from(image, 0).data + (i * outer.from);
      if (i + kMatricesAhead < outer.size) prefetch_short_rows(matrix + (kMatricesAhead * outer.from), middle, inner);
      copy_matrix<T>({matrix, middle.from, inner.from}, {to.from(image, 0).data + (i * outer.to), middle.to, inner.to},
                     middle.size, inner.size);
    }
  }
}

template <class T>
Patches<T>::Patches(const Correlation& shape, const PatchLayout& layout, bool reads_gaps)
    : shape_(shape), layout_(layout), buffer_(checked_add(layout.size, kLanes<T>)) {
  if (reads_gaps) std::fill_n(buffer_.data(), layout.size + kLanes<T>, T{0});
}

template <class T>
void Patches<T>::load(Images<const T> source, int64_t channels, const Region& region) {
  const bool has_padding = region.rows == padded_.rows && region.columns == padded_.columns &&
                           channels <= padded_channels_ && region.images.count <= padded_.images.count;
  if (!has_padding) std::tie(padded_, padded_channels_) = std::tie(region, channels);
  const int64_t down = shape_.down.source_step;
  const int64_t across = shape_.across.source_step;
  for (const PatchLayout::Run& row_run : layout_.row_runs) {
    const int64_t top = row_run.first + (region.rows.first * down);
    const Span rows = shape_.down.inside_source(top, region.rows.count + row_run.extra);
    for (const PatchLayout::Run& column_run : layout_.column_runs) {
      const int64_t left = column_run.first + (region.columns.first * across);
      const Span columns = shape_.across.inside_source(left, region.columns.count + column_run.extra);
      const Images<T> to{&buffer_[row_run.offset + column_run.offset], layout_.strides};
      const ImageDims sizes{region.images.count, channels, region.rows.count + row_run.extra,
                            region.columns.count + column_run.extra};
      if (!has_padding) zero_border(to, sizes, rows, columns);
      if (rows.count == 0 || columns.count == 0) continue;
      const Images<const T> from =
          source.from(region.images.first, 0, top + (rows.first * down), left + (columns.first * across));
      copy_images(from.every(down, across), to.from(0, 0, rows.first, columns.first),
                  {region.images.count, channels, rows.count, columns.count});
    }
  }
}

template void copy_images(Images<const float>, Images<float>, const ImageDims&);
template void copy_images(Images<const double>, Images<double>, const ImageDims&);
template class Patches<float>;
template class Patches<double>;

}  // namespace wick::cpu::WICK_SIMD
