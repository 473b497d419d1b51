#pragma once

#include <wick/wick.h>

// The encoder of all-MiniLM-L6-v2, a small BERT. The modules have the names that Hugging Face's weights have.

namespace embed_text {

namespace nn = wick::nn;
using wick::Tensor;

constexpr int64_t kWidth = 384;
constexpr int64_t kHeads = 12;
constexpr int64_t kInnerWidth = 1536;
constexpr int64_t kLayers = 6;
constexpr int64_t kVocabulary = 30522;
constexpr int64_t kPositions = 512;

inline nn::LayerNorm layer_norm() { return nn::LayerNorm(nn::LayerNormOptions({kWidth}).eps(1e-12)); }

/// Adds a child that only holds others, for a level of the names.
inline nn::Module& add_group(nn::Module& parent, const std::string& name) {
  return *parent.register_module(name, std::make_shared<nn::Module>());
}

struct EmbeddingsImpl : nn::Module {
  Tensor forward(const Tensor& ids) {
    return norm(words(ids) + segments(ids.new_zeros({1})) + positions(wick::arange(ids.size(0), ids.options())));
  }

  nn::Embedding words = register_module("word_embeddings", nn::Embedding(kVocabulary, kWidth));
  nn::Embedding positions = register_module("position_embeddings", nn::Embedding(kPositions, kWidth));
  nn::Embedding segments = register_module("token_type_embeddings", nn::Embedding(2, kWidth));
  nn::LayerNorm norm = register_module("LayerNorm", layer_norm());
};
WICK_MODULE(Embeddings);

struct SelfAttentionImpl : nn::Module {
  Tensor forward(const Tensor& x) {
    const auto by_head = [](const Tensor& tokens) { return tokens.unflatten(1, {kHeads, -1}).transpose(0, 1); };
    const Tensor mixed = wick::scaled_dot_product_attention(by_head(query(x)), by_head(key(x)), by_head(value(x)));
    return mixed.transpose(0, 1).flatten(1);
  }

  nn::Linear query = register_module("query", nn::Linear(kWidth, kWidth));
  nn::Linear key = register_module("key", nn::Linear(kWidth, kWidth));
  nn::Linear value = register_module("value", nn::Linear(kWidth, kWidth));
};
WICK_MODULE(SelfAttention);

/// The end of either half of a layer: a projection, the shortcut and a norm.
struct OutputImpl : nn::Module {
  explicit OutputImpl(int64_t in) : dense(register_module("dense", nn::Linear(in, kWidth))) {}

  Tensor forward(const Tensor& x, const Tensor& shortcut) { return norm(dense(x) + shortcut); }

  nn::Linear dense;
  nn::LayerNorm norm = register_module("LayerNorm", layer_norm());
};
WICK_MODULE(Output);

struct LayerImpl : nn::Module {
  LayerImpl() {
    nn::Module& first_half = add_group(*this, "attention");
    first_half.register_module("self", attention);
    first_half.register_module("output", attention_output);
    add_group(*this, "intermediate").register_module("dense", widen);
    register_module("output", output);
  }

  Tensor forward(const Tensor& x) {
    const Tensor y = attention_output(attention(x), x);
    return output(wick::gelu(widen(y)), y);
  }

  SelfAttention attention;
  Output attention_output{kWidth};
  nn::Linear widen{kWidth, kInnerWidth};
  Output output{kInnerWidth};
};
WICK_MODULE(Layer);

struct BertImpl : nn::Module {
  BertImpl() {
    for (int64_t i = 0; i < kLayers; ++i) layers->push_back(Layer());
    add_group(*this, "encoder").register_module("layer", layers);
  }

  /// Maps the ids of one sentence's tokens to the mean of their states, scaled to length 1.
  Tensor forward(const Tensor& ids) {
    const Tensor mean = layers->forward(embeddings(ids)).mean(0);
    return mean / mean.norm();
  }

  Embeddings embeddings = register_module("embeddings", Embeddings());
  nn::Sequential layers;
};
WICK_MODULE(Bert);

}  // namespace embed_text
