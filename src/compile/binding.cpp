#include "src/compile/binding.h"

#include "src/core/new_tensor.h"
#include "src/dispatch/redispatch.h"

#include <algorithm>

namespace wick::compiler {
namespace {

std::vector<Tensor> tensors_of(const std::vector<ViewId>& views, TensorSource tensor) {
  std::vector<Tensor> tensors;
  tensors.reserve(views.size());
  for (const ViewId view : views) tensors.push_back(view == kNone ? Tensor() : tensor(view));
  return tensors;
}

/// The arguments, with their undefined tensors replaced by `inputs`, in order.
std::vector<IValue> with_tensors(ArrayRef<IValue> arguments, TensorList inputs, TensorList outputs) {
  // A kernel may detect an in-place call by comparing handles, so an input with the output's elements gets the output's
  // handle.
  const auto handle_for = [outputs](const Tensor& input) {
    if (outputs.size() != 1 || !input.defined()) return input;
    const Tensor& out = outputs[0];
    const bool is_output = input.is_alias_of(out) && input.scalar_type() == out.scalar_type() &&
                           input.storage_offset() == out.storage_offset() && input.spec().same_layout(out.spec());
    return is_output ? out : input;
  };
  std::vector<IValue> filled;
  filled.reserve(arguments.size());
  const Tensor* next = inputs.begin();
  for (const IValue& argument : arguments) {
    const size_t count = argument.tensors().size();
    if (argument.isTensor()) {
      filled.emplace_back(handle_for(*next));
    } else {
      filled.push_back(count == 0 ? argument : IValue(TensorList(next, count)));
    }
    next += count;
  }
  return filled;
}

}  // namespace

Tensor placeholder_tensor(const Graph& graph, ViewId view) {
  const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
  const TensorSpec spec = graph.spec(view);
  const size_t nbytes = buffer.is_dynamic ? storage_bytes(spec) : buffer.nbytes;
  Tensor tensor = tensor_on(buffer.literal ? buffer.literal : unallocated_storage(nbytes, buffer.device), spec);
  tensor.impl().wrapped_number = buffer.is_number;
  return tensor;
}

void launch_kernel(const Operator& op, Device device, ArrayRef<IValue> arguments, TensorList inputs,
                   TensorList outputs) {
  const auto is_complex = [](const Tensor& tensor) { return tensor.defined() && tensor.is_complex(); };
  detail::Redispatch::launch(op, device.type(), outputs.data(), with_tensors(arguments, inputs, outputs),
                             std::ranges::any_of(inputs, is_complex) || std::ranges::any_of(outputs, is_complex));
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
  if (node.op != nullptr)
    task.arguments = with_tensors(graph.arguments_of(node), tensors_of(node.inputs, tensor), task.outputs);
  return task;
}

fusion::Kernel bind(const Graph& graph, const Node& node, TensorSource tensor) {
  const fusion::Fuser* fuser = fusion::fuser_for(node.device);
  if (node.custom_kernel) {
    return [&kernel = node.custom_kernel, outputs = tensors_of(node.outputs, tensor),
            inputs = tensors_of(node.inputs, tensor)] { kernel(outputs, inputs); };
  }
  if (node.is_packing) {
    return [fuser, &node, packed = tensor(node.outputs[0]), weight = tensor(node.inputs[0])] {
      fuser->pack(packed, *node.op, weight, node.method);
    };
  }
  fusion::Task task = task_of(graph, node, tensor);
  if (!node.is_plain()) return fuser->bind(std::move(task));
  const bool is_complex = graph.has_complex_view(node);
  if (fusion::Kernel kernel = fuser != nullptr && !is_complex ? fuser->specialise(task) : nullptr) return kernel;
  return [device = node.device.type(), task = std::move(task), is_complex] {
    detail::Redispatch::launch(*task.op, device, task.outputs.data(), task.arguments, is_complex);
  };
}

std::string name_of(const Node& node) {
  if (node.custom_kernel) return node.method.name;
  return node.op != nullptr ? node.op->name() : node.program.instructions.back().op->name();
}

}  // namespace wick::compiler
