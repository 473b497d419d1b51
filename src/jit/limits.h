#pragma once

#include <cstdint>

// Limits on a saved model's code, beside those of src/io/limits.h on its data. docs/exported-models.md states them.

namespace wick::jit {

/// All of a file's TorchScript, or the JSON of its graph. That of a language model takes 200 kB for each layer.
inline constexpr uint64_t kMaxCodeBytes = 100'000'000;
inline constexpr uint64_t kMaxExpressions = 4'000'000;
/// Blocks, expressions and types within each other. Each `elif` is a level, and `interpolate` has about 30.
inline constexpr uint64_t kMaxCodeNesting = 200;
/// The calls, blocks and expressions that are being run at once. Each takes up to a kilobyte of the stack.
inline constexpr uint64_t kMaxCallDepth = 1000;

}  // namespace wick::jit
