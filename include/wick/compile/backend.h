#pragma once

#include <wick/core/ivalue.h>

#include <functional>

// For those who give `compile` a backend of their own.

namespace wick {

/// A tensor in a graph. Those that have one `buffer` are views of the same memory.
struct GraphTensor {
  /// Negative for an undefined tensor.
  int64_t buffer = -1;
  TensorSpec spec;
  Device device = kCPU;
};

/// The launch of one kernel. There are no nodes for views, which only make other specs.
struct GraphNode {
  /// That of the primitive operator.
  std::string name;
  std::vector<GraphTensor> inputs;
  std::vector<GraphTensor> outputs;
  /// The operator's arguments, with an undefined tensor in the place of each of `inputs`.
  std::vector<IValue> arguments;
  bool is_backward = false;
  /// Fills the outputs, which exist. Any thread may call it, and it must not keep the tensors.
  std::function<void(TensorList outputs, TensorList inputs)> kernel;
};

struct CapturedGraph {
  /// In the order in which they run. They are all of a forward pass, or all of a backward pass.
  std::vector<GraphNode> nodes;
  /// What it reads, apart from weights and numbers. What a forward pass leaves behind, the tensors that autograd saves
  /// included. What a backward pass leaves behind.
  std::vector<GraphTensor> inputs;
  std::vector<GraphTensor> outputs;
  std::vector<GraphTensor> gradients;
};

/// Receives each graph, and may replace, merge or drop its nodes. What it leaves is what replays run.
using CompileBackend = std::function<void(CapturedGraph& graph)>;

/// Lets `CompileOptions().backend(name)` choose it. Throws if the name is taken.
WICK_API void register_compile_backend(const std::string& name, CompileBackend backend);

}  // namespace wick
