#pragma once

#include "src/autograd/gradient_listener.h"
#include "src/autograd/node_impl.h"

namespace wick::autograd {

/// A gradient from which `run_backward` starts.
struct Root {
  Edge edge;
  Tensor gradient;
};

/// Runs the backward pass on the calling thread, under that thread's grad mode. With no `targets`, the gradients are
/// accumulated in the leaves' `grad`. Otherwise only the nodes that lead to a target run, and the targets' gradients
/// are returned. `notifier`, if given, is told as each leaf gets its gradient.
std::vector<Tensor> run_backward(std::vector<Root> roots, std::span<const Edge> targets, bool retain_graph,
                                 const GradientNotifier* notifier = nullptr);

/// Makes every backward pass call `poll` before each node. It may throw, to interrupt the pass.
WICK_API void set_interrupt_poll(void (*poll)());

}  // namespace wick::autograd
