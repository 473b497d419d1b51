#include "kernels/cuda/device/reduce.cuh"

#include <wick/dispatch/op.h>
#include <wick/ops/reduce.h>
#include <wick/ops/statistics.h>

#include "kernels/common/variance.h"
#include "kernels/cuda/kernels.h"
#include "src/common/reduction.h"

namespace wick::gpu {
namespace {

/// An input, and its lines beside the elements of a contiguous result.
class Reduction {
 public:
  Reduction(const Tensor& self, IntArrayRef dims) : input_(self), reduced_(reduced_flags(self.sizes().size(), dims)) {
    if (self.sizes().size() > kMaxLoops) flatten();
  }

  const Tensor& input() const { return input_; }

  Lines<2> lines(const Tensor& result) const {
    Dims sizes = input_.sizes();
    for (size_t dim = 0; dim < sizes.size(); ++dim) {
      if (reduced_[dim] != 0) sizes[dim] = 1;
    }
    const Tensor kept = result.view(sizes);
    return {input_, &kept, reduced_, Parts::Several};
  }

 private:
  /// Makes the input a matrix with a line in each row.
  void flatten() {
    Dims order;
    Dims sizes{1, 1};
    for (const int64_t flag : {0, 1}) {
      for (int64_t dim = 0; dim < input_.dim(); ++dim) {
        if (reduced_[dim] != flag) continue;
        order.push_back(dim);
        sizes[flag] *= input_.size(dim);
      }
    }
    input_ = input_.permute(order).reshape(sizes);
    reduced_ = {0, 1};
  }

  Tensor input_;
  Dims reduced_;
};

template <class F>
struct Sum {
  using T = typename F::Value;
  static constexpr bool kIsReal = std::is_floating_point_v<T>;
  using Total = Sums<std::conditional_t<kIsReal, double, uint64_t>>;

  __device__ Total total_of(const Line<2>& /*line*/, const Pack<2>& pack) const {
    const Lanes<T> terms = input.load(pack[0]);
    return {{sum_lanes<std::conditional_t<kIsReal, T, uint64_t>>(pack.count, [&](int lane) { return terms[lane]; })}};
  }

  __device__ void finish(const Line<2>& line, Total total) const {
    if constexpr (kIsReal) total.values[0] /= divisor;
    out.set(line.start()[1], static_cast<T>(total.values[0]));
  }

  Operand<F> input;
  Operand<F> out;
  double divisor;
};

template <class F, bool kLargest>
struct Extreme {
  using Total = ArgExtreme<typename F::Value, kLargest>;

  __device__ Total total_of(const Line<2>& /*line*/, const Pack<2>& pack) const {
    const auto terms = input.load(pack[0]);
    Total best{terms[0], pack.first};
    for_each_lane(pack.count, [&](int lane) {
      const Total next{terms[lane], pack.first + lane};
      if (next.beats(best)) best = next;
    });
    return best;
  }

  __device__ void finish(const Line<2>& line, Total best) const {
    if (values.has_memory()) values.set(line.start()[1], best.value);
    if (indices != nullptr) indices[line.start()[1]] = best.index;
  }

  Operand<F> input;
  Operand<F> values;
  int64_t* indices;
};

void divide_sum(const Tensor& out, const Tensor& self, IntArrayRef dims, int64_t divisor) {
  visit_storage_types(out.scalar_type(), [&]<class F> {
    const Reduction reduction(F::accept(summands(self, out.scalar_type())), dims);
    reduce(reduction.lines(out), Sum<F>{Operand<F>(reduction.input()), Operand<F>(out), static_cast<double>(divisor)});
  });
}

/// Either result may be undefined. The indices mean something only if one dimension is reduced.
template <bool kLargest>
void select_best(const Tensor& values, const Tensor& indices, const Tensor& self, IntArrayRef dims) {
  const Reduction reduction(self, dims);
  visit_storage_types(self.scalar_type(), [&]<class F> {
    reduce(reduction.lines(values.defined() ? values : indices),
           Extreme<F, kLargest>{Operand<F>(reduction.input()), Operand<F>(values),
                                indices.defined() ? indices.data_ptr<int64_t>() : nullptr});
  });
}

void sum_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/, ScalarType /*dtype*/) {
  divide_sum(out, self, dims, 1);
}

void nansum_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/, ScalarType /*dtype*/) {
  divide_sum(out, self.masked_fill(self.isnan(), 0), dims, 1);
}

void mean_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/, ScalarType /*dtype*/) {
  divide_sum(out, self, dims, term_count(self.sizes(), dims));
}

template <bool kLargest>
void extreme_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/) {
  select_best<kLargest>(out, {}, self, dims);
}

template <bool kAny>
void truth_kernel(const Tensor& out, const Tensor& self, IntArrayRef dims, bool /*keepdim*/) {
  if (self.numel() == 0) {
    out.data().fill_(!kAny);
  } else {
    select_best<kAny>(out, {}, self.to(kBool), dims);
  }
}

template <bool kLargest>
void select_kernel(const Tensor& values, const Tensor& indices, const Tensor& self, int64_t dim, bool /*keepdim*/) {
  select_best<kLargest>(values, indices, self, dim);
}

template <bool kLargest>
void locate_kernel(const Tensor& indices, const Tensor& self, int64_t dim, bool /*keepdim*/) {
  select_best<kLargest>({}, indices, self, dim);
}

}  // namespace

void register_reduce_kernels() {
  set_kernel<sum_kernel>(ops::sum);
  set_kernel<nansum_kernel>(ops::nansum);
  set_kernel<mean_kernel>(ops::mean);
  set_kernel<var_kernel>(ops::var);
  set_kernel<extreme_kernel<true>>(ops::amax);
  set_kernel<extreme_kernel<false>>(ops::amin);
  set_kernel<truth_kernel<true>>(ops::any);
  set_kernel<truth_kernel<false>>(ops::all);
  set_kernel<select_kernel<true>>(ops::max_dim);
  set_kernel<select_kernel<false>>(ops::min_dim);
  set_kernel<locate_kernel<true>>(ops::argmax);
  set_kernel<locate_kernel<false>>(ops::argmin);
}

}  // namespace wick::gpu
