#pragma once

#include "src/io/contents.h"

namespace wick::io {

/// Reads what a path leads to: a file, the shards that an index lists, or the model in a folder. Errors name the path.
Contents read_checkpoint(const std::string& path);

}  // namespace wick::io
