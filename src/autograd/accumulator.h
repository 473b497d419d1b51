#pragma once

#include "src/autograd/step.h"

#include <atomic>
#include <mutex>

namespace wick::autograd {

/// The step at which the graph ends. It holds a tensor's `grad`, and adds to it.
class Accumulator final : public Step {
 public:
  explicit Accumulator(const Tensor& owner);

  std::string name() const override { return "AccumulateGrad"; }
  void apply(std::span<Tensor> gradients, std::span<Owed> /*owed*/) override {
    if (!frozen) add(std::move(gradients[0]));
  }

  void add(Tensor gradient);
  /// Drops the gradient, and any that a surviving graph sends later. A gradient made with `create_graph` leads back
  /// here, and would otherwise never be freed.
  /// If the tensor has changed its kind and so has a `successor`, later gradients go there instead.
  void abandon(std::shared_ptr<Accumulator> successor = nullptr);

  Tensor grad;
  /// Set while a leaf does not require grad, for the graphs that were made before.
  std::atomic<bool> frozen = false;

 private:
  std::mutex mutex_;
  bool abandoned_ = false;
  std::shared_ptr<Accumulator> successor_;
};

}  // namespace wick::autograd
