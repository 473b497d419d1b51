#pragma once

#include <wick/core/generator.h>
#include <wick/tensor.h>

// The random initialisers with a choice of generator, which LibTorch's lack and Python's have.

namespace wick::nn::init {

/// Random numbers with variance gain^2 / fan.
WICK_API Tensor uniform_for_fan(const Tensor& tensor, double gain, double fan, const optional<Generator>& generator);
WICK_API Tensor normal_for_fan(const Tensor& tensor, double gain, double fan, const optional<Generator>& generator);

WICK_API Tensor trunc_normal_(const Tensor& tensor, double mean, double std, double a, double b,
                              const optional<Generator>& generator);
WICK_API Tensor orthogonal_(const Tensor& tensor, double gain, const optional<Generator>& generator);
WICK_API Tensor sparse_(const Tensor& tensor, double sparsity, double std, const optional<Generator>& generator);

}  // namespace wick::nn::init
