#include <wick/ops.h>

#include "src/core/deferral.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

/// Checks that `counts` is an int64 vector on the CPU that is positive and never rises, and returns its first element.
int64_t largest_of_falling(std::string_view name, const Tensor& counts) {
  const deferral::ReaderName reader("packing sequences");
  require(counts.dim() == 1 && counts.numel() > 0 && counts.is_cpu() && counts.scalar_type() == kLong,
          "{} is {}{} on {}; pass an int64 vector on the CPU", name, counts.scalar_type(), counts.sizes(),
          counts.device());
  require(counts[-1].item<int64_t>() > 0 && (diff(counts) <= 0).all().item<bool>(),
          "{} must be positive and must not rise; sort the sequences by length, or pass enforce_sorted = false", name);
  return counts[0].item<int64_t>();
}

/// For each number from 0 to `limit`, how many of `counts` exceed it.
Tensor exceeding(const Tensor& counts, int64_t limit) { return (counts > arange(limit, kCPU).unsqueeze(1)).sum(1); }

}  // namespace

WICK_COMPOSITE(_pack_padded_sequence,
               (const Tensor& input, const Tensor& lengths, bool batch_first) -> std::tuple<Tensor, Tensor>) {
  require_rank("the input", input, 2);
  const Tensor steps = batch_first ? input.transpose(0, 1) : input;
  const int64_t longest = largest_of_falling("lengths", lengths);
  require(lengths.numel() == steps.size(1) && longest <= steps.size(0), "{} lengths of up to {} do not fit input {}",
          lengths.numel(), longest, input.sizes());
  const std::vector<Tensor> places = where((lengths > arange(longest, kCPU).unsqueeze(1)));
  return {ops::index(steps, 0, {places[0].to(input.device()), places[1].to(input.device())}, false).contiguous(),
          exceeding(lengths, longest)};
}

WICK_COMPOSITE(_pad_packed_sequence,
               (const Tensor& data, const Tensor& batch_sizes, bool batch_first, const Scalar& padding_value,
                int64_t total_length) -> std::tuple<Tensor, Tensor>) {
  const int64_t count = largest_of_falling("batch_sizes", batch_sizes);
  require(total_length <= 0 || total_length >= batch_sizes.numel(),
          "total_length is {} but a sequence has {} steps; raise it", total_length, batch_sizes.numel());
  const std::vector<Tensor> places = where(batch_sizes.unsqueeze(1) > arange(count, kCPU));
  require(data.dim() > 0 && data.size(0) == places[0].numel(), "data {} does not have the {} steps of batch_sizes",
          data.sizes(), places[0].numel());
  Dims sizes{std::max(total_length, batch_sizes.numel()), count};
  sizes.append(data.sizes().slice(1));
  const Tensor padded = data.new_full(sizes, padding_value);
  ops::index_put.in_place(padded, padded, 0, {places[0].to(data.device()), places[1].to(data.device())}, false, data,
                          ops::Put::Assign);
  return {batch_first ? padded.transpose(0, 1) : padded, exceeding(batch_sizes, count)};
}

}  // namespace wick
