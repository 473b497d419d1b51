#pragma once

#include "src/io/contents.h"
#include "src/io/pickle/object.h"
#include "src/io/zip.h"

// What torch.save writes, in Python and in LibTorch: a pickle that names storages, and their elements beside it.

namespace wick::io {

/// The folder of a zip that holds a checkpoint's members, with its slash, if there is one.
optional<std::string> find_checkpoint(const Zip& zip);

/// Calls `use` with the root of its pickle, which lives only that long.
void with_torch_pickle(const Zip& zip, const std::string& folder, FunctionRef<void(pickle::Object&)> use);

Contents read_torch_zip(const Zip& zip, const std::string& folder);

/// The first pickle of the older format is a magic number. Before protocol 2 it is this text.
inline constexpr std::string_view kDecimalMagicNumber = "L119547037146038801333356";

/// The format before PyTorch 1.6: five pickles in a row, and then the storages.
Contents read_torch_stream(const SourcePtr& source);

}  // namespace wick::io
