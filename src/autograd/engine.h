#pragma once

#include "src/autograd/gradient_listener.h"
#include "src/autograd/step.h"

namespace wick::autograd {

/// A gradient from which `run_backward` starts.
struct Root {
  Edge edge;
  Tensor gradient;
};

/// Sends gradients through the graph on the calling thread, under its grad mode. With no `targets` they end in the
/// leaves' `grad`. Otherwise only the steps that lead to a target run, and the gradients that reach them are returned.
/// An `announcer` is told of the leaves.
std::vector<Tensor> run_backward(std::vector<Root> roots, std::span<const Edge> targets, bool retain_graph,
                                 const Announcer* announcer = nullptr);

}  // namespace wick::autograd
