#include <wick/nn/embedding.h>

#include <wick/core/grad_mode.h>
#include <wick/nn/init.h>
#include <wick/ops.h>
#include <wick/ops/create.h>
#include <wick/ops/index.h>
#include <wick/ops/operators.h>
#include <wick/ops/ternary.h>

#include "src/core/check.h"
#include "src/nn/quantized_layer.h"
#include "src/ops/quantized.h"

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
Tensor look_up(const Tensor& indices, const Tensor& weight, const Options& options, ScalarType dequantized = kFloat) {
  return in_name_of("embedding", [&] {
    if (quantized::is_quantized(weight)) {
      require(!options.max_norm(), "max_norm cannot rewrite the rows of a quantised weight; leave it out");
      return quantized_embedding(weight, indices, dequantized);
    }
    const int64_t padding = padding_row("embedding", options.padding_idx(), weight.size(0));
    if (options.max_norm()) shrink_rows(weight, indices, *options.max_norm(), options.norm_type());
    return wick::embedding(weight, indices, padding, options.scale_grad_by_freq());
  });
}

template <class Options>
Tensor combine_bags(const Tensor& input, const Tensor& weight, const Tensor& offsets, const Tensor& factors,
                    const Options& options) {
  return in_name_of("embedding_bag", [&] {
    require(input.dim() == (offsets.defined() ? 1 : 2),
            "the input has sizes {}; pass a matrix, or a vector with offsets", input.sizes());
    require(!factors.defined() || factors.sizes() == input.sizes(), "per_sample_weights must have the input's sizes {}",
            input.sizes());
    if (options.max_norm()) shrink_rows(weight, input, *options.max_norm(), options.norm_type());
    // ATen's numbers for the modes, in the order of `EmbeddingBagMode`.
    const int64_t mode = std::array{1, 0, 2}[options.mode().index()];
    return std::get<0>(wick::embedding_bag(
        weight, input.flatten(), offsets.defined() ? offsets : arange(input.size(0), input.options()) * input.size(1),
        options.scale_grad_by_freq(), mode,
        /*sparse=*/false, factors, offsets.defined() && options.include_last_offset(), options.padding_idx()));
  });
}

// `Layer` is `EmbeddingImpl` or `EmbeddingBagImpl`.

template <class Layer>
void fill_table(const Layer& layer) {
  init::normal_(layer.weight);
  if (layer.options.padding_idx()) layer.weight.detach()[*layer.options.padding_idx()].zero_();
}

template <class Layer>
void add_table(const char* name, Layer& layer) {
  auto& options = layer.options;
  const Dims sizes{options.num_embeddings(), options.embedding_dim()};
  check(sizes[0] >= 0 && sizes[1] >= 0, name, "the table would have sizes {}; neither may be negative", sizes);
  if (options.padding_idx()) options.padding_idx(padding_row(name, options.padding_idx(), sizes[0]));
  const Tensor& given = options._weight();
  if (given.defined())
    check(sizes == given.sizes(), name, "_weight has sizes {} but must have {}", given.sizes(), sizes);
  layer.weight = layer.register_parameter("weight", given.defined() ? given.detach() : empty(sizes));
  if (!given.defined()) fill_table(layer);
}

template <class Options>
void print_table(std::ostream& out, const char* name, const Options& options, const Tensor& weight) {
  out << "torch::nn::" << name << "(num_embeddings=" << options.num_embeddings()
      << ", embedding_dim=" << options.embedding_dim();
  if (options.padding_idx()) out << ", padding_idx=" << *options.padding_idx();
  if (options.max_norm()) out << ", max_norm=" << *options.max_norm();
  if (options.norm_type() != 2) out << ", norm_type=" << options.norm_type();
  out << (options.scale_grad_by_freq() ? ", scale_grad_by_freq=true" : "") << (options.sparse() ? ", sparse=true" : "")
      << describe_bits(weight) << ')';
}

template <class Options, class Given>
Options pretrained_options(const Tensor& embeddings, const Given& given) {
  check(embeddings.defined() && embeddings.dim() == 2, "from_pretrained",
        "the table must be a matrix with a row for each index");
  return Options(embeddings.size(0), embeddings.size(1))
      ._weight(embeddings)
      .padding_idx(given.padding_idx())
      .max_norm(given.max_norm())
      .norm_type(given.norm_type())
      .scale_grad_by_freq(given.scale_grad_by_freq())
      .sparse(given.sparse());
}

}  // namespace

Tensor functional::embedding(const Tensor& input, const Tensor& weight, const EmbeddingFuncOptions& options) {
  return look_up(input, weight, options);
}

Tensor functional::one_hot(const Tensor& tensor, int64_t num_classes) { return wick::one_hot(tensor, num_classes); }

EmbeddingImpl::EmbeddingImpl(int64_t num_embeddings, int64_t embedding_dim)
    : EmbeddingImpl(EmbeddingOptions(num_embeddings, embedding_dim)) {}

EmbeddingImpl::EmbeddingImpl(EmbeddingOptions settings) : options(std::move(settings)) { EmbeddingImpl::reset(); }

Tensor EmbeddingImpl::forward(const Tensor& indices) {
  return look_up(indices, weight, options, quantized_version.defined() ? quantized_version.scalar_type() : kFloat);
}

void EmbeddingImpl::reset() {
  add_table("Embedding", *this);
  if (quantized_version.defined()) quantized_version = register_quantized_version(*this, {});
}

void EmbeddingImpl::reset_parameters() { fill_table(*this); }
void EmbeddingImpl::pretty_print(std::ostream& out) const { print_table(out, "Embedding", options, weight); }

Embedding Embedding::from_pretrained(const Tensor& embeddings, const EmbeddingFromPretrainedOptions& options) {
  Embedding table(pretrained_options<EmbeddingOptions>(embeddings, options));
  table->weight.requires_grad_(!options.freeze());
  return table;
}

Tensor functional::embedding_bag(const Tensor& input, const Tensor& weight, const EmbeddingBagFuncOptions& options) {
  return combine_bags(input, weight, options.offsets(), options.per_sample_weights(), options);
}

EmbeddingBagImpl::EmbeddingBagImpl(int64_t num_embeddings, int64_t embedding_dim)
    : EmbeddingBagImpl(EmbeddingBagOptions(num_embeddings, embedding_dim)) {}

EmbeddingBagImpl::EmbeddingBagImpl(EmbeddingBagOptions settings) : options(std::move(settings)) {
  EmbeddingBagImpl::reset();
}

Tensor EmbeddingBagImpl::forward(const Tensor& input, const Tensor& offsets, const Tensor& per_sample_weights) {
  return combine_bags(input, weight, offsets, per_sample_weights, options);
}

void EmbeddingBagImpl::reset() { add_table("EmbeddingBag", *this); }
void EmbeddingBagImpl::reset_parameters() { fill_table(*this); }
void EmbeddingBagImpl::pretty_print(std::ostream& out) const { print_table(out, "EmbeddingBag", options, weight); }

EmbeddingBag EmbeddingBag::from_pretrained(const Tensor& embeddings, const EmbeddingBagFromPretrainedOptions& options) {
  EmbeddingBag table(pretrained_options<EmbeddingBagOptions>(embeddings, options)
                         .mode(options.mode())
                         .include_last_offset(options.include_last_offset()));
  table->weight.requires_grad_(!options.freeze());
  return table;
}

}  // namespace wick::nn
