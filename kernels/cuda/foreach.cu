#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include "kernels/cuda/device/number.cuh"
#include "kernels/cuda/device/tensor_table.cuh"
#include "kernels/cuda/device/thread_group.cuh"
#include "kernels/cuda/kernels.h"
#include "kernels/cuda/runtime/bad_index.h"
#include "src/core/visit_dtype.h"

#include <functional>
#include <limits>

namespace wick::gpu {
namespace {

// Updates in place. Each maps an element, in the type that it is computed in, to its new value of type `T`.

struct FillEach {
  template <class T>
  __device__ T apply(Widened<T> /*x*/) const {
    return convert<T>(value);
  }

  double value;
};

struct ClampEach {
  template <class T>
  __device__ T apply(Widened<T> x) const {
    using V = Number<Widened<T>>;
    return convert<T>(minimum(maximum(V(x), V(min)), V(max)).value);
  }

  double min;
  double max;
};

struct MultiplyEach {
  template <class T>
  __device__ T apply(Widened<T> x) const {
    return convert<T>(x * static_cast<Widened<T>>(factor));
  }

  double factor;
};

struct UnscaleEach {
  template <class T>
  __device__ T apply(Widened<T> x) const {
    const T result = MultiplyEach{inv_scale}.apply<T>(x);
    // All threads that write here write the same value, so their order does not matter.
    if (!std::isfinite(convert<Widened<T>>(result))) *found_inf = true;
    return result;
  }

  double inv_scale;
  bool* found_inf;
};

/// The extra is the tensor's index in the list.
template <int kChunk>
using ListTable = TensorTable<1, kChunk, size_t>;

template <class T, class Update>
__device__ __forceinline__ void update_chunk(const ListTable<kUpdateChunk>& table, const Update& update) {
  const auto row = table.row_of_block();
  row.for_each_of_chunk([&](auto at) {
    auto elements = at.template load<T>(row.data[0]);
#pragma unroll
    for (T& element : elements.values) element = update.template apply<T>(convert<Widened<T>>(element));
    at.store(row.data[0], elements);
  });
}

template <class T, class Update>
__global__ void __launch_bounds__(kBlock)
    update_each_kernel(const __grid_constant__ ListTable<kUpdateChunk> table, const Update update) {
  update_chunk<T>(table, update);
}

template <class T>
__global__ void __launch_bounds__(kBlock)
    multiply_each_kernel(const __grid_constant__ ListTable<kUpdateChunk> table, const double* factor) {
  // Clipping leaves most steps' gradients as they are.
  if (*factor != 1) update_chunk<T>(table, MultiplyEach{*factor});
}

/// Gradients that follow from an index out of range are finite but wrong, and the host learns of that only after it has
/// queued the optimizer's step. So a report that is pending counts as an overflow, for which that step is skipped. See
/// Note [Bad indices].
template <class T>
__global__ void __launch_bounds__(kBlock) unscale_each_kernel(const __grid_constant__ ListTable<kUpdateChunk> table,
                                                              const UnscaleEach unscale, const BadIndex* report) {
  // The report is in host memory, so only one thread reads it.
  if (blockIdx.x == 0 && threadIdx.x == 0 && report->use != IndexUse::None) *unscale.found_inf = true;
  update_chunk<T>(table, unscale);
}

/// Calls `launch_on.operator()<T>(table)` for each batch, whose tensors are of type `T`.
template <class LaunchOn>
void for_each_update_table(TensorList tensors, const LaunchOn& launch_on) {
  for_each_batch({tensors}, FirstList::Written, [&](ScalarType dtype, std::span<const BatchEntry> entries) {
    const ListTable<kUpdateChunk> table(entries, std::identity());
    visit_floating(dtype, [&]<class T> { launch_on.template operator()<T>(table); });
  });
}

template <class Update>
void update_each(TensorList tensors, const Update& update) {
  for_each_update_table(tensors, [&]<class T>(const ListTable<kUpdateChunk>& table) {
    launch(update_each_kernel<T, Update>, table.chunks(), kBlock, table, update);
  });
}

void foreach_fill_kernel(TensorList tensors, double value) { update_each(tensors, FillEach{value}); }
void foreach_clamp_kernel(TensorList tensors, double min, double max) { update_each(tensors, ClampEach{min, max}); }

void foreach_mul_kernel(TensorList tensors, const Tensor& factor) {
  for_each_update_table(tensors, [&]<class T>(const ListTable<kUpdateChunk>& table) {
    launch(multiply_each_kernel<T>, table.chunks(), kBlock, table, factor.data_ptr<double>());
  });
}

void foreach_unscale_kernel(TensorList tensors, const Tensor& found_inf, double inv_scale) {
  const UnscaleEach unscale{inv_scale, found_inf.data_ptr<bool>()};
  const BadIndex* const report = bad_index_report();
  for_each_update_table(tensors, [&]<class T>(const ListTable<kUpdateChunk>& table) {
    launch(unscale_each_kernel<T>, table.chunks(), kBlock, table, unscale, report);
  });
}

// Norms. Each combines a term for every element, and finishes with a root.

struct SumOfTerms {
  static constexpr double kIdentity = 0;

  template <class V>
  static __device__ V combine(V a, V b) {
    return a + b;
  }
};

struct EuclideanNorm : SumOfTerms {
  template <class V>
  __device__ V term(V x) const {
    return x * x;
  }
  __device__ double root(double sum) const { return std::sqrt(sum); }
};

struct PowerNorm : SumOfTerms {
  template <class V>
  __device__ V term(V x) const {
    const auto power = static_cast<V>(p);
    if (power == 0) return x != 0 ? 1 : 0;
    return power == 1 ? std::fabs(x) : std::pow(std::fabs(x), power);
  }
  __device__ double root(double sum) const { return p == 0 || p == 1 ? sum : std::pow(sum, 1 / p); }

  double p;
};

/// The largest magnitude, or with a sign of -1 the smallest.
struct InfinityNorm {
  static constexpr double kIdentity = -std::numeric_limits<double>::infinity();

  template <class V>
  static __device__ V combine(V a, V b) {
    return maximum(Number<V>(a), Number<V>(b)).value;
  }
  template <class V>
  __device__ V term(V x) const {
    return static_cast<V>(sign) * std::fabs(x);
  }
  __device__ double root(double extreme) const { return sign * extreme; }

  double sign;
};

template <class Norm>
struct NormTotal {
  friend __device__ NormTotal merge(NormTotal a, NormTotal b) { return {Norm::combine(a.value, b.value)}; }

  double value;
};

template <class Norm>
__device__ double combine_over_block(double value) {
  return ThreadGroup{kBlock, 1}.all_reduce(NormTotal<Norm>{value}).value;
}

/// Sixteen vectors for each thread. That pays for combining the block's values, and is still few enough terms to sum
/// in float32.
constexpr int kNormChunk = 16 * kBlock * kLanes;

/// A tensor that has only one chunk gets its norm here.
template <class T, class Norm>
__global__ void __launch_bounds__(kBlock) chunk_norms_kernel(const __grid_constant__ ListTable<kNormChunk> table,
                                                             const Norm norm, double* totals, double* norms) {
  using Wide = Widened<T>;
  const auto row = table.row_of_block();
  auto total = static_cast<Wide>(Norm::kIdentity);
  row.for_each_of_chunk([&](auto at) {
    const auto elements = at.template load<T>(row.data[0]);
#pragma unroll
    for (const T element : elements.values) total = Norm::combine(total, norm.term(convert<Wide>(element)));
  });
  const double of_chunk = combine_over_block<Norm>(total);
  if (threadIdx.x != 0) return;
  totals[blockIdx.x] = of_chunk;
  if (row.chunks() == 1) norms[row.extra] = norm.root(of_chunk);
}

/// A block combines the totals of one tensor's chunks, always in the same order.
template <class Norm>
__global__ void __launch_bounds__(kBlock) tensor_norms_kernel(const __grid_constant__ ListTable<kNormChunk> table,
                                                              const Norm norm, const double* totals, double* norms) {
  const auto row = table[blockIdx.x];
  double total = Norm::kIdentity;
  for (int64_t i = threadIdx.x; i < row.chunks(); i += kBlock)
    total = Norm::combine(total, totals[row.first_chunk + i]);
  total = combine_over_block<Norm>(total);
  if (threadIdx.x == 0) norms[row.extra] = norm.root(total);
}

template <class Norm>
void norm_of_each(const Tensor& out, TensorList tensors, const Norm& norm) {
  for_each_batch({tensors}, FirstList::Read, [&](ScalarType dtype, std::span<const BatchEntry> entries) {
    const ListTable<kNormChunk> table(entries, std::identity());
    const Tensor scratch = out.new_empty({table.chunks()});
    auto* const totals = scratch.data_ptr<double>();
    auto* const norms = out.data_ptr<double>();
    visit_floating(dtype, [&]<class T> {
      launch(chunk_norms_kernel<T, Norm>, table.chunks(), kBlock, table, norm, totals, norms);
    });
    const auto count = static_cast<unsigned>(entries.size());
    if (table.chunks() > count) launch(tensor_norms_kernel<Norm>, count, kBlock, table, norm, totals, norms);
  });
}

void foreach_norm_kernel(const Tensor& out, TensorList tensors, double p) {
  if (p == 2) return norm_of_each(out, tensors, EuclideanNorm());
  if (std::isinf(p)) return norm_of_each(out, tensors, InfinityNorm{p > 0 ? 1.0 : -1.0});
  norm_of_each(out, tensors, PowerNorm{{}, p});
}

}  // namespace

void register_foreach_kernels() {
  set_kernel<foreach_fill_kernel>(ops::foreach_fill);
  set_kernel<foreach_clamp_kernel>(ops::foreach_clamp);
  set_kernel<foreach_mul_kernel>(ops::foreach_mul);
  set_kernel<foreach_unscale_kernel>(ops::foreach_unscale);
  set_kernel<foreach_norm_kernel>(ops::foreach_norm);
}

}  // namespace wick::gpu
