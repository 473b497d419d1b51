#pragma once

#include "src/cuda/accelerator.h"

#include <vector>

namespace wick::autograd {

/// The number of this thread's current stream on a device, or 0 if the device has no streams.
int8_t stream_number(Device device);

/// A backward pass runs on the current streams, even if the forward pass ran on others. This class synchronises the
/// two.
class StreamOrder {
 public:
  /// Makes the device's current stream wait for one on which a part of the forward pass ran.
  void follow(Device device, int stream);
  /// Makes each of those forward streams wait for the backward pass, once it is queued.
  void join() const;

 private:
  std::vector<detail::StreamId> followed_;
};

}  // namespace wick::autograd
