#pragma once

#include "src/autograd/node_impl.h"

namespace wick::autograd {

class PackedTensor;

/// A tensor that is saved for the backward pass, with its version at that time and without its history.
class SavedTensor {
 public:
  /// Offers the tensor to the thread's `PackHook` or `SavedTensorPacker`, if there is one.
  explicit SavedTensor(const Tensor& tensor);
  /// Keeps the elements, whether or not there is a packer.
  static SavedTensor kept(const Tensor& tensor);

  /// The tensor again, with `origin` as its history if gradients are being recorded. Throws if it has been changed.
  Tensor unpack(const Edge& origin, std::string_view saver) const;
  /// Frees what `unpack` has computed, and could compute again.
  void release_recomputed() const;

 private:
  void keep(const Tensor& tensor);

  Tensor elements_;
  uint32_t version_ = 0;
  /// If it is not null, it takes the place of the other two.
  std::shared_ptr<PackedTensor> packed_;
};

/// A saved tensor whose elements are not kept, but computed when they are needed.
class PackedTensor {
 public:
  virtual ~PackedTensor() = default;
  virtual SavedTensor unpack() = 0;
  virtual void release_recomputed() = 0;
};

/// Sees each tensor that a thread saves for backward.
class SavedTensorPacker {
 public:
  virtual ~SavedTensorPacker() = default;
  /// Null means that the tensor is kept as usual.
  virtual std::shared_ptr<PackedTensor> pack(const Tensor& tensor) = 0;
};

/// Null if the thread has none.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local SavedTensorPacker* saved_tensor_packer = nullptr;

/// Takes over a tensor that is being saved, and returns a function that gives it back.
using PackHook = std::function<Tensor()> (*)(const Tensor& tensor);

/// Sets the thread's hook, which comes before its packer, and returns the previous one. Null is none.
WICK_API PackHook exchange_pack_hook(PackHook hook);

}  // namespace wick::autograd
