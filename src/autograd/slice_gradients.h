#pragma once

#include "src/autograd/node_impl.h"

namespace wick::autograd {

/// Gradients of slices of one tensor on a GPU, which wait to be joined. Those of a `split` tile the tensor, so one
/// `cat` takes the place of filling it with zeros and of a launch for each.
class SliceGradients {
 public:
  explicit SliceGradients(const Port& whole);

  /// Holds the gradient of a node that `is_part`, unless it would then hold more elements than the whole has.
  bool try_to_add(const NodeImpl& part, const Tensor& gradient);
  /// The gradient of the whole tensor.
  Tensor joined();

 private:
  struct Slice {
    /// Where it lies in the whole, if that is contiguous.
    TensorSpec place;
    Tensor gradient;
  };

  /// The dimension along which the slices, in their order, cover the whole exactly once.
  optional<int64_t> tiled_dim() const;

  /// It has no memory, and only tells where a part lies.
  Tensor whole_;
  std::vector<Slice> slices_;
  int64_t held_elements_ = 0;
};

}  // namespace wick::autograd
