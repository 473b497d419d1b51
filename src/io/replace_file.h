#pragma once

#include <wick/core/function_ref.h>

#include "src/io/elements.h"

namespace wick::io {

/// Makes `path` a file of what `write` gives its sink. Until all of that is on the disk, the old file stays whole, and
/// mappings of the old file never change. A symbolic link is followed, and a device or a pipe is simply written to.
void replace_file(const std::string& path, FunctionRef<void(const Sink&)> write);

}  // namespace wick::io
