#pragma once

#include "src/autograd/node_impl.h"

namespace wick::autograd {

/// A tensor that is saved for the backward pass, with its version at that time and without its history.
class SavedTensor {
 public:
  explicit SavedTensor(const Tensor& tensor);

  /// The tensor again, with `origin` as its history if gradients are being recorded. Throws if it has been changed.
  Tensor unpack(const Edge& origin, std::string_view saver) const;

 private:
  Tensor elements_;
  uint32_t version_ = 0;
};

}  // namespace wick::autograd
