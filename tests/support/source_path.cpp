#include "tests/support/source_path.h"

#include <cstdlib>

namespace wick::test {

// Only this source is told where the project is, so that ccache can share the other tests' objects between clones.
std::string source_path(const std::string& relative) {
  // The GPU bundle has copies of the files that its tests read.
  const char* moved = std::getenv("WICK_SOURCE_ROOT");
  return std::string(moved != nullptr ? moved : WICK_ROOT) + '/' + relative;
}

}  // namespace wick::test
