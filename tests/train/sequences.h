#pragma once

#include "tests/train/problem.h"

// A small language model of two inputs, and sequences of different lengths for it.

namespace wick::test {

inline constexpr int64_t kVocabulary = 7;

/// Gives logits [B, T, V] for tokens and a mask [B, T]. Each depends only on the unmasked tokens up to it.
struct TokenModelImpl : nn::Module {
  /// The weights depend on `seed` alone, and are the same on every platform.
  explicit TokenModelImpl(uint64_t seed = 0) {
    const NoGradGuard no_grad;
    for (const Tensor& parameter : parameters()) parameter.copy_(noise(parameter.sizes(), ++seed));
    to(test_device());
  }

  Tensor forward(const Tensor& tokens, const Tensor& mask) {
    return head((embedding(tokens) * mask.unsqueeze(2)).cumsum(1).tanh());
  }

  nn::Embedding embedding = register_module("embedding", nn::Embedding(kVocabulary, 5));
  nn::Linear head = register_module("head", nn::Linear(5, kVocabulary));
};
WICK_MODULE(TokenModel);

using TokenBatch = data::Example<std::tuple<Tensor, Tensor>, Tensor>;

/// Eleven sequences, in batches that are each padded to their own longest. The targets are the tokens, and `ignored` in
/// the padding. The third and fourth sequences have one token, and so nothing to predict.
inline std::vector<TokenBatch> token_batches(size_t batch_size, int64_t ignored = kIgnoredTarget) {
  const Ints lengths{5, 9, 1, 1, 3, 12, 2, 7, 4, 4, 10};
  std::vector<TokenBatch> batches;
  for (size_t first = 0; first < lengths.size(); first += batch_size) {
    std::vector<Tensor> rows;
    for (size_t i = first; i < std::min(first + batch_size, lengths.size()); ++i)
      rows.push_back(((noise({lengths[i]}, i) + 1) * 2.99).to(kLong) + 1);
    const Tensor tokens = nn::utils::rnn::pad_sequence(rows, /*batch_first=*/true);
    batches.emplace_back(std::tuple(tokens, (tokens > 0).to(kFloat)), tokens.masked_fill(tokens == 0, ignored));
  }
  return batches;
}

/// The loss of predicting each token from those before it.
inline auto next_token_loss(const nn::functional::CrossEntropyFuncOptions& options = {}) {
  return [options](const Tensor& logits, const Tensor& tokens) {
    return nn::functional::cross_entropy(logits.slice(1, 0, -1).flatten(0, 1), tokens.slice(1, 1).flatten(), options);
  };
}

/// A tensor of the test's device with a different weight for each class.
inline Tensor class_weights() { return linspace(0.2, 3, kVocabulary).to(test_device()); }

}  // namespace wick::test
