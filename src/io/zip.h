#pragma once

#include <wick/core/ordered_dict.h>

#include "src/io/byte_range.h"

// Zip files with members that are stored or deflated. Debian 12's minizip cannot be used, because it misreads the
// 64-bit sizes and offsets of any checkpoint over 4 GB.

namespace wick::io {

using Zip = OrderedDict<std::string, ByteRangePtr>;

/// Lists the members, and checks that their sizes are plausible and within the limits. If two have the same name the
/// later one is used, as in Python. The __MACOSX folder is left out.
Zip read_zip(const SourcePtr& source);

}  // namespace wick::io
