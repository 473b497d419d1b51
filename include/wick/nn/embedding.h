#pragma once

#include <wick/core/arg.h>
#include <wick/nn/module.h>

namespace wick::nn {
namespace functional {

struct EmbeddingFuncOptions {
  /// A row that gets no gradient. A negative one counts from the end.
  WICK_ARG(optional<int64_t>, padding_idx);
  /// Rows that are looked up are first shrunk, in place, to at most this `norm_type`-norm.
  WICK_ARG(optional<double>, max_norm);
  WICK_ARG(double, norm_type) = 2;
  /// Whether a row's gradient is divided by how often it was looked up.
  WICK_ARG(bool, scale_grad_by_freq) = false;
  /// It has no effect: the gradient is always dense.
  WICK_ARG(bool, sparse) = false;
};

/// The rows of `weight` that the indices in `input` name.
WICK_API Tensor embedding(const Tensor& input, const Tensor& weight, const EmbeddingFuncOptions& options = {});

/// For each class, a row of zeros with a one at that class. By default the largest class is the last.
WICK_API Tensor one_hot(const Tensor& tensor, int64_t num_classes = -1);

}  // namespace functional

/// `EmbeddingFuncOptions` describes most of these.
struct EmbeddingOptions {
  EmbeddingOptions(int64_t num_embeddings, int64_t embedding_dim)
      : num_embeddings_(num_embeddings), embedding_dim_(embedding_dim) {}

  WICK_ARG(int64_t, num_embeddings);
  WICK_ARG(int64_t, embedding_dim);
  WICK_ARG(optional<int64_t>, padding_idx);
  WICK_ARG(optional<double>, max_norm);
  WICK_ARG(double, norm_type) = 2;
  WICK_ARG(bool, scale_grad_by_freq) = false;
  WICK_ARG(bool, sparse) = false;
  /// The table to start from, whose elements the module then shares.
  WICK_ARG(Tensor, _weight);
};

struct EmbeddingFromPretrainedOptions {
  /// Whether the table stays as it is in training.
  WICK_ARG(bool, freeze) = true;
  WICK_ARG(optional<int64_t>, padding_idx);
  WICK_ARG(optional<double>, max_norm);
  WICK_ARG(double, norm_type) = 2;
  WICK_ARG(bool, scale_grad_by_freq) = false;
  WICK_ARG(bool, sparse) = false;
};

/// A table of vectors, which start as standard normal. Row `padding_idx` starts as zeros.
class WICK_API EmbeddingImpl : public Cloneable<EmbeddingImpl> {
 public:
  EmbeddingImpl(int64_t num_embeddings, int64_t embedding_dim);
  explicit EmbeddingImpl(EmbeddingOptions settings);

  Tensor forward(const Tensor& indices);
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  EmbeddingOptions options;
  Tensor weight;
};

class WICK_API Embedding : public ModuleHolder<EmbeddingImpl> {
 public:
  using ModuleHolder::ModuleHolder;
  using Impl = EmbeddingImpl;

  /// A module that shares the elements of a matrix.
  static Embedding from_pretrained(const Tensor& embeddings, const EmbeddingFromPretrainedOptions& options = {});
};

}  // namespace wick::nn
