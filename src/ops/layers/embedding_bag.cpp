#include <wick/ops.h>

#include "src/core/deferral.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

enum BagMode : uint8_t { kSumOfBag, kMeanOfBag, kMaxOfBag };

TensorSpec bag_argmax_rule(const Tensor& weight, const Tensor& indices, const Tensor& edges) {
  require_rank("weight", weight, 2, 2);
  require_floating("weight", weight.scalar_type());
  require(indices.dim() == 1 && edges.dim() == 1 && edges.numel() > 0, "indices {} and offsets {} must be vectors",
          indices.sizes(), edges.sizes());
  require_dtype("indices", indices, kLong);
  require_dtype("offsets", edges, kLong);
  return TensorSpec::dense({edges.numel() - 1, weight.size(1)}, kLong);
}

TensorSpec bag_sum_rule(const Tensor& weight, const Tensor& indices, const Tensor& edges, const Tensor& factors) {
  const TensorSpec rows = bag_argmax_rule(weight, indices, edges);
  if (factors.defined()) require_sizes("per_sample_weights", factors, indices.sizes());
  return rows.dense_like(weight.scalar_type());
}

/// The bag of each position, which is beyond the last bag if it has none.
Tensor bag_of_each(const Tensor& indices, const Tensor& edges) {
  const Tensor ends = edges.slice(0, 1);
  return edges.new_zeros(indices.numel() + 1).index_add_(0, ends, ones_like(ends)).slice(0, 0, -1).cumsum(0);
}

/// Each row of the table is a bag too, of the gradients of the bags that name it.
Tensor table_gradient(const Tensor& grad, int64_t rows, const Tensor& indices, const Tensor& edges,
                      const Tensor& factors) {
  const auto [sorted, order] = indices.sort();
  // Counting the indices of each row costs less than searching for each row among them.
  const Tensor starts =
      indices.new_zeros(rows + 2)
          .index_add_(0, (sorted + 1).clamp_(0, rows + 1), indices.new_ones({}).expand(indices.sizes()))
          .cumsum(0)
          .narrow(0, 0, rows + 1);
  return ops::bag_sum(grad, bag_of_each(indices, edges).index_select(0, order), starts,
                      factors.defined() ? factors.index_select(0, order) : factors);
}

Tensor factor_gradient(const Tensor& grad, const Tensor& weight, const Tensor& indices, const Tensor& edges) {
  const Tensor singles = positions_for(indices, indices.numel() + 1);
  return (ops::bag_sum(weight, indices, singles, Tensor()) *
          ops::bag_sum(grad, bag_of_each(indices, edges), singles, Tensor()))
      .sum(1);
}

/// The same values, but their gradient is multiplied by `scale`.
Tensor with_scaled_gradient(const Tensor& values, const Tensor& scale) {
  return addcmul(values.detach(), values - values.detach(), scale);
}

}  // namespace

constinit decltype(ops::bag_sum) ops::bag_sum{
    "bag_sum(weight, indices, edges, factors?)", bag_sum_rule, Tags::None,
    gradient("weight", "grad, weight, indices, edges, factors",
             [](const Tensor& grad, const TensorSpec& weight, const Tensor& indices, const Tensor& edges,
                const Tensor& factors) { return table_gradient(grad, weight.sizes[0], indices, edges, factors); }),
    gradient("factors", "grad, weight, indices, edges",
             [](const Tensor& grad, const Tensor& weight, const Tensor& indices, const Tensor& edges) {
               return factor_gradient(grad, weight, indices, edges);
             })};

constinit decltype(ops::bag_argmax) ops::bag_argmax{"bag_argmax(weight, indices, edges)", bag_argmax_rule, Tags::None,
                                                    kNotDifferentiable};

WICK_COMPOSITE(embedding_bag,
               (const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq,
                int64_t mode, bool sparse, const optional<Tensor>& per_sample_weights, bool include_last_offset)
                   ->std::tuple<Tensor, Tensor, Tensor, Tensor>) {
  return embedding_bag(weight, indices, offsets, scale_grad_by_freq, mode, sparse, per_sample_weights,
                       include_last_offset, nullopt);
}

WICK_COMPOSITE(embedding_bag,
               (const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq,
                int64_t mode, bool /*sparse*/, const optional<Tensor>& per_sample_weights, bool include_last_offset,
                optional<int64_t> padding_idx)
                   ->std::tuple<Tensor, Tensor, Tensor, Tensor>) {
  require(mode >= kSumOfBag && mode <= kMaxOfBag, "mode is {}; use 0 for the sum, 1 for the mean or 2 for the maximum",
          mode);
  require_rank("weight", weight, 2, 2);
  require_rank("offsets", offsets, 1, 1);
  require(isIntegralType(indices.scalar_type(), false) && isIntegralType(offsets.scalar_type(), false),
          "indices are {} and offsets {}; convert them with .to(kLong)", indices.scalar_type(), offsets.scalar_type());
  const Tensor factors = or_undefined(per_sample_weights);
  require(!factors.defined() || mode == kSumOfBag, "per_sample_weights go only with the sum; leave them out");
  if (factors.defined()) require_dtype("per_sample_weights", factors, weight.scalar_type());
  const int64_t rows = weight.size(0);
  Tensor members = indices.flatten().to(kLong);
  const Tensor edges =
      include_last_offset ? offsets.to(kLong) : constant_pad_nd(offsets.to(kLong), {0, 1}, members.numel());
  // Indexing a tensor that takes no memory checks the range of the indices, on any device.
  if (members.numel() > 0)
    members.new_zeros({}, kBool).expand(rows).index_select(0, stack({members.min(), members.max()}));
  Tensor sizes = diff(edges);
  if (const deferral::ReaderName name("embedding_bag"); edges.is_cpu() && edges.numel() > 1) {
    require(edges[0].item<int64_t>() == 0 && edges[-1].item<int64_t>() <= members.numel() &&
                sizes.min().item<int64_t>() >= 0,
            "the offsets must rise from 0 to at most the {} indices", members.numel());
  }
  if (padding_idx) {
    require(*padding_idx >= -rows && *padding_idx < rows, "padding_idx is {} but weight has {} rows; name one of them",
            *padding_idx, rows);
    members = members.masked_fill(members == (*padding_idx + rows) % rows, -1);
    sizes = diff(constant_pad_nd((members >= 0).cumsum(0), {1, 0}).index_select(0, edges));
  }
  Tensor table = weight;
  if (scale_grad_by_freq && records_gradient({weight})) {
    require(mode != kMaxOfBag, "scale_grad_by_freq does not go with the maximum; leave it false");
    table = with_scaled_gradient(
        weight,
        bincount(indices.flatten(), nullopt, rows).clamp_min(1).to(weight.scalar_type()).reciprocal().unsqueeze(1));
  }
  const auto like_indices = [&indices](const Tensor& integers) { return integers.to(indices.scalar_type()); };
  const Tensor bags =
      like_indices(mode == kSumOfBag && !padding_idx ? members.new_empty(0) : bag_of_each(members, edges));
  if (mode == kMaxOfBag) {
    const Tensor winners = ops::bag_argmax(weight.detach(), members, edges);
    return {weight.gather(0, winners.clamp_min(0)).masked_fill(winners < 0, 0), bags, like_indices(sizes),
            like_indices(winners.clamp_min(0))};
  }
  const Tensor sums = ops::bag_sum(table, members, edges, factors.defined() ? factors.flatten() : factors);
  return {mode == kSumOfBag ? sums : sums / sizes.clamp_min(1).unsqueeze(1), bags, like_indices(sizes),
          like_indices(zeros_like(sizes))};
}

WICK_COMPOSITE(_embedding_bag,
               (const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq,
                int64_t mode, bool sparse, const optional<Tensor>& per_sample_weights, bool include_last_offset,
                int64_t padding_idx)
                   ->std::tuple<Tensor, Tensor, Tensor, Tensor>) {
  return embedding_bag(weight, indices, offsets, scale_grad_by_freq, mode, sparse, per_sample_weights,
                       include_last_offset, padding_idx < 0 ? nullopt : optional(padding_idx));
}

}  // namespace wick
