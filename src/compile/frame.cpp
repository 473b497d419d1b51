#include "src/compile/frame.h"

#include "src/compile/binding.h"
#include "src/core/new_tensor.h"
#include "src/profiler/span.h"

namespace wick::compiler {
namespace {

/// Such as "conv2d+add+relu".
std::string fused_name_of(const Node& node) {
  std::string name = node.custom_kernel || node.op != nullptr ? name_of(node) : "";
  for (const auto& instruction : node.program.instructions)
    name += str(name.empty() ? "" : "+", instruction.op->name());
  return name;
}

}  // namespace

Frame::Frame(Plan& plan)
    : plan_(plan), graph_(plan.graph), slots_(plan.memory.slots.size()), kernels_(graph_.nodes.size()) {
  const KernelScope scope;
  for (const Buffer& buffer : graph_.buffers)
    placeholders_.push_back(buffer.literal ? Storage() : make_placeholder(buffer));
  for (size_t i = plan.first_kernel; i < graph_.nodes.size(); ++i) {
    kernels_[i] = bind(graph_, graph_.nodes[i], [this](ViewId view) { return bound_tensor(view); });
  }
  if (plan.has_fixed_buffers && Recordings::are_possible(graph_)) recordings_.emplace(plan);
}

Tensor Frame::bound_tensor(ViewId view) const {
  return placeholder_tensor(graph_, view, placeholders_[graph_.buffer_of(view)]);
}

const Storage& Frame::memory_of(size_t slot) {
  if (!slots_[slot]) slots_[slot] = Storage(plan_.memory.slots[slot].nbytes, plan_.memory.slots[slot].device);
  return slots_[slot];
}

/// Returns whether an external has moved.
bool Frame::point_at_inputs(const Trace& trace) {
  bool has_moved = false;
  for (const BufferId id : plan_.given) {
    const Buffer& buffer = graph_.buffers[id];
    char* const start = static_cast<char*>(trace.storages()[id].impl().data);
    const bool is_new = point(id, start == nullptr ? nullptr : start + (trace.anchor_of(id) - buffer.anchor));
    has_moved |= is_new && buffer.role == Role::External;
  }
  return has_moved;
}

/// Drops the memory of each fixed slot that an earlier call's autograd graph still holds, or that another stream may be
/// using, so that new memory is allocated. Returns whether there was such a slot.
bool Frame::renew_held_slots() {
  bool has_moved = false;
  for (const Output& output : graph_.outputs) {
    Storage& memory = slots_[plan_.memory.slot_of[graph_.buffer_of(output.view)]];
    if (!memory || (memory.use_count() == 1 && memory.impl().exposure == detail::StorageImpl::Exposure::None)) continue;
    memory = {};
    has_moved = true;
  }
  return has_moved;
}

void Frame::update_constants(const Trace& trace) {
  constants_ = plan_.constants.snapshot(std::exchange(constants_, nullopt), trace,
                                        [this](ViewId view) { return bound_tensor(view); });
  for (const auto& [buffer, storage] : constants_->buffers) point(buffer, storage.impl().data);
}

std::vector<BufferId> Frame::run(Trace& trace) {
  bool has_moved = point_at_inputs(trace);
  if (plan_.has_fixed_buffers) has_moved |= renew_held_slots();
  std::vector<BufferId> changed =
      constants_ ? plan_.constants.changes_since(*constants_, trace) : std::vector<BufferId>();
  if (!constants_ || !changed.empty()) update_constants(trace);
  // A recording contains addresses, so it is made again when they change.
  if (recordings_ && (has_moved || !changed.empty())) recordings_.emplace(plan_);
  try {
    run_nodes(trace);
  } catch (...) {
    publish_complete_outputs(trace);
    throw;
  }
  for (const Output& output : graph_.outputs) publish(output, trace);
  for (const size_t slot : plan_.memory.transient) slots_[slot] = {};
  return changed;
}

void Frame::run_nodes(Trace& trace) {
  position_ = plan_.first_kernel;
  // For a profile each kernel is launched by itself, even if it is part of a CUDA graph.
  if (recordings_ && !profiler::is_on()) {
    const KernelScope scope;
    return recordings_->run([this](size_t position) { run_node(position); });
  }
  for (size_t i = plan_.first_kernel; i < graph_.nodes.size(); ++i) {
    const profiler::Span span([&] { return event_for(i); });
    const KernelScope scope;
    run_node(i);
    // In a backward pass, this frees what the forward pass saved.
    for (const BufferId buffer : plan_.last_used[i]) trace.release(buffer);
  }
}

profiler::Event Frame::event_for(size_t position) const {
  const Node& node = graph_.nodes[position];
  profiler::Event event{.kind = profiler::Kind::Compiled, .name = fused_name_of(node), .device = node.device};
  for (const ViewId view : node.op != nullptr ? node.inputs : node.operands) {
    if (view != kNone && !graph_.buffers[graph_.buffer_of(view)].is_number)
      profiler::add_operand(event.operands, graph_.spec(view));
  }
  for (const BufferId buffer : plan_.memory.first_used[position]) {
    event.allocated += slots_[plan_.memory.slot_of[buffer]] ? 0 : graph_.buffers[buffer].nbytes;
  }
  return event;
}

void Frame::run_node(size_t position) {
  const MemoryPlan& memory = plan_.memory;
  position_ = position;
  try {
    for (const BufferId buffer : memory.first_used[position])
      point(buffer, memory_of(memory.slot_of[buffer]).impl().data);
    kernels_[position]();
  } catch (Error& error) {
    error.attribute_to(name_of(graph_.nodes[position]));
    throw;
  }
  for (const size_t slot : memory.freed[position]) slots_[slot] = {};
}

void Frame::publish(const Output& output, Trace& trace) {
  const size_t slot = plan_.memory.slot_of[graph_.buffer_of(output.view)];
  const Storage& storage = trace.storages()[output.traced];
  adopt_memory(storage, memory_of(slot));
  if (plan_.memory.slots[slot].is_fixed) storage.impl().lifetime = detail::StorageImpl::Lifetime::Lasting;
  trace.release(output.traced);
}

/// After a node has thrown, the outputs that were complete before it still get their values, as in eager mode.
void Frame::publish_complete_outputs(Trace& trace) {
  const Uses uses(graph_);
  for (const Output& output : graph_.outputs) {
    const std::vector<size_t>& writers = uses.writers(graph_.buffer_of(output.view));
    if (!writers.empty() && writers.back() < position_) publish(output, trace);
  }
}

}  // namespace wick::compiler
