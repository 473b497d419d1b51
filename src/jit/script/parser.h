#pragma once

#include "src/jit/code.h"

namespace wick::jit {

/// Adds the classes and the functions of one file of TorchScript to a program. `path` is
/// such as "code/__torch__/a/b.py", and must outlive the program's code.
void parse_script(std::string_view path, std::string_view source, int64_t version, Program& program);

}  // namespace wick::jit
