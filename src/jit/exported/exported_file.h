#pragma once

#include "src/io/zip.h"
#include "src/jit/code.h"

// A .pt2 file is a zip with a graph of ATen's operators as JSON, and its weights beside it.

namespace wick::jit {

/// The folder of a zip that holds an exported program, with its slash, if there is one.
optional<std::string> find_exported_program(const io::Zip& zip);

Module read_exported(const io::Zip& zip, const std::string& folder, optional<Device> device);

}  // namespace wick::jit
