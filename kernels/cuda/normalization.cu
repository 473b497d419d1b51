#include <wick/dispatch/op.h>
#include <wick/ops/normalization.h>

#include "kernels/cuda/device/channels.cuh"
#include "kernels/cuda/kernels.h"

#include <cmath>

namespace wick::gpu {
namespace {

/// Sums the differences from a channel's first element, and their squares, in double. That gives an accurate variance
/// in one pass, however large the mean is compared with the standard deviation.
template <class T>
struct Statistics {
  using Value = T;
  using Total = Sums<double, 2>;
  static constexpr int kInputs = 1;

  /// The origin of the differences.
  __device__ double constants_of(int64_t channel) const {
    const T first = x.get(channel * channel_stride);
    return first * 0 == 0 ? first : 0;
  }

  __device__ static void add(Total& total, double origin, int count, const Lanes<T> (&inputs)[kInputs]) {
    for_each_lane(count, [&](int lane) {
      const double offset = inputs[0][lane] - origin;
      total = {{total.values[0] + offset, std::fma(offset, offset, total.values[1])}};
    });
  }

  __device__ void finish(int64_t channel, Total total) const {
    const double shift = total.values[0] / count;
    const double mean = constants_of(channel) + shift;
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
  int64_t channel_stride;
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
  using Value = T;
  static constexpr int kInputs = 1;

  struct Constants {
    T mean;
    T scale;
    T shift;
  };

  __device__ Constants constants_of(int64_t channel) const {
    return {means[channel], inverse_stds[channel] * weight[channel], bias[channel]};
  }

  __device__ static T apply(const Constants& channel, const Values<T, kInputs>& x) {
    return std::fma(x[0] - channel.mean, channel.scale, channel.shift);
  }

  const T* means;
  const T* inverse_stds;
  Vector<Reals<T>> weight;
  Vector<Reals<T>> bias;
};

template <class T>
void normalise(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& dense_input,
               const Tensor& weight, const Tensor& bias) {
  using F = Reals<T>;
  map_channels(result, {dense_input},
               Normalise<T>{mean.data_ptr<T>(), inverse_std.data_ptr<T>(), Vector<F>(weight, 1), Vector<F>(bias)});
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
    reduce_channels({dense}, Statistics<T>{Operand<F>(dense), dense.stride(1), mean.data_ptr<T>(),
                                           inverse_std.data_ptr<T>(), Vector<F>(running_mean), Vector<F>(running_var),
                                           static_cast<double>(count), momentum, eps});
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

/// What both passes of the backward operator read and write. Their inputs are dy and x.
template <class T>
struct BatchNormBackward {
  using Value = T;
  static constexpr int kInputs = 2;

  T* grad_weight;
  T* grad_bias;
  Vector<Reals<T>> weight;
  Vector<Reals<T>> means;
  Vector<Reals<T>> inverse_stds;
};

template <class T>
struct BatchNormParameterGradients : BatchNormBackward<T> {
  using Total = Sums<double, 2>;

  __device__ T constants_of(int64_t channel) const { return this->means[channel]; }

  __device__ static void add(Total& total, T mean, int count, const Lanes<T> (&inputs)[2]) {
    total.values[0] += sum_lanes<T>(count, [&](int lane) { return inputs[0][lane]; });
    total.values[1] += sum_lanes<T>(count, [&](int lane) { return inputs[0][lane] * (inputs[1][lane] - mean); });
  }

  __device__ void finish(int64_t channel, Total total) const {
    this->grad_bias[channel] = static_cast<T>(total.values[0]);
    this->grad_weight[channel] = static_cast<T>(total.values[1] * this->inverse_stds[channel]);
  }
};

/// dx = (dy - level - (x - mean) * slope) * scale, where `level` and `slope` are the gradient's terms that flow through
/// the batch's mean and variance.
template <class T>
struct BatchNormInputGradient : BatchNormBackward<T> {
  struct Constants {
    T mean;
    T level;
    T slope;
    T scale;
  };

  __device__ Constants constants_of(int64_t channel) const {
    const T inverse_std = this->inverse_stds[channel];
    return {this->means[channel], this->grad_bias[channel] / count, this->grad_weight[channel] * inverse_std / count,
            inverse_std * this->weight[channel]};
  }

  __device__ T apply(const Constants& channel, const Values<T, 2>& inputs) const {
    const T dy = inputs[0];
    return (training ? dy - std::fma(inputs[1] - channel.mean, channel.slope, channel.level) : dy) * channel.scale;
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
  const int64_t count = input.numel() / mean.numel();
  visit_widened(input.scalar_type(), [&]<class T> {
    using F = Reals<T>;
    const BatchNormBackward<T> operands{grad_weight.data_ptr<T>(), grad_bias.data_ptr<T>(), Vector<F>(weight, 1),
                                        Vector<F>(mean), Vector<F>(inverse_std)};
    reduce_channels({dy, x}, BatchNormParameterGradients<T>{operands});
    // Outside training x is not used, and reading dy again in its place costs no memory traffic.
    map_channels(grad_input, {dy, training ? x : dy},
                 BatchNormInputGradient<T>{operands, static_cast<T>(count), training});
  });
}

}  // namespace

void register_normalization_kernels() {
  set_kernel<training_kernel>(ops::batch_norm_training);
  set_kernel<inference_kernel>(ops::batch_norm_inference);
  set_kernel<batch_norm_backward_kernel>(ops::batch_norm_backward);
}

}  // namespace wick::gpu
