#include <wick/nn/expanding_array.h>

#include "src/core/check.h"

namespace wick {

void detail::throw_wrong_length(size_t given, size_t wanted) {
  fail("ExpandingArray",
       "a list of {} values cannot serve {} dimensions; give one for each, or a number without braces", given, wanted);
}

}  // namespace wick
