#pragma once

#include <wick/profiler.h>

#include "src/compile/plan.h"
#include "src/compile/recordings.h"
#include "src/compile/workspace.h"

namespace wick::compiler {

/// The state of one replay at a time. Its kernels are bound to tensors on placeholder storages, and each launch only
/// points those storages at real memory: see Note [Shared kernels].
class Frame {
 public:
  explicit Frame(Plan& plan);

  /// Adopts the dynamic values of a trace that fits the plan's pattern. Returns whether the graph's guards hold.
  bool fit_to(const Trace& trace, const Pattern& pattern);
  /// Runs the graph in place of the kernels of that trace. Returns the externals whose changes made it recompute
  /// constants.
  std::vector<BufferId> run(Trace& trace);

  const Graph& graph() const { return graph_; }

 private:
  struct BoundKernel {
    /// It is empty until the first run, and again when its shapes have changed.
    fusion::Kernel run;
    /// One for each operand.
    std::vector<Storage> placeholders;
  };

  BoundKernel bind_kernel(const Schedule::Kernel& kernel) const;
  void bind_kernels();
  char*& address_of(BufferId buffer) { return addresses_[slots_.size() + buffer]; }
  const Storage& memory_of(size_t slot);
  void free_slot(size_t slot);
  bool point_at_inputs(Trace& trace);
  void point_at_workspace(char* memory);
  bool renew_held_slots();
  void update_constants(const Trace& trace);
  void run_nodes(Trace& trace);
  profiler::Event event_for(size_t position) const;
  void prefetch_for(const Schedule::Step* step) const;
  void run_node(size_t position, Trace& trace);
  void publish(const Output& output, Trace& trace);
  void publish_complete_outputs(Trace& trace);

  Plan& plan_;
  /// A dynamic graph is copied, since each frame gives it values of its own.
  optional<Graph> dynamic_graph_;
  const Graph& graph_;
  std::vector<Schedule::Operand> operands_;
  std::vector<BoundKernel> kernels_;
  bool is_bound_ = false;
  std::vector<Storage> slots_;
  std::vector<size_t> slot_sizes_;
  /// The memory of each `Schedule::Place`. It is null for a slot that is not allocated.
  std::vector<char*> addresses_;
  /// The node that is running, or that ran last.
  size_t position_ = 0;
  optional<Constants::Snapshot> constants_;
  optional<Recordings> recordings_;
  optional<Workspace> workspace_;
  /// Where the workspace was in the latest run.
  char* workspace_memory_ = nullptr;
};

}  // namespace wick::compiler
