#pragma once

#include <wick/core/export.h>

namespace wick::detail {

/// Makes the thread count one share of the processors that this thread may run on, unless the user has chosen it.
WICK_API void share_processors(int processes);

}  // namespace wick::detail
