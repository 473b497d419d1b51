#include "src/compile/listing.h"

#include "src/compile/passes/passes.h"
#include "src/core/check.h"

#include <algorithm>

namespace wick::compiler {
namespace {

void add_item(std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; }

class Lister {
 public:
  explicit Lister(const Graph& graph) : graph_(graph) {}

  /// Such as "x0" for an argument, "w3" for an external, "g0" for a result's gradient and "t7" for a temporary.
  std::string name(ViewId view) {
    if (view == kNone) return "none";
    const BufferId id = graph_.buffer_of(view);
    const Buffer& buffer = graph_.buffers[id];
    if (buffer.role == Role::Input) return str('x', buffer.position);
    if (buffer.role == Role::Seed) return str('g', buffer.position);
    if (buffer.role == Role::Literal) return buffer.tensor.numel() == 1 ? describe(buffer.tensor.item()) : "literal";
    if (buffer.role == Role::Absent) return "_";
    std::map<BufferId, size_t>& numbers = buffer.role == Role::External ? externals_ : temporaries_;
    return str(buffer.role == Role::External ? 'w' : 't', numbers.emplace(id, numbers.size()).first->second);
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
    if (node.foreign || node.op != nullptr) text += call(node);
    if (!node.program.empty()) text += (node.op != nullptr ? " + " : "") + program(node);
    if (!written.empty() && written[0] != kNone) text += str(" | ", Value(graph_.spec(written[0])));
    return node.foreign || node.method.name.empty() ? text : str(text, " | ", node.method.name);
  }

 private:
  std::string call(const Node& node) {
    std::vector<ViewId> inputs = node.inputs;
    const auto is_absent = [this](ViewId view) { return view != kNone && graph_.role_of(view) == Role::Absent; };
    if (node.packed != kNone) std::ranges::replace_if(inputs, is_absent, node.packed);
    return fmt::format("{}({})", node.foreign ? node.method.name : node.op->name(), names(inputs));
  }

  std::string program(const Node& node) {
    std::string steps;
    for (const fusion::Instruction& instruction : node.program.instructions) add_item(steps, instruction.op->name());
    return fmt::format("fused[{}]({})", steps, names(node.operands));
  }

  const Graph& graph_;
  std::map<BufferId, size_t> externals_;
  std::map<BufferId, size_t> temporaries_;
};

std::string memory_of(const Plan& plan) {
  const std::vector<MemoryPlan::Slot>& slots = plan.memory.slots;
  size_t fixed_bytes = 0;
  for (const MemoryPlan::Slot& slot : slots) fixed_bytes += slot.is_fixed ? slot.nbytes : 0;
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
  std::string text = fmt::format("  passes: {}\n  memory: {}\n", passes.empty() ? "none" : passes, memory_of(plan));

  Lister lister(plan.graph);
  for (const auto& [stage, title] : {std::pair(Stage::Constants, "constants"), std::pair(Stage::Forward, "forward"),
                                     std::pair(Stage::Backward, "backward")}) {
    if (plan.first_of(stage) < plan.end_of(stage)) text += fmt::format("  {}:\n", title);
    for (size_t i = plan.first_of(stage); i < plan.end_of(stage); ++i) {
      text += fmt::format("    {}\n", lister.line(plan.graph.nodes[i]));
    }
  }
  return text;
}

}  // namespace wick::compiler
