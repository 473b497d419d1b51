#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Patches and shuffles", "");

WICK_DOC("The L windows of images [N, C, H, W] or [C, H, W], as the columns of [N, C * R * S, L].");
WICK_FUNCTION(im2col, "",
              (const Tensor& self, IntArrayRef kernel_size, IntArrayRef dilation, IntArrayRef padding,
               IntArrayRef stride) -> Tensor);
WICK_FUNCTION(im2col_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef kernel_size, IntArrayRef dilation, IntArrayRef padding,
               IntArrayRef stride) -> Tensor&);

WICK_DOC("Adds the columns of `im2col` up into images of `output_size`.");
WICK_FUNCTION(col2im, "",
              (const Tensor& self, IntArrayRef output_size, IntArrayRef kernel_size, IntArrayRef dilation,
               IntArrayRef padding, IntArrayRef stride) -> Tensor);
WICK_FUNCTION(col2im_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef output_size, IntArrayRef kernel_size, IntArrayRef dilation,
               IntArrayRef padding, IntArrayRef stride) -> Tensor&);

WICK_DOC("Turns [..., C * r * r, H, W] into [..., C, H * r, W * r].");
WICK_FUNCTION(pixel_shuffle, "", (const Tensor& self, int64_t upscale_factor) -> Tensor);
WICK_FUNCTION(pixel_shuffle_out, ".out", (Tensor& out, const Tensor& self, int64_t upscale_factor) -> Tensor&);

WICK_DOC("The reverse of `pixel_shuffle`.");
WICK_FUNCTION(pixel_unshuffle, "", (const Tensor& self, int64_t downscale_factor) -> Tensor);
WICK_FUNCTION(pixel_unshuffle_out, ".out", (Tensor& out, const Tensor& self, int64_t downscale_factor) -> Tensor&);

WICK_DOC("Interleaves the channels of [N, C, ...], which lie in `groups` equal groups.");
WICK_FUNCTION(channel_shuffle, "", (const Tensor& self, int64_t groups) -> Tensor);
WICK_FUNCTION(channel_shuffle_out, ".out", (Tensor& out, const Tensor& self, int64_t groups) -> Tensor&);

}  // namespace wick

namespace wick::ops {

/// The P x Q windows of R x S pixels in images [N, C, H, W], as [N, C, R, S, P, Q].
WICK_PRIMITIVE(patches, Op<Tensor(const Tensor& self, IntArrayRef kernel_size, IntArrayRef stride, IntArrayRef padding,
                                  IntArrayRef dilation)>);

/// Its transpose: adds such windows up into images of `size`, which is {H, W}.
WICK_PRIMITIVE(
    add_patches,
    Op<Tensor(const Tensor& self, IntArrayRef size, IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation)>);

}  // namespace wick::ops
