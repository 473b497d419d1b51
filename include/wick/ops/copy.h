#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Copying and joining", "");

WICK_DOC("A copy, by default with its dimensions in the same order in memory.");
WICK_FUNCTION(clone, "", (const Tensor& self, optional<MemoryFormat> memory_format = nullopt) -> Tensor);

WICK_DOC(
    "This CPU tensor if it is pinned, and otherwise a copy that is. A `non_blocking` copy between a GPU and pinned "
    "memory does not hold up the host. Pinned memory cannot grow.");
WICK_FUNCTION(pin_memory, "", (const Tensor& self, optional<Device> device = nullopt) -> Tensor);

WICK_DOC("Joins tensors along a dimension, in which alone their sizes may differ. Their dtypes are promoted.");
WICK_FUNCTION(cat, "", (TensorList tensors, int64_t dim = 0) -> Tensor);
WICK_FUNCTION(cat_out, ".out", (Tensor& out, TensorList tensors, int64_t dim = 0) -> Tensor&);

WICK_DOC("Joins tensors of equal sizes along a new dimension.");
WICK_FUNCTION(stack, "", (TensorList tensors, int64_t dim = 0) -> Tensor);
WICK_FUNCTION(stack_out, ".out", (Tensor& out, TensorList tensors, int64_t dim = 0) -> Tensor&);

WICK_DOC(
    "A tensor like `self` with the elements of `src`, which is broadcast, converted and moved between devices as "
    "needed. `copy_` overwrites the elements of `self`.");
WICK_FUNCTION(copy, "", (const Tensor& self, const Tensor& src, bool non_blocking = false) -> Tensor);

// C++ programs call `Tensor::to`, where a dtype converts to `TensorOptions`.
namespace detail {

WICK_FUNCTION(to, ".dtype",
              (const Tensor& self, ScalarType dtype, bool non_blocking = false, bool copy = false,
               optional<MemoryFormat> memory_format = nullopt) -> Tensor);

}  // namespace detail

}  // namespace wick

namespace wick::ops {

/// The elements of `source`, broadcast to the sizes in `spec` and cast to its dtype.
WICK_PRIMITIVE(copy, Op<Tensor(const Tensor& source, const TensorSpec& spec)>);

/// Casts two or three floating tensors, each of which keeps the order of its dimensions. A GPU takes one launch for
/// all.
WICK_PRIMITIVE(cast_together, Op<std::tuple<Tensor, Tensor, Tensor>(const Tensor& first, const Tensor& second,
                                                                    const Tensor& third, ScalarType dtype)>);

/// Copies a dense tensor's bytes to another device. `register_backend` gives it its kernel.
WICK_PRIMITIVE(transfer, Op<Tensor(const Tensor& source, Device device, bool non_blocking)>);

/// The tensors have one rank, and any dtypes. `dim` is not negative.
WICK_PRIMITIVE(cat, Op<Tensor(TensorList tensors, int64_t dim)>);

}  // namespace wick::ops
