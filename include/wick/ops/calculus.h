#pragma once

#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Differences and integrals",
            "The samples lie at the coordinates given, or a constant spacing apart, which is 1 by default.");

WICK_DOC("The differences of neighbours along a dimension, taken `n` times, after joining `prepend` and `append` on.");
WICK_FUNCTION(diff, "",
              (const Tensor& self, int64_t n = 1, int64_t dim = -1, const optional<Tensor>& prepend = nullopt,
               const optional<Tensor>& append = nullopt) -> Tensor);
WICK_FUNCTION(diff_out, ".out",
              (Tensor& out, const Tensor& self, int64_t n = 1, int64_t dim = -1,
               const optional<Tensor>& prepend = nullopt, const optional<Tensor>& append = nullopt) -> Tensor&);

WICK_DOC(
    "The slope along each of the dimensions, by central differences. At the ends it is one-sided, and of the order "
    "`edge_order`.");
WICK_FUNCTION(gradient, ".scalarint",
              (const Tensor& self, const optional<Scalar>& spacing = nullopt, optional<int64_t> dim = nullopt,
               int64_t edge_order = 1) -> std::vector<Tensor>);
WICK_FUNCTION(gradient, ".scalararray",
              (const Tensor& self, const Scalar& spacing, IntArrayRef dim, int64_t edge_order = 1)
                  -> std::vector<Tensor>);
WICK_FUNCTION(gradient, ".array", (const Tensor& self, IntArrayRef dim, int64_t edge_order = 1) -> std::vector<Tensor>);
WICK_FUNCTION(gradient, ".scalarrayint",
              (const Tensor& self, ArrayRef<Scalar> spacing, optional<int64_t> dim = nullopt, int64_t edge_order = 1)
                  -> std::vector<Tensor>);
WICK_FUNCTION(gradient, ".scalarrayarray",
              (const Tensor& self, ArrayRef<Scalar> spacing, IntArrayRef dim, int64_t edge_order = 1)
                  -> std::vector<Tensor>);
WICK_FUNCTION(gradient, ".tensorarrayint",
              (const Tensor& self, TensorList spacing, optional<int64_t> dim = nullopt, int64_t edge_order = 1)
                  -> std::vector<Tensor>);
WICK_FUNCTION(gradient, ".tensorarray",
              (const Tensor& self, TensorList spacing, IntArrayRef dim, int64_t edge_order = 1) -> std::vector<Tensor>);

WICK_DOC("The integral along a dimension, by the trapezoid rule.");
WICK_FUNCTION(trapezoid, ".x", (const Tensor& y, const Tensor& x, int64_t dim = -1) -> Tensor);
WICK_FUNCTION(trapezoid, ".dx", (const Tensor& y, const Scalar& dx = 1, int64_t dim = -1) -> Tensor);

WICK_DOC("Another name for `trapezoid`.");
WICK_FUNCTION(trapz, ".x", (const Tensor& y, const Tensor& x, int64_t dim = -1) -> Tensor);
WICK_FUNCTION(trapz, ".dx", (const Tensor& y, double dx = 1, int64_t dim = -1) -> Tensor);

WICK_DOC("The running integral along a dimension, by the trapezoid rule.");
WICK_FUNCTION(cumulative_trapezoid, ".x", (const Tensor& y, const Tensor& x, int64_t dim = -1) -> Tensor);
WICK_FUNCTION(cumulative_trapezoid, ".dx", (const Tensor& y, const Scalar& dx = 1, int64_t dim = -1) -> Tensor);

}  // namespace wick
