#pragma once

#include "src/compile/graph.h"

namespace wick::compiler {

/// Puts the temporaries of the forward and the backward stage in slots, and says when each slot has memory.
struct MemoryPlan {
  struct Slot {
    size_t nbytes;
    Device device;
    /// Its memory stays from call to call.
    bool is_fixed;
    /// It takes something from the forward stage to the backward one.
    bool is_saved = false;
  };

  /// If `reuses`, a temporary may take the slot of one that has died. If `fixes`, slots keep their memory, except for
  /// those that the caller gets.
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
