#pragma once

#include "examples/llama/model.h"

namespace llama {

/// How a model's weights are held.
struct Precision {
  /// 32 and 16 are floating point, and 8 and 4 are quantised.
  int bits = 32;
  /// Whether 16 bits are bfloat16 rather than float16.
  bool bfloat16 = false;

  torch::ScalarType activation_dtype() const {
    if (bits != 16) return torch::kFloat;
    return bfloat16 ? torch::kBFloat16 : torch::kHalf;
  }
  torch::ScalarType cache_dtype() const { return bits == 32 ? torch::kFloat : torch::kHalf; }
};

/// The model in a Hugging Face folder, frozen. Only one layer at a time is held in the file's own precision.
Llama load_model(const std::filesystem::path& folder, const Precision& precision);

}  // namespace llama
