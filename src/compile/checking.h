#pragma once

#include "src/compile/entry.h"

namespace wick::compiler {

/// Replays the entry, undoes that, and then calls the function itself. Throws unless both give the same results, writes
/// and gradients. Returns what the function gave.
std::vector<Tensor> replay_and_check(const std::shared_ptr<Entry>& entry, TensorList inputs);

}  // namespace wick::compiler
