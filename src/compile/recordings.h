#pragma once

#include "src/compile/plan.h"

#include <thread>

namespace wick::compiler {

/// Records consecutive nodes of one frame, and launches them as one, which on a GPU is a CUDA graph. The first run
/// warms the kernels up and finds those that need the host. The second run records the others.
class Recordings {
 public:
  static bool are_possible(const Graph& graph);

  explicit Recordings(Plan& plan);

  /// `run_node(position)` runs a node in the ordinary way.
  void run(FunctionRef<void(size_t)> run_node);
  /// Makes the next run record again.
  void discard() { runs_.reset(); }

 private:
  struct Run {
    size_t first;
    size_t end;
    fusion::Kernel launch;
  };

  bool is_same_each_time(const Node& node) const;
  void warm_up(FunctionRef<void(size_t)> run_node);
  std::vector<Run> record(FunctionRef<void(size_t)> run_node) const;

  Plan& plan_;
  std::vector<bool> is_recordable_;
  /// Each thread has its own handles and plans, which it must have made before it records.
  std::vector<std::thread::id> warm_threads_;
  optional<std::vector<Run>> runs_;
};

}  // namespace wick::compiler
