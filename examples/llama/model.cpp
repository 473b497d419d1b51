#include "examples/llama/model.h"

#include <wick/autograd/checkpoint.h>

namespace llama {
namespace {

nn::RMSNorm rms_norm(const Config& config) {
  return nn::RMSNorm(nn::RMSNormOptions({config.hidden_size}).eps(config.rms_norm_eps));
}

/// The angle by which each pair of features turns from one position to the next. That of the values is 0, so that the
/// queries, keys and values can all be multiplied in one call.
Tensor rotary_frequencies(const Config& config) {
  const Tensor exponents = torch::arange(0, config.head_dim, 2, torch::device(torch::kCPU)) / config.head_dim;
  const Tensor of_head = torch::pow(config.rope_theta, exponents).reciprocal();
  return torch::cat({of_head.repeat({config.num_attention_heads + config.num_key_value_heads}),
                     torch::zeros_like(of_head).repeat({config.num_key_value_heads})});
}

/// The rotary embedding, in float32.
Tensor rotate(const Tensor& x, const Tensor& rotations) {
  return torch::view_as_real(torch::view_as_complex(x.to(torch::kFloat).unflatten(-1, {-1, 2})) * rotations);
}

}  // namespace

Cache::Cache(const Config& config, int64_t capacity, const torch::TensorOptions& options) {
  for (int64_t i = 0; i < config.num_hidden_layers; ++i) {
    layers_.push_back(torch::empty({1, 2 * config.num_key_value_heads, capacity, config.head_dim}, options));
  }
}

void Cache::extend(int64_t tokens) {
  const int64_t capacity = layers_.front().size(2);
  WICK_CHECK(length_ + tokens <= capacity, "the cache has room for ", capacity, " tokens, not ", length_ + tokens);
  length_ += tokens;
}

void ProjectionImpl::add_adapter(int64_t rank) {
  const int64_t in = options.in_features();
  const double bound = 1 / std::sqrt(static_cast<double>(in));
  lora_a = register_parameter("lora_a", torch::empty({rank, in}, weight.device()).uniform_(-bound, bound));
  lora_b = register_parameter("lora_b", torch::zeros({options.out_features(), rank}, weight.device()));
}

Tensor ProjectionImpl::forward(const Tensor& x) {
  Tensor y = LinearImpl::forward(x);
  if (!lora_a.defined()) return y;
  return y + torch::linear(torch::linear(x.to(torch::kFloat), lora_a), lora_b).to(y.scalar_type());
}

AttentionImpl::AttentionImpl(const Config& config)
    : heads(config.num_attention_heads),
      key_value_heads(config.num_key_value_heads),
      qkv_proj(
          register_module("qkv_proj", Projection(config.hidden_size, (heads + 2 * key_value_heads) * config.head_dim))),
      o_proj(register_module("o_proj", Projection(heads * config.head_dim, config.hidden_size))) {}

Tensor AttentionImpl::forward(const Tensor& x, const Positions& positions, const Tensor& cache) {
  const int64_t length = x.size(1);
  const Tensor qkv =
      rotate(qkv_proj(x), positions.rotations).view({x.size(0), length, heads + 2 * key_value_heads, -1});
  const std::vector<Tensor> parts = qkv.transpose(1, 2).split_with_sizes({heads, 2 * key_value_heads}, 1);
  if (cache.defined()) cache.narrow(2, -length, length).copy_(parts[1]);
  const std::vector<Tensor> kv = (cache.defined() ? cache : parts[1]).chunk(2, 1);
  const Tensor mixed =
      torch::scaled_dot_product_attention(parts[0].to(kv[0].scalar_type()), kv[0], kv[1], positions.mask,
                                          /*dropout_p=*/0, positions.is_causal, /*scale=*/{}, /*enable_gqa=*/true);
  return o_proj(mixed.transpose(1, 2).flatten(2).to(x.scalar_type()));
}

MlpImpl::MlpImpl(const Config& config)
    : gate_up_proj(register_module("gate_up_proj", Projection(config.hidden_size, 2 * config.intermediate_size))),
      down_proj(register_module("down_proj", Projection(config.intermediate_size, config.hidden_size))) {}

Tensor MlpImpl::forward(const Tensor& x) {
  const std::vector<Tensor> gate_up = gate_up_proj(x).chunk(2, -1);
  return down_proj(torch::silu(gate_up[0]) * gate_up[1]);
}

LayerImpl::LayerImpl(const Config& config)
    : input_layernorm(register_module("input_layernorm", rms_norm(config))),
      self_attn(register_module("self_attn", Attention(config))),
      post_attention_layernorm(register_module("post_attention_layernorm", rms_norm(config))),
      mlp(register_module("mlp", Mlp(config))) {}

Tensor LayerImpl::forward(const Tensor& x, const Positions& positions, const Tensor& cache) {
  const Tensor y = x + self_attn(input_layernorm(x), positions, cache);
  return y + mlp(post_attention_layernorm(y));
}

LlamaImpl::LlamaImpl(const Config& settings)
    : config(settings),
      embed_tokens(register_module("embed_tokens", nn::Embedding(config.vocab_size, config.hidden_size))),
      norm(register_module("norm", rms_norm(config))),
      all_positions_(torch::arange(config.max_position_embeddings, torch::dtype(torch::kFloat).device(torch::kCPU))),
      frequencies_(rotary_frequencies(config)) {
  const auto list = register_module("layers", nn::ModuleList());
  for (int64_t i = 0; i < config.num_hidden_layers; ++i) list->push_back(layers.emplace_back(config));
}

Tensor LlamaImpl::states(const Tensor& ids, Cache* cache) {
  const Positions positions = positions_of(cache ? cache->length() : 0, ids.size(1));
  if (cache) cache->extend(ids.size(1));
  Tensor x = embed_tokens(ids);
  for (size_t i = 0; i < layers.size(); ++i) {
    const Tensor cached = cache ? cache->of_layer(i) : Tensor();
    x = recomputes ? wick::checkpoint(layers[i], x, positions, cached) : layers[i](x, positions, cached);
  }
  return x;
}

Positions LlamaImpl::positions_of(int64_t first, int64_t count) const {
  const int64_t end = first + count;
  WICK_CHECK(end <= config.max_position_embeddings, end, " tokens do not fit the model's context of ",
             config.max_position_embeddings);
  const Tensor queries = all_positions_.slice(0, first, end).unsqueeze(1).to(device());
  const Tensor angles = queries * frequencies_.to(device());
  Positions positions{.rotations = torch::complex(angles.cos(), angles.sin()), .mask = {}};
  // A single token sees all that came before. `is_causal` lines the first query up with the first key, so it is right
  // only at the start.
  if (count == 1) return positions;
  positions.is_causal = first == 0;
  if (!positions.is_causal) positions.mask = all_positions_.slice(0, 0, end).to(device()) <= queries;
  return positions;
}

}  // namespace llama
