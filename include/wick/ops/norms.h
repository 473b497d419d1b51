#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Norms and distances",
            "A norm's order is `norm`'s `p`. `dtype`, if given, is that in which it is computed.");

WICK_DOC("The norm of the elements along `dim`, or of all of them.");
WICK_FUNCTION(linalg_vector_norm, "",
              (const Tensor& self, const Scalar& ord = 2, OptionalIntArrayRef dim = nullopt, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(linalg_vector_norm_out, ".out",
              (Tensor& out, const Tensor& self, const Scalar& ord = 2, OptionalIntArrayRef dim = nullopt,
               bool keepdim = false, optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC(
    "The norm of each matrix: the largest sum of a column (1) or of a row (infinity), or the largest singular value "
    "(2). A negative order takes the smallest. It may also be \"fro\" or \"nuc\".");
WICK_FUNCTION(linalg_matrix_norm, "",
              (const Tensor& self, const Scalar& ord, IntArrayRef dim = {-2, -1}, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(linalg_matrix_norm_out, ".out",
              (Tensor& out, const Tensor& self, const Scalar& ord, IntArrayRef dim = {-2, -1}, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor&);
WICK_FUNCTION(linalg_matrix_norm, ".str_ord",
              (const Tensor& self, std::string_view ord = "fro", IntArrayRef dim = {-2, -1}, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(linalg_matrix_norm_out, ".str_ord_out",
              (Tensor& out, const Tensor& self, std::string_view ord = "fro", IntArrayRef dim = {-2, -1},
               bool keepdim = false, optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC(
    "`linalg_matrix_norm` over two dimensions and `linalg_vector_norm` over one. With no order, it is the Euclidean "
    "norm.");
WICK_FUNCTION(linalg_norm, "",
              (const Tensor& self, const optional<Scalar>& ord = nullopt, OptionalIntArrayRef dim = nullopt,
               bool keepdim = false, optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(linalg_norm_out, ".out",
              (Tensor& out, const Tensor& self, const optional<Scalar>& ord = nullopt,
               OptionalIntArrayRef dim = nullopt, bool keepdim = false, optional<ScalarType> dtype = nullopt)
                  -> Tensor&);
WICK_FUNCTION(linalg_norm, ".ord_str",
              (const Tensor& self, std::string_view ord, OptionalIntArrayRef dim = nullopt, bool keepdim = false,
               optional<ScalarType> dtype = nullopt) -> Tensor);
WICK_FUNCTION(linalg_norm_out, ".ord_str_out",
              (Tensor& out, const Tensor& self, std::string_view ord, OptionalIntArrayRef dim = nullopt,
               bool keepdim = false, optional<ScalarType> dtype = nullopt) -> Tensor&);

WICK_DOC("The Euclidean norm over at most two dimensions.");
WICK_FUNCTION(frobenius_norm, ".dim", (const Tensor& self, IntArrayRef dim, bool keepdim = false) -> Tensor);
WICK_FUNCTION(frobenius_norm_out, ".out",
              (Tensor& out, const Tensor& self, IntArrayRef dim, bool keepdim = false) -> Tensor&);

WICK_DOC("The sum of a matrix's singular values.");
WICK_FUNCTION(nuclear_norm, "", (const Tensor& self, bool keepdim = false) -> Tensor);
WICK_FUNCTION(nuclear_norm_out, ".out", (Tensor& out, const Tensor& self, bool keepdim = false) -> Tensor&);
WICK_FUNCTION(nuclear_norm, ".dim", (const Tensor& self, IntArrayRef dim, bool keepdim = false) -> Tensor);
WICK_FUNCTION(nuclear_norm_out, ".dim_out",
              (Tensor& out, const Tensor& self, IntArrayRef dim, bool keepdim = false) -> Tensor&);

WICK_DOC("Scales down each slice along `dim` whose norm exceeds `maxnorm`.");
WICK_FUNCTION(renorm, "", (const Tensor& self, const Scalar& p, int64_t dim, const Scalar& maxnorm) -> Tensor);
WICK_FUNCTION(renorm_out, ".out",
              (Tensor& out, const Tensor& self, const Scalar& p, int64_t dim, const Scalar& maxnorm) -> Tensor&);

WICK_DOC("The norm of self - other.");
WICK_FUNCTION(dist, "", (const Tensor& self, const Tensor& other, const Scalar& p = 2) -> Tensor);
WICK_FUNCTION(dist_out, ".out", (Tensor& out, const Tensor& self, const Tensor& other, const Scalar& p = 2) -> Tensor&);

WICK_DOC("The norms of x1 - x2 + eps along the last dimension.");
WICK_FUNCTION(pairwise_distance, "",
              (const Tensor& x1, const Tensor& x2, double p = 2, double eps = 1e-6, bool keepdim = false) -> Tensor);

WICK_DOC(
    "The distances between each row of x1 [..., m, d] and each of x2 [..., n, d]. Euclidean ones come from a matrix "
    "product if `compute_mode` is 1, or by default for more than 25 rows; with 2 they never do.");
WICK_FUNCTION(cdist, "",
              (const Tensor& x1, const Tensor& x2, double p = 2, optional<int64_t> compute_mode = nullopt) -> Tensor);

WICK_DOC(
    "The distances between the rows of a matrix: from the first to each later one, then from the second, and so on.");
WICK_FUNCTION(pdist, "", (const Tensor& self, double p = 2) -> Tensor);

}  // namespace wick

namespace wick::ops {

/// The norms of order `p` of the differences between the rows of x1 [batch, m, d] and those of x2 [batch, n, d], as
/// [batch, m, n]. Both have one floating dtype.
WICK_PRIMITIVE(distances, Op<Tensor(const Tensor& x1, const Tensor& x2, double p)>);

/// The gradient of `x1`, given the `result` of `distances`.
WICK_PRIMITIVE(
    distances_backward,
    Op<Tensor(const Tensor& grad_output, const Tensor& x1, const Tensor& x2, const Tensor& result, double p)>);

}  // namespace wick::ops
