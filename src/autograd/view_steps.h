#pragma once

#include "src/autograd/step.h"

// The steps that carry gradients between a view and its base. They know both by their strides alone.

namespace wick::autograd {

/// Takes `view` afresh from `base`, whose gradient goes along `to_base`.
std::shared_ptr<Step> make_view_step(const Tensor& view, const Tensor& base, Edge to_base);

/// Stands for `base` after a write to `view`. The gradient of the written part goes along `to_writer`, and that of the
/// rest along `to_old_base`.
std::shared_ptr<Step> make_splice_step(const Tensor& view, Edge to_writer, const Tensor& base, Edge to_old_base);

}  // namespace wick::autograd
