#include "src/compile/binding.h"

namespace wick::compiler {
namespace {

std::vector<Tensor> tensors_of(const std::vector<ViewId>& views, TensorSource tensor) {
  std::vector<Tensor> tensors;
  tensors.reserve(views.size());
  for (const ViewId view : views) tensors.push_back(view == kNone ? Tensor() : tensor(view));
  return tensors;
}

}  // namespace

Storage make_window(const Buffer& buffer) {
  const Storage window(nullptr, buffer.nbytes, buffer.device, {});
  // As borrowed memory it would be compared with others by address.
  window.impl().owner = detail::StorageImpl::Owner::Storage;
  return window;
}

Tensor tensor_on(const Storage& storage, const TensorSpec& spec) {
  return Tensor(detail::Ref(new detail::TensorImpl(storage, spec)));
}

Tensor outline_of(const Graph& graph, ViewId view) {
  const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
  if (!buffer.tensor.defined()) return tensor_on(make_window(buffer), graph.spec(view));
  if (buffer.tensor.impl().wrapped_number && graph.spec(view).dim() == 0) return buffer.tensor;
  return tensor_on(buffer.tensor.storage(), graph.spec(view));
}

std::vector<Value> with_tensors(const std::vector<Value>& arguments, TensorList tensors) {
  std::vector<Value> filled;
  const Tensor* next = tensors.begin();
  for (const Value& argument : arguments) {
    const size_t count = argument.tensors().size();
    if (std::holds_alternative<Tensor>(argument.variant())) {
      filled.emplace_back(*next);
    } else {
      filled.push_back(count == 0 ? argument : Value(TensorList(next, count)));
    }
    next += count;
  }
  return filled;
}

fusion::Task task_of(const Graph& graph, const Node& node, TensorSource tensor) {
  fusion::Task task{.op = node.op,
                    .arguments = {},
                    .outputs = tensors_of(node.outputs, tensor),
                    .program = node.program,
                    .operands = tensors_of(node.operands, tensor),
                    .results = tensors_of(node.results, tensor),
                    .method = node.method,
                    .packed = node.packed == kNone ? Tensor() : tensor(node.packed)};
  if (node.op == nullptr) return task;
  std::vector<Tensor> inputs = tensors_of(node.inputs, tensor);
  // A kernel may tell that it works in place by the handles.
  const auto is_output = [&](const Tensor& input) {
    const Tensor& out = task.outputs[0];
    return input.defined() && input.is_alias_of(out) && input.scalar_type() == out.scalar_type() &&
           input.storage_offset() == out.storage_offset() && input.spec().same_layout(out.spec());
  };
  for (Tensor& input : inputs) {
    if (task.outputs.size() == 1 && is_output(input)) input = task.outputs[0];
  }
  task.arguments = with_tensors(graph.calls[node.call], inputs);
  return task;
}

fusion::Kernel bind(const Graph& graph, const Node& node, TensorSource tensor) {
  const fusion::Fuser* fuser = fusion::fuser_for(node.device);
  if (node.foreign) {
    return [&kernel = node.foreign, outputs = tensors_of(node.outputs, tensor),
            inputs = tensors_of(node.inputs, tensor)] { kernel(outputs, inputs); };
  }
  if (node.is_packing) {
    return [fuser, &node, packed = tensor(node.outputs[0]), weight = tensor(node.inputs[0])] {
      fuser->pack(packed, *node.op, weight, node.method);
    };
  }
  fusion::Task task = task_of(graph, node, tensor);
  if (!node.is_plain()) return fuser->bind(std::move(task));
  return [op = node.op, device = node.device.type(), outputs = std::move(task.outputs),
          arguments = std::move(task.arguments)] { op->launch_boxed(device, outputs.data(), arguments); };
}

std::string name_of(const Node& node) {
  if (node.foreign) return node.method.name;
  return node.op != nullptr ? node.op->name() : node.program.instructions.back().op->name();
}

}  // namespace wick::compiler
