#pragma once

#include <wick/core/tensor_options.h>

namespace wick {

/// The `ignore_index` of the latest classification loss that this thread computed. From it, `fit` learns which targets
/// a program's own loss function ignores.
inline constinit thread_local optional<int64_t> latest_ignore_index;

}  // namespace wick
