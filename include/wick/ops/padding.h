#pragma once

#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Padding", "");

WICK_DOC("`pad` of sequences with the mode \"reflect\".");
WICK_FUNCTION(reflection_pad1d, "", (const Tensor& self, IntArrayRef padding) -> Tensor);
WICK_FUNCTION(reflection_pad1d_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef padding) -> Tensor&);

WICK_DOC("The same for images.");
WICK_FUNCTION(reflection_pad2d, "", (const Tensor& self, IntArrayRef padding) -> Tensor);
WICK_FUNCTION(reflection_pad2d_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef padding) -> Tensor&);

WICK_DOC("The same for volumes.");
WICK_FUNCTION(reflection_pad3d, "", (const Tensor& self, IntArrayRef padding) -> Tensor);
WICK_FUNCTION(reflection_pad3d_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef padding) -> Tensor&);

WICK_DOC("`pad` of sequences with the mode \"replicate\".");
WICK_FUNCTION(replication_pad1d, "", (const Tensor& self, IntArrayRef padding) -> Tensor);
WICK_FUNCTION(replication_pad1d_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef padding) -> Tensor&);

WICK_DOC("The same for images.");
WICK_FUNCTION(replication_pad2d, "", (const Tensor& self, IntArrayRef padding) -> Tensor);
WICK_FUNCTION(replication_pad2d_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef padding) -> Tensor&);

WICK_DOC("The same for volumes.");
WICK_FUNCTION(replication_pad3d, "", (const Tensor& self, IntArrayRef padding) -> Tensor);
WICK_FUNCTION(replication_pad3d_out, ".out", (Tensor& out, const Tensor& self, IntArrayRef padding) -> Tensor&);

}  // namespace wick
