#pragma once

#include <wick/core/parallel.h>
#include <wick/dispatch/operator.h>

#include <numeric>
#include <vector>

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/sweep.h"

// Passes over the channels of a dense [N, C, ...] tensor in either memory format. A kernel is written once, against the
// members that `ChannelPlanes` and `ChannelColumns` share:
//
//   first, last       the channels that the group covers
//   ahead             how far ahead of the lanes to prefetch
//   spread(values)    an array with a value for each channel, in the form that `Lanes::pick` takes
//   sum(sums, a, b)   sets each channel's entry in `sums` to the sums of a(lanes) and b(lanes)
//   for_each(body)    calls body(lanes) on every vector

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {

using SumPair = std::array<double, 2>;

// The processor's own prefetcher stops at the end of a page, and cannot follow a channel from image to image.
inline constexpr int64_t kPrefetchDistance = 1024;

/// The tensor as a contiguous [outer, channels, inner].
struct ChannelLayout {
  ChannelLayout(const Tensor& tensor, MemoryFormat format)
      : channels(tensor.size(1)),
        count(tensor.numel() / channels),
        outer(format == MemoryFormat::Contiguous ? tensor.size(0) : count),
        inner(count / outer) {}

  /// The elements that are read in about the time that it takes to wake a thread.
  static constexpr int64_t kGrain = 16384;

  int64_t channels;
  /// The elements in each channel.
  int64_t count;
  int64_t outer;
  int64_t inner;
};

/// Calls `body(part, grid)` on nearly equal shares of a grid's rows, each on a thread.
template <class Body>
void for_each_share(const Grid& grid, int64_t parts, const Body& body) {
  parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
    for (int64_t part = first; part < last; ++part) {
      const int64_t top = grid.rows * part / parts;
      body(part,
           Grid{(grid.rows * (part + 1) / parts) - top, grid.columns, grid.stride, grid.offset + (top * grid.stride)});
    }
  });
}

inline int64_t share_count(const Grid& grid, int64_t threads) {
  return std::max<int64_t>(std::min({grid.rows * grid.columns / ChannelLayout::kGrain, grid.rows, threads}), 1);
}

/// A single channel, which is small enough for later passes to find it in the cache.
template <class T>
class ChannelPlanes {
 public:
  ChannelPlanes(const ChannelLayout& layout, int64_t channel, int64_t threads)
      : first(channel),
        last(channel + 1),
        ahead(layout.inner > kPrefetchDistance
                  ? kPrefetchDistance
                  : layout.channels * layout.inner * ceil_div(kPrefetchDistance / 2, layout.inner)),
        grid_{layout.outer, layout.inner, layout.channels * layout.inner, channel * layout.inner},
        parts_(share_count(grid_, threads)) {}

  T spread(const T* values) const { return values[first]; }

  template <class A, class B>
  void sum(SumPair* sums, A a, B b) const {
    std::vector<SumPair> others(parts_ - 1);
    for_each_share(grid_, parts_, [&](int64_t part, const Grid& share) {
      (part == 0 ? sums[first] : others[part - 1]) = sum_grid<T>(share, a, b);
    });
    for (const SumPair& other : others) sums[first] = {sums[first][0] + other[0], sums[first][1] + other[1]};
  }

  template <class Body>
  void for_each(Body body) const {
    for_each_share(grid_, parts_, [&](int64_t /*part*/, const Grid& share) { for_each_vector<T>(share, body); });
  }

  int64_t first;
  int64_t last;
  int64_t ahead;

 private:
  Grid grid_;
  int64_t parts_;
};

/// Every channel, as rows in which each column belongs to one channel.
template <class T>
class ChannelColumns {
 public:
  explicit ChannelColumns(const ChannelLayout& layout) : last(layout.channels), inner_(layout.inner) {
    // Narrow rows are laid end to end until they fill whole vectors, and enough of them to be worth a loop.
    constexpr int64_t kWideEnough = 8 * kLanes<T>;
    const int64_t period = layout.channels * layout.inner;
    int64_t fold = period < kWideEnough ? kLanes<T> / std::gcd(period, kLanes<T>) : 1;
    fold = std::min(fold * ceil_div(kWideEnough, fold * period), layout.outer);
    const int64_t width = fold * period;
    grid_ = {layout.outer / fold, width, width};
    leftover_ = {1, layout.outer % fold * period, 0, grid_.rows * width};
    parts_ = share_count(grid_, get_num_threads());
  }

  const T* spread(const T* values) {
    if (grid_.columns == last) return values;
    T* spread = spreads_.emplace_back(grid_.columns).data();
    for_each_column([=](int64_t column, int64_t channel) { spread[column] = values[channel]; });
    return spread;
  }

  template <class A, class B>
  void sum(SumPair* sums, A a, B b) const {
    // Whole vectors, and no cache line that two threads write to.
    const int64_t padded = round_up(grid_.columns, 16);
    const Scratch<double> totals(parts_ * 2 * padded);
    for_each_share(grid_, parts_, [&](int64_t part, const Grid& share) {
      double* own = &totals[part * 2 * padded];
      std::fill_n(own, 2 * padded, 0);
      with_leftover(part, share, [&](const Grid& grid) { sum_columns<T>(grid, {own, own + padded}, a, b); });
    });
    std::fill_n(sums, last, SumPair{});
    for (int64_t part = 0; part < parts_; ++part) {
      const double* own = &totals[part * 2 * padded];
      for_each_column([=](int64_t column, int64_t channel) {
        sums[channel] = {sums[channel][0] + own[column], sums[channel][1] + own[padded + column]};
      });
    }
  }

  template <class Body>
  void for_each(Body body) const {
    for_each_share(grid_, parts_, [&](int64_t part, const Grid& share) {
      with_leftover(part, share, [&](const Grid& grid) { for_each_vector<T>(grid, body); });
    });
  }

  int64_t first = 0;
  int64_t last;
  int64_t ahead = kPrefetchDistance;

 private:
  template <class Visit>
  void with_leftover(int64_t part, const Grid& share, const Visit& visit) const {
    for (int pass = part + 1 == parts_ ? 2 : 1; pass > 0; --pass) visit(pass == 1 ? share : leftover_);
  }

  template <class Visit>
  void for_each_column(const Visit& visit) const {
    for (int64_t start = 0; start < grid_.columns; start += last * inner_) {
      for (int64_t i = 0; i < inner_; ++i) {
        for (int64_t channel = 0; channel < last; ++channel) visit(start + (channel * inner_) + i, channel);
      }
    }
  }

  int64_t inner_;
  Grid grid_{};
  Grid leftover_{};
  int64_t parts_;
  std::vector<Scratch<T>> spreads_;
};

/// Calls `body(group)` on groups that cover the channels, perhaps on several threads.
template <class T, class Body>
void for_each_channel_group(const ChannelLayout& layout, const Body& body) {
  // A plane of less than a cache line wastes most of each vector and each fetch.
  constexpr int64_t kSmallestPlane = 16;
  trace_algorithm(layout.inner < kSmallestPlane ? "columns" : "planes");
  if (layout.inner < kSmallestPlane) return body(ChannelColumns<T>(layout));
  const int64_t threads = get_num_threads();
  const bool enough_channels = layout.channels % threads == 0 || layout.channels >= std::min(4 * threads, layout.outer);
  const int64_t grain = enough_channels ? ceil_div(ChannelLayout::kGrain, layout.count) : layout.channels;
  parallel_for(0, layout.channels, grain, [&](int64_t first, int64_t last) {
    for (int64_t channel = first; channel < last; ++channel) {
      body(ChannelPlanes<T>(layout, channel, enough_channels ? 1 : threads));
    }
  });
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
