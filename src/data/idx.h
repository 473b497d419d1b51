#pragma once

#include <wick/tensor.h>

#include <string>

namespace wick::data {

/// Reads a uint8 tensor with `rank` dimensions from a file in the IDX format, gzipped or not. Its errors name the file.
Tensor read_idx(const std::string& path, int rank);

}  // namespace wick::data
