#pragma once

#include <wick/profiler.h>

#include "src/compile/plan.h"
#include "src/compile/recordings.h"

namespace wick::compiler {

/// The state of one replay at a time. Its kernels are bound once, to tensors on placeholder storages, and each run only
/// points those storages at real memory.
class Frame {
 public:
  explicit Frame(Plan& plan);

  /// See `Plan::run`.
  std::vector<BufferId> run(Trace& trace);

 private:
  Tensor bound_tensor(ViewId view) const;
  const Storage& memory_of(size_t slot);
  /// Points the buffer's placeholder at `data`, and returns whether its address has changed.
  bool point(BufferId buffer, void* data) { return std::exchange(placeholders_[buffer].impl().data, data) != data; }
  bool point_at_inputs(const Trace& trace);
  bool renew_held_slots();
  void update_constants(const Trace& trace);
  void run_nodes(Trace& trace);
  profiler::Event event_for(size_t position) const;
  void run_node(size_t position);
  void publish(const Output& output, Trace& trace);
  void publish_complete_outputs(Trace& trace);

  Plan& plan_;
  const Graph& graph_;
  /// A placeholder for each buffer that is not a literal.
  std::vector<Storage> placeholders_;
  std::vector<Storage> slots_;
  std::vector<fusion::Kernel> kernels_;
  /// The node that is running, or that ran last.
  size_t position_ = 0;
  optional<Constants::Snapshot> constants_;
  optional<Recordings> recordings_;
};

}  // namespace wick::compiler
