#pragma once

#include <string>

namespace wick::test {

/// The absolute path of a file of the project, given its path from the project's root.
std::string source_path(const std::string& relative);

}  // namespace wick::test
