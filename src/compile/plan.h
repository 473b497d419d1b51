#pragma once

#include <wick/compile/options.h>

#include "src/compile/constants.h"
#include "src/compile/memory_plan.h"

namespace wick::compiler {

class Frame;

/// An optimised graph, and all that its replays share.
class Plan {
 public:
  /// Gives a frame back to its plan, which must still exist.
  struct Return {
    void operator()(Frame* frame) const noexcept;
  };
  using Lease = std::unique_ptr<Frame, Return>;

  Plan(Graph optimised, const CompileOptions& options, std::shared_ptr<ConstantCache> cache);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  /// A frame that no other call has.
  Lease lease();

  /// The nodes of a stage are [first_of(stage), end_of(stage)).
  size_t first_of(Stage stage) const { return bounds_[static_cast<size_t>(stage)]; }
  size_t end_of(Stage stage) const { return bounds_[static_cast<size_t>(stage) + 1]; }

  const Graph graph;
  const bool has_fixed_buffers;
  const MemoryPlan memory;
  Constants constants;
  /// The inputs and externals that it writes to, and the buffers in its caller's reach that the backward stage reads.
  const std::vector<BufferId> written;
  std::vector<BufferId> exposed;
  /// For each of the latter, the seeds whose gradients need it.
  std::vector<Seeds> exposed_to;
  /// The runs of nodes that the latest frame has recorded, as CUDA graphs.
  std::atomic<int64_t> recordings = 0;

 private:
  std::array<size_t, 4> bounds_{};
  std::mutex mutex_;
  std::vector<std::unique_ptr<Frame>> spare_;
};

}  // namespace wick::compiler
