#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Complex numbers",
            "A gradient is dL/dx + i dL/dy. `conj` makes a copy, so no tensor has a pending conjugation.");

WICK_DOC("A view with the real and the imaginary part in a last dimension of size 2.");
WICK_FUNCTION(view_as_real, "", (const Tensor& self) -> Tensor);

WICK_DOC("The reverse of `view_as_real`.");
WICK_FUNCTION(view_as_complex, "", (const Tensor& self) -> Tensor);

WICK_DOC("real + i * imag.");
WICK_FUNCTION(complex, "", (const Tensor& real, const Tensor& imag) -> Tensor);
WICK_FUNCTION(complex_out, ".out", (Tensor& out, const Tensor& real, const Tensor& imag) -> Tensor&);

WICK_DOC("abs * exp(i * angle).");
WICK_FUNCTION(polar, "", (const Tensor& abs, const Tensor& angle) -> Tensor);
WICK_FUNCTION(polar_out, ".out", (Tensor& out, const Tensor& abs, const Tensor& angle) -> Tensor&);

WICK_DOC("A view of the real part, or the tensor itself if it is not complex.");
WICK_FUNCTION(real, "", (const Tensor& self) -> Tensor);

WICK_DOC("A view of the imaginary part of a complex tensor.");
WICK_FUNCTION(imag, "", (const Tensor& self) -> Tensor);

WICK_DOC("The angle to the positive real axis, from -pi to pi.");
WICK_FUNCTION(angle, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(angle_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The complex conjugate, or the tensor itself if it is not complex.");
WICK_FUNCTION(conj, "", (const Tensor& self) -> Tensor);

WICK_DOC("`conj`.");
WICK_FUNCTION(conj_physical, "", (const Tensor& self) -> Tensor);
WICK_FUNCTION(conj_physical_, "", (const Tensor& self) -> Tensor&);
WICK_FUNCTION(conj_physical_out, ".out", (Tensor& out, const Tensor& self) -> Tensor&);

WICK_DOC("The tensor itself.");
WICK_FUNCTION(resolve_conj, "", (const Tensor& self) -> Tensor);

WICK_DOC("The tensor itself.");
WICK_FUNCTION(resolve_neg, "", (const Tensor& self) -> Tensor);

WICK_DOC("False.");
WICK_FUNCTION(is_conj, "", (const Tensor& self) -> bool);

WICK_DOC("False.");
WICK_FUNCTION(is_neg, "", (const Tensor& self) -> bool);

WICK_DOC("Whether each imaginary part is 0.");
WICK_FUNCTION(isreal, "", (const Tensor& self) -> Tensor);

}  // namespace wick

namespace wick::ops {
WICK_PRIMITIVE(view_as_real, Op<Tensor(const Tensor& self)>);
WICK_PRIMITIVE(view_as_complex, Op<Tensor(const Tensor& self)>);

/// (real, imag), of one dtype.
WICK_PRIMITIVE(complex, BinaryOp);

/// These take a complex tensor.
WICK_PRIMITIVE(conj, UnaryOp);
WICK_PRIMITIVE(magnitude, UnaryOp);

}  // namespace wick::ops
