#pragma once

#include "src/io/contents.h"

// The safetensors format: the header's length in 8 bytes, a header in JSON that says where each tensor lies, and the
// elements. Wick keeps its format version and its plain values in the header's metadata.

namespace wick::io {

Contents read_safetensors(const SourcePtr& source);

/// Checks every value before it writes anything.
void write_safetensors(const OrderedDict<std::string, IValue>& values, const Sink& sink);

}  // namespace wick::io
