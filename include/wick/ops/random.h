#pragma once

#include <wick/tensor.h>

// Random tensors. For one seed, the numbers do not depend on the layout or the number of threads.

namespace wick {

/// Uniform on [0, 1).
WICK_API Tensor rand(IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor rand(IntArrayRef sizes, const optional<Generator>& generator, TensorOptions options = {});
WICK_API Tensor rand_like(const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> format = nullopt);
WICK_API Tensor rand_like(const Tensor& self, const optional<Generator>& generator, TensorOptions options = {},
                          optional<MemoryFormat> format = nullopt);
WICK_API Tensor& rand_out(Tensor& out, IntArrayRef sizes, const optional<Generator>& generator = nullopt);

/// Normal, with mean 0 and variance 1.
WICK_API Tensor randn(IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor randn(IntArrayRef sizes, const optional<Generator>& generator, TensorOptions options = {});
WICK_API Tensor randn_like(const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> format = nullopt);
WICK_API Tensor randn_like(const Tensor& self, const optional<Generator>& generator, TensorOptions options = {},
                           optional<MemoryFormat> format = nullopt);
WICK_API Tensor& randn_out(Tensor& out, IntArrayRef sizes, const optional<Generator>& generator = nullopt);

/// Uniform on the integers in [low, high), with `low` 0 unless given. The default dtype is int64.
WICK_API Tensor randint(int64_t high, IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor randint(int64_t low, int64_t high, IntArrayRef sizes, TensorOptions options = {});
WICK_API Tensor randint(int64_t high, IntArrayRef sizes, const optional<Generator>& generator,
                        TensorOptions options = {});
WICK_API Tensor randint(int64_t low, int64_t high, IntArrayRef sizes, const optional<Generator>& generator,
                        TensorOptions options = {});
WICK_API Tensor randint_like(const Tensor& self, int64_t high, TensorOptions options = {},
                             optional<MemoryFormat> format = nullopt);
WICK_API Tensor randint_like(const Tensor& self, int64_t low, int64_t high, TensorOptions options = {},
                             optional<MemoryFormat> format = nullopt);
WICK_API Tensor& randint_out(Tensor& out, int64_t high, IntArrayRef sizes,
                             const optional<Generator>& generator = nullopt);
WICK_API Tensor& randint_out(Tensor& out, int64_t low, int64_t high, IntArrayRef sizes,
                             const optional<Generator>& generator = nullopt);

/// The integers in [0, n) in a random order. The default dtype is int64.
WICK_API Tensor randperm(int64_t n, TensorOptions options = {});
WICK_API Tensor randperm(int64_t n, const optional<Generator>& generator, TensorOptions options = {});
WICK_API Tensor& randperm_out(Tensor& out, int64_t n, const optional<Generator>& generator = nullopt);

/// Normal, with the given means and standard deviations. The result has no gradient.
WICK_API Tensor normal(double mean, double std, IntArrayRef sizes, const optional<Generator>& generator = nullopt,
                       TensorOptions options = {});
WICK_API Tensor normal(const Tensor& mean, double std = 1, const optional<Generator>& generator = nullopt);
WICK_API Tensor normal(double mean, const Tensor& std, const optional<Generator>& generator = nullopt);
WICK_API Tensor normal(const Tensor& mean, const Tensor& std, const optional<Generator>& generator = nullopt);
WICK_API Tensor& normal_out(Tensor& out, double mean, double std, IntArrayRef sizes,
                            const optional<Generator>& generator = nullopt);
WICK_API Tensor& normal_out(Tensor& out, const Tensor& mean, double std = 1,
                            const optional<Generator>& generator = nullopt);
WICK_API Tensor& normal_out(Tensor& out, double mean, const Tensor& std,
                            const optional<Generator>& generator = nullopt);
WICK_API Tensor& normal_out(Tensor& out, const Tensor& mean, const Tensor& std,
                            const optional<Generator>& generator = nullopt);

/// Like `self`: 1 with the probability in `self`, or with `p`, and otherwise 0.
WICK_API Tensor bernoulli(const Tensor& self, const optional<Generator>& generator = nullopt);
WICK_API Tensor bernoulli(const Tensor& self, double p, const optional<Generator>& generator = nullopt);
WICK_API Tensor bernoulli(const Tensor& self, const Tensor& p, const optional<Generator>& generator = nullopt);
WICK_API Tensor& bernoulli_out(Tensor& out, const Tensor& self, const optional<Generator>& generator = nullopt);

/// Positions in a vector, or in each row of a matrix, drawn in proportion to the weights there.
WICK_API Tensor multinomial(const Tensor& self, int64_t num_samples, bool replacement = false,
                            const optional<Generator>& generator = nullopt);
WICK_API Tensor& multinomial_out(Tensor& out, const Tensor& self, int64_t num_samples, bool replacement = false,
                                 const optional<Generator>& generator = nullopt);

/// If `train`, zeroes each element with probability `p` and divides the others by 1 - p.
WICK_API Tensor dropout(const Tensor& self, double p, bool train);
WICK_API Tensor& dropout_(const Tensor& self, double p, bool train);

}  // namespace wick
