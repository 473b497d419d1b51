// Attention as saved graphs expect it, and the fused operators that PyTorch's attention layers call in inference.

#include <wick/ops.h>

#include "src/jit/builtins/builtins.h"

#include <cmath>

namespace wick::jit {
namespace {

using In = const Tensor&;
using Mask = const optional<Tensor>&;

struct AttentionLayer {
  int64_t heads;
  Tensor input_weight;
  Tensor input_bias;
  Tensor output_weight;
  Tensor output_bias;

  /// The query, the key and the value, as [batch, heads, length, width].
  std::vector<Tensor> project(In query, In key, In value) const {
    std::vector<Tensor> parts{query, key, value};
    if (query.is_same(key) && key.is_same(value)) {
      parts = linear(query, input_weight, input_bias).tensor_split(3, -1);
    } else {
      const std::vector<Tensor> weights = input_weight.tensor_split(3);
      const std::vector<Tensor> biases = input_bias.tensor_split(3);
      for (size_t i = 0; i < parts.size(); ++i) parts[i] = linear(parts[i], weights[i], biases[i]);
    }
    for (Tensor& part : parts) part = part.unflatten(-1, {heads, -1}).transpose(1, 2);
    return parts;
  }

  Tensor merge(In attended) const { return linear(attended.transpose(1, 2).flatten(2), output_weight, output_bias); }

  Tensor attend(In query, In key, In value, Mask mask) const {
    const std::vector<Tensor> parts = project(query, key, value);
    return merge(scaled_dot_product_attention(parts[0], parts[1], parts[2], mask));
  }
};

/// What to add to the scores. A mask of type 1 is of padded keys, [batch, keys].
optional<Tensor> additive_mask(Mask mask, optional<int64_t> type, In query) {
  if (!mask) return nullopt;
  const Tensor terms = mask->is_floating_point()
                           ? mask->to(query.scalar_type())
                           : query.new_zeros(mask->sizes()).masked_fill_(mask->to(kBool), -INFINITY);
  return type == 1 && terms.dim() == 2 ? terms.unsqueeze(1).unsqueeze(1) : terms;
}

Tensor attend_with_defaults(In query, In key, In value, Mask mask, optional<double> dropout, optional<bool> causal,
                            optional<double> scale, bool has_groups) {
  return scaled_dot_product_attention(query, key, value, mask, dropout.value_or(0), causal.value_or(false), scale,
                                      has_groups);
}

/// The operators of one kernel also return what its backward needs, which no forward graph reads.
IValue with_unread_results(In result, size_t count) {
  std::vector<IValue> results(count);
  results[0] = result;
  return ivalue::Tuple::create(std::move(results));
}

}  // namespace

void define_attention_operators(Builtins tensors) {
  using Flag = optional<bool>;
  using Real = optional<double>;
  tensors.add("_native_multi_head_attention",
              "query key value embed_dim num_head qkv_weight qkv_bias proj_weight proj_bias mask need_weights "
              "average_attn_weights mask_type",
              [](In query, In key, In value, int64_t /*width*/, int64_t heads, In input_weight, In input_bias,
                 In output_weight, In output_bias, Mask mask, Flag needs_weights, Flag averages,
                 optional<int64_t> mask_type) -> std::tuple<Tensor, optional<Tensor>> {
                const AttentionLayer layer{heads, input_weight, input_bias, output_weight, output_bias};
                const optional<Tensor> terms = additive_mask(mask, mask_type, query);
                if (!needs_weights.value_or(true)) return {layer.attend(query, key, value, terms), nullopt};
                const std::vector<Tensor> parts = layer.project(query, key, value);
                const Tensor scores = matmul(parts[0], parts[1].mT()) / std::sqrt(parts[0].size(-1));
                const Tensor weights = softmax(terms ? scores + *terms : scores, -1);
                return {layer.merge(matmul(weights, parts[2])), averages.value_or(true) ? weights.mean(1) : weights};
              });

  tensors.add("_transformer_encoder_layer_fwd",
              "src embed_dim num_heads qkv_weight qkv_bias proj_weight proj_bias use_gelu norm_first eps norm_weight_1 "
              "norm_bias_1 norm_weight_2 norm_bias_2 ffn_weight_1 ffn_bias_1 ffn_weight_2 ffn_bias_2 mask mask_type",
              [](In source, int64_t width, int64_t heads, In input_weight, In input_bias, In output_weight,
                 In output_bias, bool uses_gelu, bool norm_first, double eps, In scale1, In shift1, In scale2,
                 In shift2, In weight1, In bias1, In weight2, In bias2, Mask mask, optional<int64_t> mask_type) {
                const AttentionLayer layer{heads, input_weight, input_bias, output_weight, output_bias};
                const auto residual = [&](In x, In scale, In shift, const auto& block) {
                  if (norm_first) return x + block(layer_norm(x, width, scale, shift, eps));
                  return layer_norm(x + block(x), width, scale, shift, eps);
                };
                const Tensor attended = residual(source, scale1, shift1, [&](In x) {
                  return layer.attend(x, x, x, additive_mask(mask, mask_type, x));
                });
                return residual(attended, scale2, shift2, [&](In x) {
                  const Tensor hidden = linear(x, weight1, bias1);
                  return linear(uses_gelu ? gelu(hidden) : hidden.relu_(), weight2, bias2);
                });
              });

  // `nn.TransformerEncoder` asks this before it packs a batch into a nested tensor. Told no, it uses the padding mask.
  tensors.add("_nested_tensor_from_mask_left_aligned", [](In /*source*/) { return false; });

  tensors.add("scaled_dot_product_attention", "query key value attn_mask dropout_p is_causal scale enable_gqa",
              [](In query, In key, In value, Mask mask, Real dropout, Flag causal, Real scale, Flag has_groups) {
                return attend_with_defaults(query, key, value, mask, dropout, causal, scale,
                                            has_groups.value_or(false));
              });
  tensors.add("_scaled_dot_product_flash_attention_for_cpu", "query key value dropout_p is_causal attn_mask scale",
              [](In query, In key, In value, Real dropout, Flag causal, Mask mask, Real scale) {
                return with_unread_results(attend_with_defaults(query, key, value, mask, dropout, causal, scale, true),
                                           2);
              });
  tensors.add("_scaled_dot_product_efficient_attention",
              "query key value attn_bias compute_log_sumexp dropout_p is_causal scale",
              [](In query, In key, In value, Mask mask, bool /*has_backward*/, Real dropout, Flag causal, Real scale) {
                return with_unread_results(attend_with_defaults(query, key, value, mask, dropout, causal, scale, false),
                                           4);
              });
}

}  // namespace wick::jit
