#pragma once

#include "src/compile/graph.h"

// Binds a graph's nodes to tensors, which gives kernels that can run.

namespace wick::compiler {

/// Supplies the tensor for a view, which is never `kNone`.
using TensorSource = FunctionRef<Tensor(ViewId)>;

/// A tensor with the view's spec. For a literal it has the real value. Otherwise its storage owns no memory, and the
/// caller may point its `data` at memory that something else owns.
Tensor placeholder_tensor(const Graph& graph, ViewId view);

/// Runs an operator's ordinary kernel. `inputs` replace the undefined tensors among the arguments, in order.
void launch_kernel(const Operator& op, Device device, ArrayRef<IValue> arguments, TensorList inputs,
                   TensorList outputs);

fusion::Task task_of(const Graph& graph, const Node& node, TensorSource tensor);

/// Returns the node's kernel, which must be run inside a `KernelScope`.
fusion::Kernel bind(const Graph& graph, const Node& node, TensorSource tensor);

/// The name that an error from the node's kernel gets.
std::string name_of(const Node& node);

}  // namespace wick::compiler
