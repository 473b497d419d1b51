#pragma once

#include <wick/autograd/node.h>
#include <wick/tensor.h>

#include "src/core/deferral.h"

#include <span>

// The backward graph: steps, joined by edges that lead from a result to what it was computed from.

namespace wick::autograd {

class Accumulator;
class Step;

using Hook = std::function<Tensor(const Tensor&)>;

/// Where a tensor's gradient goes: to one port of a step. Without a step, nobody wants it.
struct Edge {
  std::shared_ptr<Step> step;
  size_t port = 0;
};

/// Receives the gradient of one tensor.
struct Port {
  /// The port of an undefined output, to which no edge leads.
  Port() = default;
  explicit Port(const Tensor& tensor);

  /// The gradient of a tensor that the program did not use. It is undefined if the tensor was.
  Tensor zeros() const;

  TensorSpec spec;
  Device device = kCPU;
  /// The stream on which the tensor was computed.
  int8_t stream = 0;
  /// A removed hook leaves a null, so that the others keep their numbers.
  std::vector<std::shared_ptr<Hook>> hooks;
  /// Set by `retain_grad`.
  std::shared_ptr<Accumulator> retainer;
};

/// The gradient that a step owes one of its edges. An undefined one is zero.
struct Owed {
  bool wanted = false;
  Tensor gradient;
};

/// A node of the graph. It never holds a tensor that has a history, so a graph has no cycles.
class Step : public Node, public std::enable_shared_from_this<Step> {
 public:
  Step();
  ~Step() override;

  /// Turns the gradients at the ports, which it may take, into those that are wanted along the edges.
  virtual void apply(std::span<Tensor> gradients, std::span<Owed> owed) = 0;
  /// If the step only took a part of a tensor, that part of another of the same sizes. Otherwise it is undefined.
  virtual Tensor part_of(const Tensor& /*whole*/) const { return {}; }
  /// Frees what `apply` needs.
  virtual void release_saved() {}

  std::vector<Port> ports;
  std::vector<Edge> edges;
  /// Of the steps that are ready, the highest runs first. It grows with each step that a thread makes.
  uint64_t priority;
  /// The call of a compiled function that made the step, if any.
  std::shared_ptr<const deferral::CompiledCall> compiled_call;
};

/// Whether nothing else can see the tensor's elements, so that they may be overwritten or kept.
bool is_exclusive(const Tensor& tensor);

}  // namespace wick::autograd
