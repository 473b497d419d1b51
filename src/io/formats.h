#pragma once

#include "src/io/contents.h"
#include "src/io/source.h"

namespace wick::io {

enum class Format : int8_t { Safetensors, Zip, TorchStream, Npy, ShardIndex };

/// Tells the format from the first bytes. For anything else, the error says what the file seems to be.
Format format_of(std::string_view bytes);

/// Reads a file of any format that needs no other file.
Contents read_contents(const Source& source);

}  // namespace wick::io
