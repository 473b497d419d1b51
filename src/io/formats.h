#pragma once

#include "src/io/contents.h"

namespace wick::io {

enum class Format : int8_t { Safetensors, Zip, TorchStream, Npy, ShardIndex };

/// Tells the format from the first bytes. For anything else, the error says what the file seems to be.
Format format_of(const Source& source);

/// Reads a file of any format that needs no other file.
Contents read_contents(const SourcePtr& source);

}  // namespace wick::io
