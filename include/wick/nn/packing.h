#pragma once

#include <wick/tensor.h>

// Putting several tensors into one, and taking them out again.

namespace wick::nn::utils {

/// All the elements in one vector, and the reverse, which copies.
WICK_API Tensor parameters_to_vector(TensorList parameters);
WICK_API void vector_to_parameters(const Tensor& vec, TensorList parameters);

namespace rnn {

/// Sequences of different lengths, longest first. `data` has the first step of each, then the second of those that have
/// one, and so on, and `batch_sizes` counts them. The indices lead from the order that was given to that one, and back.
class WICK_API PackedSequence {
 public:
  explicit PackedSequence(Tensor data, Tensor batch_sizes, Tensor sorted_indices = {}, Tensor unsorted_indices = {});

  const Tensor& data() const { return data_; }
  const Tensor& batch_sizes() const { return batch_sizes_; }
  const Tensor& sorted_indices() const { return sorted_indices_; }
  const Tensor& unsorted_indices() const { return unsorted_indices_; }

  PackedSequence to(TensorOptions options) const;
  PackedSequence cuda() const { return to(kCUDA); }
  PackedSequence cpu() const { return to(kCPU); }
  bool is_cuda() const { return data_.is_cuda(); }

 private:
  Tensor data_;
  Tensor batch_sizes_;
  Tensor sorted_indices_;
  Tensor unsorted_indices_;
};

/// Packs [L, N, ...] or [N, L, ...]. With `enforce_sorted`, the lengths must not rise.
WICK_API PackedSequence pack_padded_sequence(const Tensor& input, const Tensor& lengths, bool batch_first = false,
                                             bool enforce_sorted = true);
WICK_API PackedSequence pack_sequence(TensorList sequences, bool enforce_sorted = true);

/// The padded sequences and their lengths, in the order in which they were given.
WICK_API std::tuple<Tensor, Tensor> pad_packed_sequence(const PackedSequence& sequence, bool batch_first = false,
                                                        double padding_value = 0,
                                                        optional<int64_t> total_length = nullopt);

/// Stacks sequences, which it pads on the "right" or the "left".
WICK_API Tensor pad_sequence(TensorList sequences, bool batch_first = false, double padding_value = 0,
                             std::string_view padding_side = "right");

}  // namespace rnn
}  // namespace wick::nn::utils
