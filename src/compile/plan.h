#pragma once

#include <wick/compile/options.h>

#include "src/compile/constants.h"
#include "src/compile/memory_plan.h"

namespace wick::compiler {

class Frame;

/// An optimised graph, and all that its replays share.
class Plan {
 public:
  Plan(Graph optimised, const CompileOptions& options, std::shared_ptr<ConstantCache> cache);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  /// Runs the optimised graph in place of the kernels of a trace that has its key. Any number of threads may call it at
  /// once. Returns the externals whose changes made it recompute constants.
  std::vector<BufferId> run(Trace& trace);

  const Graph graph;
  /// The position of the first node after the constants.
  const size_t first_kernel;
  const bool has_fixed_buffers;
  const MemoryPlan memory;
  const Constants constants;
  /// `given` has the trace's inputs and externals, and `literals` the buffers whose values are compiled into the graph.
  std::vector<BufferId> given;
  std::vector<BufferId> literals;
  /// For each node, the buffers of `given` that no later node uses.
  std::vector<std::vector<BufferId>> last_used;
  /// The number of CUDA graphs that the latest frame has recorded.
  std::atomic<int64_t> recordings = 0;

 private:
  std::unique_ptr<Frame> take_frame();

  /// Used under `lock_bookkeeping`.
  std::vector<std::unique_ptr<Frame>> spare_;
};

}  // namespace wick::compiler
