#pragma once

#include "examples/llama/model.h"

namespace llama {

/// Gives each projection a low-rank adapter, and returns their parameters.
std::vector<Tensor> add_adapters(Llama& model, int64_t rank);

/// Writes the adapters alone, as safetensors.
void save_adapters(const Llama& model, const std::filesystem::path& path);

/// Gives a model that has no adapters those of a file.
void load_adapters(Llama& model, const std::filesystem::path& path);

}  // namespace llama
