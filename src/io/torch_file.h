#pragma once

#include "src/io/contents.h"
#include "src/io/pickle/object.h"
#include "src/io/zip.h"

// What torch.save writes, in Python and in LibTorch: a pickle that names storages, and their elements beside it.

namespace wick::io {

/// The folder of a zip that holds a checkpoint's members, with its slash, if there is one.
optional<std::string> find_checkpoint(const Zip& zip);

/// Whether the elements of the zip's tensors are big-endian or little-endian.
std::endian byte_order_of(const Zip& zip, const std::string& folder);

/// Calls `use` with the root of NAME.pkl and its heap, which live only that long. Its storages are in the folder NAME.
void with_torch_pickle(const Zip& zip, const std::string& folder, std::string_view name,
                       FunctionRef<void(pickle::Object&, pickle::Heap&)> use);

Contents read_torch_zip(const Zip& zip, const std::string& folder);

/// The first pickle of the older format is a magic number. Before protocol 2 it is this text.
inline constexpr std::string_view kDecimalMagicNumber = "L119547037146038801333356";

/// The format before PyTorch 1.6: five pickles in a row, and then the storages.
Contents read_torch_stream(const SourcePtr& source);

}  // namespace wick::io
