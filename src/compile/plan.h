#pragma once

#include <wick/compile/options.h>

#include "src/compile/constants.h"
#include "src/compile/pattern.h"
#include "src/compile/schedule.h"

namespace wick::compiler {

class Frame;

/// An optimised graph, and all that its replays share. Any number of threads may replay it at once.
class Plan {
 public:
  /// `traced_work` is `work_of` the graph before it was optimised.
  Plan(Graph optimised, double traced_work, const CompileOptions& options, std::shared_ptr<ConstantCache> cache);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  /// A frame that no other call is using. Give it back after a run, unless that has thrown.
  std::unique_ptr<Frame> take_frame();
  void give_back(std::unique_ptr<Frame> frame);

  /// Only the constructor changes it. Its dynamic values are those of the trace that it was compiled from.
  Graph graph;
  /// The position of the first node after the constants.
  const size_t first_kernel;
  const bool has_fixed_buffers;
  const MemoryPlan memory;
  const Schedule schedule;
  const Constants constants;
  /// The estimated fraction of the traced kernels' time that it saves.
  const double saving;
  /// The trace's inputs and externals.
  std::vector<BufferId> given;
  /// The number of CUDA graphs that the latest frame has recorded.
  std::atomic<int64_t> recordings = 0;

 private:
  /// Used under `lock_bookkeeping`.
  std::vector<std::unique_ptr<Frame>> spare_;
};

/// An estimate, in nanoseconds, of the time that the main stage takes.
double work_of(const Graph& graph);

}  // namespace wick::compiler
