#pragma once

#include "src/compile/graph.h"

namespace wick::compiler {

/// A larger temporary on a GPU, such as a language model's scores, is not worth holding between calls: each kernel that
/// uses it runs for some twenty launches' time, and so needs no CUDA graph.
inline constexpr size_t kLargestFixedTemporary = size_t{256} << 20;

/// Assigns the temporaries of the main stage to slots of memory, and says when each slot is allocated and freed.
struct MemoryPlan {
  struct Slot {
    size_t nbytes;
    Device device;
    /// Whether its memory is kept from one call to the next.
    bool is_fixed;
    /// Whether its buffers are dynamic. In each call it then has the size of the largest.
    bool is_dynamic;
    /// Where it starts in the `Workspace`, or `kNone` if it has memory of its own.
    size_t offset = kNone;
  };

  /// If `reuses`, a temporary may take the slot of one that is no longer needed, which may add guards to the graph. If
  /// `fixes`, slots keep their memory between calls, except dynamic ones, vast ones and those of outputs that the
  /// caller may keep.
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
  /// The GPU on which the fixed slots that do not outlast a call lie in a `Workspace`, and the size of that.
  optional<Device> workspace_device;
  size_t workspace_bytes = 0;
  /// The number of buffers that reuse another's slot.
  size_t reuse_count = 0;
};

}  // namespace wick::compiler
