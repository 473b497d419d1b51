#pragma once

#include <wick/core/export.h>

// Each header in <wick/ops> declares its family's primitives after its public functions, in `wick::ops`, with comments
// that say what their kernels must compute. `Op` is incomplete here, so the declarations cost a program nothing to
// compile. To call a primitive, or to give it a kernel, include <wick/extension.h>.

namespace wick {

class Tensor;

template <class Signature>
class Op;

namespace ops {

// The types of pointwise primitives, which take only tensors: a number arrives as a 0-dim CPU tensor. The kernel
// broadcasts the operands and converts them to the output's dtype, or to `promoted_type` for a comparison.
using UnaryOp = Op<Tensor(const Tensor&)>;
using BinaryOp = Op<Tensor(const Tensor&, const Tensor&)>;
using TernaryOp = Op<Tensor(const Tensor&, const Tensor&, const Tensor&)>;
using QuaternaryOp = Op<Tensor(const Tensor&, const Tensor&, const Tensor&, const Tensor&)>;

}  // namespace ops
}  // namespace wick

#ifndef WICK_PRIMITIVE
/// Declares a primitive, whose type follows its name. src/ops/primitives.cpp defines this macro differently, in order
/// to enter every declared primitive in the registry.
#define WICK_PRIMITIVE(name, ...) extern WICK_API __VA_ARGS__ name
#endif
