#include "src/compile/uses.h"

#include <algorithm>

namespace wick::compiler {

Uses::Uses(const Graph& graph)
    : graph_(graph), readers_(graph.buffers.size()), writers_(graph.buffers.size()), escapes_(graph.buffers.size()) {
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    const auto note = [i](std::vector<size_t>& users) {
      if (users.empty() || users.back() != i) users.push_back(i);
    };
    for (const ViewId view : graph.nodes[i].reads()) note(readers_[graph.buffer_of(view)]);
    for (const ViewId view : graph.nodes[i].writes()) note(writers_[graph.buffer_of(view)]);
  }
  for (const Output& output : graph.outputs) escapes_[graph.buffer_of(output.view)] = true;
}

size_t Uses::producer(ViewId view) const {
  if (view == kNone || graph_.role_of(view) != Role::Temporary) return kNone;
  const std::vector<size_t>& all = writers(graph_.buffer_of(view));
  return all.size() == 1 ? all[0] : kNone;
}

size_t Uses::consumer(ViewId view) const {
  const size_t writer = producer(view);
  if (writer == kNone || escapes(graph_.buffer_of(view))) return kNone;
  const std::vector<size_t>& all = readers(graph_.buffer_of(view));
  return all.size() == 1 && all[0] > writer ? all[0] : kNone;
}

bool Uses::owns_outputs(const Node& node) const {
  return std::ranges::all_of(node.writes(), [this](ViewId view) { return producer(view) != kNone; });
}

bool Uses::can_delay(size_t node, size_t until, std::span<const size_t> ignored) const {
  const auto any_between = [&](const std::vector<size_t>& users) {
    return std::any_of(std::ranges::upper_bound(users, node), std::ranges::lower_bound(users, until),
                       [&](size_t user) { return std::ranges::count(ignored, user) == 0; });
  };
  const auto is_written = [&](ViewId view) { return any_between(writers(graph_.buffer_of(view))); };
  const auto is_used = [&](ViewId view) { return is_written(view) || any_between(readers(graph_.buffer_of(view))); };
  return node == until || (std::ranges::none_of(graph_.nodes[node].reads(), is_written) &&
                           std::ranges::none_of(graph_.nodes[node].writes(), is_used));
}

bool is_constant(const Graph& graph, const Uses& uses, ViewId view) {
  if (view == kNone) return true;
  const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
  if (buffer.role == Role::Literal) return true;
  if (graph.is_dynamic(view)) return false;
  if (buffer.role == Role::External) return !buffer.is_variable && uses.writers(graph.buffer_of(view)).empty();
  const size_t writer = uses.producer(view);
  return writer != kNone && graph.nodes[writer].stage == Stage::Constants;
}

}  // namespace wick::compiler
