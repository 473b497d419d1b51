#include "src/compile/frame.h"

#include "src/compile/binding.h"
#include "src/profiler/span.h"

namespace wick::compiler {
namespace {

/// Such as "conv2d+add+relu".
std::string fused_name_of(const Node& node) {
  std::string name = node.foreign || node.op != nullptr ? name_of(node) : "";
  for (const auto& instruction : node.program.instructions)
    name += str(name.empty() ? "" : "+", instruction.op->name());
  return name;
}

}  // namespace

Frame::Frame(Plan& plan)
    : plan_(plan), graph_(plan.graph), slots_(plan.memory.slots.size()), kernels_(graph_.nodes.size()) {
  const KernelScope scope;
  for (const Buffer& buffer : graph_.buffers) {
    windows_.push_back(buffer.tensor.defined() ? nullopt : optional(make_window(buffer)));
  }
  for (size_t i = plan.first_of(Stage::Forward); i < graph_.nodes.size(); ++i) {
    kernels_[i] = bind(graph_, graph_.nodes[i], [this](ViewId view) { return bound_tensor(view); });
  }
  if (plan.has_fixed_buffers && Recordings::are_possible(graph_)) recordings_.emplace(plan);
}

Tensor Frame::bound_tensor(ViewId view) const {
  const optional<Storage>& window = windows_[graph_.buffer_of(view)];
  return window ? tensor_on(*window, graph_.spec(view)) : outline_of(graph_, view);
}

const Storage& Frame::memory_of(size_t slot) {
  optional<Storage>& memory = slots_[slot];
  return memory ? *memory : memory.emplace(plan_.memory.slots[slot].nbytes, plan_.memory.slots[slot].device);
}

void Frame::update_constants() {
  if (constants_ && plan_.constants.is_current(*constants_)) return;
  // First, so that the old and the new need not both exist.
  constants_ = nullptr;
  if (recordings_) recordings_.emplace(plan_);
  constants_ = plan_.constants.snapshot();
  for (const auto& [buffer, storage] : constants_->buffers) point(buffer, storage.data());
}

void Frame::forward(TensorList inputs) {
  update_constants();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].defined()) continue;
    const BufferId buffer = graph_.buffer_of(graph_.inputs[i]);
    point(buffer, graph_.buffers[buffer].is_pinned ? inputs[i].storage().data() : inputs[i].impl().data());
  }
  run(Stage::Forward, ~Seeds{0}, /*keeps_saved=*/true);
}

void Frame::backward(TensorList seeds, Seeds given, bool keeps_saved) {
  const Tensor* seed = seeds.begin();
  for (const Result& result : graph_.results) {
    if (result.seed != kNone) point(graph_.buffer_of(result.seed), seed++->impl().data());
  }
  run(Stage::Backward, given, keeps_saved);
}

void Frame::run(Stage stage, Seeds given, bool keeps_saved) {
  if (profiler::is_on()) [[unlikely]]
    return run_profiled(stage, given, keeps_saved);
  const KernelScope scope;
  if (recordings_ && given == ~Seeds{0}) {
    return recordings_->run(stage, [&](size_t position) { run_node(position, given, keeps_saved); });
  }
  for (size_t i = plan_.first_of(stage); i < plan_.end_of(stage); ++i) run_node(i, given, keeps_saved);
}

/// Each kernel is launched by itself, even if it is part of a CUDA graph.
void Frame::run_profiled(Stage stage, Seeds given, bool keeps_saved) {
  for (size_t i = plan_.first_of(stage); i < plan_.end_of(stage); ++i) {
    const profiler::Span span([&] {
      const Node& node = graph_.nodes[i];
      profiler::Event event{.kind = profiler::Kind::Compiled, .name = fused_name_of(node), .device = node.device};
      for (const ViewId view : node.op != nullptr ? node.inputs : node.operands) {
        if (view != kNone && graph_.role_of(view) != Role::Literal)
          profiler::add_operand(event.operands, graph_.spec(view));
      }
      for (const BufferId buffer : plan_.memory.born[i]) {
        event.allocated += slots_[plan_.memory.slot_of[buffer]] ? 0 : graph_.buffers[buffer].nbytes;
      }
      return event;
    });
    const KernelScope scope;
    run_node(i, given, keeps_saved);
  }
}

void Frame::run_node(size_t position, Seeds given, bool keeps_saved) {
  const MemoryPlan& memory = plan_.memory;
  const Node& node = graph_.nodes[position];
  for (const BufferId buffer : memory.born[position]) point(buffer, memory_of(memory.slot_of[buffer]).data());
  try {
    if (node.seeds == 0 || (node.seeds & given) != 0) {
      kernels_[position]();
    } else {
      // Eager mode would not come here, and zero times an infinity is not zero.
      for (const ViewId view : node.writes()) bound_tensor(view).zero_();
    }
  } catch (Error& error) {
    error.attribute_to(name_of(node));
    throw;
  }
  for (const size_t slot : memory.freed[position]) {
    if (!keeps_saved || !memory.slots[slot].is_saved) slots_[slot].reset();
  }
}

Tensor Frame::hand_out(ViewId view) {
  return tensor_on(memory_of(plan_.memory.slot_of[graph_.buffer_of(view)]), graph_.spec(view));
}

void Frame::release_memory(bool keeps_saved) {
  for (const size_t slot : plan_.memory.transient) {
    if (!keeps_saved || !plan_.memory.slots[slot].is_saved) slots_[slot].reset();
  }
}

}  // namespace wick::compiler
