#pragma once

#include <wick/core/arg.h>
#include <wick/nn/enum.h>
#include <wick/nn/module.h>

namespace wick::nn {

using EmbeddingBagMode = std::variant<enumtype::kMean, enumtype::kSum, enumtype::kMax>;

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

/// `EmbeddingFuncOptions` describes most of these.
struct WICK_API EmbeddingBagFuncOptions {
  WICK_ARG(Tensor, offsets);
  WICK_ARG(Tensor, per_sample_weights);
  WICK_ARG(optional<double>, max_norm);
  WICK_ARG(double, norm_type) = 2;
  WICK_ARG(bool, scale_grad_by_freq) = false;
  WICK_ARG(EmbeddingBagMode, mode);
  WICK_ARG(bool, sparse) = false;
  /// Whether `offsets` ends with the number of indices.
  WICK_ARG(bool, include_last_offset) = false;
  /// An index that counts for nothing.
  WICK_ARG(optional<int64_t>, padding_idx);
};

/// Combines the rows of `weight` in each bag. The bags are the rows of a matrix `input`, or parts of a vector that
/// start at `offsets`.
WICK_API Tensor embedding_bag(const Tensor& input, const Tensor& weight, const EmbeddingBagFuncOptions& options = {});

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
  /// A buffer that `quantize` adds: the version of the weight's layout, in the dtype that `forward` gives.
  Tensor quantized_version;
};

class WICK_API Embedding : public ModuleHolder<EmbeddingImpl> {
 public:
  using ModuleHolder::ModuleHolder;
  using Impl = EmbeddingImpl;

  /// A module that shares the elements of a matrix.
  static Embedding from_pretrained(const Tensor& embeddings, const EmbeddingFromPretrainedOptions& options = {});
};

struct WICK_API EmbeddingBagOptions {
  EmbeddingBagOptions(int64_t num_embeddings, int64_t embedding_dim)
      : num_embeddings_(num_embeddings), embedding_dim_(embedding_dim) {}

  WICK_ARG(int64_t, num_embeddings);
  WICK_ARG(int64_t, embedding_dim);
  WICK_ARG(optional<double>, max_norm);
  WICK_ARG(double, norm_type) = 2;
  WICK_ARG(bool, scale_grad_by_freq) = false;
  WICK_ARG(EmbeddingBagMode, mode);
  WICK_ARG(bool, sparse) = false;
  /// Whether `offsets` ends with the number of indices.
  WICK_ARG(bool, include_last_offset) = false;
  /// An index that counts for nothing.
  WICK_ARG(optional<int64_t>, padding_idx);
  WICK_ARG(Tensor, _weight);
};

struct WICK_API EmbeddingBagFromPretrainedOptions {
  WICK_ARG(bool, freeze) = true;
  WICK_ARG(optional<double>, max_norm);
  WICK_ARG(double, norm_type) = 2;
  WICK_ARG(bool, scale_grad_by_freq) = false;
  WICK_ARG(EmbeddingBagMode, mode);
  WICK_ARG(bool, sparse) = false;
  /// Whether `offsets` ends with the number of indices.
  WICK_ARG(bool, include_last_offset) = false;
  /// An index that counts for nothing.
  WICK_ARG(optional<int64_t>, padding_idx);
};

/// `functional::embedding_bag` with a table like that of `Embedding`.
class WICK_API EmbeddingBagImpl : public Cloneable<EmbeddingBagImpl> {
 public:
  EmbeddingBagImpl(int64_t num_embeddings, int64_t embedding_dim);
  explicit EmbeddingBagImpl(EmbeddingBagOptions settings);

  Tensor forward(const Tensor& input, const Tensor& offsets = {}, const Tensor& per_sample_weights = {});
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  EmbeddingBagOptions options;
  Tensor weight;
};

class WICK_API EmbeddingBag : public ModuleHolder<EmbeddingBagImpl> {
 public:
  using ModuleHolder::ModuleHolder;
  using Impl = EmbeddingBagImpl;

  static EmbeddingBag from_pretrained(const Tensor& embeddings, const EmbeddingBagFromPretrainedOptions& options = {});
};

}  // namespace wick::nn
