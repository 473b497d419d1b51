#include <wick/nn/embedding.h>

#include <wick/core/grad_mode.h>
#include <wick/nn/init.h>
#include <wick/ops/create.h>
#include <wick/ops/index.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "src/core/check.h"

namespace wick::nn {
namespace {

/// The padding row counted from the front, or -1.
int64_t padding_row(const char* op, optional<int64_t> padding_idx, int64_t rows) {
  if (!padding_idx) return -1;
  check(*padding_idx >= -rows && *padding_idx < rows, op, "padding_idx {} is not among the {} rows; use {} to {}",
        *padding_idx, rows, -rows, rows - 1);
  return *padding_idx < 0 ? *padding_idx + rows : *padding_idx;
}

void shrink_rows(const Tensor& weight, const Tensor& indices, double max_norm, double norm_type) {
  // PyTorch's margin, which leaves a shrunk row just within the limit.
  constexpr double kMargin = 1e-7;
  const NoGradGuard no_grad;
  const Tensor listed = indices.flatten();
  const Tensor rows = wick::embedding(weight, listed);
  const Tensor norms = rows.norm(norm_type, 1, true);
  weight.index_copy_(0, listed, where(norms > max_norm, rows * (max_norm / (norms + kMargin)), rows));
}

/// `Options` are those of the module or of the function.
template <class Options>
Tensor look_up(const Tensor& indices, const Tensor& weight, const Options& options) {
  return in_name_of("embedding", [&] {
    const int64_t padding = padding_row("embedding", options.padding_idx(), weight.size(0));
    if (options.max_norm()) shrink_rows(weight, indices, *options.max_norm(), options.norm_type());
    return wick::embedding(weight, indices, padding, options.scale_grad_by_freq());
  });
}

}  // namespace

Tensor functional::embedding(const Tensor& input, const Tensor& weight, const EmbeddingFuncOptions& options) {
  return look_up(input, weight, options);
}

Tensor functional::one_hot(const Tensor& tensor, int64_t num_classes) { return wick::one_hot(tensor, num_classes); }

EmbeddingImpl::EmbeddingImpl(int64_t num_embeddings, int64_t embedding_dim)
    : EmbeddingImpl(EmbeddingOptions(num_embeddings, embedding_dim)) {}

EmbeddingImpl::EmbeddingImpl(EmbeddingOptions settings) : options(std::move(settings)) { EmbeddingImpl::reset(); }

Tensor EmbeddingImpl::forward(const Tensor& indices) { return look_up(indices, weight, options); }

void EmbeddingImpl::reset() {
  const Dims sizes{options.num_embeddings(), options.embedding_dim()};
  check(sizes[0] >= 0 && sizes[1] >= 0, "Embedding", "the table would have sizes {}; neither may be negative", sizes);
  if (options.padding_idx()) options.padding_idx(padding_row("Embedding", options.padding_idx(), sizes[0]));
  const Tensor& given = options._weight();
  if (given.defined())
    check(sizes == given.sizes(), "Embedding", "_weight has sizes {} but must have {}", given.sizes(), sizes);
  weight = register_parameter("weight", given.defined() ? given.detach() : empty(sizes));
  if (!given.defined()) reset_parameters();
}

void EmbeddingImpl::reset_parameters() {
  init::normal_(weight);
  if (options.padding_idx()) weight.detach()[*options.padding_idx()].zero_();
}

void EmbeddingImpl::pretty_print(std::ostream& out) const {
  out << "torch::nn::Embedding(num_embeddings=" << options.num_embeddings()
      << ", embedding_dim=" << options.embedding_dim();
  if (options.padding_idx()) out << ", padding_idx=" << *options.padding_idx();
  if (options.max_norm()) out << ", max_norm=" << *options.max_norm();
  if (options.norm_type() != 2) out << ", norm_type=" << options.norm_type();
  out << (options.scale_grad_by_freq() ? ", scale_grad_by_freq=true" : "")
      << (options.sparse() ? ", sparse=true)" : ")");
}

Embedding Embedding::from_pretrained(const Tensor& embeddings, const EmbeddingFromPretrainedOptions& options) {
  check(embeddings.defined() && embeddings.dim() == 2, "from_pretrained",
        "the table must be a matrix with a row for each index");
  EmbeddingOptions settings(embeddings.size(0), embeddings.size(1));
  settings._weight(embeddings)
      .padding_idx(options.padding_idx())
      .max_norm(options.max_norm())
      .norm_type(options.norm_type());
  Embedding table(settings.scale_grad_by_freq(options.scale_grad_by_freq()).sparse(options.sparse()));
  table->weight.requires_grad_(!options.freeze());
  return table;
}

}  // namespace wick::nn
