#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY(
    "Resizing",
    "These resize the dimensions after the channels of [N, C, ...]. Give either `output_size` or `scale_factors`. A "
    "scale that comes with a size is the factor that the size was computed from, and places the samples. With "
    "`align_corners` the centres of the corner pixels line up, and otherwise their outer edges.");

WICK_DOC("Resizes sequences by repeating or dropping elements. A position is rounded down.");
WICK_FUNCTION(upsample_nearest1d, "",
              (const Tensor& self, IntArrayRef output_size, optional<double> scales = nullopt) -> Tensor);
WICK_FUNCTION(upsample_nearest1d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, optional<ArrayRef<double>> scale_factors)
                  -> Tensor);

WICK_DOC("Resizes images by repeating or dropping elements. A position is rounded down.");
WICK_FUNCTION(upsample_nearest2d, "",
              (const Tensor& self, IntArrayRef output_size, optional<double> scales_h = nullopt,
               optional<double> scales_w = nullopt) -> Tensor);
WICK_FUNCTION(upsample_nearest2d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, optional<ArrayRef<double>> scale_factors)
                  -> Tensor);

WICK_DOC("Resizes volumes by repeating or dropping elements. A position is rounded down.");
WICK_FUNCTION(upsample_nearest3d, "",
              (const Tensor& self, IntArrayRef output_size, optional<double> scales_d = nullopt,
               optional<double> scales_h = nullopt, optional<double> scales_w = nullopt) -> Tensor);
WICK_FUNCTION(upsample_nearest3d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, optional<ArrayRef<double>> scale_factors)
                  -> Tensor);

WICK_DOC("`upsample_nearest1d`, but it takes the element whose centre is closest.");
WICK_FUNCTION(_upsample_nearest_exact1d, "",
              (const Tensor& self, IntArrayRef output_size, optional<double> scales = nullopt) -> Tensor);
WICK_FUNCTION(_upsample_nearest_exact1d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, optional<ArrayRef<double>> scale_factors)
                  -> Tensor);

WICK_DOC("`upsample_nearest2d`, but it takes the element whose centre is closest.");
WICK_FUNCTION(_upsample_nearest_exact2d, "",
              (const Tensor& self, IntArrayRef output_size, optional<double> scales_h = nullopt,
               optional<double> scales_w = nullopt) -> Tensor);
WICK_FUNCTION(_upsample_nearest_exact2d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, optional<ArrayRef<double>> scale_factors)
                  -> Tensor);

WICK_DOC("`upsample_nearest3d`, but it takes the element whose centre is closest.");
WICK_FUNCTION(_upsample_nearest_exact3d, "",
              (const Tensor& self, IntArrayRef output_size, optional<double> scales_d = nullopt,
               optional<double> scales_h = nullopt, optional<double> scales_w = nullopt) -> Tensor);
WICK_FUNCTION(_upsample_nearest_exact3d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, optional<ArrayRef<double>> scale_factors)
                  -> Tensor);

WICK_DOC("Resizes sequences by linear interpolation.");
WICK_FUNCTION(upsample_linear1d, "",
              (const Tensor& self, IntArrayRef output_size, bool align_corners, optional<double> scales = nullopt)
                  -> Tensor);
WICK_FUNCTION(upsample_linear1d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
               optional<ArrayRef<double>> scale_factors) -> Tensor);

WICK_DOC("Resizes images by linear interpolation along each axis.");
WICK_FUNCTION(upsample_bilinear2d, "",
              (const Tensor& self, IntArrayRef output_size, bool align_corners, optional<double> scales_h = nullopt,
               optional<double> scales_w = nullopt) -> Tensor);
WICK_FUNCTION(upsample_bilinear2d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
               optional<ArrayRef<double>> scale_factors) -> Tensor);

WICK_DOC("Resizes volumes by linear interpolation along each axis.");
WICK_FUNCTION(upsample_trilinear3d, "",
              (const Tensor& self, IntArrayRef output_size, bool align_corners, optional<double> scales_d = nullopt,
               optional<double> scales_h = nullopt, optional<double> scales_w = nullopt) -> Tensor);
WICK_FUNCTION(upsample_trilinear3d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
               optional<ArrayRef<double>> scale_factors) -> Tensor);

WICK_DOC("`upsample_bilinear2d` with antialiasing: shrinking averages over all the pixels that it passes.");
WICK_FUNCTION(_upsample_bilinear2d_aa, "",
              (const Tensor& self, IntArrayRef output_size, bool align_corners, optional<double> scales_h = nullopt,
               optional<double> scales_w = nullopt) -> Tensor);
WICK_FUNCTION(_upsample_bilinear2d_aa, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
               optional<ArrayRef<double>> scale_factors) -> Tensor);

WICK_DOC("Resizes images by cubic interpolation along each axis.");
WICK_FUNCTION(upsample_bicubic2d, "",
              (const Tensor& self, IntArrayRef output_size, bool align_corners, optional<double> scales_h = nullopt,
               optional<double> scales_w = nullopt) -> Tensor);
WICK_FUNCTION(upsample_bicubic2d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef output_size, bool align_corners,
               optional<double> scales_h = nullopt, optional<double> scales_w = nullopt) -> Tensor&);
WICK_FUNCTION(upsample_bicubic2d, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
               optional<ArrayRef<double>> scale_factors) -> Tensor);

WICK_DOC("`upsample_bicubic2d` with antialiasing.");
WICK_FUNCTION(_upsample_bicubic2d_aa, "",
              (const Tensor& self, IntArrayRef output_size, bool align_corners, optional<double> scales_h = nullopt,
               optional<double> scales_w = nullopt) -> Tensor);
WICK_FUNCTION(_upsample_bicubic2d_aa, ".vec",
              (const Tensor& input, OptionalIntArrayRef output_size, bool align_corners,
               optional<ArrayRef<double>> scale_factors) -> Tensor);

WICK_FUNCTION(upsample_nearest1d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef output_size, optional<double> scales = nullopt) -> Tensor&);
WICK_FUNCTION(upsample_nearest2d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef output_size, optional<double> scales_h = nullopt,
               optional<double> scales_w = nullopt) -> Tensor&);
WICK_FUNCTION(upsample_nearest3d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef output_size, optional<double> scales_d = nullopt,
               optional<double> scales_h = nullopt, optional<double> scales_w = nullopt) -> Tensor&);
WICK_FUNCTION(upsample_linear1d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef output_size, bool align_corners,
               optional<double> scales = nullopt) -> Tensor&);
WICK_FUNCTION(upsample_bilinear2d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef output_size, bool align_corners,
               optional<double> scales_h = nullopt, optional<double> scales_w = nullopt) -> Tensor&);
WICK_FUNCTION(upsample_trilinear3d_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef output_size, bool align_corners,
               optional<double> scales_d = nullopt, optional<double> scales_h = nullopt,
               optional<double> scales_w = nullopt) -> Tensor&);

}  // namespace wick

namespace wick::ops {

enum class ResizeFilter : int8_t { Nearest, NearestExact, Linear, Cubic, AntialiasedLinear, AntialiasedCubic };

/// Resizes one dimension of a floating tensor, or of bytes into float32, to `size`, with positions that lie `step`
/// pixels of the input apart. With `transposed` it is the gradient of resizing from `size` instead.
WICK_PRIMITIVE(resample, Op<Tensor(const Tensor& self, int64_t dim, int64_t size, double step, ResizeFilter filter,
                                   bool align_corners, bool transposed)>);

}  // namespace wick::ops
