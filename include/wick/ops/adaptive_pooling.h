#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Pooling over irregular windows",
            "These give the maxima, and the position of each in the flattened sequence, image or volume.");

WICK_DOC("Of sequences, over windows chosen so that the result has `output_size`.");
WICK_FUNCTION(adaptive_max_pool1d, "", (const Tensor& self, IntArrayRef output_size) -> std::tuple<Tensor, Tensor>);

WICK_DOC("The same for images.");
WICK_FUNCTION(adaptive_max_pool2d, "", (const Tensor& self, IntArrayRef output_size) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(adaptive_max_pool2d_out, ".out",
              (Tensor& out, Tensor& indices, const Tensor& self, IntArrayRef output_size)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The same for volumes.");
WICK_FUNCTION(adaptive_max_pool3d, "", (const Tensor& self, IntArrayRef output_size) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(adaptive_max_pool3d_out, ".out",
              (Tensor& out, Tensor& indices, const Tensor& self, IntArrayRef output_size)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("Of images, over windows that `random_samples` [N, C, 2], from [0, 1), place.");
WICK_FUNCTION(fractional_max_pool2d, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef output_size, const Tensor& random_samples)
                  -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(fractional_max_pool2d_out, ".output",
              (Tensor& output, Tensor& indices, const Tensor& self, IntArrayRef kernel_size, IntArrayRef output_size,
               const Tensor& random_samples) -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The same for volumes, with samples [N, C, 3].");
WICK_FUNCTION(fractional_max_pool3d, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef output_size, const Tensor& random_samples)
                  -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(fractional_max_pool3d_out, ".output",
              (Tensor& output, Tensor& indices, const Tensor& self, IntArrayRef kernel_size, IntArrayRef output_size,
               const Tensor& random_samples) -> std::tuple<Tensor&, Tensor&>);

}  // namespace wick

namespace wick::ops {

/// The position of the maximum of each window in volumes [P, D, H, W], as int64 [P, d, h, w]. For each of the three
/// axes, `windows` has the starts and the ends as int64 [P or 1, count, 2].
WICK_PRIMITIVE(window_argmax, Op<Tensor(const Tensor& self, TensorList windows)>);

}  // namespace wick::ops
