#pragma once

#include <wick/wick.h>

#include <cmath>

// A Llama-style decoder, in the spellings that programs use for its norms, attention and key-value cache.

namespace wick::test {

/// How new keys and values enter the cache. All but `Cat` write to one that is allocated beforehand, and `Shared` keeps
/// every layer's in one tensor.
enum class Caching { Narrow, Shared, IndexPut, IndexCopy, Cat };

struct DecoderOptions {
  Caching caching = Caching::Narrow;
  /// Whether norms, rotary angles and attention are written out in simple operators.
  bool is_spelled_out = false;
  ScalarType dtype = kFloat;
  int64_t layers = 2;
  int64_t heads = 4;
  int64_t key_heads = 2;
  int64_t head_width = 16;
  int64_t hidden_width = 96;
  int64_t vocabulary = 50;
  int64_t context = 128;
};

class Decoder {
 public:
  /// Decoders with equal options have equal weights.
  explicit Decoder(const DecoderOptions& options) : options_(options) {
    manual_seed(1);
    const int64_t width = options.heads * options.head_width;
    const int64_t key_width = options.key_heads * options.head_width;
    const auto matrix = [&](int64_t rows, int64_t columns) {
      return (randn({rows, columns}) / std::sqrt(columns)).to(options.dtype);
    };
    const auto scales = [&] { return (rand({width}) + 0.5).to(options.dtype); };
    const Tensor all =
        zeros({options.layers, 2, 1, options.key_heads, options.context, options.head_width}, options.dtype);
    for (int64_t i = 0; i < options.layers; ++i) {
      const auto cache = [&](int64_t part) {
        return options.caching == Caching::Shared ? all[i][part] : all[i][part].clone();
      };
      layers_.push_back({scales(), matrix(width, width), matrix(key_width, width), matrix(key_width, width),
                         matrix(width, width), scales(), matrix(options.hidden_width, width),
                         matrix(options.hidden_width, width), matrix(width, options.hidden_width), cache(0), cache(1)});
    }
    embeddings_ = matrix(options.vocabulary, width);
    last_norm_ = scales();
    frequencies_ = pow(10'000.0, -arange(0, options.head_width, 2, kFloat) / options.head_width);
    std::tie(cos_, sin_) = rotations(arange(options.context));
  }

  /// Starts a new text.
  void reset() { position_ = 0; }

  /// The logits that follow the last of the next tokens, which are [1, count].
  Tensor forward(const Tensor& tokens) {
    const int64_t count = tokens.size(1);
    const Tensor positions = arange(position_, position_ + count);
    const auto [cos, sin] = options_.is_spelled_out
                                ? rotations(positions)
                                : std::pair(cos_.narrow(0, position_, count), sin_.narrow(0, position_, count));
    Tensor x = embedding(embeddings_, tokens);
    for (Layer& layer : layers_) {
      const auto heads_of = [&, normed = norm(x, layer.attention_norm)](const Tensor& weight) {
        return linear(normed, weight).view({1, count, -1, options_.head_width}).transpose(1, 2);
      };
      const Tensor query = rotate(heads_of(layer.query), cos, sin);
      const Tensor keys = append(layer.keys, rotate(heads_of(layer.key), cos, sin), positions);
      const Tensor values = append(layer.values, heads_of(layer.value), positions);
      x = x + linear(attend(query, keys, values).transpose(1, 2).reshape({1, count, -1}), layer.output);
      const Tensor normed = norm(x, layer.mlp_norm);
      x = x + linear(silu(linear(normed, layer.gate)) * linear(normed, layer.up), layer.down);
    }
    position_ += count;
    return linear(norm(x.select(1, -1), last_norm_), embeddings_);
  }

 private:
  struct Layer {
    Tensor attention_norm, query, key, value, output;
    Tensor mlp_norm, gate, up, down;
    Tensor keys, values;
  };

  std::pair<Tensor, Tensor> rotations(const Tensor& positions) const {
    const Tensor half = outer(positions.to(kFloat), frequencies_);
    const Tensor angles = cat({half, half}, -1);
    return {angles.cos().to(options_.dtype), angles.sin().to(options_.dtype)};
  }

  static Tensor rotate(const Tensor& x, const Tensor& cos, const Tensor& sin) {
    const int64_t half = x.size(-1) / 2;
    return (x * cos) + (cat({-x.slice(-1, half), x.slice(-1, 0, half)}, -1) * sin);
  }

  Tensor norm(const Tensor& x, const Tensor& weight) const {
    if (!options_.is_spelled_out) return rms_norm(x, {x.size(-1)}, weight, 1e-5);
    const Tensor wide = x.to(kFloat);
    return weight * (wide * rsqrt(wide.pow(2).mean(-1, true) + 1e-5)).to(x.scalar_type());
  }

  /// Returns all that the cache then holds.
  Tensor append(Tensor& cache, const Tensor& fresh, const Tensor& positions) const {
    switch (options_.caching) {
      case Caching::Cat:
        return cache = position_ == 0 ? fresh : cat({cache, fresh}, 2);
      case Caching::IndexPut:
        cache.index_put_({indexing::Slice(), indexing::Slice(), positions}, fresh);
        break;
      case Caching::IndexCopy:
        cache.index_copy_(2, positions, fresh);
        break;
      default:
        cache.narrow(2, position_, fresh.size(2)).copy_(fresh);
    }
    return cache.slice(2, 0, position_ + fresh.size(2));
  }

  /// Several queries come only at the start of a text.
  Tensor attend(const Tensor& query, const Tensor& keys, const Tensor& values) const {
    const int64_t count = query.size(2);
    if (!options_.is_spelled_out)
      return scaled_dot_product_attention(query, keys, values, {}, 0, count > 1, nullopt, /*enable_gqa=*/true);
    const int64_t group = options_.heads / options_.key_heads;
    Tensor scores = matmul(query, keys.repeat_interleave(group, 1).transpose(2, 3)) / std::sqrt(options_.head_width);
    if (count > 1) scores = scores + full({count, count}, -INFINITY, scores.options()).triu(1);
    return matmul(scores.softmax(-1, kFloat).to(query.scalar_type()), values.repeat_interleave(group, 1));
  }

  DecoderOptions options_;
  std::vector<Layer> layers_;
  Tensor embeddings_, last_norm_, frequencies_, cos_, sin_;
  int64_t position_ = 0;
};

}  // namespace wick::test
