#pragma once

#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>
#include <wick/ops/matrix.h>

#include "src/compile/graph.h"

#include <algorithm>

namespace wick::compiler {

/// Whether the node is a float32 matrix product or convolution with no empty operand.
inline bool is_float_product(Graph& graph, const Node& node) {
  const std::array<const Operator*, 6> products{
      &ops::conv2d, &ops::conv2d_backward_input, &ops::conv2d_backward_weight, &ops::linear, &ops::matmul, &ops::addmm};
  if (std::ranges::count(products, node.op) == 0 || graph.spec(node.outputs[0]).dtype != kFloat) return false;
  return graph.assume([inputs = node.inputs](const Graph& any) {
    return std::ranges::all_of(inputs, [&any](ViewId view) { return view == kNone || any.spec(view).numel() > 0; });
  });
}

}  // namespace wick::compiler
