#include "src/compile/recordings.h"

#include <algorithm>

namespace wick::compiler {
namespace {

const fusion::Fuser* recorder_for(const Node& node) {
  const fusion::Fuser* fuser = fusion::fuser_for(node.device);
  return fuser != nullptr && fuser->can_record() ? fuser : nullptr;
}

}  // namespace

bool Recordings::are_possible(const Graph& graph) { return std::ranges::any_of(graph.nodes, recorder_for); }

Recordings::Recordings(Plan& plan) : plan_(plan), is_recordable_(plan.graph.nodes.size()) {}

/// Whether the launch has the same addresses and arguments at each call.
bool Recordings::is_same_each_time(const Node& node) const {
  const Graph& graph = plan_.graph;
  bool is_same =
      !node.custom_kernel && !graph.is_dynamic(node) && (node.op == nullptr || !node.op->has(Tags::CrossDevice));
  Node::for_each_view(node, [&](ViewId view) {
    const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
    const size_t slot = plan_.memory.slot_of[graph.buffer_of(view)];
    is_same &= buffer.role != Role::Input && (buffer.device == node.device || buffer.role == Role::Literal) &&
               (slot == kNone || plan_.memory.slots[slot].is_fixed);
  });
  return is_same;
}

void Recordings::warm_up(FunctionRef<void(size_t)> run_node) {
  for (size_t i = plan_.first_kernel; i < plan_.graph.nodes.size(); ++i) {
    const Node& node = plan_.graph.nodes[i];
    const fusion::Fuser* fuser = recorder_for(node);
    if (fuser != nullptr && is_same_each_time(node)) {
      is_recordable_[i] = !fuser->needs_host([&] { run_node(i); });
    } else {
      run_node(i);
    }
  }
}

std::vector<Recordings::Run> Recordings::record(FunctionRef<void(size_t)> run_node) const {
  const std::vector<Node>& nodes = plan_.graph.nodes;
  std::vector<Run> runs;
  for (size_t first = plan_.first_kernel, end = first; first < plan_.graph.nodes.size();
       first = std::max(end, first + 1)) {
    for (end = first;
         end < plan_.graph.nodes.size() && is_recordable_[end] && nodes[end].device == nodes[first].device;)
      ++end;
    if (end - first < 2) continue;
    fusion::Kernel launch = recorder_for(nodes[first])->record(nodes[first].device, [&] {
      for (size_t i = first; i < end; ++i) run_node(i);
    });
    if (launch) runs.push_back({first, end, std::move(launch)});
  }
  return runs;
}

void Recordings::run(FunctionRef<void(size_t)> run_node) {
  if (!runs_) {
    if (std::ranges::count(warm_threads_, std::this_thread::get_id()) == 0) {
      warm_threads_.push_back(std::this_thread::get_id());
      return warm_up(run_node);
    }
    runs_ = record(run_node);
    plan_.recordings = std::ssize(*runs_);
  }
  size_t next = plan_.first_kernel;
  for (const Run& run : *runs_) {
    for (; next < run.first; ++next) run_node(next);
    run.launch();
    next = run.end;
  }
  for (; next < plan_.graph.nodes.size(); ++next) run_node(next);
}

}  // namespace wick::compiler
