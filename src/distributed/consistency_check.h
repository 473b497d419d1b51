#pragma once

#include <wick/core/function_ref.h>
#include <wick/optim/optimizer.h>

#include "src/distributed/process_group.h"

namespace wick::distributed {

/// Notices when the ranks no longer train the same model, which averaging their gradients alone would hide.
class ConsistencyCheck {
 public:
  /// Compares the options of every group, and the next subset of the trained parameters. Throws on all ranks if any
  /// differ. `name_of` takes a position among the optimizer's distinct parameters.
  void run(ProcessGroup& process_group, const std::string& call, const optim::Optimizer& optimizer,
           FunctionRef<std::string(size_t)> name_of);

 private:
  /// The positions of the parameters to compare in this step.
  std::vector<size_t> next_subset(const std::vector<Tensor>& parameters);

  size_t next_parameter_ = 0;
};

}  // namespace wick::distributed
