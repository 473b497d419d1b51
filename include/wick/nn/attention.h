#pragma once

#include <wick/nn/linear.h>

// In a bool mask here, true forbids attending, and a floating mask is added to the scores. A query that may attend to
// nothing gets weights of zero.

namespace wick::nn {
namespace functional {

struct WICK_API MultiheadAttentionForwardFuncOptions {
  MultiheadAttentionForwardFuncOptions(int64_t embed_dim_to_check, int64_t num_heads, Tensor in_proj_weight,
                                       Tensor in_proj_bias, Tensor bias_k, Tensor bias_v, bool add_zero_attn,
                                       double dropout_p, Tensor out_proj_weight, Tensor out_proj_bias);

  WICK_ARG(int64_t, embed_dim_to_check);
  WICK_ARG(int64_t, num_heads);
  /// The projections of the query, the key and the value, concatenated along dimension 0.
  WICK_ARG(Tensor, in_proj_weight);
  WICK_ARG(Tensor, in_proj_bias);
  /// A key and a value [1, 1, E] that are appended to every projected sequence. `add_zero_attn` appends zeros in the
  /// same way.
  WICK_ARG(Tensor, bias_k);
  WICK_ARG(Tensor, bias_v);
  WICK_ARG(bool, add_zero_attn);
  WICK_ARG(double, dropout_p);
  WICK_ARG(Tensor, out_proj_weight);
  WICK_ARG(Tensor, out_proj_bias);
  WICK_ARG(bool, training) = true;
  /// [N, S].
  WICK_ARG(Tensor, key_padding_mask);
  /// Without the weights, memory is linear in the lengths.
  WICK_ARG(bool, need_weights) = true;
  /// [L, S] or [N * num_heads, L, S].
  WICK_ARG(Tensor, attn_mask);
  /// Whether the next three take the place of `in_proj_weight`.
  WICK_ARG(bool, use_separate_proj_weight) = false;
  WICK_ARG(Tensor, q_proj_weight);
  WICK_ARG(Tensor, k_proj_weight);
  WICK_ARG(Tensor, v_proj_weight);
  /// Keys and values [N * num_heads, S, E / num_heads] to use in place of the projected ones.
  WICK_ARG(Tensor, static_k);
  WICK_ARG(Tensor, static_v);
  WICK_ARG(bool, average_attn_weights) = true;
};

/// For query [L, N, E] and key and value [S, N, ...], the result [L, N, E] and the weights [N, L, S], or
/// [N, num_heads, L, S] if they are not averaged. All may lack N.
WICK_API std::tuple<Tensor, Tensor> multi_head_attention_forward(const Tensor& query, const Tensor& key,
                                                                 const Tensor& value,
                                                                 const MultiheadAttentionForwardFuncOptions& options);

}  // namespace functional

struct MultiheadAttentionOptions {
  MultiheadAttentionOptions(int64_t embed_dim, int64_t num_heads)
      : embed_dim_(embed_dim), num_heads_(num_heads), kdim_(embed_dim), vdim_(embed_dim) {}

  WICK_ARG(int64_t, embed_dim);
  WICK_ARG(int64_t, num_heads);
  WICK_ARG(double, dropout) = 0;
  WICK_ARG(bool, bias) = true;
  WICK_ARG(bool, add_bias_kv) = false;
  WICK_ARG(bool, add_zero_attn) = false;
  /// The features of a key and of a value.
  WICK_ARG(int64_t, kdim);
  WICK_ARG(int64_t, vdim);
  /// Whether sequences are [N, L, E].
  WICK_ARG(bool, batch_first) = false;
};

/// `functional::multi_head_attention_forward` as a module.
class WICK_API MultiheadAttentionImpl : public Cloneable<MultiheadAttentionImpl> {
 public:
  MultiheadAttentionImpl(int64_t embed_dim, int64_t num_heads);
  explicit MultiheadAttentionImpl(const MultiheadAttentionOptions& settings);

  std::tuple<Tensor, Tensor> forward(const Tensor& query, const Tensor& key, const Tensor& value,
                                     const Tensor& key_padding_mask = {}, bool need_weights = true,
                                     const Tensor& attn_mask = {}, bool average_attn_weights = true);
  void reset() override;
  void _reset_parameters();
  void pretty_print(std::ostream& out) const override;

  MultiheadAttentionOptions options;
  /// Whether there is an `in_proj_weight`, and not three separate ones.
  bool _qkv_same_embed_dim = true;
  int64_t head_dim = 0;
  Tensor in_proj_weight;
  Tensor q_proj_weight;
  Tensor k_proj_weight;
  Tensor v_proj_weight;
  Tensor in_proj_bias;
  Tensor bias_k;
  Tensor bias_v;
  Linear out_proj = nullptr;
};
WICK_MODULE(MultiheadAttention);

}  // namespace wick::nn
