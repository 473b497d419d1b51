#pragma once

#include "src/compile/graph.h"

// From a node to a kernel that can run.

namespace wick::compiler {

/// Gives the tensor for a view that is defined.
using TensorSource = FunctionRef<Tensor(ViewId)>;

/// A storage that owns nothing, and whose `data` its maker points at other memory.
Storage make_window(const Buffer& buffer);

/// A tensor that does not share the history or the private version of any other.
Tensor tensor_on(const Storage& storage, const TensorSpec& spec);

/// The real tensor for a view of a literal or an external. For any other view, one without memory.
Tensor outline_of(const Graph& graph, ViewId view);

/// The arguments, with `tensors` in the places of their undefined ones.
std::vector<Value> with_tensors(const std::vector<Value>& arguments, TensorList tensors);

fusion::Task task_of(const Graph& graph, const Node& node, TensorSource tensor);

/// Run it inside a `KernelScope`.
fusion::Kernel bind(const Graph& graph, const Node& node, TensorSource tensor);

/// The name that an error from the node's kernel gets.
std::string name_of(const Node& node);

}  // namespace wick::compiler
