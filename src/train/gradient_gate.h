#pragma once

#include <wick/tensor.h>

#include <memory>
#include <unordered_map>

namespace wick::train {

/// Keeps the gradients of a batch that has no weight out of those accumulated so far, when only the GPU knows the
/// weight. Such a loss is 0 / 0, so its gradients may be NaN, and multiplying it by 0 would not do.
class GradientGate {
 public:
  GradientGate() = default;
  GradientGate(const GradientGate&) = delete;
  GradientGate& operator=(const GradientGate&) = delete;
  ~GradientGate();

  /// Runs a backward pass, whose gradients reach the parameters as zeros unless `is_open`, a 0-dim bool, is true.
  void backward(const Tensor& loss, TensorList parameters, const Tensor& is_open);

 private:
  struct Hook {
    Tensor parameter;
    unsigned position;
  };

  /// A tensor never reuses the position of a hook that was removed, so each parameter gets one hook for all passes.
  std::unordered_map<const void*, Hook> hooks_;
  /// Undefined between passes. The hooks share it, since that of a parameter which is frozen cannot be removed.
  std::shared_ptr<Tensor> is_open_ = std::make_shared<Tensor>();
};

}  // namespace wick::train
