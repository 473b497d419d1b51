#include "kernels/cuda/copy.h"

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/create.h>

#include "kernels/cuda/device/map.cuh"
#include "kernels/cuda/kernels.h"
#include "kernels/cuda/runtime/transfer.h"

#include <optional>

namespace wick::gpu {
namespace {

struct Identity {
  template <class T>
  static __device__ T apply(T value) {
    return value;
  }
};

/// A copy whose two sides are contiguous along different loops. It passes through square tiles in shared memory, so
/// that a warp both reads and writes neighbouring elements.
template <class In>
struct Transposition {
  static constexpr int kSide = kWarp;

  /// Rows are contiguous in the output, and columns in the source.
  int64_t rows;
  int64_t columns;
  int64_t out_row_stride;
  int64_t source_column_stride;
  Divisor tiles_down;
  Divisor tiles_across;
  Positions<2> matrices;
  Operand<AnyDtype<typename In::Value>> out;
  Operand<In> source;
};

template <class In>
__global__ void __launch_bounds__(kBlock) transpose_kernel(const __grid_constant__ Transposition<In> t, int64_t tiles) {
  constexpr int kSide = Transposition<In>::kSide;
  // The spare column puts the elements of a column in different banks.
  __shared__ typename In::Value tile[kSide][kSide + 1];
  const unsigned lane = threadIdx.x % kSide;
  for (int64_t job = blockIdx.x; job < tiles; job += gridDim.x) {
    int64_t matrix = job;
    const int64_t left = t.tiles_across.divmod(matrix) * kSide;
    const int64_t top = t.tiles_down.divmod(matrix) * kSide;
    const Offsets<2> start = t.matrices[matrix];
    for (unsigned j = threadIdx.x / kSide; j < kSide && left + j < t.columns && top + lane < t.rows;
         j += kBlock / kSide) {
      tile[lane][j] = t.source.get(start[1] + ((left + j) * t.source_column_stride) + top + lane);
    }
    __syncthreads();
    for (unsigned i = threadIdx.x / kSide; i < kSide && top + i < t.rows && left + lane < t.columns;
         i += kBlock / kSide) {
      t.out.set(start[0] + ((top + i) * t.out_row_stride) + left + lane, tile[i][lane]);
    }
    __syncthreads();
  }
}

/// Copies through tiles if that suits the strides, and says whether it did.
template <class In>
bool transpose(const Tensor& out, const Tensor& source) {
  constexpr int kSide = Transposition<In>::kSide;
  Iteration loops(out, &source);
  const Dims& to = loops.operands[0].strides;
  const Dims& from = loops.operands[1].strides;
  const auto down = static_cast<size_t>(std::ranges::find(from, 1) - from.begin());
  if (to[0] != 1 || from[0] <= 1 || down == from.size() || from.size() > kMaxLoops) return false;
  const int64_t rows = std::exchange(loops.sizes[down], 1);
  const int64_t columns = std::exchange(loops.sizes[0], 1);
  if (std::min(rows, columns) < kSide / 2) return false;
  trace_algorithm("square tiles");
  const Transposition<In> plan{rows,
                               columns,
                               to[down],
                               from[0],
                               Divisor(ceil_div(rows, kSide)),
                               Divisor(ceil_div(columns, kSide)),
                               Positions<2>(loops),
                               Operand<AnyDtype<typename In::Value>>(out),
                               Operand<In>(source)};
  const int64_t tiles = ceil_div(rows, kSide) * ceil_div(columns, kSide) * plan.matrices.count();
  launch(transpose_kernel<In>, blocks_for(tiles), kBlock, plan, tiles);
  return true;
}

void copy_elements(const Tensor& out, const Tensor& source) {
  const bool bytes_match = source.is_cuda() && source.scalar_type() == out.scalar_type() &&
                           source.spec().same_layout(out.spec()) && out.spec().is_dense();
  if (bytes_match) {
    trace_algorithm("memcpy");
    if (out.data_ptr() == source.data_ptr()) return;
    return transfer(out.data_ptr(), out.device(), source.data_ptr(), source.device(), out.nbytes(), true);
  }
  visit_storage_types(source.scalar_type(), [&]<class In> {
    if (!transpose<In>(out, source)) map_elements<Identity, In, AnyDtype<typename In::Value>>(out, source);
  });
}

void copy_kernel(const Tensor& out, const Tensor& source, const TensorSpec& /*spec*/) { copy_elements(out, source); }

void fill_kernel(const Tensor& out, const TensorSpec& /*spec*/, Device /*device*/, const Scalar& value) {
  copy_elements(out, scalar_tensor(value, out.scalar_type()));
}

/// Several copies, each of which has a range of a kernel's blocks.
class CopyBatch {
 public:
  /// Whether a copy suits a batch. One that transposes is quicker through tiles.
  static bool suits(const TensorCopy& copy, const Iteration& loops) {
    return Reals<float>::has(copy.to.scalar_type()) && Reals<float>::has(copy.from.scalar_type()) &&
           loops.sizes.size() <= kMaxLoops && loops.operands[1].strides[0] <= 1;
  }

  void add(const TensorCopy& copy, const Iteration& loops) {
    if (count_ == kCapacity) flush();
    const Packs<2> packs(loops);
    const unsigned first_block = total_blocks();
    jobs_[count_++].emplace(Job{packs, Operand<Reals<float>>(copy.to), Operand<Reals<float>>(copy.from), first_block,
                                blocks_for(ceil_div(packs.count(), kBlock))});
  }

  /// Launches the copies so far, and forgets them.
  void flush();

  __device__ void run_block() const {
    int index = 0;
    while (blockIdx.x >= jobs_[index]->first_block + jobs_[index]->blocks) ++index;
    const Job& job = *jobs_[index];
    const int64_t first = (int64_t{blockIdx.x - job.first_block} * kBlock) + threadIdx.x;
    for (int64_t i = first; i < job.packs.count(); i += int64_t{job.blocks} * kBlock) {
      const Pack<2> pack = job.packs.at(i);
      const Lanes<float> values = job.from.load(pack[1]);
      job.to.store(pack[0], [&values](int lane) { return values[lane]; });
    }
  }

 private:
  struct Job {
    Packs<2> packs;
    Operand<Reals<float>> to;
    Operand<Reals<float>> from;
    unsigned first_block;
    unsigned blocks;
  };

  /// As many as fit in 4 KiB of arguments, beyond which a launch is slower.
  static constexpr int kCapacity = 10;

  unsigned total_blocks() const { return count_ == 0 ? 0 : jobs_[count_ - 1]->first_block + jobs_[count_ - 1]->blocks; }

  std::array<std::optional<Job>, kCapacity> jobs_;
  int count_ = 0;
};

__global__ void __launch_bounds__(kBlock) copy_batch_kernel(const __grid_constant__ CopyBatch batch) {
  batch.run_block();
}

void CopyBatch::flush() {
  if (count_ > 0) launch(copy_batch_kernel, total_blocks(), kBlock, *this);
  count_ = 0;
}

void cast_together_kernel(const Tensor& first_cast, const Tensor& second_cast, const Tensor& third_cast,
                          const Tensor& first, const Tensor& second, const Tensor& third, ScalarType /*dtype*/) {
  const std::array<TensorCopy, 3> copies{{{first_cast, first}, {second_cast, second}, {third_cast, third}}};
  copy_all({copies.data(), third.defined() ? size_t{3} : size_t{2}});
}

void cat_kernel(const Tensor& out, TensorList tensors, int64_t dim) {
  std::vector<TensorCopy> copies;
  int64_t start = 0;
  for (const Tensor& tensor : tensors) {
    copies.push_back({out.narrow(dim, start, tensor.size(dim)), tensor});
    start += tensor.size(dim);
  }
  copy_all(copies);
}

}  // namespace

void copy_all(ArrayRef<TensorCopy> copies) {
  CopyBatch batch;
  for (const TensorCopy& copy : copies) {
    if (copy.to.numel() == 0) continue;
    const Iteration loops(copy.to, &copy.from);
    if (CopyBatch::suits(copy, loops)) {
      batch.add(copy, loops);
    } else {
      copy_elements(copy.to, copy.from);
    }
  }
  batch.flush();
}

void register_copy_kernels() {
  set_kernel<copy_kernel>(ops::copy);
  set_kernel<fill_kernel>(ops::fill);
  set_kernel<cast_together_kernel>(ops::cast_together);
  set_kernel<cat_kernel>(ops::cat);
}

}  // namespace wick::gpu
