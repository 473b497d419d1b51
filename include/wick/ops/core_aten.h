#pragma once

#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("The rest of Core ATen", "");

WICK_DOC("`softmax`, in float32 if `half_to_float` is set.");
WICK_FUNCTION(_softmax, "", (const Tensor& self, int64_t dim, bool half_to_float) -> Tensor);

WICK_DOC("`log_softmax`, in float32 if `half_to_float` is set.");
WICK_FUNCTION(_log_softmax, "", (const Tensor& self, int64_t dim, bool half_to_float) -> Tensor);

WICK_DOC("`to` that always copies.");
WICK_FUNCTION(_to_copy, "",
              (const Tensor& self, TensorOptions options = {}, bool non_blocking = false,
               optional<MemoryFormat> memory_format = nullopt) -> Tensor);

WICK_DOC("`item`.");
WICK_FUNCTION(_local_scalar_dense, "", (const Tensor& self) -> Scalar);

WICK_DOC("`size`. No size is symbolic here.");
WICK_FUNCTION(sym_size, ".int", (const Tensor& self, int64_t dim) -> int64_t);

WICK_DOC("`stride`.");
WICK_FUNCTION(sym_stride, ".int", (const Tensor& self, int64_t dim) -> int64_t);

WICK_DOC("`numel`.");
WICK_FUNCTION(sym_numel, "", (const Tensor& self) -> int64_t);

WICK_DOC("`storage_offset`.");
WICK_FUNCTION(sym_storage_offset, "", (const Tensor& self) -> int64_t);

WICK_DOC("`is_contiguous`.");
WICK_FUNCTION(sym_is_contiguous, "",
              (const Tensor& self, MemoryFormat memory_format = MemoryFormat::Contiguous) -> bool);

WICK_DOC("`cdist`.");
WICK_FUNCTION(_cdist_forward, "",
              (const Tensor& x1, const Tensor& x2, double p, optional<int64_t> compute_mode) -> Tensor);

WICK_DOC("`pdist`.");
WICK_FUNCTION(_pdist_forward, "", (const Tensor& self, double p = 2) -> Tensor);

WICK_DOC("`adaptive_avg_pool2d`.");
WICK_FUNCTION(_adaptive_avg_pool2d, "", (const Tensor& self, IntArrayRef output_size) -> Tensor);

WICK_DOC("`adaptive_avg_pool3d`.");
WICK_FUNCTION(_adaptive_avg_pool3d, "", (const Tensor& self, IntArrayRef output_size) -> Tensor);

WICK_DOC("The gradient of the input of `adaptive_avg_pool2d`.");
WICK_FUNCTION(_adaptive_avg_pool2d_backward, "", (const Tensor& grad_output, const Tensor& self) -> Tensor);

WICK_DOC("The gradient of the input of `avg_pool2d`.");
WICK_FUNCTION(avg_pool2d_backward, "",
              (const Tensor& grad_output, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
               IntArrayRef padding, bool ceil_mode, bool count_include_pad, optional<int64_t> divisor_override)
                  -> Tensor);

WICK_DOC("The gradient of the input of `max_pool2d_with_indices`.");
WICK_FUNCTION(max_pool2d_with_indices_backward, "",
              (const Tensor& grad_output, const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride,
               IntArrayRef padding, IntArrayRef dilation, bool ceil_mode, const Tensor& indices) -> Tensor);

WICK_DOC("The gradient of the weight of `embedding`.");
WICK_FUNCTION(embedding_dense_backward, "",
              (const Tensor& grad_output, const Tensor& indices, int64_t num_weights, int64_t padding_idx,
               bool scale_grad_by_freq) -> Tensor);

WICK_DOC("The gradients of the input, the weight and the bias of `convolution`, each if `output_mask` asks for it.");
WICK_FUNCTION(convolution_backward, "",
              (const Tensor& grad_output, const Tensor& input, const Tensor& weight, OptionalIntArrayRef bias_sizes,
               IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool transposed,
               IntArrayRef output_padding, int64_t groups, std::array<bool, 3> output_mask)
                  -> std::tuple<Tensor, Tensor, Tensor>);

WICK_DOC("`layer_norm`, with the mean and the inverse standard deviation of each row.");
WICK_FUNCTION(native_layer_norm, "",
              (const Tensor& input, IntArrayRef normalized_shape, const optional<Tensor>& weight,
               const optional<Tensor>& bias, double eps) -> std::tuple<Tensor, Tensor, Tensor>);

WICK_DOC("The gradients of its input, weight and bias.");
WICK_FUNCTION(native_layer_norm_backward, "",
              (const Tensor& grad_out, const Tensor& input, IntArrayRef normalized_shape, const Tensor& mean,
               const Tensor& rstd, const optional<Tensor>& weight, const optional<Tensor>& bias,
               std::array<bool, 3> output_mask) -> std::tuple<Tensor, Tensor, Tensor>);

WICK_DOC("`group_norm`, with the mean and the inverse standard deviation of each group.");
WICK_FUNCTION(native_group_norm, "",
              (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias, int64_t N, int64_t C,
               int64_t HxW, int64_t group, double eps) -> std::tuple<Tensor, Tensor, Tensor>);

WICK_DOC("The gradients of its input, weight and bias.");
WICK_FUNCTION(native_group_norm_backward, "",
              (const Tensor& grad_out, const Tensor& input, const Tensor& mean, const Tensor& rstd,
               const optional<Tensor>& weight, int64_t N, int64_t C, int64_t HxW, int64_t group,
               std::array<bool, 3> output_mask) -> std::tuple<Tensor, Tensor, Tensor>);

WICK_DOC("`batch_norm`, with the batch's mean and inverse standard deviation, which are empty outside training.");
WICK_FUNCTION(_native_batch_norm_legit, "",
              (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
               const Tensor& running_mean, const Tensor& running_var, bool training, double momentum, double eps)
                  -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(_native_batch_norm_legit, ".no_stats",
              (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias, bool training,
               double momentum, double eps) -> std::tuple<Tensor, Tensor, Tensor>);

WICK_DOC("`_native_batch_norm_legit` outside training.");
WICK_FUNCTION(_native_batch_norm_legit_no_training, "",
              (const Tensor& input, const optional<Tensor>& weight, const optional<Tensor>& bias,
               const Tensor& running_mean, const Tensor& running_var, double momentum, double eps)
                  -> std::tuple<Tensor, Tensor, Tensor>);

}  // namespace wick
