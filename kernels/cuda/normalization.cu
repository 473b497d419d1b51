#include <wick/dispatch/op.h>
#include <wick/ops/normalization.h>

#include "kernels/cuda/device/reduce.cuh"
#include "kernels/cuda/kernels.h"

#include <cmath>

// A line is a channel. The tensors of the input's sizes are all made dense in one layout, so they share their offsets.

namespace wick::gpu {
namespace {

Lines<1> channels_of(const Tensor& dense) {
  Dims reduced(dense.sizes().size(), 1);
  reduced[1] = 0;
  return {dense, {}, reduced, Parts::Several};
}

/// Sums the differences from a channel's first element, and their squares, in double. That gives an accurate variance
/// in one pass, however large the mean is compared with the standard deviation.
template <class T>
struct Statistics {
  using Total = Sums<double, 2>;

  __device__ double origin_of(const Line<1>& line) const {
    const T first = x.get(line.start()[0]);
    return first * 0 == 0 ? first : 0;
  }

  __device__ Total total_of(const Line<1>& line, const Pack<1>& pack) const {
    const Lanes<T> values = x.load(pack[0]);
    const double origin = origin_of(line);
    Total total{};
    for_each_lane(pack.count, [&](int lane) {
      const double offset = values[lane] - origin;
      total = {{total.values[0] + offset, std::fma(offset, offset, total.values[1])}};
    });
    return total;
  }

  __device__ void finish(const Line<1>& line, Total total) const {
    const int64_t channel = line.index();
    const double shift = total.values[0] / count;
    const double mean = origin_of(line) + shift;
    const double variance = std::max((total.values[1] / count) - (shift * shift), 0.0);
    means[channel] = static_cast<T>(mean);
    // Without an eps, a constant channel normalises to zeros.
    inverse_stds[channel] = variance + eps == 0 ? 0 : static_cast<T>(1 / std::sqrt(variance + eps));
    track(running_mean, channel, mean);
    track(running_var, channel, variance * count / (count - 1));
  }

  __device__ void track(const Vector<Reals<T>>& running, int64_t channel, double batch) const {
    if (running.has_memory())
      running.set(channel, static_cast<T>((momentum * batch) + ((1 - momentum) * running[channel])));
  }

  Operand<Reals<T>> x;
  T* means;
  T* inverse_stds;
  Vector<Reals<T>> running_mean;
  Vector<Reals<T>> running_var;
  double count;
  double momentum;
  double eps;
};

template <class T>
struct RunningStatistics {
  __device__ void operator()(int64_t channel) const {
    means[channel] = running_mean[channel];
    inverse_stds[channel] = 1 / std::sqrt(running_var[channel] + eps);
  }

  T* means;
  T* inverse_stds;
  Vector<Reals<T>> running_mean;
  Vector<Reals<T>> running_var;
  T eps;
};

template <class T>
struct Normalise {
  __device__ void operator()(const Line<1>& line) const {
    if (!line.exists()) return;
    const T mean = means[line.index()];
    const T scale = inverse_stds[line.index()] * weight[line.index()];
    const T shift = bias[line.index()];
    line.for_each_pack([&](const Pack<1>& pack) {
      const Lanes<T> values = x.load(pack[0]);
      y.store(pack[0], [&](int lane) { return std::fma(values[lane] - mean, scale, shift); });
    });
  }

  Operand<Reals<T>> y;
  Operand<Reals<T>> x;
  const T* means;
  const T* inverse_stds;
  Vector<Reals<T>> weight;
  Vector<Reals<T>> bias;
};

template <class T>
void normalise(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& dense_input,
               const Tensor& weight, const Tensor& bias) {
  using F = Reals<T>;
  for_each_line(channels_of(result), Normalise<T>{Operand<F>(result), Operand<F>(dense_input), mean.data_ptr<T>(),
                                                  inverse_std.data_ptr<T>(), Vector<F>(weight, 1), Vector<F>(bias)});
}

void training_kernel(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& input,
                     const Tensor& weight, const Tensor& bias, const Tensor& running_mean, const Tensor& running_var,
                     double momentum, double eps) {
  if (input.numel() == 0) {
    mean.zero_();
    inverse_std.zero_();
    return;
  }
  const Tensor dense = input.contiguous(input.suggest_memory_format());
  const int64_t count = input.numel() / mean.numel();
  visit_widened(input.scalar_type(), [&]<class T> {
    using F = Reals<T>;
    reduce(channels_of(result),
           Statistics<T>{Operand<F>(dense), mean.data_ptr<T>(), inverse_std.data_ptr<T>(), Vector<F>(running_mean),
                         Vector<F>(running_var), static_cast<double>(count), momentum, eps});
    normalise<T>(result, mean, inverse_std, dense, weight, bias);
  });
}

void inference_kernel(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& input,
                      const Tensor& weight, const Tensor& bias, const Tensor& running_mean, const Tensor& running_var,
                      double eps) {
  visit_widened(input.scalar_type(), [&]<class T> {
    using F = Reals<T>;
    for_each_index(mean.numel(),
                   RunningStatistics<T>{mean.data_ptr<T>(), inverse_std.data_ptr<T>(), Vector<F>(running_mean),
                                        Vector<F>(running_var), static_cast<T>(eps)});
    if (input.numel() == 0) return;
    normalise<T>(result, mean, inverse_std, input.contiguous(input.suggest_memory_format()), weight, bias);
  });
}

/// What both passes of the backward operator read and write.
template <class T>
struct BatchNormBackward {
  Operand<Reals<T>> dx;
  T* grad_weight;
  T* grad_bias;
  Operand<Reals<T>> dy;
  Operand<Reals<T>> x;
  Vector<Reals<T>> weight;
  Vector<Reals<T>> means;
  Vector<Reals<T>> inverse_stds;
};

template <class T>
struct BatchNormParameterGradients : BatchNormBackward<T> {
  using Total = Sums<double, 2>;

  __device__ Total total_of(const Line<1>& line, const Pack<1>& pack) const {
    const Lanes<T> grads = this->dy.load(pack[0]);
    const Lanes<T> values = this->x.load(pack[0]);
    const T mean = this->means[line.index()];
    return {{sum_lanes<T>(pack.count, [&](int lane) { return grads[lane]; }),
             sum_lanes<T>(pack.count, [&](int lane) { return grads[lane] * (values[lane] - mean); })}};
  }

  __device__ void finish(const Line<1>& line, Total total) const {
    this->grad_bias[line.index()] = static_cast<T>(total.values[0]);
    this->grad_weight[line.index()] = static_cast<T>(total.values[1] * this->inverse_stds[line.index()]);
  }
};

/// dx = (dy - level - (x - mean) * slope) * scale, where `level` and `slope` are the gradient's terms that flow through
/// the batch's mean and variance.
template <class T>
struct BatchNormInputGradient : BatchNormBackward<T> {
  __device__ void operator()(const Line<1>& line) const {
    if (!line.exists()) return;
    const int64_t channel = line.index();
    const T mean = this->means[channel];
    const T level = this->grad_bias[channel] / count;
    const T slope = this->grad_weight[channel] * this->inverse_stds[channel] / count;
    const T scale = this->inverse_stds[channel] * this->weight[channel];
    line.for_each_pack([&](const Pack<1>& pack) {
      const Lanes<T> grads = this->dy.load(pack[0]);
      const Lanes<T> values = training ? this->x.load(pack[0]) : Lanes<T>{};
      this->dx.store(pack[0], [&](int lane) {
        return (training ? grads[lane] - std::fma(values[lane] - mean, slope, level) : grads[lane]) * scale;
      });
    });
  }

  T count;
  bool training;
};

void batch_norm_backward_kernel(const Tensor& grad_input, const Tensor& grad_weight, const Tensor& grad_bias,
                                const Tensor& grad_output, const Tensor& input, const Tensor& weight,
                                const Tensor& mean, const Tensor& inverse_std, bool training) {
  if (input.numel() == 0) {
    grad_weight.zero_();
    grad_bias.zero_();
    return;
  }
  const Tensor dy = grad_output.contiguous(input.suggest_memory_format());
  const Tensor x = input.contiguous(input.suggest_memory_format());
  const Lines<1> channels = channels_of(grad_input);
  const int64_t count = input.numel() / mean.numel();
  visit_widened(input.scalar_type(), [&]<class T> {
    using F = Reals<T>;
    const BatchNormBackward<T> operands{
        Operand<F>(grad_input), grad_weight.data_ptr<T>(), grad_bias.data_ptr<T>(), Operand<F>(dy),
        Operand<F>(x),          Vector<F>(weight, 1),      Vector<F>(mean),         Vector<F>(inverse_std)};
    reduce(channels, BatchNormParameterGradients<T>{operands});
    for_each_line(channels, BatchNormInputGradient<T>{operands, static_cast<T>(count), training});
  });
}

}  // namespace

void register_normalization_kernels() {
  set_kernel<training_kernel>(ops::batch_norm_training);
  set_kernel<inference_kernel>(ops::batch_norm_inference);
  set_kernel<batch_norm_backward_kernel>(ops::batch_norm_backward);
}

}  // namespace wick::gpu
