#pragma once

#include <wick/tensor.h>

namespace wick::autograd {

using Variable = Tensor;
using variable_list = std::vector<Tensor>;

/// `Tensor::backward` for several tensors at once, whose gradients are summed. The tensors that the graph saved are
/// freed unless `retain_graph` is true. It defaults to `create_graph`.
WICK_API void backward(const variable_list& tensors, const variable_list& grad_tensors = {},
                       optional<bool> retain_graph = nullopt, bool create_graph = false,
                       const variable_list& inputs = {});

/// Returns the gradients of `outputs` with respect to `inputs`, and changes no leaf's `grad`. An input that the outputs
/// do not depend on is an error, or with `allow_unused` gives an undefined tensor.
WICK_API variable_list grad(const variable_list& outputs, const variable_list& inputs,
                            const variable_list& grad_outputs = {}, optional<bool> retain_graph = nullopt,
                            bool create_graph = false, bool allow_unused = false);

}  // namespace wick::autograd
