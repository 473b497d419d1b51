#pragma once

#include <wick/tensor.h>

#include <cmath>

// What the optimizers' kernels share on every device. <wick/ops/optimizer.h> defines the steps.

namespace wick {

// A method holds an optimizer's hyperparameters, and its `PerParameter` those that differ between parameters. Whatever
// is the same for all elements is computed beforehand, in float64.

struct SgdMethod {
  static constexpr size_t kStates = 1;
  /// Whether the CPU keeps the first state from becoming subnormal: see `flush_subnormal`.
  static constexpr bool kFlushesFirstState = true;
  struct PerParameter {
    double one_minus_dampening;
  };

  double lr;
  double momentum;
  double weight_decay;
  bool has_momentum;
  bool nesterov;
};

struct AdamMethod {
  static constexpr size_t kStates = 3;
  /// The mean square is not flushed, since with an eps of 0 it alone is the divisor.
  static constexpr bool kFlushesFirstState = true;
  /// The learning rate and the factor on sqrt(v), each with its bias correction.
  struct PerParameter {
    double step_size;
    double root_scale;
  };

  double beta1;
  double beta2;
  double eps;
  /// The L2 penalty that is added to the gradient, and the factor by which AdamW's decoupled decay scales the
  /// parameter.
  double weight_decay;
  double shrink;
  bool amsgrad;
};

struct RmspropMethod {
  static constexpr size_t kStates = 3;
  static constexpr bool kFlushesFirstState = false;
  struct PerParameter {};

  double lr;
  double alpha;
  double eps;
  double weight_decay;
  double momentum;
  bool centered;
  bool has_momentum;
};

struct AdagradMethod {
  static constexpr size_t kStates = 1;
  static constexpr bool kFlushesFirstState = false;
  struct PerParameter {
    double lr;
  };

  double eps;
  double weight_decay;
};

/// The positions of a step's lists. A list of state may be empty.
inline constexpr size_t kParamList = 0;
inline constexpr size_t kGradList = 1;
inline constexpr size_t kFirstStateList = 2;
inline constexpr size_t kMostStates = 3;
inline constexpr size_t kMostLists = kFirstStateList + kMostStates;

/// The steps' kernels for a device, which supplies `Stepper::run(method, per_parameter, lists, skip)`.
/// `per_parameter(i)` gives the `PerParameter` of parameter i.
template <class Stepper>
struct StepKernels {
  static void sgd(TensorList params, TensorList grads, TensorList buffers, const Tensor& skip, IntArrayRef is_first,
                  double lr, double momentum, double dampening, double weight_decay, bool nesterov) {
    const auto per_parameter = [&](size_t i) {
      return SgdMethod::PerParameter{buffers.empty() || is_first[i] != 0 ? 1 : 1 - dampening};
    };
    Stepper::run(SgdMethod{lr, momentum, weight_decay, !buffers.empty(), nesterov}, per_parameter,
                 {params, grads, buffers}, skip);
  }

  static void adam(TensorList params, TensorList grads, TensorList means, TensorList squares, TensorList max_squares,
                   const Tensor& skip, IntArrayRef steps, double lr, double beta1, double beta2, double eps,
                   double weight_decay) {
    run_adam({beta1, beta2, eps, weight_decay, /*shrink=*/1, !max_squares.empty()}, lr, steps,
             {params, grads, means, squares, max_squares}, skip);
  }

  static void adamw(TensorList params, TensorList grads, TensorList means, TensorList squares, TensorList max_squares,
                    const Tensor& skip, IntArrayRef steps, double lr, double beta1, double beta2, double eps,
                    double weight_decay) {
    run_adam({beta1, beta2, eps, /*weight_decay=*/0, 1 - (lr * weight_decay), !max_squares.empty()}, lr, steps,
             {params, grads, means, squares, max_squares}, skip);
  }

  static void rmsprop(TensorList params, TensorList grads, TensorList squares, TensorList means, TensorList buffers,
                      const Tensor& skip, double lr, double alpha, double eps, double weight_decay, double momentum) {
    Stepper::run(
        RmspropMethod{lr, alpha, eps, weight_decay, momentum, !means.empty(), !buffers.empty()},
        [](size_t /*i*/) { return RmspropMethod::PerParameter(); }, {params, grads, squares, means, buffers}, skip);
  }

  static void adagrad(TensorList params, TensorList grads, TensorList sums, const Tensor& skip, IntArrayRef steps,
                      double lr, double lr_decay, double eps, double weight_decay) {
    const auto per_parameter = [&](size_t i) {
      return AdagradMethod::PerParameter{lr / (1 + (static_cast<double>(steps[i] - 1) * lr_decay))};
    };
    Stepper::run(AdagradMethod{eps, weight_decay}, per_parameter, {params, grads, sums}, skip);
  }

 private:
  static void run_adam(const AdamMethod& method, double lr, IntArrayRef steps, ArrayRef<TensorList> lists,
                       const Tensor& skip) {
    const auto per_parameter = [&](size_t i) {
      return AdamMethod::PerParameter{lr / (1 - std::pow(method.beta1, steps[i])),
                                      1 / std::sqrt(1 - std::pow(method.beta2, steps[i]))};
    };
    Stepper::run(method, per_parameter, lists, skip);
  }
};

/// Entry `index` of each list of a step, as flat arrays that are all in the same order. They nearly always have that
/// form already. One that does not is replaced by a copy.
class FlatOperands {
 public:
  /// The parameter and the gradient get `dtype`, and the state gets that widened.
  FlatOperands(ArrayRef<TensorList> lists, size_t index, ScalarType dtype);

  /// Null for a list that is empty or absent.
  const std::array<void*, kMostLists>& data() const { return data_; }

  /// Writes the copies of the parameter and the state over their originals.
  void write_back() const;

 private:
  ArrayRef<TensorList> lists_;
  size_t index_;
  std::array<Tensor, kMostLists> copies_;
  std::array<void*, kMostLists> data_{};
};

}  // namespace wick
