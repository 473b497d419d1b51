#pragma once

#include <torch/torch.h>

#include "examples/llama/config.h"

// A Llama whose head is tied to its embedding. Layers that read the same input are one wider layer, since a token's
// time goes on streaming weights and on the number of calls.

namespace llama {

namespace nn = torch::nn;
using torch::Tensor;

/// The keys and values of the tokens so far, in memory that is allocated once.
class Cache {
 public:
  Cache(const Config& config, int64_t capacity, const torch::TensorOptions& options);

  int64_t length() const { return length_; }
  /// Makes room for more tokens, or throws.
  void extend(int64_t tokens);
  /// Forgets all but the first tokens.
  void truncate(int64_t tokens) { length_ = std::min(length_, tokens); }
  /// A view [1, 2 * key-value heads, length, head_dim], with the heads of the keys first.
  Tensor of_layer(size_t layer) const { return layers_[layer].narrow(2, 0, length_); }

 private:
  std::vector<Tensor> layers_;
  int64_t length_ = 0;
};

/// What every layer needs to know about the positions of the new tokens.
struct Positions {
  /// Complex numbers of length 1, one for each token and each pair of features of the queries, keys and values.
  Tensor rotations;
  torch::optional<Tensor> mask;
  bool is_causal = false;
};

/// A linear layer that can be given a low-rank adapter (LoRA).
struct ProjectionImpl : nn::LinearImpl {
  ProjectionImpl(int64_t in, int64_t out) : LinearImpl(nn::LinearOptions(in, out).bias(false)) {}

  /// The adapter is in float32, and starts by changing nothing.
  void add_adapter(int64_t rank);
  Tensor forward(const Tensor& x);

  Tensor lora_a;
  Tensor lora_b;
};
WICK_MODULE(Projection);

struct AttentionImpl : nn::Module {
  explicit AttentionImpl(const Config& config);

  /// If `cache` is defined, it ends with room for the keys and values of `x`.
  Tensor forward(const Tensor& x, const Positions& positions, const Tensor& cache);

  int64_t heads;
  int64_t key_value_heads;
  Projection qkv_proj;
  Projection o_proj;
};
WICK_MODULE(Attention);

struct MlpImpl : nn::Module {
  explicit MlpImpl(const Config& config);

  Tensor forward(const Tensor& x);

  Projection gate_up_proj;
  Projection down_proj;
};
WICK_MODULE(Mlp);

struct LayerImpl : nn::Module {
  explicit LayerImpl(const Config& config);

  Tensor forward(const Tensor& x, const Positions& positions, const Tensor& cache);

  nn::RMSNorm input_layernorm;
  Attention self_attn;
  nn::RMSNorm post_attention_layernorm;
  Mlp mlp;
};
WICK_MODULE(Layer);

class LlamaImpl : public nn::Module {
 public:
  explicit LlamaImpl(const Config& settings);

  /// Maps ids [batch, length] to the logits of the token after each.
  Tensor forward(const Tensor& ids) { return logits(states(ids, nullptr)); }

  /// The last layer's output. With a `cache`, the ids follow the tokens that are in it, and are added to it.
  Tensor states(const Tensor& ids, Cache* cache);
  Tensor logits(const Tensor& states) { return torch::linear(norm(states), embed_tokens->weight); }
  torch::Device device() const { return norm->weight.device(); }

  Config config;
  nn::Embedding embed_tokens;
  std::vector<Layer> layers;
  nn::RMSNorm norm;
  /// Whether the backward pass computes each layer's activations again, so that they need not be kept.
  bool recomputes = false;

 private:
  Positions positions_of(int64_t first, int64_t count) const;

  // These are not buffers, which `to` would round to the dtype of the weights.
  Tensor all_positions_;
  Tensor frequencies_;
};
WICK_MODULE(Llama);

}  // namespace llama
