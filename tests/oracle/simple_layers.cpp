#include "tests/oracle/binding.h"

namespace wick::test {

void bind_simple_layers(LayerCalls& to) {
  bind_plain<nn::ReLU6>(to, "ReLU6");
  bind_plain<nn::SELU>(to, "SELU");
  bind_plain<nn::LogSigmoid>(to, "LogSigmoid");
  bind_plain<nn::Mish>(to, "Mish");
  bind_plain<nn::Softsign>(to, "Softsign");
  bind_plain<nn::Tanhshrink>(to, "Tanhshrink");
  bind_plain<nn::Softmax2d>(to, "Softmax2d");
  bind_layer<nn::ELU, T>(to, "ELU", nn::ELUOptions(), OPTION(alpha));
  bind_layer<nn::CELU, T>(to, "CELU", nn::CELUOptions(), OPTION(alpha));
  bind_layer<nn::GLU, T>(to, "GLU", nn::GLUOptions(), OPTION(dim));
  bind_layer<nn::Hardtanh, T>(to, "Hardtanh", nn::HardtanhOptions(), OPTION(min_val), OPTION(max_val));
  bind_layer<nn::Softplus, T>(to, "Softplus", nn::SoftplusOptions(), OPTION(beta), OPTION(threshold));
  bind_layer<nn::Threshold, T>(to, "Threshold", nn::ThresholdOptions(0, 0), OPTION(threshold), OPTION(value));
  bind_layer<nn::Softmin, T>(to, "Softmin", nn::SoftminOptions(0), OPTION(dim));
  bind_layer<nn::PReLU, T>(to, "PReLU", nn::PReLUOptions(), OPTION(num_parameters));
  bind_layer<nn::Unflatten, T>(to, "Unflatten", nn::UnflattenOptions(0, {1}), OPTION(dim), OPTION(sizes));
  bind_layer<nn::Bilinear, T, T>(to, "Bilinear", nn::BilinearOptions(0, 0, 0), OPTION(in1_features),
                                 OPTION(in2_features), OPTION(out_features), OPTION(bias));
  bind_layer<nn::CosineSimilarity, T, T>(to, "CosineSimilarity", nn::CosineSimilarityOptions(), OPTION(dim),
                                         OPTION(eps));
  bind_layer<nn::PairwiseDistance, T, T>(to, "PairwiseDistance", nn::PairwiseDistanceOptions(), OPTION(p), OPTION(eps),
                                         OPTION(keepdim));
  bind_layer<nn::LocalResponseNorm, T>(to, "LocalResponseNorm", nn::LocalResponseNormOptions(1), OPTION(size),
                                       OPTION(alpha), OPTION(beta), OPTION(k));
  bind_layer<nn::PixelShuffle, T>(to, "PixelShuffle", nn::PixelShuffleOptions(1), OPTION(upscale_factor));
  bind_layer<nn::PixelUnshuffle, T>(to, "PixelUnshuffle", nn::PixelUnshuffleOptions(1), OPTION(downscale_factor));
  bind_layer<nn::Unfold, T>(to, "Unfold", nn::UnfoldOptions(1), OPTION(kernel_size), OPTION(stride), OPTION(padding),
                            OPTION(dilation));
  bind_layer<nn::Fold, T>(to, "Fold", nn::FoldOptions(1, 1), OPTION(output_size), OPTION(kernel_size), OPTION(stride));
  bind_layer<nn::MarginRankingLoss, T, T, T>(to, "MarginRankingLoss", nn::MarginRankingLossOptions(), OPTION(margin),
                                             OPTION(reduction));
  bind_layer<nn::HingeEmbeddingLoss, T, T>(to, "HingeEmbeddingLoss", nn::HingeEmbeddingLossOptions(), OPTION(margin),
                                           OPTION(reduction));
  bind_layer<nn::CosineEmbeddingLoss, T, T, T>(to, "CosineEmbeddingLoss", nn::CosineEmbeddingLossOptions(),
                                               OPTION(margin), OPTION(reduction));
  bind_layer<nn::TripletMarginLoss, T, T, T>(to, "TripletMarginLoss", nn::TripletMarginLossOptions(), OPTION(margin),
                                             OPTION(reduction), OPTION(p), OPTION(eps), OPTION(swap));
  bind_layer<nn::TripletMarginWithDistanceLoss, T, T, T>(to, "TripletMarginWithDistanceLoss",
                                                         nn::TripletMarginWithDistanceLossOptions(), OPTION(margin),
                                                         OPTION(reduction), OPTION(swap));
  bind_layer<nn::MultiLabelSoftMarginLoss, T, T>(to, "MultiLabelSoftMarginLoss", nn::MultiLabelSoftMarginLossOptions(),
                                                 OPTION(reduction));
  bind_layer<nn::MultiMarginLoss, T, T>(to, "MultiMarginLoss", nn::MultiMarginLossOptions(), OPTION(margin),
                                        OPTION(reduction), OPTION(p));
  bind_layer<nn::MultiLabelMarginLoss, T, T>(to, "MultiLabelMarginLoss", nn::MultiLabelMarginLossOptions(),
                                             OPTION(reduction));
  bind_layer<nn::PoissonNLLLoss, T, T>(to, "PoissonNLLLoss", nn::PoissonNLLLossOptions(), OPTION(reduction),
                                       OPTION(log_input), OPTION(full), OPTION(eps));
  bind_layer<nn::CTCLoss, T, T, T, T>(to, "CTCLoss", nn::CTCLossOptions(), OPTION(reduction), OPTION(zero_infinity));
  bind_layer<nn::EmbeddingBag, T>(to, "EmbeddingBag", nn::EmbeddingBagOptions(0, 0), OPTION(num_embeddings),
                                  OPTION(embedding_dim), OPTION(mode), OPTION(padding_idx));
  bind_layer<nn::RNN, T>(to, "RNN", nn::RNNOptions(0, 0), OPTION(input_size), OPTION(hidden_size), OPTION(bias),
                         OPTION(nonlinearity), OPTION(num_layers), OPTION(batch_first), OPTION(bidirectional));
  bind_layer<nn::RNNCell, T, T>(to, "RNNCell", nn::RNNCellOptions(0, 0), OPTION(input_size), OPTION(hidden_size),
                                OPTION(bias), OPTION(nonlinearity));
  bind_layer<nn::GRUCell, T, T>(to, "GRUCell", nn::GRUCellOptions(0, 0), OPTION(input_size), OPTION(hidden_size),
                                OPTION(bias));
  bind_layer<nn::TransformerDecoderLayer, T, T>(
      to, "TransformerDecoderLayer", nn::TransformerDecoderLayerOptions(0, 0), OPTION(d_model), OPTION(nhead),
      OPTION(dim_feedforward), OPTION(dropout), OPTION(layer_norm_eps), OPTION(batch_first), OPTION(norm_first));
  bind_layer<nn::Transformer, T, T>(to, "Transformer", nn::TransformerOptions(), OPTION(d_model), OPTION(nhead),
                                    OPTION(dim_feedforward), OPTION(dropout), OPTION(layer_norm_eps),
                                    OPTION(batch_first), OPTION(norm_first), OPTION(num_encoder_layers),
                                    OPTION(num_decoder_layers));
  bind_layer<nn::MaxPool1d, T>(to, "MaxPool1d", nn::MaxPool1dOptions(1), OPTION(kernel_size), OPTION(stride),
                               OPTION(padding), OPTION(ceil_mode));
  bind_layer<nn::AvgPool1d, T>(to, "AvgPool1d", nn::AvgPool1dOptions(1), OPTION(kernel_size), OPTION(stride),
                               OPTION(padding), OPTION(count_include_pad));
  bind_layer<nn::AdaptiveAvgPool1d, T>(to, "AdaptiveAvgPool1d", nn::AdaptiveAvgPool1dOptions(1), OPTION(output_size));
  bind_layer<nn::ConvTranspose1d, T>(to, "ConvTranspose1d", nn::ConvTranspose1dOptions(0, 0, 1), OPTION(in_channels),
                                     OPTION(out_channels), OPTION(groups), OPTION(kernel_size), OPTION(stride),
                                     OPTION(padding));
  bind_layer<nn::AdaptiveMaxPool1d, T>(to, "AdaptiveMaxPool1d", nn::AdaptiveMaxPool1dOptions(1), OPTION(output_size));
  bind_layer<nn::LPPool1d, T>(to, "LPPool1d", nn::LPPool1dOptions(1, 1), OPTION(norm_type), OPTION(kernel_size),
                              OPTION(stride));
  bind_layer<nn::InstanceNorm1d, T>(to, "InstanceNorm1d", nn::InstanceNorm1dOptions(0), OPTION(num_features),
                                    OPTION(eps), OPTION(affine), OPTION(track_running_stats));
  bind_layer<nn::MaxUnpool1d, T, T>(to, "MaxUnpool1d", nn::MaxUnpool1dOptions(1), OPTION(kernel_size), OPTION(stride));
  bind_layer<nn::ZeroPad1d, T>(to, "ZeroPad1d", nn::ZeroPad1dOptions(1), OPTION(padding));
  bind_layer<nn::ReflectionPad1d, T>(to, "ReflectionPad1d", nn::ReflectionPad1dOptions(1), OPTION(padding));
  bind_layer<nn::ReplicationPad1d, T>(to, "ReplicationPad1d", nn::ReplicationPad1dOptions(1), OPTION(padding));
  bind_layer<nn::ConstantPad1d, T>(to, "ConstantPad1d", nn::ConstantPad1dOptions(1, 0), OPTION(padding), OPTION(value));
  bind_layer<nn::AdaptiveMaxPool2d, T>(to, "AdaptiveMaxPool2d", nn::AdaptiveMaxPool2dOptions(1), OPTION(output_size));
  bind_layer<nn::LPPool2d, T>(to, "LPPool2d", nn::LPPool2dOptions(1, 1), OPTION(norm_type), OPTION(kernel_size),
                              OPTION(stride));
  bind_layer<nn::InstanceNorm2d, T>(to, "InstanceNorm2d", nn::InstanceNorm2dOptions(0), OPTION(num_features),
                                    OPTION(eps), OPTION(affine), OPTION(track_running_stats));
  bind_layer<nn::MaxUnpool2d, T, T>(to, "MaxUnpool2d", nn::MaxUnpool2dOptions(1), OPTION(kernel_size), OPTION(stride));
  bind_layer<nn::ZeroPad2d, T>(to, "ZeroPad2d", nn::ZeroPad2dOptions(1), OPTION(padding));
  bind_layer<nn::ReflectionPad2d, T>(to, "ReflectionPad2d", nn::ReflectionPad2dOptions(1), OPTION(padding));
  bind_layer<nn::ReplicationPad2d, T>(to, "ReplicationPad2d", nn::ReplicationPad2dOptions(1), OPTION(padding));
  bind_layer<nn::ConstantPad2d, T>(to, "ConstantPad2d", nn::ConstantPad2dOptions(1, 0), OPTION(padding), OPTION(value));
  bind_layer<nn::MaxPool3d, T>(to, "MaxPool3d", nn::MaxPool3dOptions(1), OPTION(kernel_size), OPTION(stride),
                               OPTION(padding), OPTION(ceil_mode));
  bind_layer<nn::AvgPool3d, T>(to, "AvgPool3d", nn::AvgPool3dOptions(1), OPTION(kernel_size), OPTION(stride),
                               OPTION(padding), OPTION(count_include_pad));
  bind_layer<nn::AdaptiveAvgPool3d, T>(to, "AdaptiveAvgPool3d", nn::AdaptiveAvgPool3dOptions(1), OPTION(output_size));
  bind_layer<nn::ConvTranspose3d, T>(to, "ConvTranspose3d", nn::ConvTranspose3dOptions(0, 0, 1), OPTION(in_channels),
                                     OPTION(out_channels), OPTION(groups), OPTION(kernel_size), OPTION(stride),
                                     OPTION(padding));
  bind_layer<nn::AdaptiveMaxPool3d, T>(to, "AdaptiveMaxPool3d", nn::AdaptiveMaxPool3dOptions(1), OPTION(output_size));
  bind_layer<nn::LPPool3d, T>(to, "LPPool3d", nn::LPPool3dOptions(1, 1), OPTION(norm_type), OPTION(kernel_size),
                              OPTION(stride));
  bind_layer<nn::InstanceNorm3d, T>(to, "InstanceNorm3d", nn::InstanceNorm3dOptions(0), OPTION(num_features),
                                    OPTION(eps), OPTION(affine), OPTION(track_running_stats));
  bind_layer<nn::MaxUnpool3d, T, T>(to, "MaxUnpool3d", nn::MaxUnpool3dOptions(1), OPTION(kernel_size), OPTION(stride));
  bind_layer<nn::ZeroPad3d, T>(to, "ZeroPad3d", nn::ZeroPad3dOptions(1), OPTION(padding));
  bind_layer<nn::ReflectionPad3d, T>(to, "ReflectionPad3d", nn::ReflectionPad3dOptions(1), OPTION(padding));
  bind_layer<nn::ReplicationPad3d, T>(to, "ReplicationPad3d", nn::ReplicationPad3dOptions(1), OPTION(padding));
  bind_layer<nn::ConstantPad3d, T>(to, "ConstantPad3d", nn::ConstantPad3dOptions(1, 0), OPTION(padding), OPTION(value));
  bind_layer<nn::Conv3d, T>(to, "Conv3d", nn::Conv3dOptions(0, 0, 1), OPTION(in_channels), OPTION(out_channels),
                            OPTION(groups), OPTION(padding_mode), OPTION(kernel_size), OPTION(stride), OPTION(padding));
  bind_layer<nn::BatchNorm3d, T>(to, "BatchNorm3d", nn::BatchNorm3dOptions(0), OPTION(num_features), OPTION(eps));
}

}  // namespace wick::test
