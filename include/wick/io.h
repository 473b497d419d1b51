#pragma once

#include <wick/io/archive.h>

// Files of weights. docs/files.md gives the formats and their limits.

namespace wick::io {

/// The tensors of a safetensors, PyTorch, LibTorch, .npz or .npy file, of a sharded checkpoint's index, or of a folder
/// that holds a model. They are on the CPU, under dotted keys. With a `prefix`, only those `under` it.
/// A safetensors file is mapped: its pages are read when they are used, and writes to the tensors never reach it.
WICK_API StateDict load(const std::string& path, const std::string& prefix = {});

/// The tensors whose keys start with `prefix`, such as "model.", without it. Throws if there are none.
WICK_API StateDict under(const StateDict& weights, const std::string& prefix);

/// Writes a safetensors file, whatever its name. It replaces an old file as a whole, or leaves it as it was.
WICK_API void save(const StateDict& weights, const std::string& path);

/// Reads and writes NumPy's format for one array.
WICK_API Tensor load_npy(const std::string& path);
WICK_API void save_npy(const Tensor& tensor, const std::string& path);

}  // namespace wick::io
