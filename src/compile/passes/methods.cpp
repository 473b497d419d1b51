#include "src/compile/passes/methods.h"

#include "src/compile/binding.h"
#include "src/compile/key.h"
#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"
#include "src/compile/passes/products.h"

namespace wick::compiler {
namespace {

size_t weight_position(const Node& product) { return product.op == &ops::addmm ? 2 : 1; }

std::vector<fusion::Method> offered_methods(const Graph& graph, const Node& node, bool may_pack) {
  const auto tensor = [&graph](ViewId view) { return placeholder_tensor(graph, view); };
  return fusion::fuser_for(node.device)->methods(task_of(graph, node, tensor), may_pack);
}

size_t packed_bytes(const Graph& graph, const Node& node, const fusion::Method& method) {
  const TensorSpec& weight = graph.shape(node.inputs[weight_position(node)]);
  return fusion::fuser_for(node.device)->packed_size(*node.op, weight, method) * sizeof(float);
}

}  // namespace

std::vector<fusion::Method> methods_for(Graph& graph, const Uses& uses, const Node& node) {
  const fusion::Fuser* fuser = fusion::fuser_for(node.device);
  if (fuser == nullptr || node.stage == Stage::Constants || !node.method.name.empty()) return {};
  const bool is_product = is_float_product(graph, node);
  if (node.op != nullptr && !is_product) return {};
  // A packed copy of each weight is memory that training cannot spare.
  const bool may_pack = is_product && !graph.trains && is_constant(graph, uses, node.inputs[weight_position(node)]);
  std::vector<fusion::Method> methods = offered_methods(graph, node, may_pack);
  if (may_pack && node.op != &ops::conv2d && graph.is_dynamic(node)) {
    // Whether a matrix is worth packing depends on the number of rows.
    graph.assume(true, [node, has_none = methods.empty()](const Graph& any) {
      return offered_methods(any, node, true).empty() == has_none;
    });
  }
  return methods;
}

bool can_afford(const Graph& graph, const Uses& uses, const Node& node, const fusion::Method& method,
                ConstantBudget& budget) {
  if (!method.is_packed) return true;
  const ViewId weight = node.inputs[weight_position(node)];
  const Buffer& buffer = graph.buffers[graph.buffer_of(weight)];
  const size_t nbytes = packed_bytes(graph, node, method);
  // A constant that nothing else reads, such as a folded weight, has been charged and is freed once it is packed.
  const size_t replaced = uses.consumer(weight) != kNone ? std::min(buffer.nbytes, nbytes) : 0;
  const size_t origin = (Key() << buffer.origin << graph.spec(weight) << node.op << method.algorithm).hash();
  return budget.admit(origin, nbytes - replaced, constant_kind(node));
}

optional<Node> apply_method(Graph& graph, Node& node, const fusion::Method& method) {
  node.method = method;
  if (node.op != nullptr) {
    // Whether an algorithm applies at all depends on the stride, padding and dilation, and on the sizes of the filters.
    graph.assume_settings(node);
    const ViewId filters =
        node.op == &ops::conv2d_backward_weight ? node.outputs[0] : node.inputs[weight_position(node)];
    graph.assume(graph.has_dynamic_shape(filters), [filters, sizes = graph.shape(filters).sizes](const Graph& any) {
      return any.shape(filters).sizes == sizes;
    });
  }
  if (!method.is_packed) return nullopt;
  ViewId& weight = node.inputs[weight_position(node)];
  node.packed = graph.derive_temporary(weight, [op = node.op, device = node.device, method](const TensorSpec& shape) {
    return TensorSpec::dense(fusion::fuser_for(device)->packed_size(*op, shape, method), kFloat);
  });
  return Node{.op = node.op,
              .inputs = {std::exchange(weight, meta_view(graph, weight))},
              .outputs = {node.packed},
              .method = method,
              .is_packing = true,
              .device = node.device,
              .stage = Stage::Constants};
}

size_t pack_weights(Graph& graph, ConstantBudget& budget) {
  struct Candidate {
    Node* node;
    fusion::Method method;
    /// The bytes kept for each use of the weight in a call.
    size_t cost;
  };
  const Uses uses(graph);
  std::vector<Candidate> candidates;
  for (Node& node : graph.nodes) {
    const std::vector<fusion::Method> methods = methods_for(graph, uses, node);
    if (methods.empty() || !methods[0].is_packed) continue;
    const size_t readers = uses.readers(graph.buffer_of(node.inputs[weight_position(node)])).size();
    candidates.push_back({&node, methods[0], packed_bytes(graph, node, methods[0]) / readers});
  }
  // The budget goes first to weights that are small or used often. The order does not depend on the number of rows, so
  // the graphs for other sizes choose the same weights, and share their copies.
  std::ranges::stable_sort(candidates, {}, &Candidate::cost);
  std::vector<Node> packings;
  for (const auto& [node, method, cost] : candidates) {
    if (can_afford(graph, uses, *node, method, budget)) packings.push_back(*apply_method(graph, *node, method));
  }
  std::ranges::move(packings, std::back_inserter(graph.nodes));
  return packings.size();
}

}  // namespace wick::compiler
