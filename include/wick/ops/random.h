#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Random numbers", "For one seed, the numbers do not depend on the layout or the number of threads.");

WICK_DOC("Uniform on [0, 1).");
WICK_FUNCTION(rand, "", (IntArrayRef size, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(rand, ".generator",
              (IntArrayRef size, const optional<Generator>& generator, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(rand_out, ".out", (Tensor& out, IntArrayRef size) -> Tensor&);
WICK_FUNCTION(rand_out, ".generator_out",
              (Tensor& out, IntArrayRef size, const optional<Generator>& generator) -> Tensor&);

WICK_DOC("`rand` with the sizes of `self`.");
WICK_FUNCTION(rand_like, "",
              (const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> memory_format = nullopt)
                  -> Tensor);
WICK_FUNCTION(rand_like, ".generator",
              (const Tensor& self, const optional<Generator>& generator, TensorOptions options = {},
               optional<MemoryFormat> memory_format = nullopt) -> Tensor);

WICK_DOC("Normal, with mean 0 and variance 1.");
WICK_FUNCTION(randn, "", (IntArrayRef size, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(randn, ".generator",
              (IntArrayRef size, const optional<Generator>& generator, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(randn_out, ".out", (Tensor& out, IntArrayRef size) -> Tensor&);
WICK_FUNCTION(randn_out, ".generator_out",
              (Tensor& out, IntArrayRef size, const optional<Generator>& generator) -> Tensor&);

WICK_DOC("`randn` with the sizes of `self`.");
WICK_FUNCTION(randn_like, "",
              (const Tensor& self, TensorOptions options = {}, optional<MemoryFormat> memory_format = nullopt)
                  -> Tensor);
WICK_FUNCTION(randn_like, ".generator",
              (const Tensor& self, const optional<Generator>& generator, TensorOptions options = {},
               optional<MemoryFormat> memory_format = nullopt) -> Tensor);

WICK_DOC("Uniform on the integers in [low, high), with `low` 0 unless given. The default dtype is int64.");
WICK_FUNCTION(randint, "", (int64_t high, IntArrayRef size, TensorOptions options = kLong) -> Tensor);
WICK_FUNCTION(randint, ".low", (int64_t low, int64_t high, IntArrayRef size, TensorOptions options = kLong) -> Tensor);
WICK_FUNCTION(randint, ".generator",
              (int64_t high, IntArrayRef size, const optional<Generator>& generator, TensorOptions options = kLong)
                  -> Tensor);
WICK_FUNCTION(randint, ".low_generator",
              (int64_t low, int64_t high, IntArrayRef size, const optional<Generator>& generator,
               TensorOptions options = kLong) -> Tensor);
WICK_FUNCTION(randint_out, ".out", (Tensor& out, int64_t high, IntArrayRef size) -> Tensor&);
WICK_FUNCTION(randint_out, ".generator_out",
              (Tensor& out, int64_t high, IntArrayRef size, const optional<Generator>& generator) -> Tensor&);
WICK_FUNCTION(randint_out, ".low_out", (Tensor& out, int64_t low, int64_t high, IntArrayRef size) -> Tensor&);
WICK_FUNCTION(randint_out, ".low_generator_out",
              (Tensor& out, int64_t low, int64_t high, IntArrayRef size, const optional<Generator>& generator)
                  -> Tensor&);

WICK_DOC("`randint` with the sizes and the dtype of `self`.");
WICK_FUNCTION(randint_like, "",
              (const Tensor& self, int64_t high, TensorOptions options = {},
               optional<MemoryFormat> memory_format = nullopt) -> Tensor);
WICK_FUNCTION(randint_like, ".low_dtype",
              (const Tensor& self, int64_t low, int64_t high, TensorOptions options = {},
               optional<MemoryFormat> memory_format = nullopt) -> Tensor);

WICK_DOC("The integers in [0, n) in a random order. The default dtype is int64.");
WICK_FUNCTION(randperm, "", (int64_t n, TensorOptions options = kLong) -> Tensor);
WICK_FUNCTION(randperm, ".generator",
              (int64_t n, const optional<Generator>& generator, TensorOptions options = kLong) -> Tensor);
WICK_FUNCTION(randperm_out, ".out", (Tensor& out, int64_t n) -> Tensor&);
WICK_FUNCTION(randperm_out, ".generator_out",
              (Tensor& out, int64_t n, const optional<Generator>& generator) -> Tensor&);

WICK_DOC("Normal, with the given means and standard deviations. The result has no gradient.");
WICK_FUNCTION(normal, ".float_float",
              (double mean, double std, IntArrayRef size, const optional<Generator>& generator = nullopt,
               TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(normal, ".Tensor_float",
              (const Tensor& mean, double std = 1, const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(normal, ".float_Tensor",
              (double mean, const Tensor& std, const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(normal, ".Tensor_Tensor",
              (const Tensor& mean, const Tensor& std, const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(normal_out, ".float_float_out",
              (Tensor& out, double mean, double std, IntArrayRef size, const optional<Generator>& generator = nullopt)
                  -> Tensor&);
WICK_FUNCTION(normal_out, ".Tensor_float_out",
              (Tensor& out, const Tensor& mean, double std = 1, const optional<Generator>& generator = nullopt)
                  -> Tensor&);
WICK_FUNCTION(normal_out, ".float_Tensor_out",
              (Tensor& out, double mean, const Tensor& std, const optional<Generator>& generator = nullopt) -> Tensor&);
WICK_FUNCTION(normal_out, ".Tensor_Tensor_out",
              (Tensor& out, const Tensor& mean, const Tensor& std, const optional<Generator>& generator = nullopt)
                  -> Tensor&);

WICK_DOC(
    "A tensor like `self` in which each element is 1 with the probability in `self`, or with `p`, and otherwise 0.");
WICK_FUNCTION(bernoulli, "", (const Tensor& self, const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(bernoulli, ".p",
              (const Tensor& self, double p, const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(bernoulli, ".Tensor",
              (const Tensor& self, const Tensor& p, const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(bernoulli_out, ".out",
              (Tensor& out, const Tensor& self, const optional<Generator>& generator = nullopt) -> Tensor&);

WICK_DOC("Positions in a vector, or in each row of a matrix, drawn in proportion to the weights there.");
WICK_FUNCTION(multinomial, "",
              (const Tensor& self, int64_t num_samples, bool replacement = false,
               const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(multinomial_out, ".out",
              (Tensor& out, const Tensor& self, int64_t num_samples, bool replacement = false,
               const optional<Generator>& generator = nullopt) -> Tensor&);

WICK_DOC("If `train`, zeroes each element with probability `p` and divides the others by 1 - p.");
WICK_FUNCTION(dropout, "", (const Tensor& input, double p, bool train) -> Tensor);
WICK_FUNCTION(dropout_, "", (const Tensor& self, double p, bool train) -> Tensor&);

WICK_DOC("Counts from Poisson's distribution, with the rates in `self`.");
WICK_FUNCTION(poisson, "", (const Tensor& self, const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(poisson_out, ".out",
              (Tensor& out, const Tensor& self, const optional<Generator>& generator = nullopt) -> Tensor&);

WICK_DOC("The numbers of successes in `count` trials of the probability `prob`.");
WICK_FUNCTION(binomial, "",
              (const Tensor& count, const Tensor& prob, const optional<Generator>& generator = nullopt) -> Tensor);
WICK_FUNCTION(binomial_out, ".out",
              (Tensor& out, const Tensor& count, const Tensor& prob, const optional<Generator>& generator = nullopt)
                  -> Tensor&);

WICK_DOC("`dropout` of whole channels of [N, C, ...].");
WICK_FUNCTION(feature_dropout, "", (const Tensor& input, double p, bool train) -> Tensor);

WICK_DOC("A `dropout` that keeps the mean and the variance of what `selu` gives.");
WICK_FUNCTION(alpha_dropout, "", (const Tensor& input, double p, bool train) -> Tensor);

WICK_DOC("`alpha_dropout` of whole channels of [N, C, ...].");
WICK_FUNCTION(feature_alpha_dropout, "", (const Tensor& input, double p, bool train) -> Tensor);

WICK_FUNCTION(feature_dropout_, "", (const Tensor& self, double p, bool train) -> Tensor&);
WICK_FUNCTION(alpha_dropout_, "", (const Tensor& self, double p, bool train) -> Tensor&);
WICK_FUNCTION(feature_alpha_dropout_, "", (const Tensor& self, double p, bool train) -> Tensor&);

WICK_DOC("`dropout`, and the bool mask of the elements that it kept.");
WICK_FUNCTION(native_dropout, "", (const Tensor& input, double p, optional<bool> train) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(native_dropout_out, ".out",
              (Tensor& out0, Tensor& out1, const Tensor& input, double p, optional<bool> train)
                  -> std::tuple<Tensor&, Tensor&>);

}  // namespace wick

namespace wick::ops {

// Each output is contiguous, and its elements come from consecutive Philox counters.

using RandomRealOp = Op<Tensor(IntArrayRef sizes, ScalarType dtype, Device device, double, double, const Generator&)>;

/// The two doubles are the ends of the interval [from, to).
WICK_PRIMITIVE(uniform, RandomRealOp);

/// The two doubles are the mean and the standard deviation.
WICK_PRIMITIVE(normal, RandomRealOp);

WICK_PRIMITIVE(
    randint,
    Op<Tensor(IntArrayRef sizes, ScalarType dtype, Device device, int64_t low, int64_t high, const Generator&)>);

/// Bools that are true with probability `p`.
WICK_PRIMITIVE(bernoulli, Op<Tensor(IntArrayRef sizes, Device device, double p, const Generator&)>);

/// (self, mask, scale): self * mask * scale, where the mask is bool. Dropout applies its mask with this.
WICK_PRIMITIVE(masked_scale, TernaryOp);

/// Counts with the dtype and the sizes of `rate`. They are binomial, with that probability, if `trials` is defined, and
/// otherwise Poisson.
WICK_PRIMITIVE(random_counts, Op<Tensor(const Tensor& trials, const Tensor& rate, const Generator& generator)>);

}  // namespace wick::ops
