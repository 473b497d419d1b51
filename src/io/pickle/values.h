#pragma once

#include "src/io/pickle/object.h"
#include "src/io/zip.h"

#include <map>

namespace wick::io::pickle {

/// Reads tensors from a file. Those that shared a storage still do.
class TensorReader {
 public:
  /// Without a device, each tensor goes to the GPU that it was saved from if there is one, and else to the CPU.
  TensorReader(ArrayRef<const StoredTensor*> tensors, optional<Device> device);

  /// One of those tensors.
  Tensor read(const StoredTensor& stored) const;

 private:
  Storages storages_;
};

/// Turns a pickle's objects into boxed values.
class Boxer {
 public:
  Boxer(Heap& heap, optional<Device> device) : tensors_(heap.tensors(), device) {}
  virtual ~Boxer() = default;

  /// An object that is named many times is converted once. A cycle ends at the limit on nesting.
  IValue value_of(Object& object);

 protected:
  /// For anything but None, a number, a string, a tensor, a list, a tuple or a dict. This one throws.
  virtual IValue value_of_other(Object& object);

 private:
  IValue convert(Object& object);

  struct Converted {
    IValue value;
    /// The levels of nesting within it.
    uint64_t height;
  };
  std::map<const Object*, Converted> done_;
  TensorReader tensors_;
  uint64_t depth_ = 0;
  uint64_t deepest_ = 0;
};

/// The value in a zip that `torch.save` wrote.
IValue read_torch_value(const SourcePtr& source, optional<Device> device);

}  // namespace wick::io::pickle
