#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/normalization.h>

#include "kernels/common/dense_operands.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/row_moments.h"
#include "src/common/pieces.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// A contiguous [N, groups, members, pixels], in which a row is one group of one sample.
struct Groups {
  explicit Groups(const Tensor& input) : groups(input.size(1)), members(input.size(2)), pixels(input.size(3)) {}

  int64_t length() const { return members * pixels; }
  Grid row(int64_t index) const { return {1, length(), 0, index * length()}; }
  Grid plane(int64_t index, int64_t member) const { return {1, pixels, 0, ((index * members) + member) * pixels}; }

  /// One channel's value of a weight or a bias, which may be null.
  template <class T>
  T pick(const T* parameter, int64_t index, int64_t member, std::type_identity_t<T> otherwise) const {
    return parameter == nullptr ? otherwise : parameter[(index % groups * members) + member];
  }

  int64_t groups;
  int64_t members;
  int64_t pixels;
};

template <class T>
struct GroupNormForward {
  void operator()(int64_t first, int64_t last) const {
    const int64_t ahead = prefetch_distance(shape.length());
    for (int64_t index = first; index < last; ++index) {
      measure_row(x, shape.row(index), eps, /*centres=*/true, means[index], inverse_stds[index]);
      const Normaliser<T> normalised(means[index], inverse_stds[index]);
      for (int64_t member = 0; member < shape.members; ++member) {
        const T scale = shape.pick(weight, index, member, 1);
        const T shift = shape.pick(bias, index, member, 0);
        for_each_vector<T>(shape.plane(index, member), [=, *this](auto lanes) {
          lanes.prefetch(x, shape.length());
          lanes.prefetch(y, ahead);
          lanes.store(mul_add(normalised(lanes.load(x)), scale, shift), y);
        });
      }
    }
  }

  Groups shape;
  T* y;
  double* means;
  T* inverse_stds;
  const T* x;
  const T* weight;
  const T* bias;
  double eps;
};

void group_norm_kernel(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& input,
                       const Tensor& weight, const Tensor& bias, double eps) {
  const Groups shape(input);
  visit_widened(input.scalar_type(), [&]<class T> {
    const DenseInput<T> scale(weight);
    const DenseInput<T> shift(bias);
    const auto normalise = [&](TensorList batch) {
      const DenseOutput<T> y(batch[0]);
      parallel_for(0, batch[2].numel(), rows_per_thread(shape.length()),
                   GroupNormForward<T>{shape, y.data(), batch[2].data_ptr<double>(), batch[3].data_ptr<T>(),
                                       DenseInput<T>(batch[1]).data(), scale.data(), shift.data(), eps});
      y.commit();
    };
    if (input.scalar_type() == kScalarTypeOf<T>) return normalise({result, input, mean, inverse_std});
    const Dims kept{mean.size(0), mean.size(1), 1, 1};
    for_each_piece({result, input, mean.view(kept), inverse_std.view(kept)}, {0, 1, 1, 1}, normalise);
  });
}

/// One plane's terms of the bias's gradient and of the weight's.
using PlaneSums = std::array<double, 2>;

template <class T>
struct GroupNormBackward {
  void operator()(int64_t first, int64_t last) const {
    const int64_t ahead = prefetch_distance(shape.length());
    for (int64_t index = first; index < last; ++index) {
      const Normaliser<T> normalised(means[index], inverse_stds[index]);
      double level = 0;
      double slope = 0;
      for (int64_t member = 0; member < shape.members; ++member) {
        const PlaneSums& plane = sums[(index * shape.members) + member] = sum_grid<T>(
            shape.plane(index, member), [dy = dy](auto lanes) { return lanes.load(dy); },
            [=, *this](auto lanes) { return lanes.load(dy) * normalised(lanes.load(x)); });
        const double share = shape.pick(weight, index, member, 1) / static_cast<double>(shape.length());
        level += share * plane[0];
        slope += share * plane[1];
      }
      for (int64_t member = 0; member < shape.members; ++member) {
        const T scale = shape.pick(weight, index, member, 1);
        for_each_vector<T>(shape.plane(index, member), [=, *this](auto lanes) {
          lanes.prefetch(dx, ahead);
          const Vec<T> through_moments = mul_add(normalised(lanes.load(x)), slope, level);
          lanes.store(((lanes.load(dy) * scale) - through_moments) * normalised.scale, dx);
        });
      }
    }
  }

  Groups shape;
  T* dx;
  PlaneSums* sums;
  const T* dy;
  const T* x;
  const T* weight;
  const double* means;
  const T* inverse_stds;
};

void group_norm_backward_kernel(const Tensor& grad_input, const Tensor& grad_weight, const Tensor& grad_bias,
                                const Tensor& grad_output, const Tensor& input, const Tensor& weight,
                                const Tensor& mean, const Tensor& inverse_std) {
  const Groups shape(input);
  const int64_t channels = grad_weight.numel();
  const Scratch<PlaneSums> sums(input.size(0) * channels);
  visit_widened(input.scalar_type(), [&]<class T> {
    const DenseOutput<T> dx(grad_input);
    parallel_for(0, mean.numel(), rows_per_thread(shape.length()),
                 GroupNormBackward<T>{shape, dx.data(), sums.data(), DenseInput<T>(grad_output).data(),
                                      DenseInput<T>(input).data(), DenseInput<T>(weight).data(),
                                      DenseInput<double>(mean).data(), DenseInput<T>(inverse_std).data()});
    dx.commit();
    for (int64_t channel = 0; channel < channels; ++channel) {
      PlaneSums total{};
      for (int64_t i = channel; i < input.size(0) * channels; i += channels) {
        total = {total[0] + sums[i][0], total[1] + sums[i][1]};
      }
      grad_bias.data_ptr<T>()[channel] = static_cast<T>(total[0]);
      grad_weight.data_ptr<T>()[channel] = static_cast<T>(total[1]);
    }
  });
}

}  // namespace

void register_group_norm_kernels() {
  ops::group_norm.set_kernel(kCPU, group_norm_kernel);
  ops::group_norm_backward.set_kernel(kCPU, group_norm_backward_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
