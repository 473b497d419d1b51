#include <wick/dispatch/op.h>
#include <wick/ops/normalization.h>

#include "kernels/cuda/device/reduce.cuh"
#include "kernels/cuda/device/totals.cuh"
#include "kernels/cuda/kernels.h"
#include "src/common/reduction.h"

#include <cmath>

// The tensors of the input's sizes are made contiguous, so they share their offsets.

namespace wick::gpu {
namespace {

Lines<1> rows_of(const Tensor& dense) { return {dense, {}, reduced_flags(dense.sizes().size(), -1), Parts::One}; }

/// Subtracts a float64 mean as the sum of two `T`, so that no accuracy is lost when the mean is much larger than the
/// standard deviation.
template <class T>
__device__ T normalised(T x, double mean, T inverse_std) {
  const auto high = static_cast<T>(mean);
  return (x - high - static_cast<T>(mean - high)) * inverse_std;
}

/// A parameter's value for one lane of a pack, or 0 beyond the pack.
template <class T>
__device__ T at_lane(const Vector<Reals<T>>& parameter, const Pack<1>& pack, int lane) {
  return lane < pack.count ? parameter[pack.first + lane] : 0;
}

template <class T>
struct Forward {
  __device__ void operator()(const Line<1>& line) const {
    // Summing the differences from the first element, and their squares, in double gives an accurate variance in one
    // pass.
    const double origin = centres ? x.get(line.start()[0]) : 0;
    const auto totals = line.fold<Sums<double, 2>>([&](const Pack<1>& pack) {
      const Lanes<T> values = x.load(pack[0]);
      const auto offset = [&](int lane) { return values[lane] - origin; };
      return Sums<double, 2>{{sum_lanes<double>(pack.count, offset),
                              sum_lanes<double>(pack.count, [&](int lane) { return offset(lane) * offset(lane); })}};
    });
    const double shift = centres ? totals.values[0] / count : 0;
    const double mean = origin + shift;
    const auto inverse_std =
        static_cast<T>(1 / std::sqrt(std::max((totals.values[1] / count) - (shift * shift), 0.0) + eps));
    if (line.is_leader()) {
      means[line.index()] = mean;
      inverse_stds[line.index()] = inverse_std;
    }
    line.for_each_pack([&](const Pack<1>& pack) {
      const Lanes<T> values = x.load(pack[0]);
      y.store(pack[0], [&](int lane) {
        return std::fma(normalised(values[lane], mean, inverse_std), at_lane<T>(weight, pack, lane),
                        at_lane<T>(bias, pack, lane));
      });
    });
  }

  Operand<Reals<T>> y;
  double* means;
  T* inverse_stds;
  Operand<Reals<T>> x;
  Vector<Reals<T>> weight;
  Vector<Reals<T>> bias;
  double count;
  double eps;
  bool centres;
};

void forward_kernel(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& input,
                    const Tensor& weight, const Tensor& bias, double eps, bool centres) {
  if (input.numel() == 0) {
    mean.zero_();
    inverse_std.zero_();
    return;
  }
  const Tensor x = input.contiguous();
  visit_widened(input.scalar_type(), [&]<class T> {
    using F = Reals<T>;
    for_each_line(rows_of(result),
                  Forward<T>{Operand<F>(result), mean.data_ptr<double>(), inverse_std.data_ptr<T>(), Operand<F>(x),
                             Vector<F>(weight, 1), Vector<F>(bias), static_cast<double>(input.size(-1)), eps, centres});
  });
}

/// What both passes of the backward operator read.
template <class T>
struct LayerNormBackward {
  Operand<Reals<T>> dy;
  Operand<Reals<T>> x;
  const double* means;
  Operand<Reals<T>> inverse_stds;
};

template <class T>
struct LayerNormInputGradient : LayerNormBackward<T> {
  __device__ void operator()(const Line<1>& line) const {
    const int64_t row = line.exists() ? line.index() : 0;
    const double mean = this->means[row];
    const T scale = this->inverse_stds.get(row);
    const auto units = [&](const Pack<1>& pack) {
      return [&, values = this->x.load(pack[0])](int lane) { return normalised(values[lane], mean, scale); };
    };
    const auto weighted = [&](const Pack<1>& pack) {
      return [&, grads = this->dy.load(pack[0])](int lane) { return grads[lane] * at_lane<T>(weight, pack, lane); };
    };
    const auto totals = line.fold<Sums<double, 2>>([&](const Pack<1>& pack) {
      const auto unit = units(pack);
      const auto grad = weighted(pack);
      return Sums<double, 2>{{sum_lanes<T>(pack.count, grad),
                              sum_lanes<T>(pack.count, [&](int lane) { return grad(lane) * unit(lane); })}};
    });
    const T level = centres ? static_cast<T>(totals.values[0] / count) : 0;
    const auto slope = static_cast<T>(totals.values[1] / count);
    line.for_each_pack([&](const Pack<1>& pack) {
      const auto unit = units(pack);
      const auto grad = weighted(pack);
      dx.store(pack[0], [&](int lane) { return (grad(lane) - std::fma(unit(lane), slope, level)) * scale; });
    });
  }

  Operand<Reals<T>> dx;
  Vector<Reals<T>> weight;
  double count;
  bool centres;
};

/// A line is a column of a matrix, so a pack's first lane is a row's number.
template <class T>
struct LayerNormParameterGradients : LayerNormBackward<T> {
  using Total = Sums<double, 2>;

  __device__ Total total_of(const Line<1>& /*line*/, const Pack<1>& pack) const {
    const Lanes<T> grads = this->dy.load(pack[0]);
    const Lanes<T> values = this->x.load(pack[0]);
    const auto product = [&](int lane) {
      return grads[lane] *
             normalised(values[lane], this->means[pack.first + lane], this->inverse_stds.get(pack.first + lane));
    };
    return {{sum_lanes<T>(pack.count, product), sum_lanes<T>(pack.count, [&](int lane) { return grads[lane]; })}};
  }

  __device__ void finish(const Line<1>& line, Total total) const {
    grad_weight[line.index()] = static_cast<T>(total.values[0]);
    grad_bias[line.index()] = static_cast<T>(total.values[1]);
  }

  T* grad_weight;
  T* grad_bias;
};

void layer_norm_backward_kernel(const Tensor& grad_input, const Tensor& grad_weight, const Tensor& grad_bias,
                                const Tensor& grad_output, const Tensor& input, const Tensor& weight,
                                const Tensor& mean, const Tensor& inverse_std, bool centres) {
  if (input.numel() == 0) {
    grad_weight.zero_();
    grad_bias.zero_();
    return;
  }
  const Tensor dy = grad_output.contiguous();
  const Tensor x = input.contiguous().view({-1, input.size(-1)});
  const Tensor means = mean.contiguous();
  const Tensor inverse_stds = inverse_std.contiguous();
  visit_widened(input.scalar_type(), [&]<class T> {
    using F = Reals<T>;
    const LayerNormBackward<T> operands{Operand<F>(dy), Operand<F>(x), means.data_ptr<double>(),
                                        Operand<F>(inverse_stds)};
    for_each_line(rows_of(x), LayerNormInputGradient<T>{operands, Operand<F>(grad_input), Vector<F>(weight, 1),
                                                        static_cast<double>(x.size(1)), centres});
    reduce(Lines<1>(x, {}, {1, 0}, Parts::Several),
           LayerNormParameterGradients<T>{operands, grad_weight.data_ptr<T>(), grad_bias.data_ptr<T>()});
  });
}

}  // namespace

void register_layer_norm_kernels() {
  set_kernel<forward_kernel>(ops::layer_norm);
  set_kernel<layer_norm_backward_kernel>(ops::layer_norm_backward);
}

}  // namespace wick::gpu
