#pragma once

#include <wick/core/function_ref.h>
#include <wick/tensor.h>

#include <unordered_map>

namespace wick::autograd {

/// The tensors that a checkpointed function uses but does not make: its arguments, weights and buffers. To run again,
/// it must find them as it did the first time.
class ExternalTensors {
 public:
  void note_read(const Tensor& tensor);
  /// Call it before the write. It copies the elements.
  void note_write(const Tensor& tensor);
  bool was_written(const Tensor& tensor) const;

  /// Runs `body` with the elements that the written tensors had at first, and then undoes all its writes to them. So a
  /// batch norm's statistics are not updated twice. Throws if a tensor that was only read has changed.
  void rewind_for(FunctionRef<void()> body) const;

 private:
  /// A region of a storage, and its elements at some time.
  struct Snapshot {
    TensorSpec region;
    Tensor elements;
  };

  struct Use {
    /// An alias with no history of some tensor on the storage.
    Tensor alias;
    /// Its version at the first use.
    uint32_t version;
    /// The regions that were written, each as it was before that, in order.
    std::vector<Snapshot> writes{};
  };

  Use& use_of(const Tensor& tensor);

  std::unordered_map<const detail::StorageImpl*, Use> uses_;
};

}  // namespace wick::autograd
