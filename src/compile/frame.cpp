#include "src/compile/frame.h"

#include "src/compile/binding.h"
#include "src/compile/prefetch.h"
#include "src/core/new_tensor.h"
#include "src/profiler/span.h"

#include <algorithm>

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
    : plan_(plan),
      dynamic_graph_(plan.graph.dynamic.empty() ? nullopt : optional(plan.graph)),
      graph_(dynamic_graph_ ? *dynamic_graph_ : plan.graph),
      operands_(plan.schedule.operands),
      kernels_(plan.schedule.kernels.size()),
      slots_(plan.memory.slots.size()),
      addresses_(slots_.size() + graph_.buffers.size()) {
  for (const MemoryPlan::Slot& slot : plan.memory.slots) slot_sizes_.push_back(slot.nbytes);
  if (plan.has_fixed_buffers && Recordings::are_possible(graph_)) recordings_.emplace(plan);
  if (plan.memory.workspace_device) workspace_.emplace(*plan.memory.workspace_device, plan.memory.workspace_bytes);
}

bool Frame::fit_to(const Trace& trace, const Pattern& pattern) {
  if (!dynamic_graph_) return true;
  if (pattern.copy_dynamic_values(trace, *dynamic_graph_)) {
    for (size_t i = 0; i < kernels_.size(); ++i) {
      if (plan_.schedule.kernels[i].is_dynamic) kernels_[i].run = nullptr;
    }
    is_bound_ = false;
  }
  if (!dynamic_graph_->propagate()) return false;
  for (const auto& [position, view] : plan_.schedule.dynamic_operands)
    operands_[position].byte_offset = graph_.byte_offset(view);
  const MemoryPlan& memory = plan_.memory;
  for (const BufferId buffer : memory.dynamic_buffers) slot_sizes_[memory.slot_of[buffer]] = 0;
  for (const BufferId buffer : memory.dynamic_buffers) {
    size_t& size = slot_sizes_[memory.slot_of[buffer]];
    size = std::max(size, graph_.buffers[buffer].nbytes);
  }
  return true;
}

/// Each operand's address is that of its first element, so the tensors have no offsets.
Frame::BoundKernel Frame::bind_kernel(const Schedule::Kernel& kernel) const {
  BoundKernel bound;
  for (const auto& [view, operand] : kernel.operand_of) {
    if (operand == bound.placeholders.size())
      bound.placeholders.push_back(unallocated_storage(0, graph_.buffers[graph_.buffer_of(view)].device));
    size_t& nbytes = bound.placeholders[operand].impl().nbytes;
    nbytes = std::max(nbytes, storage_bytes(graph_.shape(view)));
  }
  bound.run = bind(graph_, graph_.nodes[kernel.node], [&](ViewId view) {
    const auto found = std::ranges::find(kernel.operand_of, view, &std::pair<ViewId, size_t>::first);
    if (found == kernel.operand_of.end()) return placeholder_tensor(graph_, view);
    Tensor tensor = tensor_on(bound.placeholders[found->second], graph_.shape(view));
    tensor.impl().wrapped_number = graph_.buffers[graph_.buffer_of(view)].is_number;
    return tensor;
  });
  return bound;
}

void Frame::bind_kernels() {
  const KernelScope scope;
  for (size_t i = 0; i < kernels_.size(); ++i) {
    if (!kernels_[i].run) kernels_[i] = bind_kernel(plan_.schedule.kernels[i]);
  }
  is_bound_ = true;
}

const Storage& Frame::memory_of(size_t slot) {
  if (!slots_[slot]) {
    slots_[slot] = Storage(slot_sizes_[slot], plan_.memory.slots[slot].device);
    addresses_[slot] = static_cast<char*>(slots_[slot].impl().data);
  }
  return slots_[slot];
}

void Frame::free_slot(size_t slot) {
  slots_[slot] = {};
  addresses_[slot] = nullptr;
}

/// Returns whether an external has moved.
bool Frame::point_at_inputs(Trace& trace) {
  bool has_moved = false;
  for (const BufferId id : plan_.given) {
    const Buffer& buffer = graph_.buffers[id];
    char* address = trace.memory_of(id);
    if (address != nullptr && !buffer.is_dynamic) address += trace.anchor_of(id) - buffer.anchor;
    has_moved |=
        std::exchange(address_of(id), address) != address && buffer.role == Role::External && !buffer.is_dynamic;
  }
  return has_moved;
}

void Frame::point_at_workspace(char* memory) {
  if (std::exchange(workspace_memory_, memory) == memory) return;
  for (size_t slot = 0; slot < slots_.size(); ++slot) {
    if (const size_t offset = plan_.memory.slots[slot].offset; offset != kNone) addresses_[slot] = memory + offset;
  }
  if (recordings_) recordings_->discard();
}

/// Drops the memory of each fixed slot that an earlier call's autograd graph still holds, or that another stream may be
/// using, so that new memory is allocated. Returns whether there was such a slot.
bool Frame::renew_held_slots() {
  bool has_moved = false;
  for (const Output& output : graph_.outputs) {
    const size_t slot = plan_.memory.slot_of[graph_.buffer_of(output.view)];
    const Storage& memory = slots_[slot];
    if (!memory || (memory.use_count() == 1 && memory.impl().exposure == detail::StorageImpl::Exposure::None)) continue;
    free_slot(slot);
    has_moved = true;
  }
  return has_moved;
}

void Frame::update_constants(const Trace& trace) {
  constants_ = plan_.constants.snapshot(std::exchange(constants_, nullopt), trace, [this](ViewId view) {
    Tensor tensor = placeholder_tensor(graph_, view);
    if (graph_.role_of(view) == Role::External) tensor.storage().impl().data = address_of(graph_.buffer_of(view));
    return tensor;
  });
  for (const auto& [buffer, storage] : constants_->buffers)
    address_of(buffer) = static_cast<char*>(storage.impl().data);
}

std::vector<BufferId> Frame::run(Trace& trace) {
  if (!is_bound_) bind_kernels();
  bool has_moved = point_at_inputs(trace);
  if (plan_.has_fixed_buffers) has_moved |= renew_held_slots();
  std::vector<BufferId> changed =
      constants_ ? plan_.constants.changes_since(*constants_, trace) : std::vector<BufferId>();
  if (!constants_ || !changed.empty()) update_constants(trace);
  // A recording contains addresses, so it is made again when they change.
  if (recordings_ && (has_moved || !changed.empty())) recordings_.emplace(plan_);
  optional<Workspace::Lease> lease;
  if (workspace_) point_at_workspace(lease.emplace(*workspace_).memory());
  try {
    run_nodes(trace);
  } catch (...) {
    publish_complete_outputs(trace);
    throw;
  }
  for (const Output& output : graph_.outputs) publish(output, trace);
  for (const size_t slot : plan_.memory.transient) free_slot(slot);
  return changed;
}

void Frame::run_nodes(Trace& trace) {
  position_ = plan_.first_kernel;
  // For a profile each kernel is launched by itself, even if it is part of a CUDA graph.
  if (recordings_ && !profiler::is_on()) {
    const KernelScope scope;
    return recordings_->run([&](size_t position) { run_node(position, trace); });
  }
  for (size_t i = plan_.first_kernel, end = graph_.nodes.size(); i < end; ++i) {
    const profiler::Span span([&] { return event_for(i); });
    const KernelScope scope;
    run_node(i, trace);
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
    event.allocated += addresses_[plan_.memory.slot_of[buffer]] != nullptr ? 0 : graph_.buffers[buffer].nbytes;
  }
  return event;
}

/// Fetches the start of a step's operands, and the records of the steps after it.
void Frame::prefetch_for(const Schedule::Step* step) const {
  constexpr size_t kOperandsAhead = 8;
  prefetch_ahead_of(step);
  for (size_t i = step[0].first_operand; i < step[1].first_operand; ++i) {
    const Schedule::Operand& operand = operands_[i];
    prefetch_ahead_of(&operand);
    const Schedule::Place later = operands_[std::min(i + kOperandsAhead, operands_.size() - 1)].place;
    prefetch_bytes(reinterpret_cast<uintptr_t>(&addresses_[later]), 1);
    prefetch_bytes(reinterpret_cast<uintptr_t>(addresses_[operand.place]) + operand.byte_offset, operand.cold_bytes);
  }
}

void Frame::run_node(size_t position, Trace& trace) {
  const Schedule& schedule = plan_.schedule;
  const Schedule::Step& step = schedule.steps[position - plan_.first_kernel];
  const Schedule::Step& next = schedule.steps[position - plan_.first_kernel + 1];
  position_ = position;
  prefetch_for(&next);
  try {
    const BoundKernel& kernel = kernels_[step.kernel];
    for (size_t i = step.first_operand; i < next.first_operand; ++i) {
      const Schedule::Place place = operands_[i].place;
      if (addresses_[place] == nullptr && place < slots_.size()) memory_of(place);
      kernel.placeholders[i - step.first_operand].impl().data =
          addresses_[place] == nullptr ? nullptr : addresses_[place] + operands_[i].byte_offset;
    }
    kernel.run();
  } catch (Error& error) {
    error.attribute_to(name_of(graph_.nodes[position]));
    throw;
  }
  for (size_t i = step.first_retired; i < next.first_retired; ++i) {
    if (const Schedule::Place place = schedule.retired[i]; place < slots_.size()) {
      free_slot(place);
    } else {
      trace.release(place - slots_.size());
    }
  }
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
