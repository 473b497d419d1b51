#include <wick/nn/packing.h>

#include <wick/ops.h>

#include "src/ops/define.h"

namespace wick::nn::utils {

WICK_COMPOSITE(parameters_to_vector, (TensorList parameters) -> Tensor) {
  std::vector<Tensor> parts;
  for (const Tensor& parameter : parameters) parts.push_back(parameter.flatten());
  return cat(parts);
}

WICK_COMPOSITE(vector_to_parameters, (const Tensor& vec, TensorList parameters) -> void) {
  Dims counts;
  for (const Tensor& parameter : parameters) counts.push_back(parameter.numel());
  const std::vector<Tensor> parts = vec.detach().split_with_sizes(counts);
  for (size_t i = 0; i < parts.size(); ++i) parameters[i].detach().copy_(parts[i].reshape(parameters[i].sizes()));
}

namespace rnn {

PackedSequence::PackedSequence(Tensor data, Tensor batch_sizes, Tensor sorted_indices, Tensor unsorted_indices)
    : data_(std::move(data)),
      batch_sizes_(std::move(batch_sizes)),
      sorted_indices_(std::move(sorted_indices)),
      unsorted_indices_(std::move(unsorted_indices)) {
  if (sorted_indices_.defined() && !unsorted_indices_.defined()) unsorted_indices_ = sorted_indices_.argsort();
}

PackedSequence PackedSequence::to(TensorOptions options) const {
  const Tensor moved = data_.to(options);
  return PackedSequence(moved, batch_sizes_, sorted_indices_.defined() ? sorted_indices_.to(moved.device()) : Tensor());
}

WICK_COMPOSITE(pack_padded_sequence,
               (const Tensor& input, const Tensor& lengths, bool batch_first, bool enforce_sorted) -> PackedSequence) {
  Tensor counts = lengths.to(kCPU, kLong);
  Tensor order;
  if (!enforce_sorted) {
    require(input.dim() >= 2 && counts.numel() == input.size(batch_first ? 0 : 1),
            "{} lengths do not fit input {}; give one for each sequence", counts.numel(), input.sizes());
    std::tie(counts, order) = counts.sort(0, /*descending=*/true);
    order = order.to(input.device());
  }
  auto [data, batch_sizes] = _pack_padded_sequence(
      order.defined() ? input.index_select(batch_first ? 0 : 1, order) : input, counts, batch_first);
  return PackedSequence(std::move(data), std::move(batch_sizes), order);
}

WICK_COMPOSITE(pack_sequence, (TensorList sequences, bool enforce_sorted) -> PackedSequence) {
  std::vector<int64_t> lengths;
  for (const Tensor& sequence : sequences) lengths.push_back(sequence.size(0));
  return pack_padded_sequence(wick::pad_sequence(sequences), tensor(lengths, kCPU), false, enforce_sorted);
}

WICK_COMPOSITE(pad_packed_sequence, (const PackedSequence& sequence, bool batch_first, double padding_value,
                                     optional<int64_t> total_length) -> std::tuple<Tensor, Tensor>) {
  const auto [padded, lengths] = _pad_packed_sequence(sequence.data(), sequence.batch_sizes(), batch_first,
                                                      padding_value, total_length.value_or(0));
  const Tensor& order = sequence.unsorted_indices();
  if (!order.defined()) return {padded, lengths};
  return {padded.index_select(batch_first ? 0 : 1, order), lengths.index_select(0, order.cpu())};
}

Tensor pad_sequence(TensorList sequences, bool batch_first, double padding_value, std::string_view padding_side) {
  return wick::pad_sequence(sequences, batch_first, padding_value, padding_side);
}

}  // namespace rnn
}  // namespace wick::nn::utils
