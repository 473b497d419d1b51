#include <wick/dispatch/op.h>
#include <wick/ops/normalization.h>

#include <cmath>

#include "kernels/common/dense_operands.h"
#include "kernels/cpu/simd/channel_sweep.h"
#include "kernels/cpu/simd/fused/kernels.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// Sets the mean and the biased variance of each channel in a group.
///
/// One pass gives the variance as the mean square minus the squared mean. That loses digits if the mean is large
/// compared with the standard deviation, and then a second pass sums the deviations from the mean that the first one
/// found.
template <class T, class Group>
void measure(Group& group, const T* x, int64_t count, SumPair* sums, T* mean, double* variance) {
  // It costs the variance about three bits.
  constexpr double kLargestSquaredOffset = 8;
  std::fill(mean + group.first, mean + group.last, 0);
  bool accurate = false;
  for (int pass = 0; pass < 2 && !accurate; ++pass) {
    const auto offset = [x, origin = group.spread(mean)](auto lanes) { return lanes.load(x) - lanes.pick(origin); };
    group.sum(sums, offset, [=, ahead = group.ahead](auto lanes) {
      lanes.prefetch(x, ahead);
      return offset(lanes) * offset(lanes);
    });
    accurate = true;
    for (int64_t c = group.first; c < group.last; ++c) {
      const double shift = sums[c][0] / count;
      mean[c] = static_cast<T>(mean[c] + shift);
      variance[c] = std::max((sums[c][1] / count) - (shift * shift), 0.0);
      accurate &= std::isfinite(variance[c]) && shift * shift <= kLargestSquaredOffset * variance[c];
    }
  }
}

/// The tensors that both forms of the forward pass have.
struct BatchNormForward {
  const Tensor& result;
  const Tensor& mean;
  const Tensor& inverse_std;
  const Tensor& input;
  const Tensor& weight;
  const Tensor& bias;
  /// For a fused kernel: whether a ReLU follows, and the residual that is added before it, which has the result's
  /// layout.
  bool rectifies = false;
  Tensor residual{};
};

/// Fills the result. For each group, `prepare(group, x)` must first set those channels' mean and inverse_std.
template <class T, class Prepare>
void normalise(const BatchNormForward& tensors, const Prepare& prepare) {
  const MemoryFormat format = tensors.input.suggest_memory_format();
  const ChannelLayout layout(tensors.input, format);
  const DenseInput<T> input(tensors.input, format);
  const DenseInput<T> weight(tensors.weight);
  const DenseInput<T> bias(tensors.bias);
  const DenseOutput<T> result(tensors.result);
  const Scratch<T> factors(2 * layout.channels);
  T* scales = factors.data();
  T* shifts = scales + layout.channels;
  const T* means = tensors.mean.data_ptr<T>();
  const T* inverse_stds = tensors.inverse_std.data_ptr<T>();
  const T* residual = tensors.residual.defined() ? tensors.residual.data_ptr<T>() : nullptr;

  for_each_channel_group<T>(
      layout, [&, x = input.data(), y = result.data(), w = weight.data(), b = bias.data()](auto&& group) {
        prepare(group, x);
        for (int64_t c = group.first; c < group.last; ++c) {
          scales[c] = inverse_stds[c] * (w == nullptr ? 1 : w[c]);
          shifts[c] = b == nullptr ? 0 : b[c];
        }
        const auto mean = group.spread(means);
        const auto scale = group.spread(scales);
        const auto shift = group.spread(shifts);
        const auto normalised = [=, ahead = group.ahead](auto lanes) {
          lanes.prefetch(x, ahead);
          lanes.prefetch(y, ahead);
          return mul_add(lanes.load(x) - lanes.pick(mean), lanes.pick(scale), lanes.pick(shift));
        };
        if (!tensors.rectifies) return group.for_each([=](auto lanes) { lanes.store(normalised(lanes), y); });
        group.for_each([=, ahead = group.ahead](auto lanes) {
          if (residual != nullptr) lanes.prefetch(residual, ahead);
          const Vec<T> sum = residual != nullptr ? normalised(lanes) + lanes.load(residual) : normalised(lanes);
          lanes.store(select(sum < 0, 0, sum), y);
        });
      });
  result.commit();
}

/// Moves a running statistic toward `factor` times the batch's.
template <class Statistic>
void track(const Tensor& running, const Statistic* batch, double factor, double momentum) {
  if (!running.defined()) return;
  visit_floating(running.scalar_type(), [&]<class T> {
    const auto values = running.accessor<T, 1>();
    for (int64_t c = 0; c < running.numel(); ++c) {
      values[c] = static_cast<Widened<T>>((momentum * factor * batch[c]) + ((1 - momentum) * values[c]));
    }
  });
}

void train(const BatchNormForward& tensors, const Tensor& running_mean, const Tensor& running_var, double momentum,
           double eps) {
  const Tensor& input = tensors.input;
  const Tensor& mean = tensors.mean;
  const Tensor& inverse_std = tensors.inverse_std;
  if (input.numel() == 0) {
    mean.zero_();
    inverse_std.zero_();
    return;
  }
  visit_widened(input.scalar_type(), [&]<class T> {
    const int64_t count = input.numel() / mean.numel();
    const Scratch<SumPair> sums(mean.numel());
    const Scratch<double> variances(mean.numel());
    T* means = mean.data_ptr<T>();
    T* inverse_stds = inverse_std.data_ptr<T>();
    normalise<T>(tensors, [&](auto& group, const T* x) {
      measure(group, x, count, sums.data(), means, variances.data());
      for (int64_t c = group.first; c < group.last; ++c) {
        // Without an eps, a constant channel normalises to zeros.
        inverse_stds[c] = variances[c] + eps == 0 ? 0 : static_cast<T>(1 / std::sqrt(variances[c] + eps));
      }
    });
    track(running_mean, means, 1, momentum);
    track(running_var, variances.data(), count / (count - 1.0), momentum);
  });
}

void infer(const BatchNormForward& tensors, const Tensor& running_mean, const Tensor& running_var, double eps) {
  const Tensor& input = tensors.input;
  const Tensor& mean = tensors.mean;
  const Tensor& inverse_std = tensors.inverse_std;
  visit_widened(input.scalar_type(), [&]<class T> {
    std::copy_n(DenseInput<T>(running_mean).data(), mean.numel(), mean.data_ptr<T>());
    const DenseInput<T> variances(running_var);
    std::transform(variances.data(), variances.data() + mean.numel(), inverse_std.data_ptr<T>(),
                   [eps](T variance) { return 1 / std::sqrt(variance + static_cast<T>(eps)); });
    if (input.numel() == 0) return;
    normalise<T>(tensors, [](auto& /*group*/, const T* /*x*/) {});
  });
}

void training_kernel(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& input,
                     const Tensor& weight, const Tensor& bias, const Tensor& running_mean, const Tensor& running_var,
                     double momentum, double eps) {
  train({result, mean, inverse_std, input, weight, bias}, running_mean, running_var, momentum, eps);
}

void inference_kernel(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& input,
                      const Tensor& weight, const Tensor& bias, const Tensor& running_mean, const Tensor& running_var,
                      double eps) {
  infer({result, mean, inverse_std, input, weight, bias}, running_mean, running_var, eps);
}

/// The arrays of the backward pass. The weight may be null.
template <class T>
struct BatchNormBackward {
  T* dx;
  T* grad_weight;
  T* grad_bias;
  const T* dy;
  const T* x;
  const T* weight;
  const T* mean;
  const T* inverse_std;
  /// For a fused kernel: `dy` is first computed into `masked`, from a ReLU's output and the gradient of that output.
  T* masked = nullptr;
  const T* rectified_grad = nullptr;
  const T* rectified = nullptr;
};

/// dx = (dy - level - (x - mean) * slope) * scale, where `level` and `slope` are the gradient's terms that flow through
/// the batch's mean and variance.
template <class T>
void differentiate(const ChannelLayout& layout, const BatchNormBackward<T>& arrays, bool training) {
  const Scratch<SumPair> sums(layout.channels);
  const Scratch<T> factors(3 * layout.channels);
  T* levels = factors.data();
  T* slopes = levels + layout.channels;
  T* scales = slopes + layout.channels;
  for_each_channel_group<T>(layout, [&](auto&& group) {
    const int64_t ahead = group.ahead;
    if (arrays.masked != nullptr) {
      group.for_each(
          [ahead, dy = arrays.masked, dz = arrays.rectified_grad, z = arrays.rectified, x = arrays.x](auto lanes) {
            for (const T* stream : {dz, z, x, static_cast<const T*>(dy)}) lanes.prefetch(stream, ahead);
            lanes.store(select(lanes.load(z) <= 0, 0, lanes.load(dz)), dy);
          });
    }
    const auto grad = [dy = arrays.dy](auto lanes) { return lanes.load(dy); };
    const auto centred = [x = arrays.x, mean = group.spread(arrays.mean)](auto lanes) {
      return lanes.load(x) - lanes.pick(mean);
    };
    group.sum(sums.data(), grad, [=, x = arrays.x, dy = arrays.dy](auto lanes) {
      lanes.prefetch(x, ahead);
      lanes.prefetch(dy, ahead);
      return grad(lanes) * centred(lanes);
    });
    for (int64_t c = group.first; c < group.last; ++c) {
      const double inverse_std = arrays.inverse_std[c];
      arrays.grad_bias[c] = static_cast<T>(sums[c][0]);
      arrays.grad_weight[c] = static_cast<T>(sums[c][1] * inverse_std);
      levels[c] = static_cast<T>(sums[c][0] / layout.count);
      slopes[c] = static_cast<T>(sums[c][1] * inverse_std * inverse_std / layout.count);
      scales[c] = arrays.inverse_std[c] * (arrays.weight == nullptr ? 1 : arrays.weight[c]);
    }
    T* dx = arrays.dx;
    const auto scale = group.spread(scales);
    if (!training) return group.for_each([=](auto lanes) { lanes.store(grad(lanes) * lanes.pick(scale), dx); });
    group.for_each([=, level = group.spread(levels), slope = group.spread(slopes)](auto lanes) {
      lanes.prefetch(dx, ahead);
      lanes.store((grad(lanes) - mul_add(centred(lanes), lanes.pick(slope), lanes.pick(level))) * lanes.pick(scale),
                  dx);
    });
  });
}

void batch_norm_backward_kernel(const Tensor& grad_input, const Tensor& grad_weight, const Tensor& grad_bias,
                                const Tensor& grad_output, const Tensor& input, const Tensor& weight,
                                const Tensor& mean, const Tensor& inverse_std, bool training) {
  if (input.numel() == 0) {
    grad_weight.zero_();
    grad_bias.zero_();
    return;
  }
  visit_widened(input.scalar_type(), [&]<class T> {
    const MemoryFormat format = input.suggest_memory_format();
    const DenseOutput<T> dx(grad_input);
    differentiate<T>(ChannelLayout(input, format),
                     {dx.data(), grad_weight.data_ptr<T>(), grad_bias.data_ptr<T>(),
                      DenseInput<T>(grad_output, format).data(), DenseInput<T>(input, format).data(),
                      DenseInput<T>(weight).data(), DenseInput<T>(mean).data(), DenseInput<T>(inverse_std).data()},
                     training);
    dx.commit();
  });
}

void fused_backward(const fusion::Task& task) {
  const auto argument = [&task](size_t position) { return task.arguments[position].as<Tensor>(); };
  const Tensor input = argument(1);
  const MemoryFormat format = input.suggest_memory_format();
  visit_widened(input.scalar_type(), [&]<class T> {
    T* const masked = task.results[0].data_ptr<T>();
    differentiate<T>(
        ChannelLayout(input, format),
        {task.outputs[0].data_ptr<T>(), task.outputs[1].data_ptr<T>(), task.outputs[2].data_ptr<T>(), masked,
         DenseInput<T>(input, format).data(), DenseInput<T>(argument(2)).data(), DenseInput<T>(argument(3)).data(),
         DenseInput<T>(argument(4)).data(), masked, task.operands[0].data_ptr<T>(), task.operands[1].data_ptr<T>()},
        task.arguments[5].as<bool>());
  });
}

void fused_forward(const fusion::Task& task) {
  const auto argument = [&task](size_t position) -> const Tensor& { return task.arguments[position].as<Tensor>(); };
  const BatchNormForward tensors{task.outputs[0],    task.outputs[1],
                                 task.outputs[2],    argument(0),
                                 argument(1),        argument(2),
                                 /*rectifies=*/true, task.operands.size() > 1 ? task.operands[1] : Tensor()};
  const double eps = task.arguments.back().as<double>();
  if (task.op == &ops::batch_norm_inference) return infer(tensors, argument(3), argument(4), eps);
  train(tensors, argument(3), argument(4), task.arguments[5].as<double>(), eps);
}

}  // namespace

fusion::Kernel bind_batch_norm(fusion::Task task) {
  const auto run = task.op == &ops::batch_norm_backward ? fused_backward : fused_forward;
  return std::bind_front(run, std::move(task));
}

void register_normalization_kernels() {
  ops::batch_norm_training.set_kernel(kCPU, training_kernel);
  ops::batch_norm_inference.set_kernel(kCPU, inference_kernel);
  ops::batch_norm_backward.set_kernel(kCPU, batch_norm_backward_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
