#include "src/compile/passes/methods.h"

#include "src/compile/binding.h"
#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"
#include "src/compile/passes/products.h"

namespace wick::compiler {
namespace {

size_t weight_position(const Node& product) { return product.op == &ops::addmm ? 2 : 1; }

}  // namespace

std::vector<fusion::Method> methods_for(Graph& graph, const Uses& uses, const Node& node) {
  const fusion::Fuser* fuser = fusion::fuser_for(node.device);
  if (fuser == nullptr || node.stage == Stage::Constants || !node.method.name.empty()) return {};
  const bool is_product = is_float_product(graph, node);
  if (node.op != nullptr && !is_product) return {};
  // A packed copy of each weight is memory that training cannot spare.
  const bool may_pack = is_product && !graph.trains && is_constant(graph, uses, node.inputs[weight_position(node)]);
  return fuser->methods(task_of(graph, node, [&graph](ViewId view) { return placeholder_tensor(graph, view); }),
                        may_pack);
}

optional<Node> apply_method(Graph& graph, Node& node, const fusion::Method& method) {
  node.method = method;
  if (node.op != nullptr) {
    // Whether an algorithm applies at all depends on the stride, padding and dilation, and on the sizes of the filters.
    graph.assume_settings(node);
    const ViewId filters =
        node.op == &ops::conv2d_backward_weight ? node.outputs[0] : node.inputs[weight_position(node)];
    graph.assume(
        [filters, sizes = graph.spec(filters).sizes](const Graph& any) { return any.spec(filters).sizes == sizes; });
  }
  if (!method.is_packed) return nullopt;
  ViewId& weight = node.inputs[weight_position(node)];
  node.packed = graph.derive(node.device, [op = node.op, device = node.device, weight, method](const Graph& any) {
    return TensorSpec::dense(fusion::fuser_for(device)->packed_size(*op, any.spec(weight), method), kFloat);
  });
  return Node{.op = node.op,
              .inputs = {std::exchange(weight, meta_view(graph, weight))},
              .outputs = {node.packed},
              .method = method,
              .is_packing = true,
              .device = node.device,
              .stage = Stage::Constants};
}

size_t pack_weights(Graph& graph) {
  const Uses uses(graph);
  std::vector<Node> packings;
  for (Node& node : graph.nodes) {
    const std::vector<fusion::Method> methods = methods_for(graph, uses, node);
    if (methods.empty() || !methods[0].is_packed) continue;
    if (optional<Node> packing = apply_method(graph, node, methods[0])) packings.push_back(std::move(*packing));
  }
  std::ranges::move(packings, std::back_inserter(graph.nodes));
  return packings.size();
}

}  // namespace wick::compiler
