#include <wick/ops/attention.h>

#include <wick/core/grad_mode.h>
#include <wick/cuda.h>
#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/create.h>
#include <wick/ops/random.h>

#include "src/common/unfused_attention.h"
#include "src/ops/composite.h"
#include "src/ops/define.h"
#include "src/ops/requirements.h"

#include <cmath>

namespace wick {
namespace {

void require_mask_dtype(const Tensor& mask, const Tensor& query) {
  const ScalarType dtype = mask.scalar_type();
  require(dtype == kBool || dtype == kFloat || dtype == query.scalar_type(),
          "the mask is {} but must be bool or {}; convert it with .to()", dtype, query.scalar_type());
}

/// Heads that are a view of [B, L, H, E] give a result of the same kind, which can be joined without a copy.
TensorSpec laid_out_like(const Tensor& heads) {
  return heads.stride(3) == 1 ? heads.spec().dense_like(heads.scalar_type())
                              : TensorSpec::dense(heads.sizes(), heads.scalar_type());
}

TensorSpec attention_rule(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                          const Tensor& seed, bool /*causal*/, double /*scale*/, double dropout) {
  require(query.dim() == 4 && key.dim() == 4 && value.dim() == 4,
          "query {}, key {} and value {} must each have 4 dimensions", query.sizes(), key.sizes(), value.sizes());
  const auto sizes = [&query](int64_t rows, int64_t columns) {
    return Dims{query.size(0), query.size(1), rows, columns};
  };
  require_floating("query", query.scalar_type());
  require_dtype("key", key, query.scalar_type());
  require_dtype("value", value, query.scalar_type());
  const auto shared_sizes = [&](const Tensor& shared, int64_t columns) {
    return Dims{query.size(0), (has_grouped_heads(shared, query) ? shared : query).size(1), key.size(2), columns};
  };
  require_sizes("key", key, shared_sizes(key, query.size(3)));
  require_sizes("value", value, shared_sizes(value, value.size(3)));
  if (mask.defined()) {
    require_sizes("the mask", mask, sizes(query.size(2), key.size(2)));
    require_mask_dtype(mask, query);
  }
  require(dropout == 0 || (seed.numel() == 1 && seed.scalar_type() == kLong), "dropout needs a seed; pass one int64");
  // PyTorch's fused kernels do the same, and programs `view` the result on that assumption.
  if (value.size(3) == query.size(3) && (dropout == 0 || query.is_cuda())) return laid_out_like(query);
  return TensorSpec::dense(sizes(query.size(2), value.size(3)), query.scalar_type());
}

std::array<TensorSpec, 3> backward_rule(const Tensor& grad_output, const Tensor& query, const Tensor& key,
                                        const Tensor& value, const Tensor& mask, const Tensor& seed, bool causal,
                                        double scale, double dropout) {
  require_sizes("grad_output", grad_output,
                attention_rule(query, key, value, mask, seed, causal, scale, dropout).sizes);
  const auto gradient_of = [&query](const Tensor& shared) {
    return has_grouped_heads(shared, query)
               ? TensorSpec::dense(sizes_with(shared, 1, query.size(1)), shared.scalar_type())
               : laid_out_like(shared);
  };
  return {laid_out_like(query), gradient_of(key), gradient_of(value)};
}

std::array<TensorSpec, 2> flash_rule(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                                     const Tensor& seed, bool causal, double scale, double dropout,
                                     bool /*deterministic*/) {
  const TensorSpec result = attention_rule(query, key, value, mask, seed, causal, scale, dropout);
  return {result, TensorSpec::dense(query.sizes().slice(0, 3), kFloat)};
}

std::array<TensorSpec, 3> flash_backward_rule(const Tensor& grad_output, const Tensor& result, const Tensor& record,
                                              const Tensor& query, const Tensor& key, const Tensor& value,
                                              const Tensor& mask, const Tensor& seed, bool causal, double scale,
                                              double dropout, bool deterministic) {
  const auto [of_result, of_record] = flash_rule(query, key, value, mask, seed, causal, scale, dropout, deterministic);
  for (const Tensor* like_result : {&grad_output, &result}) {
    require_sizes("the result or its gradient", *like_result, of_result.sizes);
    require_dtype("the result or its gradient", *like_result, of_result.dtype);
  }
  require_sizes("the record", record, of_record.sizes);
  require_dtype("the record", record, kFloat);
  return {laid_out_like(query), laid_out_like(key), laid_out_like(value)};
}

TensorSpec mask_backward_rule(const Tensor& grad_output, const Tensor& query, const Tensor& key, const Tensor& value,
                              const Tensor& mask, const Tensor& seed, bool causal, double scale, double dropout) {
  require_sizes("grad_output", grad_output,
                attention_rule(query, key, value, mask, seed, causal, scale, dropout).sizes);
  require_floating("the mask", mask.scalar_type());
  return TensorSpec::dense(mask.sizes(), mask.scalar_type());
}

/// Which weights `ops::flash_attention` keeps. Only its kernel knows, so this runs it on equal scores, with values that
/// pick out some columns of the weights each time.
Tensor kept_by_flash_attention(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                               const Tensor& seed, bool causal, double dropout, bool deterministic) {
  if (dropout == 0) return {};
  const NoGradGuard no_grad;
  const Tensor kept = zeros(sizes_with(query, 3, key.size(2)), query.options().dtype(kBool));
  const Tensor hides_nothing = mask.defined() ? mask.new_ones({}).expand(mask.sizes()) : mask;
  const int64_t width = value.size(3);
  for (int64_t first = 0; first < key.size(2) && width > 0; first += width) {
    const Tensor picks = zeros_like(value);
    picks.diagonal(-first, 2, 3).fill_(1);
    const Tensor weights = std::get<0>(ops::flash_attention(zeros_like(query), zeros_like(key), picks, hides_nothing,
                                                            seed, causal, 1, dropout, deterministic));
    const Tensor columns = kept.slice(3, first, first + width);
    columns.copy_(weights.narrow(3, 0, columns.size(3)));
  }
  return kept;
}

constexpr auto attention_gradients = [](const Tensor& grad, const Tensor& query, const Tensor& key, const Tensor& value,
                                        const Tensor& mask, const Tensor& seed, bool causal, double scale,
                                        double dropout) {
  if (GradMode::is_enabled()) {
    const Tensor kept = kept_by_attention(query, key, seed, dropout);
    return UnfusedAttention(query, key, value, mask, kept, causal, scale, dropout).operand_gradients(grad);
  }
  const auto [of_query, of_key, of_value] =
      ops::attention_backward(grad, query, key, value, mask, seed, causal, scale, dropout);
  return std::tuple{of_query, summed_in_groups(of_key, key), summed_in_groups(of_value, value)};
};

constexpr auto mask_gradient = [](const Tensor& grad, const Tensor& query, const Tensor& key, const Tensor& value,
                                  const Tensor& mask, const Tensor& seed, bool causal, double scale, double dropout) {
  if (!GradMode::is_enabled())
    return ops::attention_mask_backward(grad, query, key, value, mask, seed, causal, scale, dropout);
  const Tensor kept = kept_by_attention(query, key, seed, dropout);
  return UnfusedAttention(query, key, value, mask, kept, causal, scale, dropout).score_gradient(grad);
};

constexpr auto flash_gradients = [](const Tensor& grad, const Tensor& result, const Tensor& record, const Tensor& query,
                                    const Tensor& key, const Tensor& value, const Tensor& mask, const Tensor& seed,
                                    bool causal, double scale, double dropout, bool deterministic) {
  if (!GradMode::is_enabled())
    return ops::flash_attention_backward(grad, result, record, query, key, value, mask, seed, causal, scale, dropout,
                                         deterministic);
  const Tensor kept = kept_by_flash_attention(query, key, value, mask, seed, causal, dropout, deterministic);
  return UnfusedAttention(query, key, value, mask, kept, causal, scale, dropout).operand_gradients(grad);
};

constexpr auto flash_mask_gradient = [](const Tensor& grad, const Tensor& query, const Tensor& key, const Tensor& value,
                                        const Tensor& mask, const Tensor& seed, bool causal, double scale,
                                        double dropout, bool deterministic) {
  if (dropout == 0) return mask_gradient(grad, query, key, value, mask, seed, causal, scale, dropout);
  const Tensor kept = kept_by_flash_attention(query, key, value, mask, seed, causal, dropout, deterministic);
  return UnfusedAttention(query, key, value, mask, kept, causal, scale, dropout).score_gradient(grad);
};

/// Whether the call is for `ops::flash_attention`, whose record only cuDNN's kernels use. Dropout decides as much as a
/// gradient does, so that a call draws the same weights to drop with autograd and without. The mask's gradient is not
/// cuDNN's work, and so needs to know those.
bool takes_flash_attention(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask,
                           double dropout) {
  constexpr int64_t kHeadSizeStep = 8;
  if (!query.is_cuda() || !isReducedFloatingType(query.scalar_type()) || !cuda::cudnn_enabled()) return false;
  if (query.size(3) % kHeadSizeStep != 0 || value.size(3) % kHeadSizeStep != 0) return false;
  if (dropout > 0) return !mask.requires_grad();
  return GradMode::is_enabled() && (query.requires_grad() || key.requires_grad() || value.requires_grad());
}

Tensor attend_heads(const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask, bool causal,
                    double scale, double dropout) {
  const Tensor seed = dropout > 0 ? randint(INT64_MAX, {}, query.device()) : Tensor();
  if (takes_flash_attention(query, key, value, mask, dropout))
    return std::get<0>(
        ops::flash_attention(query, key, value, mask, seed, causal, scale, dropout, cuda::deterministic()));
  if (!query.is_cpu() || !mask.requires_grad() || !GradMode::is_enabled())
    return ops::attention(query, key, value, mask, seed, causal, scale, dropout);
  // The mask's gradient needs all the weights, and on a CPU keeping them is quicker than computing them twice more.
  attention_rule(query, key, value, mask, seed, causal, scale, dropout);
  const Tensor kept = kept_by_attention(query, key, seed, dropout);
  return UnfusedAttention(query, key, value, mask, kept, causal, scale, dropout).result().to(query.scalar_type());
}

IntArrayRef batch_of(const Tensor& matrices) { return matrices.sizes().slice(0, matrices.sizes().size() - 2); }

/// The batch dimensions of a key or a value, as the query's heads see them.
Dims batch_for_groups(const Tensor& shared, const Tensor& query) {
  require(query.dim() >= 3 && shared.dim() >= 3 && shared.size(-3) > 0 && query.size(-3) % shared.size(-3) == 0,
          "the heads of query {} do not split evenly among those of {}; make dimension -3 a multiple", query.sizes(),
          shared.sizes());
  Dims batch = batch_of(shared);
  batch.back() = query.size(-3);
  return batch;
}

/// Whether it is a step of decoding, in which several query heads share each head of the keys and values.
bool has_one_query_in_groups(const Tensor& query, const Tensor& key, const Tensor& value) {
  return query.dim() == 4 && query.size(2) == 1 && key.dim() == 4 && batch_of(key) == batch_of(value) &&
         key.size(0) == query.size(0) && key.numel() > 0 && query.size(1) > key.size(1) &&
         query.size(1) % key.size(1) == 0;
}

/// Matrices that broadcast to `batch`, as [B, H, rows, columns].
Tensor as_heads(const Tensor& matrices, Dims batch) {
  batch.append({matrices.size(-2), matrices.size(-1)});
  Tensor heads = matrices.sizes() == batch ? matrices : matrices.expand(batch);
  while (heads.dim() < 4) heads = heads.unsqueeze(0);
  return heads.dim() == 4 ? heads : heads.flatten(0, -4);
}

}  // namespace

constinit decltype(ops::attention) ops::attention{
    "attention(query, key, value, mask?, seed?, causal, scale, dropout)", attention_rule, Tags::None,
    gradient("query, key, value", "grad, query, key, value, mask, seed, causal, scale, dropout", attention_gradients),
    gradient("mask", "grad, query, key, value, mask, seed, causal, scale, dropout", mask_gradient)};

constinit decltype(ops::attention_mask_backward) ops::attention_mask_backward{
    "attention_mask_backward(grad_output, query, key, value, mask, seed?, causal, scale, dropout)", mask_backward_rule,
    Tags::None, kNoDerivative};

constinit decltype(ops::attention_backward) ops::attention_backward{
    "attention_backward(grad_output, query, key, value, mask?, seed?, causal, scale, dropout) -> grad_query, grad_key, "
    "grad_value",
    backward_rule, Tags::None, kNoDerivative};

constinit decltype(ops::flash_attention) ops::flash_attention{
    "flash_attention(query, key, value, mask?, seed?, causal, scale, dropout, deterministic) -> result, record",
    flash_rule, Tags::None,
    gradient("query, key, value",
             "grad, result, record, query, key, value, mask, seed, causal, scale, dropout, deterministic",
             flash_gradients),
    gradient("mask", "grad, query, key, value, mask, seed, causal, scale, dropout, deterministic",
             flash_mask_gradient)};

constinit decltype(ops::flash_attention_backward) ops::flash_attention_backward{
    "flash_attention_backward(grad_output, result, record, query, key, value, mask?, seed?, causal, scale, dropout, "
    "deterministic) -> "
    "grad_query, grad_key, grad_value",
    flash_backward_rule, Tags::None, kNoDerivative};

WICK_AUTOCAST_COMPOSITE(scaled_dot_product_attention, Tags::AutocastLow,
                        (const Tensor& query, const Tensor& key, const Tensor& value, const optional<Tensor>& attn_mask,
                         double dropout_p, bool is_causal, optional<double> scale, bool enable_gqa) -> Tensor) {
  require(query.dim() >= 2 && key.dim() >= 2 && value.dim() >= 2,
          "query {}, key {} and value {} must each have at least 2 dimensions", query.sizes(), key.sizes(),
          value.sizes());
  require(dropout_p >= 0 && dropout_p <= 1, "dropout_p is {}; use 0 to 1", dropout_p);
  if (enable_gqa && !is_causal && has_one_query_in_groups(query, key, value)) {
    // The heads of a group become the queries of one head, so that their keys and values are read once.
    const auto in_groups = [&key](const Tensor& heads) { return heads.squeeze(2).unflatten(1, {key.size(1), -1}); };
    Tensor mask = or_undefined(attn_mask);
    if (mask.defined()) mask = in_groups(mask.expand(sizes_with(query, 3, key.size(2))));
    return scaled_dot_product_attention(in_groups(query), key, value, mask, dropout_p, false, scale)
        .flatten(1, 2)
        .unsqueeze(2);
  }
  Dims sizes = batch_of(query);
  for (const Tensor* shared : {&key, &value})
    sizes = broadcast_sizes(sizes, enable_gqa ? batch_for_groups(*shared, query) : Dims(batch_of(*shared)));
  const auto as_shared_heads = [&](const Tensor& shared) {
    Dims batch = sizes;
    if (enable_gqa && has_grouped_heads(shared, query)) batch.back() = shared.size(-3);
    return as_heads(shared, batch);
  };
  const Tensor q = as_heads(query, sizes);
  const Tensor k = as_shared_heads(key);
  const Tensor v = as_shared_heads(value);
  Tensor mask = or_undefined(attn_mask);
  if (mask.defined()) {
    while (mask.dim() < 2) mask = mask.unsqueeze(0);
    mask = as_heads(mask, sizes).expand({-1, -1, q.size(2), k.size(2)});
  }
  const double factor = scale.value_or(1 / std::sqrt(static_cast<double>(query.size(-1))));
  sizes.append({query.size(-2), value.size(-1)});

  const Tensor result = attend_heads(q, k, v, mask, is_causal, factor, dropout_p);
  return result.sizes() == sizes ? result : result.contiguous().view(sizes);
}

}  // namespace wick
