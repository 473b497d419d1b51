#pragma once

#include <wick/core/ivalue.h>

#include <functional>

// The interface for custom `compile` backends.

namespace wick {

/// A tensor in a graph. Tensors with the same `buffer` are views of the same memory.
struct GraphTensor {
  /// Negative for an undefined tensor.
  int64_t buffer = -1;
  TensorSpec spec;
  Device device = kCPU;
};

/// The launch of one kernel. View operators have no nodes: a view is only another spec on the same buffer.
struct GraphNode {
  /// The name of the primitive operator.
  std::string name;
  std::vector<GraphTensor> inputs;
  std::vector<GraphTensor> outputs;
  /// The operator's arguments, with an undefined tensor in the place of each of `inputs`.
  std::vector<IValue> arguments;
  bool is_backward = false;
  /// Fills the outputs, which are already allocated. Any thread may call it, and it must not keep the tensors.
  std::function<void(TensorList outputs, TensorList inputs)> kernel;
};

struct CapturedGraph {
  /// The nodes in execution order. They belong either all to a forward pass or all to a backward pass.
  std::vector<GraphNode> nodes;
  /// `inputs` are the tensors that the graph reads, apart from weights and numbers. `outputs` are the results of a
  /// forward pass, including the tensors that autograd saves. `gradients` are the results of a backward pass.
  std::vector<GraphTensor> inputs;
  std::vector<GraphTensor> outputs;
  std::vector<GraphTensor> gradients;
};

/// Receives each graph, and may replace, merge or remove its nodes. Replays run the nodes that remain.
using CompileBackend = std::function<void(CapturedGraph& graph)>;

/// Lets `CompileOptions().backend(name)` choose it. Throws if the name is taken.
WICK_API void register_compile_backend(const std::string& name, CompileBackend backend);

}  // namespace wick
