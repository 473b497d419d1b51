#pragma once

#include "src/autograd/node_impl.h"

#include <atomic>
#include <mutex>

namespace wick::autograd {

/// The node at which the graph ends, for one leaf. It owns that tensor's `grad` and adds incoming gradients to it.
class Accumulator final : public NodeImpl {
 public:
  explicit Accumulator(const Tensor& owner);

  std::string name() const override { return "AccumulateGrad"; }
  void apply(std::span<Tensor> gradients, std::span<PendingGradient> /*pending*/) override {
    if (!frozen) add(std::move(gradients[0]));
  }

  void add(Tensor gradient);
  /// Frees `grad`, and ignores any gradient that a surviving graph sends later. This is needed because a gradient made
  /// with `create_graph` refers back to this node, and would never be freed. If the tensor has changed its sizes, dtype
  /// or device, later gradients go to its new accumulator, `successor`.
  void abandon(std::shared_ptr<Accumulator> successor = nullptr);

  /// The object that stands for the leaf in Python, or null: see Note [Wrappers].
  void* wrapper();

  Tensor grad;
  /// Set while the leaf does not require grad, so that graphs which were built earlier leave its `grad` alone.
  std::atomic<bool> frozen = false;

 private:
  std::mutex mutex_;
  /// Null once it is abandoned.
  const detail::TensorImpl* owner_;
  std::shared_ptr<Accumulator> successor_;
};

/// `Accumulator::wrapper`, or null for a node of any other kind.
WICK_API void* wrapper_of_leaf(NodeImpl& node);

}  // namespace wick::autograd
