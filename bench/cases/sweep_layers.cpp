// The sweep's layers and losses.

#include "bench/cases/sweep.h"

namespace bench {
namespace {

void sweep_convolutions() {
  sweep_with_gradients("conv1d_audio_frames", {floats({4, 1, 32000}), floats({128, 1, 400})},
                       [](X x) { return torch::conv1d(x[0], x[1], {}, 160); });
  sweep_with_gradients("conv1d", {floats({8, 64, 512}), floats({64, 64, 5})},
                       [](X x) { return torch::conv1d(x[0], x[1], {}, 1, 2); });
  sweep_with_gradients("conv1d_depthwise", {floats({8, 128, 512}), floats({128, 1, 31})},
                       [](X x) { return torch::conv1d(x[0], x[1], {}, 1, 15, 1, 128); });
  sweep_with_gradients("conv2d_patches", {floats({2, 3, 224, 224}), floats({192, 3, 16, 16})},
                       [](X x) { return torch::conv2d(x[0], x[1], {}, 16); });
  sweep_with_gradients("conv2d_dilated", {floats({2, 64, 32, 32}), floats({64, 64, 3, 3})},
                       [](X x) { return torch::conv2d(x[0], x[1], {}, 1, 4, 4); });
  sweep_with_gradients("conv2d_32_groups", {floats({2, 128, 28, 28}), floats({128, 4, 3, 3})},
                       [](X x) { return torch::conv2d(x[0], x[1], {}, 1, 1, 1, 32); });
  sweep_with_gradients("conv2d_depthwise_7x7_nhwc", {channels_last(floats({2, 96, 56, 56})), floats({96, 1, 7, 7})},
                       [](X x) { return torch::conv2d(x[0], x[1], {}, 1, 3, 1, 96); });
  sweep("conv2d_blur", {floats({1, 3, 512, 512}), floats({3, 1, 5, 5})},
        [](X x) { return torch::conv2d(x[0], x[1], {}, 1, 2, 1, 3); });
  sweep_with_gradients("conv_transpose2d", {floats({4, 128, 16, 16}), floats({128, 64, 4, 4})},
                       [](X x) { return torch::conv_transpose2d(x[0], x[1], {}, 2, 1); });
  sweep_with_gradients("conv3d", {floats({1, 16, 16, 32, 32}), floats({16, 16, 3, 3, 3})},
                       [](X x) { return torch::conv3d(x[0], x[1], {}, 1, 1); });
}

void sweep_pooling_and_resizing() {
  const Operand images = floats({8, 32, 56, 56});
  sweep_with_gradients("max_pool1d", {floats({16, 64, 1024})}, [](X x) { return torch::max_pool1d(x[0], 2); });
  sweep("avg_pool1d", {floats({16, 64, 1024})}, [](X x) { return torch::avg_pool1d(x[0], 4); });
  sweep_with_gradients("max_pool2d_nhwc", {channels_last(images)},
                       [](X x) { return torch::max_pool2d(x[0], 3, 2, 1); });
  sweep("max_pool2d_5x5", {images}, [](X x) { return torch::max_pool2d(x[0], 5, 1, 2); });
  sweep_with_gradients("avg_pool2d_3x3", {images}, [](X x) { return torch::avg_pool2d(x[0], 3, 1, 1); });
  sweep_with_gradients("adaptive_avg_pool2d", {images}, [](X x) { return torch::adaptive_avg_pool2d(x[0], {6, 6}); });
  sweep("adaptive_max_pool2d", {images}, [](X x) { return std::get<0>(torch::adaptive_max_pool2d(x[0], {1, 1})); });
  sweep("max_pool3d", {floats({2, 16, 32, 32, 32})}, [](X x) { return torch::max_pool3d(x[0], 2); });

  const auto nearest = [](X x) { return torch::upsample_nearest2d(x[0], {112, 112}); };
  const auto bilinear = [](X x) { return torch::upsample_bilinear2d(x[0], {112, 112}, false); };
  const auto antialiased = [](X x) { return torch::_upsample_bilinear2d_aa(x[0], {224, 224}, false); };
  const Operand photo = floats({1, 3, 720, 1280});
  const Operand byte_photo = channels_last(integers(photo.sizes, 256, torch::kByte));
  sweep_with_gradients("nearest", {images}, nearest);
  sweep("nearest_nhwc", {channels_last(images)}, nearest);
  sweep("nearest_shrinking_uint8", {byte_photo}, nearest);
  sweep_with_gradients("bilinear", {images}, bilinear);
  sweep_with_gradients("bilinear_nhwc", {channels_last(images)}, bilinear);
  sweep("bilinear_shrinking", {photo}, bilinear);
  sweep("bilinear_shrinking_uint8", {byte_photo}, bilinear);
  sweep("antialiased", {photo}, antialiased);
  sweep("antialiased_uint8", {byte_photo}, antialiased);
  sweep("bicubic", {floats({1, 3, 256, 256})}, [](X x) { return torch::upsample_bicubic2d(x[0], {512, 512}, false); });
  sweep("linear_1d", {floats({8, 64, 1000})}, [](X x) { return torch::upsample_linear1d(x[0], {2500}, false); });
  sweep_with_gradients("grid_sample", {floats({8, 3, 128, 128}), floats({8, 128, 128, 2})},
                       [](X x) { return torch::grid_sampler(x[0], x[1], 0, 0, false); });
}

void sweep_norms_and_losses() {
  const auto batch_norm = [](X x) { return torch::batch_norm(x[0], x[1], x[2], {}, {}, true, 0.1, 1e-5, false); };
  const Operand images = floats({8, 32, 56, 56});
  sweep_with_gradients("batch_norm_nhwc", {channels_last(images), floats({32}), floats({32})}, batch_norm);
  sweep_with_gradients("batch_norm_7x7", {floats({32, 512, 7, 7}), floats({512}), floats({512})}, batch_norm);
  sweep_with_gradients("batch_norm_rows", {floats({4096, 256}), floats({256}), floats({256})}, batch_norm);
  sweep_with_gradients("layer_norm_rows_of_32", {floats({32768, 32}), floats({32}), floats({32})},
                       [](X x) { return torch::layer_norm(x[0], 32, x[1], x[2]); });
  sweep_with_gradients("group_norm_nhwc", {channels_last(images)}, [](X x) { return torch::group_norm(x[0], 8); });
  sweep_with_gradients("rms_norm", {floats({1024, 1024}), floats({1024})},
                       [](X x) { return torch::rms_norm(x[0], 1024, x[1]); });
  sweep_with_gradients("normalize", {floats({8192, 128})}, [](X x) { return F::normalize(x[0]); });
  sweep_with_gradients("softmax_rows_of_10", {floats({100000, 10})}, [](X x) { return x[0].softmax(1); });
  sweep("softmax_channels", {floats({4, 21, 128, 128})}, [](X x) { return x[0].softmax(1); });
  sweep("softmax_subnormal", {floats({1024, 1024})}, [](X x) { return (x[0] * 110).softmax(1); });
  sweep("log_softmax_one_row", {floats({1, 150000})}, [](X x) { return x[0].log_softmax(1); });

  const auto cross_entropy = [](X x) { return torch::cross_entropy_loss(x[0], x[1]); };
  const Operand square = floats({1024, 1024});
  sweep_with_gradients("cross_entropy_words", {floats({128, 32000}), integers({128}, 32000)}, cross_entropy);
  sweep_with_gradients("cross_entropy_pixels", {floats({4, 21, 128, 128}), integers({4, 128, 128}, 21)}, cross_entropy);
  sweep_with_gradients("mse_loss", {square, square}, [](X x) { return torch::mse_loss(x[0], x[1]); });
  sweep_with_gradients("bce_with_logits", {square, square},
                       [](X x) { return torch::binary_cross_entropy_with_logits(x[0], x[1]); });
  sweep_with_gradients("ctc_loss", {floats({200, 16, 30}), integers({16, 30}, 29)}, [](X x) {
    return torch::ctc_loss(x[0].log_softmax(2), x[1] + 1, Sizes(16, 200), Sizes(16, 30));
  });
}

void sweep_attention() {
  const Operand heads = floats({2, 8, 512, 64});
  const auto plain = [](X x) { return torch::scaled_dot_product_attention(x[0], x[1], x[2]); };
  const auto masked = [](X x) { return torch::scaled_dot_product_attention(x[0], x[1], x[2], x[3]); };
  sweep_with_gradients("attention", {heads, heads, heads}, plain);
  sweep_with_gradients("attention_causal", {heads, heads, heads},
                       [](X x) { return torch::scaled_dot_product_attention(x[0], x[1], x[2], {}, 0, true); });
  sweep_with_gradients("attention_random_mask", {heads, heads, heads, bools({512, 512})}, masked);
  sweep("attention_float_mask", {heads, heads, heads, floats({2, 1, 512, 512})}, masked);
  sweep("attention_padded_keys", {heads, heads, heads}, [](X x) {
    return torch::scaled_dot_product_attention(x[0], x[1], x[2], (torch::arange(512) < 300).view({1, 1, 1, 512}));
  });
  const Operand windows = floats({256, 4, 49, 32});
  sweep_with_gradients("attention_windows", {windows, windows, windows}, plain);
  const Operand cache = floats({1, 12, 2048, 64});
  sweep("attention_one_query", {floats({1, 12, 1, 64}), cache, cache}, plain);
  const Operand shared = floats({1, 3, 2048, 64});
  sweep("attention_one_query_grouped", {floats({1, 9, 1, 64}), shared, shared},
        [](X x) { return torch::scaled_dot_product_attention(x[0], x[1], x[2], {}, 0, false, {}, true); });
}

/// The input, the state and the parameters of one layer.
std::vector<Operand> recurrent_operands(int64_t gates, int64_t steps, int64_t batch, int64_t width) {
  const Operand weight = floats({gates * width, width});
  const Operand bias = floats({gates * width});
  return {floats({steps, batch, width}), floats({1, batch, width}), weight, weight, bias, bias};
}

/// Centred and scaled, so that the gates do not saturate.
std::vector<Tensor> recurrent_parameters(X x) { return {(x[2] - 0.5) * 0.1, (x[3] - 0.5) * 0.1, x[4], x[5]}; }

void sweep_recurrence() {
  const auto lstm = [](X x) {
    return std::get<0>(torch::lstm(x[0], {x[1], x[1]}, recurrent_parameters(x), true, 1, 0, true, false, false));
  };
  const auto gru = [](X x) {
    return std::get<0>(torch::gru(x[0], x[1], recurrent_parameters(x), true, 1, 0, true, false, false));
  };
  sweep_with_gradients("lstm_narrow", recurrent_operands(4, 500, 1, 32), lstm);
  sweep_with_gradients("lstm_wide", recurrent_operands(4, 32, 32, 256), lstm);
  sweep_with_gradients("gru", recurrent_operands(3, 100, 8, 64), gru);
}

}  // namespace

void add_layer_sweep() {
  sweep_convolutions();
  sweep_pooling_and_resizing();
  sweep_norms_and_losses();
  sweep_attention();
  sweep_recurrence();
}

}  // namespace bench
