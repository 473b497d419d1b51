#include <wick/dispatch/op.h>
#include <wick/ops/binary.h>
#include <wick/ops/convolution.h>
#include <wick/ops/matrix.h>
#include <wick/ops/normalization.h>
#include <wick/ops/unary.h>

#include "src/compile/key.h"
#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"
#include "src/compile/passes/products.h"

#include <algorithm>

namespace wick::compiler {
namespace {

// The positions of a product's tensors, and of a batch norm's.
constexpr size_t kWeight = 1;
constexpr size_t kBias = 2;
constexpr size_t kMean = 3;
constexpr size_t kVariance = 4;

/// Adds pointwise nodes to the stage of constants.
class Arithmetic {
 public:
  explicit Arithmetic(Graph& graph) : graph_(graph) {}

  /// The result has the sizes, dtype and layout of the first operand.
  ViewId operator()(const Operator& op, const std::vector<ViewId>& operands) {
    const ViewId result =
        graph_.derive_temporary(operands[0], [](const TensorSpec& shape) { return shape.dense_like(shape.dtype); });
    nodes.push_back(graph_.make_node(op, operands, result, Stage::Constants));
    return result;
  }

  std::vector<Node> nodes;

 private:
  Graph& graph_;
};

/// Views a vector as [n, 1, 1, ...], with `rank` dimensions.
ViewId as_column(Graph& graph, ViewId vector, size_t rank) {
  return graph.derive_view(vector, [rank](TensorSpec spec) {
    while (spec.sizes.size() < rank) {
      spec.sizes.push_back(1);
      spec.strides.push_back(1);
    }
    return spec;
  });
}

bool can_fold(Graph& graph, const Uses& uses, const Node& product, const Node& norm) {
  const TensorSpec& spec = graph.shape(product.outputs[0]);
  const auto is_known = [&](ViewId view) { return is_constant(graph, uses, view); };
  const auto is_unused = [&](ViewId view) {
    return uses.readers(graph.buffer_of(view)).empty() && !uses.escapes(graph.buffer_of(view));
  };
  // In 16 bits the scaled weights would be rounded once more.
  return (product.is(ops::conv2d) || (product.is(ops::linear) && spec.dim() == 2)) &&
         (spec.dtype == kFloat || spec.dtype == kDouble) && can_fuse_together(product, norm) &&
         uses.owns_outputs(norm) && std::all_of(product.inputs.begin() + 1, product.inputs.end(), is_known) &&
         std::all_of(norm.inputs.begin() + 1, norm.inputs.end(), is_known) && is_unused(norm.outputs[1]) &&
         is_unused(norm.outputs[2]) && graph.assume_same_spec(product.outputs[0], norm.inputs[0]) &&
         graph.assume_same_spec(product.outputs[0], norm.outputs[0]);
}

/// Identifies the folded weight across graphs.
size_t folded_origin(const Graph& graph, const Node& product, const Node& norm) {
  const auto origin_of = [&graph](ViewId view) {
    return mix(graph.buffers[graph.buffer_of(view)].origin, graph.views[view].offset);
  };
  return mix(origin_of(product.inputs[kWeight]), origin_of(norm.inputs[kVariance]));
}

void fold(Graph& graph, Arithmetic& compute, Node& product, const Node& norm) {
  graph.assume_settings(norm);
  const ViewId eps = graph.add_number(graph.arguments_of(norm).back().as<double>());
  ViewId scale = compute(ops::rsqrt, {compute(ops::add, {norm.inputs[kVariance], eps})});
  if (norm.inputs[kWeight] != kNone) scale = compute(ops::mul, {scale, norm.inputs[kWeight]});

  ViewId& weight = product.inputs[kWeight];
  weight = compute(ops::mul, {weight, as_column(graph, scale, graph.shape(weight).sizes.size())});
  ViewId& bias = product.inputs[kBias];
  bias = bias == kNone ? compute(ops::neg, {norm.inputs[kMean]}) : compute(ops::sub, {bias, norm.inputs[kMean]});
  bias = compute(ops::mul, {bias, scale});
  if (norm.inputs[kBias] != kNone) bias = compute(ops::add, {bias, norm.inputs[kBias]});
  product.outputs[0] = norm.outputs[0];
}

}  // namespace

size_t fold_batch_norms(Graph& graph, ConstantBudget& budget) {
  const Uses uses(graph);
  Arithmetic compute(graph);
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    Node& norm = graph.nodes[i];
    if (!norm.is(ops::batch_norm_inference) || uses.consumer(norm.inputs[0]) != i) continue;
    Node& product = graph.nodes[uses.producer(norm.inputs[0])];
    if (product.op == nullptr || !can_fold(graph, uses, product, norm)) continue;
    const size_t origin = folded_origin(graph, product, norm);
    const TensorSpec& weight = graph.shape(product.inputs[kWeight]);
    if (!budget.admit(origin, weight.numel() * elementSize(weight.dtype), constant_kind(product))) continue;
    fold(graph, compute, product, norm);
    graph.buffers[graph.buffer_of(product.inputs[kWeight])].origin = origin;
    drop(norm);
  }
  std::ranges::move(compute.nodes, std::back_inserter(graph.nodes));
  return sweep(graph);
}

}  // namespace wick::compiler
