#pragma once

#include "src/compile/graph.h"

namespace wick::compiler {

/// Assigns the temporaries of the main stage to slots of memory, and says when each slot is allocated and freed.
struct MemoryPlan {
  struct Slot {
    size_t nbytes;
    Device device;
    /// Whether its memory is kept from one call to the next.
    bool is_fixed;
    /// Whether its buffers are dynamic. In each call it then has the size of the largest.
    bool is_dynamic;
  };

  /// If `reuses`, a temporary may take the slot of one that is no longer needed, which may add guards to the graph. If
  /// `fixes`, slots keep their memory between calls, except dynamic ones and those of outputs that the caller may keep.
  MemoryPlan(Graph& graph, bool reuses, bool fixes);

  std::vector<Slot> slots;
  /// The slot of each buffer, or `kNone`.
  std::vector<size_t> slot_of;
  /// For each node: the buffers that it is the first to use, and the slots whose memory is freed after it.
  std::vector<std::vector<BufferId>> first_used;
  std::vector<std::vector<size_t>> freed;
  /// The slots that are not fixed.
  std::vector<size_t> transient;
  /// The buffers of the dynamic slots.
  std::vector<BufferId> dynamic_buffers;
  /// The number of buffers that reuse another's slot.
  size_t reuse_count = 0;
};

}  // namespace wick::compiler
