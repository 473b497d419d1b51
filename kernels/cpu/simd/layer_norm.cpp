#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/normalization.h>

#include "kernels/common/dense_operands.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/row_moments.h"
#include "src/common/pieces.h"
#include "src/common/reduction.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

/// The lanes of a weight or a bias, which may be null.
template <class T, class Lanes>
HWY_INLINE Vec<T> lanes_or(const Lanes& lanes, const T* parameter, T otherwise) {
  return parameter == nullptr ? Vec<T>(otherwise) : lanes.pick(parameter);
}

template <class T>
struct LayerNormForward {
  void operator()(int64_t first, int64_t last) const {
    const int64_t ahead = prefetch_distance(length);
    for (int64_t index = first; index < last; ++index) {
      const Grid row{1, length, 0, index * length};
      measure_row(x, row, eps, centres, means[index], inverse_stds[index]);
      for_each_vector<T>(row, [=, *this, normalised = Normaliser<T>(means[index], inverse_stds[index])](auto lanes) {
        lanes.prefetch(x, ahead);
        lanes.prefetch(y, ahead);
        lanes.store(mul_add(normalised(lanes.load(x)), lanes_or<T>(lanes, weight, 1), lanes_or<T>(lanes, bias, 0)), y);
      });
    }
  }

  T* y;
  double* means;
  T* inverse_stds;
  const T* x;
  const T* weight;
  const T* bias;
  int64_t length;
  double eps;
  bool centres;
};

void layer_norm_kernel(const Tensor& result, const Tensor& mean, const Tensor& inverse_std, const Tensor& input,
                       const Tensor& weight, const Tensor& bias, double eps, bool centres) {
  const int64_t length = input.size(-1);
  visit_widened(input.scalar_type(), [&]<class T> {
    const DenseInput<T> scale(weight);
    const DenseInput<T> shift(bias);
    const auto normalise = [&](TensorList batch) {
      const DenseOutput<T> y(batch[0]);
      const DenseInput<T> x(batch[1]);
      parallel_for(0, batch[2].numel(), rows_per_thread(length),
                   LayerNormForward<T>{y.data(), batch[2].data_ptr<double>(), batch[3].data_ptr<T>(), x.data(),
                                       scale.data(), shift.data(), length, eps, centres});
      y.commit();
    };
    if (input.scalar_type() == kScalarTypeOf<T>) return normalise({result, input, mean, inverse_std});
    for_each_piece({result, input, mean.unsqueeze(-1), inverse_std.unsqueeze(-1)},
                   reduced_flags(input.sizes().size(), -1), normalise);
  });
}

template <class T>
struct LayerNormBackward {
  /// Writes a row of the input's gradient, and adds its terms to the sums for the weight and for the bias.
  void run_row(int64_t index, T* weight_sums, T* bias_sums) const {
    const Grid row{1, length, 0, index * length};
    const Normaliser<T> normalised(means[index], inverse_stds[index]);
    const auto weighted = [*this](auto lanes) { return lanes.load(dy) * lanes_or<T>(lanes, weight, 1); };
    const auto [sum, products] =
        sum_grid<T>(row, weighted, [=, x = x](auto lanes) { return weighted(lanes) * normalised(lanes.load(x)); });
    const T level = centres ? static_cast<T>(sum / length) : 0;
    const auto slope = static_cast<T>(products / length);
    for_each_vector<T>(row, [=, *this, ahead = prefetch_distance(length)](auto lanes) {
      lanes.prefetch(x, ahead);
      lanes.prefetch(dy, ahead);
      lanes.prefetch(dx, ahead);
      const Vec<T> unit = normalised(lanes.load(x));
      const Vec<T> grad = lanes.load(dy);
      lanes.store((weighted(lanes) - mul_add(unit, slope, level)) * normalised.scale, dx);
      const auto column = lanes.moved_by(-row.offset);
      column.store(mul_add(grad, unit, column.load(weight_sums)), weight_sums);
      column.store(grad + column.load(bias_sums), bias_sums);
    });
  }

  /// Sets `totals` to the weight's gradient from these rows, followed by the bias's. See Note [Long sums].
  void run(int64_t first, int64_t last, double* totals) const {
    constexpr int64_t kBandRows = 32;
    const Scratch<T> sums(2 * length);
    std::fill_n(totals, 2 * length, 0);
    for (int64_t band = first; band < last; band += kBandRows) {
      std::fill_n(sums.data(), 2 * length, 0);
      for (int64_t index = band; index < std::min(band + kBandRows, last); ++index)
        run_row(index, sums.data(), sums.data() + length);
      for (int64_t i = 0; i < 2 * length; ++i) totals[i] += sums[i];
    }
  }

  T* dx;
  const T* dy;
  const T* x;
  const T* weight;
  const double* means;
  const T* inverse_stds;
  int64_t length;
  bool centres;
};

void layer_norm_backward_kernel(const Tensor& grad_input, const Tensor& grad_weight, const Tensor& grad_bias,
                                const Tensor& grad_output, const Tensor& input, const Tensor& weight,
                                const Tensor& mean, const Tensor& inverse_std, bool centres) {
  const int64_t length = input.size(-1);
  const int64_t rows = mean.numel();
  const int64_t parts = std::clamp<int64_t>(rows / rows_per_thread(length), 1, get_num_threads());
  const Scratch<double> totals(parts * 2 * length);
  visit_widened(input.scalar_type(), [&]<class T> {
    const DenseOutput<T> dx(grad_input);
    const DenseInput<T> dy(grad_output);
    const DenseInput<T> x(input);
    const DenseInput<T> scale(weight);
    const DenseInput<double> means(mean);
    const DenseInput<T> inverse_stds(inverse_std);
    const LayerNormBackward<T> pass{dx.data(),    dy.data(),           x.data(), scale.data(),
                                    means.data(), inverse_stds.data(), length,   centres};
    parallel_for(0, parts, 1, [&](int64_t first, int64_t last) {
      for (int64_t part = first; part < last; ++part)
        pass.run(rows * part / parts, rows * (part + 1) / parts, &totals[part * 2 * length]);
    });
    dx.commit();
    for (int64_t part = 1; part < parts; ++part) {
      for (int64_t i = 0; i < 2 * length; ++i) totals[i] += totals[(part * 2 * length) + i];
    }
    std::copy_n(totals.data(), length, grad_weight.data_ptr<T>());
    std::copy_n(totals.data() + length, length, grad_bias.data_ptr<T>());
  });
}

}  // namespace

void register_layer_norm_kernels() {
  ops::layer_norm.set_kernel(kCPU, layer_norm_kernel);
  ops::layer_norm_backward.set_kernel(kCPU, layer_norm_backward_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
