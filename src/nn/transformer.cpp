#include <wick/nn/transformer.h>

#include <wick/core/grad_mode.h>
#include <wick/nn/init.h>
#include <wick/ops/activation.h>
#include <wick/ops/create.h>
#include <wick/ops/operators.h>

#include "src/core/check.h"

namespace wick::nn {
namespace {

Tensor activated(const Tensor& input, const activation_t& activation) {
  if (const auto* function = std::get_if<std::function<Tensor(const Tensor&)>>(&activation)) {
    check(*function != nullptr, "Transformer", "the activation is an empty function; pass kReLU, kGELU or a function");
    return (*function)(input);
  }
  return std::holds_alternative<enumtype::kGELU>(activation) ? gelu(input) : relu(input);
}

void copy_parameters(const Module& to, const Module& from) {
  const NoGradGuard no_grad;
  const auto originals = from.named_parameters();
  for (const auto& parameter : to.named_parameters()) parameter->copy_(originals[parameter.key()]);
}

MultiheadAttention attention_for(const TransformerEncoderLayerOptions& options) {
  return MultiheadAttention(MultiheadAttentionOptions(options.d_model(), options.nhead())
                                .dropout(options.dropout())
                                .bias(options.bias())
                                .batch_first(options.batch_first()));
}

LayerNorm norm_for(const TransformerEncoderLayerOptions& options) {
  return LayerNorm(LayerNormOptions({options.d_model()}).eps(options.layer_norm_eps()).bias(options.bias()));
}

template <class Layer>
void add_feed_forward(Layer& layer) {
  const TransformerEncoderLayerOptions& options = layer.options;
  layer.linear1 = layer.register_module(
      "linear1", Linear(LinearOptions(options.d_model(), options.dim_feedforward()).bias(options.bias())));
  layer.dropout = layer.register_module("dropout", Dropout(options.dropout()));
  layer.linear2 = layer.register_module(
      "linear2", Linear(LinearOptions(options.dim_feedforward(), options.d_model()).bias(options.bias())));
}

/// `Stack` is the encoder or the decoder.
template <class Stack>
void add_layers(const char* name, Stack& stack, const Module& layer) {
  check(stack.options.num_layers() >= 0, name, "num_layers is {}; it may not be negative", stack.options.num_layers());
  stack.layers = stack.register_module("layers", ModuleList());
  for (int64_t i = 0; i < stack.options.num_layers(); ++i) stack.layers->push_back(layer.clone());
  if (stack.options.norm().is_empty()) return;
  stack.norm = stack.options.norm().clone();
  stack.register_module("norm", stack.norm.ptr());
}

template <class Stack>
void copy_layers(const Stack& stack, const Module& layer) {
  for (const auto& own : *stack.layers) copy_parameters(*own, layer);
  if (!stack.norm.is_empty()) copy_parameters(*stack.norm.ptr(), *stack.options.norm().ptr());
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
  self_attn = register_module("self_attn", attention_for(options));
  add_feed_forward(*this);
  norm1 = register_module("norm1", norm_for(options));
  norm2 = register_module("norm2", norm_for(options));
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

void TransformerEncoderImpl::reset() { add_layers("TransformerEncoder", *this, *options.encoder_layer()); }
void TransformerEncoderImpl::reset_parameters() { copy_layers(*this, *options.encoder_layer()); }
void TransformerEncoderImpl::pretty_print(std::ostream& out) const { out << "torch::nn::TransformerEncoder"; }

TransformerDecoderLayerImpl::TransformerDecoderLayerImpl(int64_t d_model, int64_t nhead)
    : TransformerDecoderLayerImpl(TransformerDecoderLayerOptions(d_model, nhead)) {}

TransformerDecoderLayerImpl::TransformerDecoderLayerImpl(TransformerDecoderLayerOptions settings)
    : options(std::move(settings)) {
  TransformerDecoderLayerImpl::reset();
}

Tensor TransformerDecoderLayerImpl::forward(const Tensor& tgt, const Tensor& memory, const Tensor& tgt_mask,
                                            const Tensor& memory_mask, const Tensor& tgt_key_padding_mask,
                                            const Tensor& memory_key_padding_mask) {
  const auto with_residual = [this](const Tensor& x, LayerNorm& norm, const auto& block) {
    return options.norm_first() ? x + block(norm(x)) : norm(x + block(x));
  };
  Tensor x = with_residual(tgt, norm1, [&](const Tensor& y) {
    return dropout1(std::get<0>(self_attn(y, y, y, tgt_key_padding_mask, /*need_weights=*/false, tgt_mask)));
  });
  x = with_residual(x, norm2, [&](const Tensor& y) {
    return dropout2(
        std::get<0>(multihead_attn(y, memory, memory, memory_key_padding_mask, /*need_weights=*/false, memory_mask)));
  });
  return with_residual(x, norm3, [&](const Tensor& y) {
    return dropout3(linear2(dropout(activated(linear1(y), options.activation()))));
  });
}

void TransformerDecoderLayerImpl::reset() {
  self_attn = register_module("self_attn", attention_for(options));
  multihead_attn = register_module("multihead_attn", attention_for(options));
  add_feed_forward(*this);
  norm1 = register_module("norm1", norm_for(options));
  norm2 = register_module("norm2", norm_for(options));
  norm3 = register_module("norm3", norm_for(options));
  dropout1 = register_module("dropout1", Dropout(options.dropout()));
  dropout2 = register_module("dropout2", Dropout(options.dropout()));
  dropout3 = register_module("dropout3", Dropout(options.dropout()));
}

void TransformerDecoderLayerImpl::reset_parameters() { copy_parameters(*this, TransformerDecoderLayerImpl(options)); }
void TransformerDecoderLayerImpl::pretty_print(std::ostream& out) const { out << "torch::nn::TransformerDecoderLayer"; }

TransformerDecoderOptions::TransformerDecoderOptions(TransformerDecoderLayer decoder_layer, int64_t num_layers)
    : decoder_layer_(std::move(decoder_layer)), num_layers_(num_layers) {}

TransformerDecoderOptions::TransformerDecoderOptions(const TransformerDecoderLayerOptions& decoder_layer_options,
                                                     int64_t num_layers)
    : TransformerDecoderOptions(TransformerDecoderLayer(decoder_layer_options), num_layers) {}

TransformerDecoderImpl::TransformerDecoderImpl(TransformerDecoderLayer decoder_layer, int64_t num_layers)
    : TransformerDecoderImpl(TransformerDecoderOptions(std::move(decoder_layer), num_layers)) {}

TransformerDecoderImpl::TransformerDecoderImpl(TransformerDecoderOptions settings) : options(std::move(settings)) {
  TransformerDecoderImpl::reset();
}

Tensor TransformerDecoderImpl::forward(const Tensor& tgt, const Tensor& memory, const Tensor& tgt_mask,
                                       const Tensor& memory_mask, const Tensor& tgt_key_padding_mask,
                                       const Tensor& memory_key_padding_mask) {
  Tensor x = tgt;
  for (const auto& layer : *layers)
    x = detail::expect_type<TransformerDecoderLayerImpl>(*layer).forward(x, memory, tgt_mask, memory_mask,
                                                                         tgt_key_padding_mask, memory_key_padding_mask);
  return norm.is_empty() ? x : norm.forward(x);
}

void TransformerDecoderImpl::reset() { add_layers("TransformerDecoder", *this, *options.decoder_layer()); }
void TransformerDecoderImpl::reset_parameters() { copy_layers(*this, *options.decoder_layer()); }
void TransformerDecoderImpl::pretty_print(std::ostream& out) const { out << "torch::nn::TransformerDecoder"; }

TransformerImpl::TransformerImpl(TransformerOptions settings) : options(std::move(settings)) {
  TransformerImpl::reset();
}

Tensor TransformerImpl::forward(const Tensor& src, const Tensor& tgt, const Tensor& src_mask, const Tensor& tgt_mask,
                                const Tensor& memory_mask, const Tensor& src_key_padding_mask,
                                const Tensor& tgt_key_padding_mask, const Tensor& memory_key_padding_mask) {
  return decoder.forward(tgt, encoder.forward(src, src_mask, src_key_padding_mask), tgt_mask, memory_mask,
                         tgt_key_padding_mask, memory_key_padding_mask);
}

Tensor TransformerImpl::generate_square_subsequent_mask(int64_t size) {
  return full({size, size}, -std::numeric_limits<double>::infinity()).triu_(1);
}

void TransformerImpl::reset() {
  const auto layer = TransformerEncoderLayerOptions(options.d_model(), options.nhead())
                         .dim_feedforward(options.dim_feedforward())
                         .dropout(options.dropout())
                         .activation(options.activation())
                         .layer_norm_eps(options.layer_norm_eps())
                         .batch_first(options.batch_first())
                         .norm_first(options.norm_first())
                         .bias(options.bias());
  const AnyModule norm(norm_for(layer));
  encoder =
      options.custom_encoder().is_empty()
          ? AnyModule(TransformerEncoder(TransformerEncoderOptions(layer, options.num_encoder_layers()).norm(norm)))
          : options.custom_encoder().clone();
  decoder =
      options.custom_decoder().is_empty()
          ? AnyModule(TransformerDecoder(TransformerDecoderOptions(layer, options.num_decoder_layers()).norm(norm)))
          : options.custom_decoder().clone();
  register_module("encoder", encoder.ptr());
  register_module("decoder", decoder.ptr());
  reset_parameters();
}

void TransformerImpl::reset_parameters() {
  for (const Tensor& parameter : parameters()) {
    if (parameter.dim() > 1) init::xavier_uniform_(parameter);
  }
}

void TransformerImpl::pretty_print(std::ostream& out) const { out << "torch::nn::Transformer"; }

}  // namespace wick::nn
