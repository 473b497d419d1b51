#pragma once

#include "src/io/zip.h"
#include "src/jit/code.h"

// A TorchScript file is a zip with Python's source under code/, a pickle of the module, and one of the code's
// constants.

namespace wick::jit {

Module read_script(const io::Zip& zip, const std::string& folder, optional<Device> device);

/// Writes the pickles, and the code of the classes that `Module`'s constructor has made.
void write_script(const Module& root, io::ZipWriter& zip);

}  // namespace wick::jit
