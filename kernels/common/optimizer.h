#pragma once

#include <wick/tensor.h>

// What the optimizers' kernels share on every device. <wick/ops/optimizer.h> defines the steps.

namespace wick {

struct SgdCoefficients {
  double lr;
  double momentum;
  /// 1 - dampening.
  double one_minus_dampening;
  double weight_decay;
  bool nesterov;
};

/// Adam's hyperparameters, with everything that is the same for all elements precomputed in float64.
struct AdamCoefficients {
  AdamCoefficients(int64_t step, double lr, double first_beta, double second_beta, double epsilon, double decay,
                   bool decoupled);

  double beta1;
  double beta2;
  double eps;
  /// The L2 penalty that is added to the gradient, and the factor by which AdamW's decoupled decay scales the
  /// parameter.
  double weight_decay;
  double shrink;
  /// The learning rate and the factor on sqrt(v), each with its bias correction.
  double step_size;
  double root_scale;
};

/// The tensors of an optimizer step as flat float32 or float64 arrays, all in the same order. They nearly always have
/// that form already. One that does not is replaced by a copy.
class FlatOperands {
 public:
  /// The parameter, its gradient, and then its state, of which any may be undefined.
  explicit FlatOperands(std::initializer_list<const Tensor*> tensors);

  /// Null for an undefined tensor.
  template <class T>
  T* data(size_t position) const {
    const Tensor& flat = copies_[position].defined() ? copies_[position] : *originals_[position];
    return flat.defined() ? flat.data_ptr<T>() : nullptr;
  }

  /// Writes the copies of the parameter and the state over their originals.
  void write_back() const;

 private:
  static constexpr size_t kCapacity = 5;

  std::array<const Tensor*, kCapacity> originals_{};
  std::array<Tensor, kCapacity> copies_;
};

}  // namespace wick
