#include <wick/nn/activation.h>
#include <wick/nn/distance.h>
#include <wick/nn/embedding.h>
#include <wick/nn/instance_norm.h>
#include <wick/nn/margin_loss.h>

#include "python/binding/gil.h"
#include "python/binding/values.h"
#include "src/core/check.h"
#include "src/nn/attend_in_heads.h"
#include "src/ops/composite.h"

#include <nanobind/stl/pair.h>

// The arithmetic that is in `nn::functional` and not in the function table. python/wick/nn/functional/ gives it
// PyTorch's signatures.

namespace wick::python {
namespace {

namespace functional = nn::functional;
using namespace nb::literals;

Tensor normalize(const Tensor& input, double p, int64_t dim, double eps, const optional<Tensor>& out) {
  return functional::normalize(input, functional::NormalizeFuncOptions().p(p).dim(dim).eps(eps).out(out));
}

/// A `double` would also take a tensor, and lose its gradient.
Tensor local_response_norm(const Tensor& input, int64_t size, const Scalar& alpha, const Scalar& beta,
                           const Scalar& k) {
  return functional::local_response_norm(
      input, nn::LocalResponseNormOptions(size).alpha(alpha.toDouble()).beta(beta.toDouble()).k(k.toDouble()));
}

Tensor bounded_embedding(const Tensor& input, const Tensor& weight, optional<int64_t> padding_idx, double max_norm,
                         double norm_type, bool scale_grad_by_freq) {
  functional::EmbeddingFuncOptions options;
  options.padding_idx(padding_idx).max_norm(max_norm).norm_type(norm_type).scale_grad_by_freq(scale_grad_by_freq);
  return functional::embedding(input, weight, options);
}

Tensor embedding_bag(const Tensor& input, const Tensor& weight, const optional<Tensor>& offsets,
                     optional<double> max_norm, double norm_type, bool scale_grad_by_freq, size_t mode,
                     const optional<Tensor>& per_sample_weights, bool include_last_offset,
                     optional<int64_t> padding_idx) {
  functional::EmbeddingBagFuncOptions options;
  options.padding_idx(padding_idx).max_norm(max_norm).norm_type(norm_type).scale_grad_by_freq(scale_grad_by_freq);
  options.offsets(or_undefined(offsets))
      .per_sample_weights(or_undefined(per_sample_weights))
      .include_last_offset(include_last_offset);
  options.mode(std::array<nn::EmbeddingBagMode, 3>{kMean, kSum, kMax}.at(mode));
  return functional::embedding_bag(input, weight, options);
}

Tensor multilabel_soft_margin_losses(const Tensor& input, const Tensor& target, const optional<Tensor>& weight) {
  return functional::multilabel_soft_margin_loss(
      input, target, nn::MultiLabelSoftMarginLossOptions().weight(or_undefined(weight)).reduction(kNone));
}

/// `options` are the other arguments of `multi_head_attention_forward`, and `batch_first`.
std::pair<Tensor, optional<Tensor>> attend_in_heads(const Tensor& query, const Tensor& key, const Tensor& value,
                                                    const nb::kwargs& options) {
  const auto flag = [&](const char* name) { return static_cast<bool>(nb::bool_(nb::handle(options[name]))); };
  const auto tensor = [&](const char* name) {
    const nb::object object = options.get(name, nb::none());
    Tensor result;
    if (!object.is_none() && !read(object, result)) {
      fail_as(Error::Kind::Type, "multi_head_attention", "{} is a {}; pass a tensor or None", name,
              nb::inst_name(object).c_str());
    }
    return result;
  };
  functional::MultiheadAttentionForwardFuncOptions call(
      nb::cast<int64_t>(options["embed_dim_to_check"]), nb::cast<int64_t>(options["num_heads"]),
      tensor("in_proj_weight"), tensor("in_proj_bias"), tensor("bias_k"), tensor("bias_v"), flag("add_zero_attn"),
      nb::cast<double>(options["dropout_p"]), tensor("out_proj_weight"), tensor("out_proj_bias"));
  call.training(flag("training")).need_weights(flag("need_weights")).average_attn_weights(flag("average_attn_weights"));
  call.attn_mask(tensor("attn_mask")).key_padding_mask(tensor("key_padding_mask"));
  call.static_k(tensor("static_k")).static_v(tensor("static_v"));
  call.use_separate_proj_weight(flag("use_separate_proj_weight")).q_proj_weight(tensor("q_proj_weight"));
  call.k_proj_weight(tensor("k_proj_weight")).v_proj_weight(tensor("v_proj_weight"));
  const int64_t batch_dim = flag("batch_first") ? 0 : 1;
  const bool is_causal = flag("is_causal");

  const WithoutGil without_gil;
  const auto [result, weights] = in_name_of(
      "multi_head_attention", [&] { return nn::attend_in_heads({query, key, value}, call, batch_dim, is_causal); });
  return {result, weights};
}

}  // namespace

void bind_layers(nb::module_& module) {
  const auto def = [&](const char* name, auto function, const auto&... extra) {
    module.def(name, function, extra..., nb::call_guard<WithoutGil>());
  };
  def("softsign", &functional::softsign, "input"_a, "x / (1 + |x|).");
  def("tanhshrink", &functional::tanhshrink, "input"_a, "x - tanh(x).");
  def("normalize", &normalize, "input"_a, "p"_a, "dim"_a, "eps"_a, "out"_a, "Divides by the norm along a dimension.");
  def("local_response_norm", &local_response_norm, "input"_a, "size"_a, "alpha"_a, "beta"_a, "k"_a,
      "Normalises by the neighbouring channels.");
  def("bounded_embedding", &bounded_embedding, "input"_a, "weight"_a, "padding_idx"_a, "max_norm"_a, "norm_type"_a,
      "scale_grad_by_freq"_a, "Looks rows up, after shrinking them in place to `max_norm`.");
  def("embedding_bag", &embedding_bag, "input"_a, "weight"_a, "offsets"_a, "max_norm"_a, "norm_type"_a,
      "scale_grad_by_freq"_a, "mode"_a, "per_sample_weights"_a, "include_last_offset"_a, "padding_idx"_a,
      "The mean (mode 0), sum (1) or maximum (2) of the rows in each bag.");
  def("multilabel_soft_margin_losses", &multilabel_soft_margin_losses, "input"_a, "target"_a, "weight"_a,
      "The terms of `multilabel_soft_margin_loss`.");
  module.def("attend_in_heads", &attend_in_heads, "query"_a, "key"_a, "value"_a, "options"_a,
             "`multi_head_attention_forward`, with its other arguments and `batch_first` by name.");
}

}  // namespace wick::python
