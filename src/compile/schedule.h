#pragma once

#include "src/compile/memory_plan.h"

// Note [Shared kernels]: a bound kernel takes kilobytes, and a model's weights push all else out of the cache between
// calls. So nodes that differ only in where their tensors are share one kernel, as the layers of a model do. Each
// launch points that kernel's tensors at its own memory, and a kernel whose shapes have changed is bound again only
// once.

namespace wick::compiler {

/// The main stage of a graph, in the compact form that a replay walks.
struct Schedule {
  /// Where a buffer's memory is: a slot of the memory plan, or the number of slots plus the buffer's own number.
  using Place = uint32_t;

  struct Kernel {
    /// The first node that uses it.
    size_t node;
    /// For each of that node's views that has memory and is no literal, its position among the node's operands.
    std::vector<std::pair<ViewId, size_t>> operand_of;
    /// Whether its shapes or arguments are.
    bool is_dynamic;
  };

  /// An address that a node uses. Views that start at the same byte of one buffer share an operand.
  struct Operand {
    Place place;
    /// How much of it to prefetch. That is 0 for a temporary, which is in cache if anything is.
    uint32_t cold_bytes;
    int64_t byte_offset;
  };

  /// One node. Its parts of `operands` and `retired` end where the next step's start.
  struct Step {
    uint32_t kernel;
    uint32_t first_operand;
    uint32_t first_retired;
  };

  /// It adds guards to the graph.
  Schedule(Graph& graph, const MemoryPlan& memory, size_t first_node);

  std::vector<Kernel> kernels;
  /// One for each node from `first_node` on, and two more that are empty.
  std::vector<Step> steps;
  std::vector<Operand> operands;
  /// The position and the view of each operand whose offset is dynamic.
  std::vector<std::pair<size_t, ViewId>> dynamic_operands;
  /// The slots and the inputs that are no longer needed after each step.
  std::vector<Place> retired;
};

}  // namespace wick::compiler
