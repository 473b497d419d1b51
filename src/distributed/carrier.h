#pragma once

#include <wick/cuda.h>

#include "src/distributed/link.h"

namespace wick::distributed {

/// Runs a collective on which the ranks have agreed, on contiguous tensors whose elements are ready, and waits for it.
/// CUDA tensors go by NCCL if all ranks have that and a GPU of their own, and otherwise through the host.
class Carrier {
 public:
  explicit Carrier(Link& link) : link_(link) {}

  void all_reduce(const Tensor& data, ReduceKind how);
  void broadcast(const Tensor& data, int root);
  /// `all` has a row for each rank.
  void all_gather(const Tensor& all, const Tensor& own);

  const char* gpu_transport() const { return gpu_transport_; }

 private:
  /// `send(data, gpus)` gets the tensor where it must be. `gpus` is null on the host.
  void carry(const Tensor& data, FunctionRef<void(const Tensor&, detail::DeviceCommunicator*)> send);
  void connect_gpus(Device device);

  Link& link_;
  std::atomic<const char*> gpu_transport_ = "";
  std::unique_ptr<detail::DeviceCommunicator> gpus_;
  optional<cuda::Stream> stream_;
};

}  // namespace wick::distributed
