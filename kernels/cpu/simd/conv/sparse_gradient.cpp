#include "kernels/cpu/simd/conv/sparse_gradient.h"

#include "kernels/cpu/simd/conv/finite.h"
#include "kernels/cpu/simd/conv/partial_gradients.h"
#include "kernels/cpu/simd/conv/patches.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

constexpr int64_t kSide = 3;
constexpr int64_t kTaps = kSide * kSide;
constexpr int64_t kSparseWidth = kLanes<float>;

struct Nonzero {
  float value;
  /// Where the gradients that the last tap multiplies it with lie in the tile.
  int32_t offset;
};

/// Adds the terms of one source's nonzeros to the sums of its taps, for the vector of targets that the tile has.
void add_terms(const Nonzero* first, const Nonzero* end, const float* tile, int64_t row_stride, float* sums) {
  Vec<float> terms[kTaps];
#pragma GCC unroll 9
  for (Vec<float>& term : terms) term = 0;
  for (; first != end; ++first) {
    const Vec<float> value = first->value;
    const float* const window = tile + first->offset;
#pragma GCC unroll 9
    for (int64_t i = 0; i < kTaps; ++i)
      terms[i] = mul_add(load(window + (i / kSide * row_stride) + (i % kSide * kSparseWidth)), value, terms[i]);
  }
#pragma GCC unroll 9
  for (int64_t i = 0; i < kTaps; ++i) {
    float* const sum = sums + ((kTaps - 1 - i) * kSparseWidth);
    store(load(sum) + terms[i], sum);
  }
}

}  // namespace
}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();

namespace wick::cpu::WICK_SIMD {
namespace {

// Each nonzero costs a load for each product, so above about this density Winograd's algorithm with its error check is
// as fast.
constexpr double kDensest = 0.4;
// The pixels of a region. With its border, its tile then fits the first-level cache.
constexpr int64_t kRegionPixels = std::min<int64_t>(4096 / kSparseWidth, 512);
// The elements of the source whose nonzeros are listed at a time.
constexpr int64_t kListedElements = 1 << 19;
// Each thread that takes some of the targets lists the nonzeros again, which is worthwhile only for this many targets.
constexpr int64_t kFewestSharedTargets = 128;

/// Estimates the density from a sample, taken at a step that no usual size divides.
bool is_sparse(const Correlation& shape, Images<const float> source) {
  constexpr int64_t kSamples = 1024;
  constexpr uint64_t kLargePrime = 2654435761;
  const int64_t channels = shape.groups * shape.sources;
  const int64_t columns = shape.across.source_size;
  const int64_t pixels = shape.down.source_size * columns;
  const int64_t count = shape.images * channels * pixels;
  int64_t nonzeros = 0;
  for (int64_t i = 0; i < kSamples && count > 0; ++i) {
    const auto at = static_cast<int64_t>(i * kLargePrime % count);
    nonzeros +=
        *source.from(at / pixels / channels, at / pixels % channels, at % pixels / columns, at % columns).data != 0;
  }
  return count > 0 && nonzeros < kDensest * kSamples;
}

/// Regions of the source, rather than of the target.
Regions regions_of_source(Correlation shape) {
  constexpr int64_t kMostColumns = 64;
  shape.down.target_size = shape.down.source_size;
  shape.across.target_size = shape.across.source_size;
  return {shape, kRegionPixels, shape.images, kMostColumns};
}

/// One thread's state. Its operands have one group.
class SparseSummer {
 public:
  SparseSummer(const Correlation& shape, const Operands<float>& operands, const Regions& regions)
      : shape_(shape),
        operands_(operands),
        regions_(regions),
        largest_(regions.largest()),
        row_stride_((largest_.columns.count + kSide - 1) * kSparseWidth),
        image_stride_((largest_.rows.count + kSide - 1) * row_stride_),
        regions_per_list_(
            std::clamp<int64_t>(kListedElements / (shape.sources * largest_.pixels()), 1, regions.count())),
        nonzeros_(regions_per_list_ * shape.sources * largest_.pixels()),
        tile_(largest_.images.count * image_stride_) {}

  /// Writes the gradient that a span of the regions gives those targets. False if something is not finite.
  bool sum(Span regions, Span targets) {
    const int64_t vector_size = shape_.sources * kTaps * kSparseWidth;
    // With one list each vector of targets is finished at once, and all can take turns in the same memory.
    const bool keeps_sums = regions.count > regions_per_list_;
    const Scratch<float> all_sums(vector_size * (keeps_sums ? ceil_div(targets.count, kSparseWidth) : 1));
    for (const Span listed : Spans(regions.count, regions_per_list_)) {
      list_nonzeros({regions.first + listed.first, listed.count});
      for (const Span lanes : Spans(targets.count, kSparseWidth)) {
        float* const sums = &all_sums[keeps_sums ? lanes.first / kSparseWidth * vector_size : 0];
        if (listed.first == 0) std::fill_n(sums, vector_size, 0.0F);
        const Nonzero* const* bounds = bounds_.data();
        for (int64_t i = listed.first; i < listed.end(); ++i) {
          if (!load_tile(regions_[regions.first + i], {targets.first + lanes.first, lanes.count})) return false;
          for (int64_t source = 0; source < shape_.sources; ++source, ++bounds)
            add_terms(bounds[0], bounds[1], tile_.data(), row_stride_, sums + (source * kTaps * kSparseWidth));
        }
        if (listed.end() < regions.count) continue;
        if (!all_finite(sums, vector_size)) return false;
        copy_images<float>({sums, {0, 1, kTaps * kSparseWidth, kSparseWidth}},
                           operands_.weight.from(0, targets.first + lanes.first, 0),
                           {1, lanes.count, shape_.sources, kTaps});
      }
    }
    return true;
  }

 private:
  void list_nonzeros(Span regions) {
    Nonzero* next = nonzeros_.data();
    bounds_.assign(1, next);
    for (int64_t i = regions.first; i < regions.end(); ++i) {
      const auto [images, rows, columns] = regions_[i];
      const int64_t step = operands_.source.strides.column;
      for (int64_t source = 0; source < shape_.sources; ++source) {
        for (int64_t line = 0; line < images.count * rows.count; ++line) {
          const int64_t image = line / rows.count;
          const int64_t row = line % rows.count;
          const float* const values =
              operands_.source.from(images.first + image, source, rows.first + row, columns.first).data;
          const int64_t start = (image * image_stride_) + (row * row_stride_);
          for (int64_t column = 0; column < columns.count; ++column) {
            // Each is written, and only a nonzero is kept, since a branch could not be predicted.
            const float value = values[column * step];
            *next = {value, static_cast<int32_t>(start + (column * kSparseWidth))};
            next += value != 0 ? 1 : 0;
          }
        }
        bounds_.push_back(next);
      }
    }
  }

  /// Copies the gradients that a region of the source meets, with zeros around the target. False if one is not finite,
  /// since the source's zeros would have to turn it into NaN.
  bool load_tile(const Region& region, Span targets) const {
    const int64_t top = region.rows.first - shape_.down.taps.back().offset;
    const int64_t left = region.columns.first - shape_.across.taps.back().offset;
    const Span rows = within({top, region.rows.count + kSide - 1}, {0, shape_.down.target_size});
    const Span columns = within({left, region.columns.count + kSide - 1}, {0, shape_.across.target_size});
    const int64_t size = region.images.count * image_stride_;
    std::fill_n(tile_.data(), size, 0.0F);
    if (rows.count == 0 || columns.count == 0) return true;
    const Images<float> tile{tile_.data(), {image_stride_, 1, row_stride_, kSparseWidth}};
    copy_images<float>(
        operands_.target.from(region.images.first, targets.first, top + rows.first, left + columns.first),
        tile.from(0, 0, rows.first, columns.first), {region.images.count, targets.count, rows.count, columns.count});
    return all_finite(tile_.data(), size);
  }

  const Correlation& shape_;
  const Operands<float>& operands_;
  const Regions& regions_;
  Region largest_;
  int64_t row_stride_;
  int64_t image_stride_;
  int64_t regions_per_list_;
  Scratch<Nonzero> nonzeros_;
  /// Where the nonzeros of each listed region and source start, and last where they end.
  std::vector<const Nonzero*> bounds_;
  /// The target's gradient around one region, with a vector of targets for each pixel.
  Scratch<float> tile_;
};

/// Whether some of the target's gradient meets padding alone, and so is in no tile.
bool has_wide_padding(const CorrelationAxis& axis) {
  return axis.taps.back().offset < 0 || axis.target_size + axis.taps.front().offset > axis.source_size;
}

}  // namespace

bool try_sparse_weight_gradient(const Correlation& shape, const Operands<float>& operands) {
  if (has_wide_padding(shape.down) || has_wide_padding(shape.across) || !is_sparse(shape, operands.source))
    return false;
  const Regions regions = regions_of_source(shape);
  const int64_t threads = shape.threads(kSparseWidth);
  const int64_t shares = std::clamp<int64_t>(shape.targets / kFewestSharedTargets, 1, threads);
  return try_sum_in_parts(
      shape, operands, regions.count(), shares, threads, [&](const Operands<float>& group, Span part, int64_t share) {
        return SparseSummer(shape, group, regions).sum(part, share_of(shape.targets, share, shares, kSparseWidth));
      });
}

}  // namespace wick::cpu::WICK_SIMD
