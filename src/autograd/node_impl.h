#pragma once

#include <wick/autograd/node.h>
#include <wick/tensor.h>

#include "src/core/deferral.h"

#include <span>

// The backward graph: nodes, joined by edges that lead from each result to the inputs that it was computed from.

namespace wick::autograd {

class Accumulator;
class NodeImpl;

using Hook = std::function<Tensor(const Tensor&)>;

/// Where a tensor's gradient goes: to one port of a node. The node is null if the tensor does not require grad.
struct Edge {
  std::shared_ptr<NodeImpl> node;
  size_t port = 0;
};

/// A node's input slot, which receives the gradient of one output of the forward operation. PyTorch calls this the
/// input metadata.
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
  /// A removed hook leaves a null pointer, so that the other hooks keep their positions.
  std::vector<std::shared_ptr<Hook>> hooks;
  /// The accumulator that also gets this gradient, after `retain_grad`.
  std::shared_ptr<Accumulator> retainer;
};

/// The gradient that a node must compute for one of its edges, if it is `wanted`. An undefined gradient means zero.
struct PendingGradient {
  bool wanted = false;
  Tensor gradient;
};

/// Is called in the place of a node, and must call `apply` once. It may replace the gradients at the ports before that,
/// and the pending ones after it, with others of the same sizes, dtype and device.
using NodeHook =
    std::function<void(std::span<Tensor> gradients, std::span<PendingGradient> pending, FunctionRef<void()> apply)>;

/// A node of the backward graph. It never holds a tensor that has a history, so a graph has no reference cycles.
class NodeImpl : public Node, public std::enable_shared_from_this<NodeImpl> {
 public:
  NodeImpl();
  ~NodeImpl() override;

  /// Computes the wanted gradient of each edge from the gradients at the ports. It may move from `gradients`.
  virtual void apply(std::span<Tensor> gradients, std::span<PendingGradient> pending) = 0;
  /// Whether it is a `select`, a `slice` or the like.
  virtual bool is_part() const { return false; }
  /// For such a node, the same region of `whole`, which has the sizes of the forward input.
  virtual Tensor part_of(const Tensor& /*whole*/) const { return {}; }
  /// Frees the tensors that were saved for `apply`.
  virtual void release_saved() {}
  /// Frees those of them that a checkpoint can compute again. A graph that is retained does only this.
  virtual void release_recomputed() {}

  std::vector<Port> ports;
  std::vector<Edge> edges;
  std::shared_ptr<NodeHook> hook;
  /// Among the nodes that are ready, the one with the highest priority runs first. Each node that a thread creates gets
  /// a higher one than the last.
  uint64_t priority;
  /// The call of a compiled function that made the node, if any.
  std::shared_ptr<const deferral::CompiledCall> compiled_call;
};

/// Whether this is the only reference to the tensor's memory, so that the caller may overwrite it or keep it.
bool is_exclusive(const Tensor& tensor);

}  // namespace wick::autograd
