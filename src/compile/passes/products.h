#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>
#include <wick/ops/matrix.h>

#include "src/compile/constant_budget.h"

#include <algorithm>

namespace wick::compiler {

/// Whether the node is a float32 matrix product or convolution with no empty operand.
inline bool is_float_product(const Graph& graph, const Node& node) {
  const std::array<const Operator*, 6> products{
      &ops::conv2d, &ops::conv2d_backward_input, &ops::conv2d_backward_weight, &ops::linear, &ops::matmul, &ops::addmm};
  if (std::ranges::count(products, node.op) == 0 || graph.shape(node.outputs[0]).dtype != kFloat) return false;
  return std::ranges::all_of(node.inputs,
                             [&graph](ViewId view) { return view == kNone || graph.shape(view).numel() > 0; });
}

/// The kind of a copy of the product's weight.
inline ConstantBudget::Kind constant_kind(const Node& product) {
  return product.op == &ops::conv2d ? ConstantBudget::Kind::Filters : ConstantBudget::Kind::Other;
}

}  // namespace wick::compiler
