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

  /// Does what the kernels of a trace with this graph's key would. Any number of threads may call it at once. Returns
  /// the externals whose changes made it compute constants again.
  std::vector<BufferId> run(Trace& trace);

  const Graph graph;
  /// The position of the first node after the constants.
  const size_t first_kernel;
  const bool has_fixed_buffers;
  const MemoryPlan memory;
  const Constants constants;
  /// The buffers of the trace that are inputs or externals, and those whose numbers the graph has taken in.
  std::vector<BufferId> given;
  std::vector<BufferId> literals;
  /// For each node, those of `given` that no later one needs.
  std::vector<std::vector<BufferId>> last_used;
  /// The runs of nodes that the latest frame has recorded, as CUDA graphs.
  std::atomic<int64_t> recordings = 0;

 private:
  std::unique_ptr<Frame> take_frame();

  /// Used under `lock_bookkeeping`.
  std::vector<std::unique_ptr<Frame>> spare_;
};

}  // namespace wick::compiler
