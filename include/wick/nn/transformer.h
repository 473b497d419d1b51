#pragma once

#include <wick/nn/attention.h>
#include <wick/nn/dropout.h>
#include <wick/nn/enum.h>
#include <wick/nn/layer_norm.h>
#include <wick/nn/module_list.h>

#include <variant>

namespace wick::nn {

using activation_t = std::variant<enumtype::kReLU, enumtype::kGELU, std::function<Tensor(const Tensor&)>>;

struct TransformerEncoderLayerOptions {
  TransformerEncoderLayerOptions(int64_t d_model, int64_t nhead) : d_model_(d_model), nhead_(nhead) {}

  WICK_ARG(int64_t, d_model);
  WICK_ARG(int64_t, nhead);
  WICK_ARG(int64_t, dim_feedforward) = 2048;
  WICK_ARG(double, dropout) = 0.1;
  WICK_ARG(activation_t, activation);
  WICK_ARG(double, layer_norm_eps) = 1e-5;
  /// Whether sequences are [N, L, E], and not [L, N, E].
  WICK_ARG(bool, batch_first) = false;
  /// Whether each norm comes before its block, and not after the residual sum.
  WICK_ARG(bool, norm_first) = false;
  WICK_ARG(bool, bias) = true;
};

/// Self-attention and a feed-forward network, each with a residual and a norm. The masks are `MultiheadAttention`'s.
class WICK_API TransformerEncoderLayerImpl : public Cloneable<TransformerEncoderLayerImpl> {
 public:
  TransformerEncoderLayerImpl(int64_t d_model, int64_t nhead);
  explicit TransformerEncoderLayerImpl(TransformerEncoderLayerOptions settings);

  Tensor forward(const Tensor& src, const Tensor& src_mask = {}, const Tensor& src_key_padding_mask = {});
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  TransformerEncoderLayerOptions options;
  MultiheadAttention self_attn = nullptr;
  Linear linear1 = nullptr;
  Dropout dropout = nullptr;
  Linear linear2 = nullptr;
  LayerNorm norm1 = nullptr;
  LayerNorm norm2 = nullptr;
  Dropout dropout1 = nullptr;
  Dropout dropout2 = nullptr;
};
WICK_MODULE(TransformerEncoderLayer);

struct WICK_API TransformerEncoderOptions {
  TransformerEncoderOptions(TransformerEncoderLayer encoder_layer, int64_t num_layers);
  TransformerEncoderOptions(const TransformerEncoderLayerOptions& encoder_layer_options, int64_t num_layers);

  WICK_ARG(TransformerEncoderLayer, encoder_layer);
  WICK_ARG(int64_t, num_layers);
  /// An optional module to apply after the last layer.
  WICK_ARG(AnyModule, norm);
};

/// A stack of clones of one layer, which therefore start with the same weights, and a clone of the norm.
class WICK_API TransformerEncoderImpl : public Cloneable<TransformerEncoderImpl> {
 public:
  TransformerEncoderImpl(TransformerEncoderLayer encoder_layer, int64_t num_layers);
  explicit TransformerEncoderImpl(TransformerEncoderOptions settings);

  Tensor forward(const Tensor& src, const Tensor& src_mask = {}, const Tensor& src_key_padding_mask = {});
  void reset() override;
  /// Copies the weights of the modules in `options` into the existing parameters.
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  TransformerEncoderOptions options;
  ModuleList layers = nullptr;
  AnyModule norm;
};
WICK_MODULE(TransformerEncoder);

using TransformerDecoderLayerOptions = TransformerEncoderLayerOptions;

/// An encoder layer with one more block, which attends to the encoder's `memory`.
class WICK_API TransformerDecoderLayerImpl : public Cloneable<TransformerDecoderLayerImpl> {
 public:
  TransformerDecoderLayerImpl(int64_t d_model, int64_t nhead);
  explicit TransformerDecoderLayerImpl(TransformerDecoderLayerOptions settings);

  Tensor forward(const Tensor& tgt, const Tensor& memory, const Tensor& tgt_mask = {}, const Tensor& memory_mask = {},
                 const Tensor& tgt_key_padding_mask = {}, const Tensor& memory_key_padding_mask = {});
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  TransformerDecoderLayerOptions options;
  MultiheadAttention self_attn = nullptr;
  MultiheadAttention multihead_attn = nullptr;
  Linear linear1 = nullptr;
  Dropout dropout = nullptr;
  Linear linear2 = nullptr;
  LayerNorm norm1 = nullptr;
  LayerNorm norm2 = nullptr;
  LayerNorm norm3 = nullptr;
  Dropout dropout1 = nullptr;
  Dropout dropout2 = nullptr;
  Dropout dropout3 = nullptr;
};
WICK_MODULE(TransformerDecoderLayer);

struct WICK_API TransformerDecoderOptions {
  TransformerDecoderOptions(const TransformerDecoderLayerOptions& decoder_layer_options, int64_t num_layers);
  TransformerDecoderOptions(TransformerDecoderLayer decoder_layer, int64_t num_layers);

  WICK_ARG(TransformerDecoderLayer, decoder_layer);
  WICK_ARG(int64_t, num_layers);
  WICK_ARG(AnyModule, norm);
};

/// `TransformerEncoder` for decoder layers.
class WICK_API TransformerDecoderImpl : public Cloneable<TransformerDecoderImpl> {
 public:
  TransformerDecoderImpl(TransformerDecoderLayer decoder_layer, int64_t num_layers);
  explicit TransformerDecoderImpl(TransformerDecoderOptions settings);

  Tensor forward(const Tensor& tgt, const Tensor& memory, const Tensor& tgt_mask = {}, const Tensor& memory_mask = {},
                 const Tensor& tgt_key_padding_mask = {}, const Tensor& memory_key_padding_mask = {});
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  TransformerDecoderOptions options;
  ModuleList layers = nullptr;
  AnyModule norm;
};
WICK_MODULE(TransformerDecoder);

/// `TransformerEncoderLayerOptions` describes most of these.
struct WICK_API TransformerOptions {
  TransformerOptions(int64_t d_model = 512, int64_t nhead = 8, int64_t num_encoder_layers = 6,
                     int64_t num_decoder_layers = 6)
      : d_model_(d_model),
        nhead_(nhead),
        num_encoder_layers_(num_encoder_layers),
        num_decoder_layers_(num_decoder_layers) {}

  WICK_ARG(int64_t, d_model);
  WICK_ARG(int64_t, nhead);
  WICK_ARG(int64_t, num_encoder_layers);
  WICK_ARG(int64_t, num_decoder_layers);
  WICK_ARG(int64_t, dim_feedforward) = 2048;
  WICK_ARG(double, dropout) = 0.1;
  WICK_ARG(activation_t, activation);
  WICK_ARG(double, layer_norm_eps) = 1e-5;
  WICK_ARG(bool, batch_first) = false;
  WICK_ARG(bool, norm_first) = false;
  WICK_ARG(bool, bias) = true;
  /// Modules to clone in place of the usual stacks.
  WICK_ARG(AnyModule, custom_encoder);
  WICK_ARG(AnyModule, custom_decoder);
};

/// An encoder and a decoder (Vaswani and others, 2017).
class WICK_API TransformerImpl : public Cloneable<TransformerImpl> {
 public:
  explicit TransformerImpl(TransformerOptions settings = {});

  Tensor forward(const Tensor& src, const Tensor& tgt, const Tensor& src_mask = {}, const Tensor& tgt_mask = {},
                 const Tensor& memory_mask = {}, const Tensor& src_key_padding_mask = {},
                 const Tensor& tgt_key_padding_mask = {}, const Tensor& memory_key_padding_mask = {});
  /// The mask that keeps each position from attending to later ones.
  static Tensor generate_square_subsequent_mask(int64_t size);
  void reset() override;
  void reset_parameters();
  void pretty_print(std::ostream& out) const override;

  TransformerOptions options;
  AnyModule encoder;
  AnyModule decoder;
};
WICK_MODULE(Transformer);

}  // namespace wick::nn
