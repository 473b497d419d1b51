#include "tests/support/source_path.h"

namespace wick::test {

// Only this source is told where the project is, so that ccache can share the other tests' objects between clones.
std::string source_path(const std::string& relative) { return WICK_ROOT "/" + relative; }

}  // namespace wick::test
