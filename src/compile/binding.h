#pragma once

#include "src/compile/graph.h"

// From a node to a kernel that can run.

namespace wick::compiler {

/// Gives the tensor for a view that is defined.
using TensorSource = FunctionRef<Tensor(ViewId)>;

/// A storage that owns nothing, and whose `data` its maker points at other memory.
Storage make_window(const Buffer& buffer);

/// A tensor for the view: the real one for a literal, and otherwise one on the window, or on a new one.
Tensor outline_of(const Graph& graph, ViewId view, const Storage& window = {});

/// The arguments, with `inputs` in the places of their undefined tensors.
std::vector<IValue> with_tensors(ArrayRef<IValue> arguments, TensorList inputs, TensorList outputs);

fusion::Task task_of(const Graph& graph, const Node& node, TensorSource tensor);

/// Run it inside a `KernelScope`.
fusion::Kernel bind(const Graph& graph, const Node& node, TensorSource tensor);

/// The name that an error from the node's kernel gets.
std::string name_of(const Node& node);

}  // namespace wick::compiler
