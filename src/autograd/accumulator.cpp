#include "src/autograd/accumulator.h"

#include <wick/core/grad_mode.h>
#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>

#include "src/core/check.h"

#include <limits>

namespace wick::autograd {

Accumulator::Accumulator(const Tensor& owner) : owner_(&owner.impl()) {
  ports.emplace_back(owner);
  // It runs as soon as it is ready, which frees the incoming gradient early.
  priority = std::numeric_limits<uint64_t>::max();
  // It belongs to no one compiled call, since every call that uses the tensor shares it.
  compiled_call = nullptr;
}

void Accumulator::add(Tensor gradient) {
  const std::scoped_lock lock(mutex_);
  if (successor_ && gradient.defined()) {
    const Port& port = successor_->ports[0];
    check(
        gradient.sizes() == port.spec.sizes, "backward",
        "a leaf of sizes {} has since become {}, by set_data or a change of shape in place; run the forward pass again",
        gradient.sizes(), port.spec.sizes);
    return successor_->add(gradient.to(port.device, port.spec.dtype));
  }
  if (owner_ == nullptr || !gradient.defined()) return;
  if (grad.defined()) {
    if (GradMode::is_enabled()) {
      grad = grad.add(gradient);
    } else {
      grad.add_(gradient);
    }
    return;
  }
  // A gradient has the same strides as its tensor, so that an optimizer can loop over both together.
  const TensorSpec layout = ports[0].spec.dense_like(ports[0].spec.dtype);
  const bool can_keep = is_exclusive(gradient) && gradient.strides() == layout.strides;
  grad = can_keep ? std::move(gradient) : ops::copy(gradient, layout);
}

void Accumulator::abandon(std::shared_ptr<Accumulator> successor) {
  Tensor dropped;
  const std::scoped_lock lock(mutex_);
  owner_ = nullptr;
  successor_ = std::move(successor);
  std::swap(dropped, grad);
}

void* Accumulator::wrapper() {
  const std::scoped_lock lock(mutex_);
  return owner_ != nullptr ? owner_->wrapper : nullptr;
}

void* wrapper_of_leaf(NodeImpl& node) {
  auto* accumulator = dynamic_cast<Accumulator*>(&node);
  return accumulator != nullptr ? accumulator->wrapper() : nullptr;
}

}  // namespace wick::autograd
