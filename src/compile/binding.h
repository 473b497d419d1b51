#pragma once

#include "src/compile/graph.h"

// Binds a graph's nodes to tensors, which gives kernels that can run.

namespace wick::compiler {

/// Supplies the tensor for a view, which is never `kNone`.
using TensorSource = FunctionRef<Tensor(ViewId)>;

/// A storage that owns no memory. Its creator points its `data` at memory that something else owns.
Storage make_placeholder(const Buffer& buffer);

/// A tensor with the view's spec. For a literal it has the real value. Otherwise it is on `placeholder`, or on a new
/// placeholder if that is null.
Tensor placeholder_tensor(const Graph& graph, ViewId view, const Storage& placeholder = {});

/// The arguments, with their undefined tensors replaced by `inputs`, in order.
std::vector<IValue> with_tensors(ArrayRef<IValue> arguments, TensorList inputs, TensorList outputs);

fusion::Task task_of(const Graph& graph, const Node& node, TensorSource tensor);

/// Returns the node's kernel, which must be run inside a `KernelScope`.
fusion::Kernel bind(const Graph& graph, const Node& node, TensorSource tensor);

/// The name that an error from the node's kernel gets.
std::string name_of(const Node& node);

}  // namespace wick::compiler
