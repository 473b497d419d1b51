#pragma once

#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Distinct elements and membership",
            "The distinct elements come with the position of each input among them, and how often each occurs. Those "
            "two are empty unless asked for. Each NaN is distinct.");

WICK_DOC("The distinct elements, in order.");
WICK_FUNCTION(_unique2, "",
              (const Tensor& self, bool sorted = true, bool return_inverse = false, bool return_counts = false)
                  -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(_unique2_out, ".out",
              (Tensor& out0, Tensor& out1, Tensor& out2, const Tensor& self, bool sorted = true,
               bool return_inverse = false, bool return_counts = false) -> std::tuple<Tensor&, Tensor&, Tensor&>);

WICK_DOC("`_unique2` without the counts.");
WICK_FUNCTION(_unique, "",
              (const Tensor& self, bool sorted = true, bool return_inverse = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(_unique_out, ".out",
              (Tensor& out0, Tensor& out1, const Tensor& self, bool sorted = true, bool return_inverse = false)
                  -> std::tuple<Tensor&, Tensor&>);

WICK_DOC("The distinct slices along a dimension, in lexical order. The positions and the counts are always given.");
WICK_FUNCTION(unique_dim, "",
              (const Tensor& self, int64_t dim, bool sorted = true, bool return_inverse = false,
               bool return_counts = false) -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(unique_dim_out, ".out",
              (Tensor& out0, Tensor& out1, Tensor& out2, const Tensor& self, int64_t dim, bool sorted = true,
               bool return_inverse = false, bool return_counts = false) -> std::tuple<Tensor&, Tensor&, Tensor&>);

WICK_DOC("One slice of each run of equal ones along a dimension. The positions and the counts are always given.");
WICK_FUNCTION(unique_dim_consecutive, "",
              (const Tensor& self, int64_t dim, bool return_inverse = false, bool return_counts = false)
                  -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(unique_dim_consecutive_out, ".out",
              (Tensor& out0, Tensor& out1, Tensor& out2, const Tensor& self, int64_t dim, bool return_inverse = false,
               bool return_counts = false) -> std::tuple<Tensor&, Tensor&, Tensor&>);

WICK_DOC("One element of each run of equal ones or, with `dim`, one slice.");
WICK_FUNCTION(unique_consecutive, "",
              (const Tensor& self, bool return_inverse = false, bool return_counts = false,
               optional<int64_t> dim = nullopt) -> std::tuple<Tensor, Tensor, Tensor>);
WICK_FUNCTION(unique_consecutive_out, ".out",
              (Tensor& out0, Tensor& out1, Tensor& out2, const Tensor& self, bool return_inverse = false,
               bool return_counts = false, optional<int64_t> dim = nullopt) -> std::tuple<Tensor&, Tensor&, Tensor&>);

WICK_DOC("Whether each of `elements` equals one of `test_elements`, or with `invert` none.");
WICK_FUNCTION(isin, ".Tensor_Tensor",
              (const Tensor& elements, const Tensor& test_elements, bool assume_unique = false, bool invert = false)
                  -> Tensor);
WICK_FUNCTION(isin_out, ".Tensor_Tensor_out",
              (Tensor& out, const Tensor& elements, const Tensor& test_elements, bool assume_unique = false,
               bool invert = false) -> Tensor&);
WICK_FUNCTION(isin, ".Tensor_Scalar",
              (const Tensor& elements, const Scalar& test_element, bool assume_unique = false, bool invert = false)
                  -> Tensor);
WICK_FUNCTION(isin_out, ".Tensor_Scalar_out",
              (Tensor& out, const Tensor& elements, const Scalar& test_element, bool assume_unique = false,
               bool invert = false) -> Tensor&);
WICK_FUNCTION(isin, ".Scalar_Tensor",
              (const Scalar& element, const Tensor& test_elements, bool assume_unique = false, bool invert = false)
                  -> Tensor);
WICK_FUNCTION(isin_out, ".Scalar_Tensor_out",
              (Tensor& out, const Scalar& element, const Tensor& test_elements, bool assume_unique = false,
               bool invert = false) -> Tensor&);

WICK_DOC("`searchsorted` in the vector `boundaries`.");
WICK_FUNCTION(bucketize, ".Tensor",
              (const Tensor& self, const Tensor& boundaries, bool out_int32 = false, bool right = false) -> Tensor);
WICK_FUNCTION(bucketize_out, ".Tensor_out",
              (Tensor& out, const Tensor& self, const Tensor& boundaries, bool out_int32 = false, bool right = false)
                  -> Tensor&);
WICK_FUNCTION(bucketize, ".Scalar",
              (const Scalar& self, const Tensor& boundaries, bool out_int32 = false, bool right = false) -> Tensor);
WICK_FUNCTION(bucketize_out, ".Scalar_out",
              (Tensor& out, const Scalar& self, const Tensor& boundaries, bool out_int32 = false, bool right = false)
                  -> Tensor&);

}  // namespace wick
