#include "src/compile/key.h"
#include "src/compile/passes/editing.h"
#include "src/compile/passes/passes.h"

#include <algorithm>
#include <map>

namespace wick::compiler {
namespace {

/// A key that is equal for two nodes that apply the same operator and arguments to the same views.
Key expression_of(const Graph& graph, const Node& node) {
  Key key;
  key << node.op << node.stage << node.device << graph.arguments_of(node);
  for (const ViewId view : node.inputs) {
    if (view == kNone) {
      key << kNone;
    } else if (graph.role_of(view) == Role::Literal) {
      (key << Role::Literal << graph.spec(view)).add_number(graph.buffers[graph.buffer_of(view)].literal);
    } else {
      key << Role::Temporary << graph.spec(view) << graph.buffer_of(view);
    }
  }
  for (const ViewId view : node.writes()) key << graph.spec(view) << graph.buffers[graph.buffer_of(view)].nbytes;
  return key;
}

}  // namespace

size_t merge_common_subexpressions(Graph& graph) {
  const Uses uses(graph);
  Renaming renaming(graph);
  std::map<Key, size_t> latest;
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    Node& node = graph.nodes[i];
    renaming.apply(node);
    // The caller may write to an output of the graph, so an output is never shared with another value.
    const auto escapes = [&](ViewId view) { return uses.escapes(graph.buffer_of(view)); };
    if (!node.is_pure() || !uses.owns_outputs(node) || std::ranges::any_of(node.writes(), escapes)) continue;
    size_t& earlier = latest.emplace(expression_of(graph, node), i).first->second;
    const auto has_changed = [&](ViewId view) {
      return std::ranges::any_of(uses.writers(graph.buffer_of(view)),
                                 [&](size_t at) { return at >= earlier && at < i; });
    };
    if (earlier == i || std::ranges::any_of(node.reads(), has_changed)) {
      earlier = i;
      continue;
    }
    const Node& first = graph.nodes[earlier];
    graph.assume(graph.is_dynamic(first) || graph.is_dynamic(node),
                 [first, node](const Graph& any) { return expression_of(any, first) == expression_of(any, node); });
    for (size_t k = 0; k < node.outputs.size(); ++k) {
      if (node.outputs[k] != kNone) renaming.add(graph.buffer_of(node.outputs[k]), graph.buffer_of(first.outputs[k]));
    }
    drop(node);
  }
  return sweep(graph);
}

}  // namespace wick::compiler
