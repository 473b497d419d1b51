#pragma once

#include <wick/core/arg.h>
#include <wick/nn/enum.h>
#include <wick/tensor.h>

#include <variant>

namespace wick::nn::functional {

struct PadFuncOptions {
  using mode_t = std::variant<enumtype::kConstant, enumtype::kReflect, enumtype::kReplicate, enumtype::kCircular>;

  PadFuncOptions(std::vector<int64_t> pad) : pad_(std::move(pad)) {}

  /// {before, after} for the last dimension, then for the one before, and so on.
  WICK_ARG(std::vector<int64_t>, pad);
  WICK_ARG(mode_t, mode);
  WICK_ARG(double, value) = 0;
};

/// Extends the last dimensions with a value, their mirror image, their edge or their other side.
WICK_API Tensor pad(const Tensor& input, const PadFuncOptions& options);

}  // namespace wick::nn::functional
