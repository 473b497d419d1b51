#pragma once

#include <wick/tensor.h>

// Copies of a tensor's elements in other places.

namespace wick {

/// `Tensor::repeat`, written to `out`.
WICK_API Tensor& repeat_out(Tensor& out, const Tensor& self, IntArrayRef repeats);

/// Repeats each position of a dimension, or of the flattened tensor, as often as `repeats` says. `output_size`, if
/// given, must be the resulting length.
WICK_API Tensor repeat_interleave(const Tensor& self, int64_t repeats, optional<int64_t> dim = nullopt,
                                  optional<int64_t> output_size = nullopt);
WICK_API Tensor repeat_interleave(const Tensor& self, const Tensor& repeats, optional<int64_t> dim = nullopt,
                                  optional<int64_t> output_size = nullopt);
/// The same for 0, 1, 2, ...
WICK_API Tensor repeat_interleave(const Tensor& repeats);

/// Reverses dimensions.
WICK_API Tensor flip(const Tensor& self, IntArrayRef dims);
WICK_API Tensor& flip_out(Tensor& out, const Tensor& self, IntArrayRef dims);

/// Moves the elements along dimensions, or along the flattened tensor. Those that leave one end enter the other.
WICK_API Tensor roll(const Tensor& self, IntArrayRef shifts, IntArrayRef dims = {});
WICK_API Tensor& roll_out(Tensor& out, const Tensor& self, IntArrayRef shifts, IntArrayRef dims = {});

/// Zeroes what lies above, or below, a diagonal of each matrix. A positive one lies above the main diagonal.
WICK_API Tensor tril(const Tensor& self, int64_t diagonal = 0);
WICK_API Tensor triu(const Tensor& self, int64_t diagonal = 0);
WICK_API Tensor& tril_out(Tensor& out, const Tensor& self, int64_t diagonal = 0);
WICK_API Tensor& triu_out(Tensor& out, const Tensor& self, int64_t diagonal = 0);

/// A matrix with a vector on one diagonal, or that diagonal of a matrix.
WICK_API Tensor diag(const Tensor& self, int64_t diagonal = 0);
WICK_API Tensor& diag_out(Tensor& out, const Tensor& self, int64_t diagonal = 0);

/// Extends dimensions with `value`. `pad` is {before, after} for the last one, then for the one before, and so on.
/// A negative amount cuts.
WICK_API Tensor constant_pad_nd(const Tensor& self, IntArrayRef pad, const Scalar& value = 0);
WICK_API Tensor& constant_pad_nd_out(Tensor& out, const Tensor& self, IntArrayRef pad, const Scalar& value = 0);

/// The same in `mode` "constant", "reflect", "replicate" or "circular".
WICK_API Tensor pad(const Tensor& self, IntArrayRef pad, std::string_view mode = "constant",
                    optional<double> value = nullopt);

/// Each vector as a view of the grid that all of them span. `indexing` "xy" swaps the grid's first two dimensions.
WICK_API std::vector<Tensor> meshgrid(TensorList tensors, std::string_view indexing = "ij");

}  // namespace wick
