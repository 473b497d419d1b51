#pragma once

#include <wick/core/ordered_dict.h>

#include "src/io/byte_range.h"

// Zip files with members that are stored or deflated. Debian 12's minizip would serve, but that it misreads the 64-bit
// sizes and offsets of any checkpoint over 4 GB.

namespace wick::io {

using Zip = OrderedDict<std::string, ByteRangePtr>;

/// The members, whose sizes are within the limits and possible for what is packed. Of two with one name the later
/// counts, as in Python, and what macOS adds when it packs a folder is left out.
Zip read_zip(const SourcePtr& source);

}  // namespace wick::io
