#include <wick/nn/attention.h>

#include <wick/nn/init.h>
#include <wick/ops.h>

#include "src/common/attention_weights.h"
#include "src/core/arithmetic.h"
#include "src/nn/attend_in_heads.h"
#include "src/ops/composite.h"
#include "src/ops/define.h"
#include "src/ops/requirements.h"

#include <cmath>
#include <limits>

namespace wick::nn {
namespace {

using CallOptions = functional::MultiheadAttentionForwardFuncOptions;

/// The query, the key and the value.
using Triple = std::array<Tensor, 3>;

Triple project(const Triple& inputs, const CallOptions& options) {
  const auto thirds = [&](std::string_view name, const Tensor& joined, int64_t dim) -> Triple {
    if (!joined.defined()) return {};
    require(joined.size(dim) == 3 * options.embed_dim_to_check(), "{} has sizes {}; give it 3 x {} features", name,
            joined.sizes(), options.embed_dim_to_check());
    const std::vector<Tensor> parts = joined.chunk(3, dim);
    return {parts[0], parts[1], parts[2]};
  };
  if (!options.use_separate_proj_weight() && inputs[0].is_same(inputs[1]) && inputs[0].is_same(inputs[2])) {
    return thirds("the projection", linear(inputs[0], options.in_proj_weight(), options.in_proj_bias()), -1);
  }
  const Triple weights = options.use_separate_proj_weight()
                             ? Triple{options.q_proj_weight(), options.k_proj_weight(), options.v_proj_weight()}
                             : thirds("in_proj_weight", options.in_proj_weight(), 0);
  const Triple biases = thirds("in_proj_bias", options.in_proj_bias(), 0);
  return {linear(inputs[0], weights[0], biases[0]), linear(inputs[1], weights[1], biases[1]),
          linear(inputs[2], weights[2], biases[2])};
}

/// The keys or the values [N, heads, S, features], with what the options put in their place or add to them.
Tensor completed(Tensor heads, const Tensor& fixed, const Tensor& learned, bool adds_zeros) {
  const Dims one_more{heads.size(0), heads.size(1), 1, heads.size(3)};
  require(!fixed.defined() || !learned.defined(), "a bias cannot be added to a static key or value; give one of them");
  if (fixed.defined()) {
    require_sizes("a static key or value", fixed, {one_more[0] * one_more[1], fixed.size(1), one_more[3]});
    heads = fixed.unflatten(0, {one_more[0], one_more[1]});
  }
  if (learned.defined()) heads = cat({heads, learned.view({1, one_more[1], 1, one_more[3]}).expand(one_more)}, 2);
  return adds_zeros ? cat({heads, heads.new_zeros(one_more)}, 2) : heads;
}

Tensor additive(const Tensor& mask, ScalarType dtype) {
  if (mask.is_floating_point()) return mask.to(dtype);
  require_dtype("a mask that is not floating", mask, kBool);
  return zeros_like(mask, dtype).masked_fill_(mask, -std::numeric_limits<double>::infinity());
}

/// What to add to the scores of `queries` for `given` keys and then `added` more, or an undefined tensor.
Tensor score_mask(const Tensor& queries, int64_t given, int64_t added, bool is_batch, const CallOptions& options) {
  const int64_t samples = queries.size(0);
  const int64_t length = queries.size(2);
  Tensor sum;
  if (const Tensor& mask = options.attn_mask(); mask.defined()) {
    require_sizes("attn_mask", mask,
                  mask.dim() == 3 ? Dims{samples * queries.size(1), length, given} : Dims{length, given});
    sum = additive(mask.dim() == 3 ? mask.unflatten(0, {samples, queries.size(1)}) : mask, queries.scalar_type());
  }
  if (const Tensor& mask = options.key_padding_mask(); mask.defined()) {
    require_sizes("key_padding_mask", mask, is_batch ? Dims{samples, given} : Dims{given});
    const Tensor padding = additive(mask.view({samples, 1, 1, given}), queries.scalar_type());
    sum = sum.defined() ? sum + padding : padding;
  }
  return sum.defined() && added > 0 ? constant_pad_nd(sum, {0, added}) : sum;
}

void require_sequences(const Triple& inputs, const CallOptions& options, int64_t batch_dim) {
  const auto& [query, key, value] = inputs;
  const int64_t rank = query.dim();
  require((rank == 2 || rank == 3) && key.dim() == rank && value.dim() == rank &&
              key.sizes().slice(0, rank - 1) == value.sizes().slice(0, rank - 1) &&
              (rank == 2 || key.size(batch_dim) == query.size(batch_dim)) &&
              query.size(-1) == options.embed_dim_to_check(),
          "query {}, key {} and value {} do not fit together; pass {} with E = {}, and as many keys as values",
          query.sizes(), key.sizes(), value.sizes(), batch_dim == 0 ? "[N, L, E] or [L, E]" : "[L, N, E] or [L, E]",
          options.embed_dim_to_check());
  require(options.num_heads() > 0 && query.size(-1) > 0 && query.size(-1) % options.num_heads() == 0,
          "{} features do not split into {} heads; choose a positive number that divides them", query.size(-1),
          options.num_heads());
  require(options.bias_k().defined() == options.bias_v().defined(),
          "only one of bias_k and bias_v is defined; give both or neither");
}

}  // namespace

std::tuple<Tensor, Tensor> attend_in_heads(const Triple& inputs, const CallOptions& options, int64_t batch_dim,
                                           bool is_causal) {
  require_sequences(inputs, options, batch_dim);
  const bool is_batch = inputs[0].dim() == 3;
  const int64_t features = options.embed_dim_to_check() / options.num_heads();
  const auto split = [&](const Tensor& sequences) {
    return (is_batch ? sequences : sequences.unsqueeze(batch_dim))
        .unflatten(2, {options.num_heads(), features})
        .permute({batch_dim, 2, 1 - batch_dim, 3});
  };
  const Triple projected = project(inputs, options);
  const Tensor queries = split(projected[0]);
  const Tensor keys = completed(split(projected[1]), options.static_k(), options.bias_k(), options.add_zero_attn());
  const Tensor values = completed(split(projected[2]), options.static_v(), options.bias_v(), options.add_zero_attn());
  const int64_t added = (options.bias_k().defined() ? 1 : 0) + (options.add_zero_attn() ? 1 : 0);
  const Tensor mask = score_mask(queries, keys.size(2) - added, added, is_batch, options);
  const double dropped = options.training() ? options.dropout_p() : 0;

  Tensor weights;
  Tensor heads;
  if (options.need_weights()) {
    const Tensor exact = attention_weights(widen(queries) / std::sqrt(features), widen(keys), mask, /*causal=*/false);
    weights = dropout(exact, dropped, /*train=*/true).to(queries.scalar_type());
    heads = matmul(weights, values);
    if (options.average_attn_weights()) weights = weights.mean(1);
    if (!is_batch) weights = weights.squeeze(0);
  } else {
    heads = scaled_dot_product_attention(queries, keys, values, mask, dropped, is_causal);
  }
  const Tensor merged = heads.movedim(2, 1 - batch_dim).flatten(2);
  return {linear(is_batch ? merged : merged.squeeze(batch_dim), options.out_proj_weight(), options.out_proj_bias()),
          weights};
}

functional::MultiheadAttentionForwardFuncOptions::MultiheadAttentionForwardFuncOptions(
    int64_t embed_dim_to_check, int64_t num_heads, Tensor in_proj_weight, Tensor in_proj_bias, Tensor bias_k,
    Tensor bias_v, bool add_zero_attn, double dropout_p, Tensor out_proj_weight, Tensor out_proj_bias)
    : embed_dim_to_check_(embed_dim_to_check),
      num_heads_(num_heads),
      in_proj_weight_(std::move(in_proj_weight)),
      in_proj_bias_(std::move(in_proj_bias)),
      bias_k_(std::move(bias_k)),
      bias_v_(std::move(bias_v)),
      add_zero_attn_(add_zero_attn),
      dropout_p_(dropout_p),
      out_proj_weight_(std::move(out_proj_weight)),
      out_proj_bias_(std::move(out_proj_bias)) {}

namespace functional {

WICK_COMPOSITE(multi_head_attention_forward, (const Tensor& query, const Tensor& key, const Tensor& value,
                                              const CallOptions& options) -> std::tuple<Tensor, Tensor>) {
  return attend_in_heads({query, key, value}, options, 1);
}

}  // namespace functional

MultiheadAttentionImpl::MultiheadAttentionImpl(int64_t embed_dim, int64_t num_heads)
    : MultiheadAttentionImpl(MultiheadAttentionOptions(embed_dim, num_heads)) {}

MultiheadAttentionImpl::MultiheadAttentionImpl(const MultiheadAttentionOptions& settings) : options(settings) {
  MultiheadAttentionImpl::reset();
}

std::tuple<Tensor, Tensor> MultiheadAttentionImpl::forward(const Tensor& query, const Tensor& key, const Tensor& value,
                                                           const Tensor& key_padding_mask, bool need_weights,
                                                           const Tensor& attn_mask, bool average_attn_weights) {
  CallOptions call(options.embed_dim(), options.num_heads(), in_proj_weight, in_proj_bias, bias_k, bias_v,
                   options.add_zero_attn(), options.dropout(), out_proj->weight, out_proj->bias);
  call.training(is_training()).key_padding_mask(key_padding_mask).attn_mask(attn_mask);
  call.need_weights(need_weights)
      .average_attn_weights(average_attn_weights)
      .use_separate_proj_weight(!_qkv_same_embed_dim);
  call.q_proj_weight(q_proj_weight).k_proj_weight(k_proj_weight).v_proj_weight(v_proj_weight);
  return in_name_of("MultiheadAttention",
                    [&] { return attend_in_heads({query, key, value}, call, options.batch_first() ? 0 : 1); });
}

void MultiheadAttentionImpl::reset() {
  const int64_t width = options.embed_dim();
  check(width > 0 && options.num_heads() > 0 && width % options.num_heads() == 0, "MultiheadAttention",
        "embed_dim {} does not split into {} heads; choose a positive number that divides it", width,
        options.num_heads());
  head_dim = width / options.num_heads();
  _qkv_same_embed_dim = options.kdim() == width && options.vdim() == width;
  const auto add = [this](const char* name, bool wanted, IntArrayRef sizes) {
    return register_parameter(name, wanted ? empty(sizes) : Tensor());
  };
  in_proj_weight = add("in_proj_weight", _qkv_same_embed_dim, {checked_mul(3, width), width});
  q_proj_weight = add("q_proj_weight", !_qkv_same_embed_dim, {width, width});
  k_proj_weight = add("k_proj_weight", !_qkv_same_embed_dim, {width, options.kdim()});
  v_proj_weight = add("v_proj_weight", !_qkv_same_embed_dim, {width, options.vdim()});
  in_proj_bias = add("in_proj_bias", options.bias(), 3 * width);
  bias_k = add("bias_k", options.add_bias_kv(), {1, 1, width});
  bias_v = add("bias_v", options.add_bias_kv(), {1, 1, width});
  out_proj = register_module("out_proj", Linear(LinearOptions(width, width).bias(options.bias())));
  _reset_parameters();
}

void MultiheadAttentionImpl::_reset_parameters() {
  for (const Tensor& weight : {in_proj_weight, q_proj_weight, k_proj_weight, v_proj_weight}) {
    if (weight.defined()) init::xavier_uniform_(weight);
  }
  for (const Tensor& bias : {in_proj_bias, out_proj->bias}) {
    if (bias.defined()) init::zeros_(bias);
  }
  for (const Tensor& learned : {bias_k, bias_v}) {
    if (learned.defined()) init::xavier_normal_(learned);
  }
}

void MultiheadAttentionImpl::pretty_print(std::ostream& out) const { out << "torch::nn::MultiheadAttention"; }

}  // namespace wick::nn
