#pragma once

#include <wick/tensor.h>

namespace wick {

/// The gradient of the range of storage that two views cover. It carries a gradient from one view to the other whatever
/// their strides. It is written in operators, so it can be differentiated again.
class StorageGradient {
 public:
  /// Starts from `gradient`, which is that of the view `from`.
  StorageGradient(const Tensor& gradient, const TensorSpec& from, const TensorSpec& other);

  /// The gradient of a view. Elements that share an address get equal shares of the gradient at that address.
  Tensor share_of(const TensorSpec& view) const;
  void clear(const TensorSpec& view) const;

 private:
  Tensor window(const Tensor& flat, const TensorSpec& view) const;

  int64_t first_;
  Tensor flat_;
};

/// The gradient of `self`, given that of `view`, which lies in the same storage.
inline Tensor as_strided_backward(const Tensor& gradient, const TensorSpec& self, const TensorSpec& view) {
  return StorageGradient(gradient, view, self).share_of(self);
}

}  // namespace wick
