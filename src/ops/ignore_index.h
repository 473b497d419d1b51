#pragma once

#include <wick/core/tensor_options.h>

namespace wick {

/// The `ignore_index` of the latest loss over classes that this thread computed. From it, `fit` learns which targets a
/// program's own loss passes over.
inline constinit thread_local optional<int64_t> latest_ignore_index;

}  // namespace wick
