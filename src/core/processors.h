#pragma once

#include <wick/core/export.h>

namespace wick::detail {

/// Sets the thread count to the usable processors divided by `processes`, unless the user has chosen a count.
WICK_API void share_processors(int processes);

}  // namespace wick::detail
