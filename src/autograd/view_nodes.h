#pragma once

#include "src/autograd/node_impl.h"

// The nodes that carry gradients between a view and its base. They use only the sizes, strides and offsets of the two.

namespace wick::autograd {

/// The node of `view` as an `as_strided` of `base`, whose gradient goes along `to_base`.
std::shared_ptr<NodeImpl> make_view_node(const Tensor& view, const Tensor& base, Edge to_base);

/// The new node of `base` after an in-place write to `view`. The gradient of the written region goes along `to_writer`,
/// and that of the rest along `to_old_base`.
std::shared_ptr<NodeImpl> make_copy_slices_node(const Tensor& view, Edge to_writer, const Tensor& base,
                                                Edge to_old_base);

}  // namespace wick::autograd
