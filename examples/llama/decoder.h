#pragma once

#include "examples/llama/model.h"

#include <functional>
#include <span>

namespace llama {

/// Runs a model over one text, as it grows.
class Decoder {
 public:
  /// The text may grow to `capacity` tokens.
  Decoder(const Llama& model, int64_t capacity, torch::ScalarType cache_dtype, bool compiles);

  /// Appends one or more tokens, and returns the logits of the next, in float32 on the CPU.
  Tensor feed(std::span<const int64_t> tokens);

  Cache& cache() { return cache_; }

 private:
  using Step = std::function<Tensor(const Tensor& ids, Cache* cache)>;

  torch::Device device_;
  Cache cache_;
  Step eager_;
  /// For a single token. A prompt is read only once, so compiling it would not pay.
  Step decode_;
};

}  // namespace llama
