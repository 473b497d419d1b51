#include "src/compile/listing.h"

#include "src/compile/passes/passes.h"
#include "src/core/check.h"

#include <algorithm>

namespace wick::compiler {
namespace {

void add_item(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

std::string describe_shape(const Graph& graph, ViewId view) {
  return str(IValue(graph.shape(view)), graph.has_dynamic_shape(view) ? " dynamic" : "");
}

class Lister {
 public:
  explicit Lister(const Graph& graph) : graph_(graph) {}

  /// Such as "x0" for an input, "w3" for an external and "t7" for a temporary.
  std::string name(ViewId view) {
    if (view == kNone) return "none";
    const BufferId id = graph_.buffer_of(view);
    const Buffer& buffer = graph_.buffers[id];
    if (buffer.role == Role::Literal) return describe(placeholder_tensor(graph_, view).item());
    if (buffer.role == Role::Meta) return "_";
    const char letter = buffer.role == Role::Input ? 'x' : buffer.role == Role::External ? 'w' : 't';
    std::map<BufferId, size_t>& numbers = numbers_[letter];
    return str(letter, numbers.emplace(id, numbers.size()).first->second);
  }

  std::string names(const std::vector<ViewId>& views) {
    std::string list;
    for (const ViewId view : views) add_item(list, name(view));
    return list;
  }

  std::string line(const Node& node) {
    std::vector<ViewId> written = node.outputs;
    for (const ViewId result : node.results) {
      if (std::ranges::count(written, result) == 0) written.push_back(result);
    }
    std::string text = written.empty() ? "" : fmt::format("{} = ", names(written));
    if (node.is_packing) return text + fmt::format("pack({}) | {}", names(node.inputs), node.method.name);
    if (node.custom_kernel || node.op != nullptr) text += call(node);
    if (!node.program.empty()) text += (node.op != nullptr ? " + " : "") + program(node);
    if (!written.empty() && written[0] != kNone) text += " | " + describe_shape(graph_, written[0]);
    return node.custom_kernel || node.method.name.empty() ? text : str(text, " | ", node.method.name);
  }

 private:
  std::string call(const Node& node) {
    std::vector<ViewId> inputs = node.inputs;
    const auto is_meta = [this](ViewId view) { return view != kNone && graph_.role_of(view) == Role::Meta; };
    if (node.packed != kNone) std::ranges::replace_if(inputs, is_meta, node.packed);
    return fmt::format("{}({})", node.custom_kernel ? node.method.name : node.op->name(), names(inputs));
  }

  std::string program(const Node& node) {
    std::string steps;
    for (const fusion::Instruction& instruction : node.program.instructions) add_item(steps, instruction.op->name());
    return fmt::format("fused[{}]({})", steps, names(node.operands));
  }

  const Graph& graph_;
  std::map<char, std::map<BufferId, size_t>> numbers_;
};

std::string heading_of(const Graph& graph) {
  if (graph.is_backward) return "graph of a backward pass";
  std::string inputs;
  for (const ViewId view : graph.inputs) {
    const Device device = graph.buffers[graph.buffer_of(view)].device;
    add_item(inputs, str(describe_shape(graph, view), device.is_cpu() ? "" : " on " + describe(device)));
  }
  return fmt::format("{}graph for ({}), in {}", graph.dynamic.empty() ? "" : "dynamic ", inputs,
                     graph.trains ? "training" : "inference");
}

std::string memory_of(const Plan& plan) {
  const std::vector<MemoryPlan::Slot>& slots = plan.memory.slots;
  size_t fixed_bytes = plan.memory.workspace_bytes;
  for (const MemoryPlan::Slot& slot : slots) fixed_bytes += slot.is_fixed && slot.offset == kNone ? slot.nbytes : 0;
  std::string text = fmt::format("{} temporaries in {} buffers", slots.size() + plan.memory.reuse_count, slots.size());
  if (plan.has_fixed_buffers) add_item(text, fmt::format("{} bytes fixed", fixed_bytes));
  if (plan.recordings > 0) add_item(text, fmt::format("{} CUDA graphs", plan.recordings.load()));
  return text;
}

}  // namespace

std::string listing_of(const Plan& plan) {
  std::string passes;
  for (const auto& [name, count] : plan.graph.changes) add_item(passes, str(name, ' ', count));
  if (plan.memory.reuse_count > 0) add_item(passes, str(kBufferReuse, ' ', plan.memory.reuse_count));
  const Graph& graph = plan.graph;
  Lister lister(graph);
  // This numbers the inputs in the heading's order.
  lister.names(graph.inputs);
  std::string text = fmt::format("{}\n  passes: {}\n  memory: {}\n", heading_of(graph),
                                 passes.empty() ? "none" : passes, memory_of(plan));
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    if (i == 0 || i == plan.first_kernel)
      text += i < plan.first_kernel ? "  constants:\n" : graph.is_backward ? "  backward:\n" : "  forward:\n";
    text += fmt::format("    {}\n", lister.line(graph.nodes[i]));
  }
  return text;
}

}  // namespace wick::compiler
