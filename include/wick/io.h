#pragma once

#include <wick/io/archive.h>

// Files of weights. docs/files.md gives the formats and their limits.

namespace wick::io {

/// The tensors of a safetensors, PyTorch, LibTorch, .npz or .npy file, of a sharded checkpoint's index, or of a folder
/// that holds a model. They are on the CPU, under dotted keys. A `prefix` selects keys as in `under`.
/// They own their memory, so nothing that happens to the file later can change them.
WICK_API StateDict load(const std::string& path, const std::string& prefix = {});

/// Like `load`, but the tensors use a memory mapping of the file, except for those that need conversion. Pages are read
/// when they are used, and writes to the tensors never reach the file. While the tensors live, nothing may overwrite
/// the file in place: that changes their values, or kills the process. Wick's own `save` never does.
WICK_API StateDict map(const std::string& path, const std::string& prefix = {});

/// The tensors whose keys start with `prefix`, such as "model.", with that prefix removed. Throws if there are none.
WICK_API StateDict under(const StateDict& weights, const std::string& prefix);

/// Writes a safetensors file, whatever its name. An old file keeps its owner, its mode and its links, and is replaced
/// in one step unless that would lose them, or its folder does not allow it.
WICK_API void save(const StateDict& weights, const std::string& path);

/// Reads and writes NumPy's format for one array.
WICK_API Tensor load_npy(const std::string& path);
WICK_API void save_npy(const Tensor& tensor, const std::string& path);

}  // namespace wick::io
