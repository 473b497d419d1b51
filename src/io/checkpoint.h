#pragma once

#include "src/io/contents.h"

namespace wick::io {

/// `open_file` or `map_file`.
using Opener = SourcePtr (*)(const std::string& path);

/// Opens what a path leads to: a file, the shards that an index lists, or the model in a folder. Errors name the path.
Contents read_checkpoint(const std::string& path, Opener open);

}  // namespace wick::io
