#include "src/compile/memory_plan.h"

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/normalization.h>

#include "src/compile/uses.h"
#include "src/core/host_allocator.h"

#include <algorithm>

namespace wick::compiler {
namespace {

class Planner {
 public:
  Planner(MemoryPlan& plan, Graph& graph, bool reuses, bool fixes)
      : plan_(plan),
        graph_(graph),
        uses_(graph),
        reuses_(reuses),
        fixes_(fixes),
        live_ranges_(graph.buffers.size()),
        is_saved_(graph.buffers.size()) {
    for (const auto& [traced, view] : graph.outputs) is_saved_[graph.buffer_of(view)] = graph.buffers[traced].is_saved;
  }

  void run() {
    find_live_ranges();
    choose_workspace_device();
    for (size_t i = 0; i < graph_.nodes.size(); ++i) {
      std::vector<size_t> idle = std::move(idle_);
      for (const BufferId buffer : plan_.first_used[i]) place(buffer, i, idle);
      // A slot that is not fixed is either reused by the very next node or freed, so reuse never raises the peak
      // memory.
      for (const size_t slot : idle) {
        if (!plan_.slots[slot].is_fixed) plan_.freed[i - 1].push_back(slot);
      }
      std::erase_if(idle, [this](size_t slot) { return !plan_.slots[slot].is_fixed; });
      idle_ = std::move(idle);
      Node::for_each_view(graph_.nodes[i], [&](ViewId view) { retire(graph_.buffer_of(view), i); });
    }
    // The results of `empty` that no node has written need slots too.
    for (BufferId buffer = 0; buffer < live_ranges_.size(); ++buffer) {
      if (is_planned(buffer) && uses_.escapes(buffer) && plan_.slot_of[buffer] == kNone) take(add_slot(buffer), buffer);
    }
    for (size_t slot = 0; slot < plan_.slots.size(); ++slot) {
      if (!plan_.slots[slot].is_fixed) plan_.transient.push_back(slot);
    }
    lay_out_workspace();
  }

 private:
  struct LiveRange {
    size_t first = kNone;
    size_t last = kNone;
  };

  bool is_planned(BufferId buffer) const {
    const std::vector<size_t>& writers = uses_.writers(buffer);
    return graph_.buffers[buffer].role == Role::Temporary &&
           (writers.empty() || graph_.nodes[writers[0]].stage != Stage::Constants);
  }

  void find_live_ranges() {
    for (size_t i = 0; i < graph_.nodes.size(); ++i) {
      Node::for_each_view(graph_.nodes[i], [&](ViewId view) {
        if (!is_planned(graph_.buffer_of(view))) return;
        LiveRange& range = live_ranges_[graph_.buffer_of(view)];
        if (range.first == kNone) plan_.first_used[range.first = i].push_back(graph_.buffer_of(view));
        range.last = i;
      });
    }
  }

  bool is_fixed(BufferId id) const {
    const Buffer& buffer = graph_.buffers[id];
    if (buffer.is_dynamic) return false;
    if (uses_.escapes(id)) return fixes_ && is_saved_[id];
    if (buffer.device.is_cuda() && buffer.nbytes > kLargestFixedTemporary) return false;
    // Allocating a small temporary takes about as long as its kernel, and a few such slots serve a whole model.
    return fixes_ || (reuses_ && buffer.device.is_cpu() && buffer.nbytes < kSmallestCachedBlock);
  }

  bool may_lie_in_workspace(BufferId id) const {
    const Buffer& buffer = graph_.buffers[id];
    return is_planned(id) && live_ranges_[id].first != kNone && buffer.device.is_cuda() && buffer.nbytes > 0 &&
           is_fixed(id) && !uses_.escapes(id);
  }

  void choose_workspace_device() {
    for (BufferId id = 0; id < graph_.buffers.size() && !plan_.workspace_device; ++id) {
      if (may_lie_in_workspace(id)) plan_.workspace_device = graph_.buffers[id].device;
    }
  }

  bool is_in_workspace(BufferId id) const {
    return may_lie_in_workspace(id) && graph_.buffers[id].device == plan_.workspace_device;
  }

  /// Gives the slots, the largest first, the lowest offset that is free for as long as each is live.
  void lay_out_workspace() {
    // As for a block of the allocator, so that kernels take the same vector loads.
    constexpr size_t kAlignment = 512;
    std::vector<LiveRange> lives(plan_.slots.size(), {reuses_ ? kNone : 0, 0});
    std::vector<size_t> slots;
    for (BufferId id = 0; id < graph_.buffers.size(); ++id) {
      if (!is_in_workspace(id)) continue;
      LiveRange& life = lives[plan_.slot_of[id]];
      life = {std::min(life.first, live_ranges_[id].first), std::max(life.last, live_ranges_[id].last)};
      if (occupants_[plan_.slot_of[id]] == id) slots.push_back(plan_.slot_of[id]);
    }
    std::ranges::stable_sort(slots, std::greater(), [this](size_t slot) { return plan_.slots[slot].nbytes; });
    const auto offset_of = [this](size_t slot) { return plan_.slots[slot].offset; };
    std::vector<size_t> by_offset;
    for (const size_t slot : slots) {
      const size_t nbytes = plan_.slots[slot].nbytes;
      size_t offset = 0;
      for (const size_t other : by_offset) {
        if (offset + nbytes <= offset_of(other)) break;
        if (lives[other].last < lives[slot].first || lives[slot].last < lives[other].first) continue;
        const size_t end = offset_of(other) + plan_.slots[other].nbytes;
        offset = std::max(offset, (end + kAlignment - 1) / kAlignment * kAlignment);
      }
      plan_.slots[slot].offset = offset;
      by_offset.insert(std::ranges::upper_bound(by_offset, offset, {}, offset_of), slot);
      plan_.workspace_bytes = std::max(plan_.workspace_bytes, offset + nbytes);
    }
  }

  size_t add_slot(BufferId buffer) {
    const Buffer& first = graph_.buffers[buffer];
    plan_.slots.push_back(
        {first.nbytes, first.device, is_fixed(buffer), first.is_dynamic, is_in_workspace(buffer) ? 0 : kNone});
    occupants_.push_back(kNone);
    return plan_.slots.size() - 1;
  }

  void take(size_t slot, BufferId buffer) {
    plan_.reuse_count += occupants_[slot] == kNone ? 0 : 1;
    plan_.slot_of[buffer] = slot;
    occupants_[slot] = buffer;
    if (plan_.slots[slot].is_dynamic) plan_.dynamic_buffers.push_back(buffer);
  }

  bool suits(size_t slot, BufferId buffer) const {
    const MemoryPlan::Slot& offer = plan_.slots[slot];
    const size_t needed = graph_.buffers[buffer].nbytes;
    return offer.device == graph_.buffers[buffer].device && offer.is_fixed == is_fixed(buffer) &&
           (offer.offset != kNone) == is_in_workspace(buffer) &&
           offer.is_dynamic == graph_.buffers[buffer].is_dynamic &&
           (offer.is_fixed ? offer.nbytes >= needed && offer.nbytes / 4 <= needed : offer.nbytes == needed);
  }

  /// Whether nothing needs the buffer after the node.
  bool ends_at(BufferId buffer, size_t node) const {
    return is_planned(buffer) && live_ranges_[buffer].last == node && !uses_.escapes(buffer);
  }

  /// The output that the node computes pointwise from its operands before it does anything else, or `kNone`.
  static ViewId pointwise_output(const Node& node) {
    if (node.custom_kernel) return kNone;
    if (node.is_plain()) return node.op->has(Tags::Pointwise) && !node.is(ops::copy) ? node.writes().back() : kNone;
    if (node.op == &ops::batch_norm_backward && !node.results.empty()) return node.results[0];
    return node.op == nullptr ? node.writes().back() : kNone;
  }

  /// The slot of an operand that a node can overwrite with `buffer`, or `kNone`.
  size_t slot_in_place(BufferId buffer, size_t position) const {
    const Node& node = graph_.nodes[position];
    const ViewId output = pointwise_output(node);
    if (output == kNone || graph_.buffer_of(output) != buffer || graph_.has_complex_view(node)) return kNone;
    const std::vector<ViewId> reads = node.reads();
    const auto is_read_later = [&](BufferId operand) {
      const auto is_on_operand = [&](ViewId view) { return view != kNone && graph_.buffer_of(view) == operand; };
      return !node.is_plain() && std::ranges::any_of(node.inputs, is_on_operand);
    };
    for (const ViewId candidate : reads) {
      const BufferId operand = graph_.buffer_of(candidate);
      const auto matches_output = [&](ViewId view) {
        return graph_.buffer_of(view) != operand || graph_.assume_same_spec(view, output);
      };
      if (ends_at(operand, position) && live_ranges_[operand].first < position &&
          suits(plan_.slot_of[operand], buffer) && graph_.shape(output).is_dense() && !is_read_later(operand) &&
          std::ranges::all_of(reads, matches_output)) {
        return plan_.slot_of[operand];
      }
    }
    return kNone;
  }

  void place(BufferId buffer, size_t node, std::vector<size_t>& idle) {
    size_t slot = reuses_ ? slot_in_place(buffer, node) : kNone;
    if (slot == kNone) {
      std::ranges::stable_sort(idle, {}, [this](size_t each) { return plan_.slots[each].nbytes; });
      const auto found = std::ranges::find_if(idle, [&](size_t each) { return suits(each, buffer); });
      slot = found == idle.end() ? add_slot(buffer) : *found;
      std::erase(idle, slot);
    }
    take(slot, buffer);
  }

  void retire(BufferId buffer, size_t node) {
    const size_t slot = plan_.slot_of[buffer];
    if (slot == kNone || live_ranges_[buffer].last != node || occupants_[slot] != buffer) return;
    // The workspace is reused by overlapping slots.
    if (uses_.escapes(buffer) || is_in_workspace(buffer)) return;
    if (reuses_) {
      if (std::ranges::count(idle_, slot) == 0) idle_.push_back(slot);
    } else if (!plan_.slots[slot].is_fixed) {
      plan_.freed[node].push_back(slot);
    }
  }

  MemoryPlan& plan_;
  Graph& graph_;
  Uses uses_;
  bool reuses_;
  bool fixes_;
  std::vector<LiveRange> live_ranges_;
  std::vector<bool> is_saved_;
  /// For each slot, the buffer that occupies it now or did last.
  std::vector<BufferId> occupants_;
  std::vector<size_t> idle_;
};

}  // namespace

MemoryPlan::MemoryPlan(Graph& graph, bool reuses, bool fixes)
    : slot_of(graph.buffers.size(), kNone), first_used(graph.nodes.size()), freed(graph.nodes.size()) {
  Planner(*this, graph, reuses, fixes).run();
}

}  // namespace wick::compiler
