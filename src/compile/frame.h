#pragma once

#include "src/compile/plan.h"
#include "src/compile/recordings.h"

namespace wick::compiler {

/// The state of one replay, from its forward stage to its backward stage. Its kernels are bound once, to tensors on
/// windows, and a run only points those at memory.
class Frame {
 public:
  explicit Frame(Plan& plan);

  Plan& plan() const { return plan_; }

  void forward(TensorList inputs);
  /// Each seed is laid out as the graph says. Those that `given` lacks are zeros. Unless `keeps_saved`, it frees what
  /// the forward stage left as it goes.
  void backward(TensorList seeds, Seeds given, bool keeps_saved);

  /// A tensor for the caller, on a view of a temporary that has yet to be freed.
  Tensor hand_out(ViewId view);
  /// Frees all that is not fixed.
  void release_memory(bool keeps_saved);

 private:
  Tensor bound_tensor(ViewId view) const;
  const Storage& memory_of(size_t slot);
  void point(BufferId buffer, void* data) { windows_[buffer]->impl().data = data; }
  void update_constants();
  void run(Stage stage, Seeds given, bool keeps_saved);
  void run_profiled(Stage stage, Seeds given, bool keeps_saved);
  void run_node(size_t position, Seeds given, bool keeps_saved);

  Plan& plan_;
  const Graph& graph_;
  /// For each buffer that is not a literal or an external.
  std::vector<optional<Storage>> windows_;
  std::vector<optional<Storage>> slots_;
  std::vector<fusion::Kernel> kernels_;
  std::shared_ptr<const Constants::Snapshot> constants_;
  optional<Recordings> recordings_;
};

}  // namespace wick::compiler
