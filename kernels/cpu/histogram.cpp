#include <wick/ops/histogram.h>

#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>

#include "kernels/cpu/tiles.h"
#include "kernels/cpu/work.h"
#include "src/core/visit_dtype.h"

#include <algorithm>

namespace wick::cpu {
namespace {

template <class T>
void count_tile(const Tile& tile, const ops::HistogramBins<Widened<T>> bins, int64_t* counts) {
  const Block& block = tile.blocks[0];
  for (int64_t row = 0; row < tile.rows; ++row) {
    const auto* elements = reinterpret_cast<const T*>(block.row(row));
    for (int64_t column = 0; column < tile.columns; ++column) {
      const Widened<T> value = elements[column * block.column_stride];
      if (bins.contains(value)) ++counts[bins.index_of(value)];
    }
  }
}

void histc_kernel(const Tensor& out, const Tensor& self, int64_t bins, double low, double high) {
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  const Tensor result = out.data();
  if (self.numel() == 0) {
    result.zero_();
    return;
  }
  const Iteration iteration(self, {});
  const Tiling tiling(iteration);
  // Each thread counts in a row of its own. The rows are padded, so that no two threads write to one cache line.
  constexpr int64_t kPadding = 16;
  const int64_t parts = std::clamp<int64_t>(self.numel() / std::max(kElementGrain, bins), 1, get_num_threads());
  const Tensor rows = self.new_zeros({parts, bins + kPadding}, kLong);
  auto* const counts = rows.data_ptr<int64_t>();
  visit_floating(self.scalar_type(), [&]<class T> {
    parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
      for (int64_t part = first; part < last; ++part) {
        const Span tiles = share_of(tiling.count(), part, parts, 1);
        tiling.for_each(tiles.first, tiles.end(), [&](const Tile& tile) {
          count_tile<T>(tile, {bins, low, high}, counts + (part * (bins + kPadding)));
        });
      }
    });
  });
  result.copy_(rows.narrow(1, 0, bins).sum(0));
}

}  // namespace

void register_histogram_kernels() { ops::histc.set_kernel(kCPU, histc_kernel); }

}  // namespace wick::cpu
