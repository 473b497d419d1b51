#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"
#include "src/compile/passes/products.h"
#include "src/compile/passes/programs.h"

namespace wick::compiler {
namespace {

bool can_precede(Graph& graph, const Uses& uses, size_t product, size_t position, const Node& epilogue) {
  const Node& node = graph.nodes[product];
  if (!can_take_program(node) || !can_fuse_together(node, epilogue) || !is_float_product(graph, node)) return false;
  const ViewId sums = node.outputs[0];
  const auto reads_elementwise = [&](ViewId view) {
    return graph.buffer_of(view) != graph.buffer_of(sums) || graph.assume_same_spec(view, sums);
  };
  return uses.can_delay(product, position) && graph.assume_same_sizes(sums, epilogue.results.back()) &&
         std::ranges::all_of(epilogue.operands, reads_elementwise);
}

Node join(Graph& graph, const Uses& uses, Node product, Node epilogue) {
  const ViewId sums = product.outputs[0];
  const ViewId last = epilogue.results.back();
  // If nothing else reads the product, it is written to the epilogue's output, and the epilogue runs there in place.
  if (uses.consumer(sums) != kNone && graph.assume_same_spec(sums, last)) {
    const auto is_sums = [&](ViewId view) { return graph.buffer_of(view) == graph.buffer_of(sums); };
    std::ranges::replace_if(epilogue.operands, is_sums, last);
    product.outputs[0] = last;
  }
  product.program = std::move(epilogue.program);
  product.operands = std::move(epilogue.operands);
  product.results = std::move(epilogue.results);
  return product;
}

}  // namespace

size_t fuse_epilogues(Graph& graph) {
  const Uses uses(graph);
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    Node epilogue = graph.nodes[i];
    if (instruction_type(graph, uses, epilogue) == kFloat) epilogue = make_program(graph, uses, {&i, 1});
    if (epilogue.op != nullptr || epilogue.program.type != kFloat) continue;
    // The latest product is tried first, since it has the shortest way to move.
    std::vector<size_t> producers;
    for (const ViewId operand : epilogue.operands) {
      if (uses.producer(operand) < i) producers.push_back(uses.producer(operand));
    }
    std::ranges::sort(producers, std::greater());
    const auto product =
        std::ranges::find_if(producers, [&](size_t at) { return can_precede(graph, uses, at, i, epilogue); });
    if (product == producers.end()) continue;
    graph.nodes[i] = join(graph, uses, graph.nodes[*product], std::move(epilogue));
    drop(graph.nodes[*product]);
  }
  return sweep(graph);
}

}  // namespace wick::compiler
