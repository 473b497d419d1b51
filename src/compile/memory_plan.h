#pragma once

#include "src/compile/graph.h"

namespace wick::compiler {

/// Puts the temporaries of the main stage in slots, and says when each slot has memory.
struct MemoryPlan {
  struct Slot {
    size_t nbytes;
    Device device;
    /// Its memory stays from call to call.
    bool is_fixed;
  };

  /// If `reuses`, a temporary may take the slot of one that has died. If `fixes`, slots keep their memory, except for
  /// the outputs that the caller may keep.
  MemoryPlan(const Graph& graph, bool reuses, bool fixes);

  std::vector<Slot> slots;
  /// For each buffer; `kNone` if it has none.
  std::vector<size_t> slot_of;
  /// For each node: the buffers that it is the first to use, and the slots that give up their memory after it.
  std::vector<std::vector<BufferId>> born;
  std::vector<std::vector<size_t>> freed;
  /// The slots that are not fixed.
  std::vector<size_t> transient;
  /// The buffers that took another's slot.
  size_t reuse_count = 0;
};

}  // namespace wick::compiler
