#pragma once

#include <wick/core/function_ref.h>

#include "src/io/elements.h"

namespace wick::io {

/// Makes `path` a file of what `write` gives its sink, which must be the same each time that it is called.
///
/// A new file is renamed over the old one, so the old one stays whole until all of the new one is on the disk. Where a
/// rename is impossible, or would lose the old file's owner or group, that file is overwritten, but only
/// after a trial run of `write` has succeeded and the room is reserved. Mappings by `map_file` never change. A symbolic
/// link is followed, and a device or a pipe is simply written to.
void replace_file(const std::string& path, FunctionRef<void(const Sink&)> write);

}  // namespace wick::io
