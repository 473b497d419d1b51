#include <wick/ops/histogram.h>

#include "kernels/cuda/device/launch.cuh"
#include "kernels/cuda/device/positions.cuh"
#include "kernels/cuda/kernels.h"

// The counts are integers, so the order of the atomic additions cannot change the result.

namespace wick::gpu {
namespace {

/// The 64-bit integer that `atomicAdd` takes.
using BinCount = unsigned long long;

/// With up to this many bins, each block counts in its shared memory first, where far fewer threads compete.
constexpr int kSharedBins = 2048;

template <class T>
struct Histogram {
  Packs<1> packs;
  Operand<Reals<T>> input;
  ops::HistogramBins<T> bins;
  BinCount* totals;
};

template <class T>
__global__ void __launch_bounds__(kBlock) count_in_bins_kernel(const __grid_constant__ Histogram<T> histogram) {
  __shared__ BinCount block_counts[kSharedBins];
  const auto thread = static_cast<int>(threadIdx.x);
  const int shared_bins = histogram.bins.count() <= kSharedBins ? static_cast<int>(histogram.bins.count()) : 0;
  for (int bin = thread; bin < shared_bins; bin += kBlock) block_counts[bin] = 0;
  __syncthreads();

  BinCount* const counts = shared_bins > 0 ? block_counts : histogram.totals;
  const int64_t threads = int64_t{gridDim.x} * kBlock;
  for (int64_t i = (int64_t{blockIdx.x} * kBlock) + thread; i < histogram.packs.count(); i += threads) {
    const Pack<1> pack = histogram.packs.at(i);
    const Lanes<T> values = histogram.input.load(pack[0]);
    for_each_lane(pack.count, [&](int lane) {
      if (histogram.bins.contains(values[lane])) atomicAdd(counts + histogram.bins.index_of(values[lane]), BinCount{1});
    });
  }
  __syncthreads();

  for (int bin = thread; bin < shared_bins; bin += kBlock) {
    if (block_counts[bin] > 0) atomicAdd(histogram.totals + bin, block_counts[bin]);
  }
}

void histc_kernel(const Tensor& out, const Tensor& self, int64_t bins, double low, double high) {
  const Tensor totals = self.new_zeros({bins}, kLong);
  if (self.numel() > 0) {
    const Packs<1> packs(Iteration(self, {}));
    visit_widened(self.scalar_type(), [&]<class T> {
      launch(
          count_in_bins_kernel<T>, blocks_for(ceil_div(packs.count(), kBlock)), kBlock,
          Histogram<T>{packs, Operand<Reals<T>>(self), {bins, low, high}, static_cast<BinCount*>(totals.data_ptr())});
    });
  }
  // The dispatcher has already bumped the version counter, and writing through data() does not bump it again.
  out.data().copy_(totals);
}

}  // namespace

void register_histogram_kernels() { set_kernel<histc_kernel>(ops::histc); }

}  // namespace wick::gpu
