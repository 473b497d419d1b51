#pragma once

#include "src/compile/entry.h"

namespace wick::compiler {

/// Runs the entry's plan. Results that require grad get one step, which runs its backward stage.
std::vector<Tensor> replay(const std::shared_ptr<Entry>& entry, TensorList inputs);

/// The gradients of `results` for the graph's sources, given a seed, perhaps undefined, for each that has one in the
/// graph. The pass ends at `inputs` and the externals, and leaves the autograd graph whole.
std::vector<Tensor> gradients_of(const Entry& entry, TensorList inputs, TensorList results, TensorList seeds);

}  // namespace wick::compiler
