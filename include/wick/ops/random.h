#pragma once

#include <wick/tensor.h>

// Random tensors. For one seed, the numbers do not depend on the layout or the number of threads.

namespace wick {

/// Uniform on [0, 1).
WICK_API Tensor rand(IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor rand(IntArrayRef sizes, const optional<Generator>& generator, TensorOptions options = {});
WICK_API Tensor rand_like(const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> format = nullopt);
WICK_API Tensor& rand_out(Tensor& out, IntArrayRef sizes, const optional<Generator>& generator = nullopt);

/// Normal, with mean 0 and variance 1.
WICK_API Tensor randn(IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor randn(IntArrayRef sizes, const optional<Generator>& generator, TensorOptions options = {});
WICK_API Tensor randn_like(const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> format = nullopt);
WICK_API Tensor& randn_out(Tensor& out, IntArrayRef sizes, const optional<Generator>& generator = nullopt);

/// Uniform on the integers in [low, high), with `low` 0 unless given. The default dtype is int64.
WICK_API Tensor randint(int64_t high, IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor randint(int64_t low, int64_t high, IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor randint(int64_t high, IntArrayRef sizes, const optional<Generator>& generator,
                        TensorOptions options = {});
WICK_API Tensor randint(int64_t low, int64_t high, IntArrayRef sizes, const optional<Generator>& generator,
                        TensorOptions options = {});

/// If `train`, zeroes each element with probability `p` and divides the others by 1 - p.
WICK_API Tensor dropout(const Tensor& self, double p, bool train);
WICK_API Tensor& dropout_(const Tensor& self, double p, bool train);

}  // namespace wick
