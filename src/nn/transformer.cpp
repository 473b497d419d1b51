#include <wick/nn/transformer.h>

#include <wick/core/grad_mode.h>
#include <wick/ops/activation.h>
#include <wick/ops/operators.h>

#include "src/core/check.h"

namespace wick::nn {
namespace {

Tensor activated(const Tensor& input, const activation_t& activation) {
  if (const auto* function = std::get_if<std::function<Tensor(const Tensor&)>>(&activation)) {
    check(*function != nullptr, "TransformerEncoderLayer",
          "the activation is an empty function; pass kReLU, kGELU or a function");
    return (*function)(input);
  }
  return std::holds_alternative<enumtype::kGELU>(activation) ? gelu(input) : relu(input);
}

void copy_parameters(const Module& to, const Module& from) {
  const NoGradGuard no_grad;
  const auto originals = from.named_parameters();
  for (const auto& parameter : to.named_parameters()) parameter->copy_(originals[parameter.key()]);
}

}  // namespace

TransformerEncoderLayerImpl::TransformerEncoderLayerImpl(int64_t d_model, int64_t nhead)
    : TransformerEncoderLayerImpl(TransformerEncoderLayerOptions(d_model, nhead)) {}

TransformerEncoderLayerImpl::TransformerEncoderLayerImpl(TransformerEncoderLayerOptions settings)
    : options(std::move(settings)) {
  TransformerEncoderLayerImpl::reset();
}

Tensor TransformerEncoderLayerImpl::forward(const Tensor& src, const Tensor& src_mask,
                                            const Tensor& src_key_padding_mask) {
  const auto attend = [&](const Tensor& x) {
    return dropout1(std::get<0>(self_attn(x, x, x, src_key_padding_mask, /*need_weights=*/false, src_mask)));
  };
  const auto feed_forward = [&](const Tensor& x) {
    return dropout2(linear2(dropout(activated(linear1(x), options.activation()))));
  };
  if (options.norm_first()) {
    const Tensor x = src + attend(norm1(src));
    return x + feed_forward(norm2(x));
  }
  const Tensor x = norm1(src + attend(src));
  return norm2(x + feed_forward(x));
}

void TransformerEncoderLayerImpl::reset() {
  const int64_t width = options.d_model();
  const auto attention = MultiheadAttentionOptions(width, options.nhead())
                             .dropout(options.dropout())
                             .bias(options.bias())
                             .batch_first(options.batch_first());
  const auto norm = LayerNormOptions({width}).eps(options.layer_norm_eps()).bias(options.bias());
  self_attn = register_module("self_attn", MultiheadAttention(attention));
  linear1 = register_module("linear1", Linear(LinearOptions(width, options.dim_feedforward()).bias(options.bias())));
  dropout = register_module("dropout", Dropout(options.dropout()));
  linear2 = register_module("linear2", Linear(LinearOptions(options.dim_feedforward(), width).bias(options.bias())));
  norm1 = register_module("norm1", LayerNorm(norm));
  norm2 = register_module("norm2", LayerNorm(norm));
  dropout1 = register_module("dropout1", Dropout(options.dropout()));
  dropout2 = register_module("dropout2", Dropout(options.dropout()));
}

void TransformerEncoderLayerImpl::reset_parameters() {
  self_attn->out_proj->reset_parameters();
  self_attn->_reset_parameters();
  linear1->reset_parameters();
  linear2->reset_parameters();
  norm1->reset_parameters();
  norm2->reset_parameters();
}

void TransformerEncoderLayerImpl::pretty_print(std::ostream& out) const { out << "torch::nn::TransformerEncoderLayer"; }

TransformerEncoderOptions::TransformerEncoderOptions(TransformerEncoderLayer encoder_layer, int64_t num_layers)
    : encoder_layer_(std::move(encoder_layer)), num_layers_(num_layers) {}

TransformerEncoderOptions::TransformerEncoderOptions(const TransformerEncoderLayerOptions& encoder_layer_options,
                                                     int64_t num_layers)
    : TransformerEncoderOptions(TransformerEncoderLayer(encoder_layer_options), num_layers) {}

TransformerEncoderImpl::TransformerEncoderImpl(TransformerEncoderLayer encoder_layer, int64_t num_layers)
    : TransformerEncoderImpl(TransformerEncoderOptions(std::move(encoder_layer), num_layers)) {}

TransformerEncoderImpl::TransformerEncoderImpl(TransformerEncoderOptions settings) : options(std::move(settings)) {
  TransformerEncoderImpl::reset();
}

Tensor TransformerEncoderImpl::forward(const Tensor& src, const Tensor& src_mask, const Tensor& src_key_padding_mask) {
  Tensor x = src;
  // NOLINTNEXTLINE(modernize-loop-convert): `at` checks the layer's type
  for (size_t i = 0; i < layers->size(); ++i)
    x = layers->at<TransformerEncoderLayerImpl>(i).forward(x, src_mask, src_key_padding_mask);
  return norm.is_empty() ? x : norm.forward(x);
}

void TransformerEncoderImpl::reset() {
  check(options.num_layers() >= 0, "TransformerEncoder", "num_layers is {}; it may not be negative",
        options.num_layers());
  layers = register_module("layers", ModuleList());
  for (int64_t i = 0; i < options.num_layers(); ++i) layers->push_back(options.encoder_layer()->clone());
  if (options.norm().is_empty()) return;
  norm = options.norm().clone();
  register_module("norm", norm.ptr());
}

void TransformerEncoderImpl::reset_parameters() {
  for (const auto& layer : *layers) copy_parameters(*layer, *options.encoder_layer());
  if (!norm.is_empty()) copy_parameters(*norm.ptr(), *options.norm().ptr());
}

void TransformerEncoderImpl::pretty_print(std::ostream& out) const { out << "torch::nn::TransformerEncoder"; }

}  // namespace wick::nn
