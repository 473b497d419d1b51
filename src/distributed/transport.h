#pragma once

#include <wick/cuda.h>

#include "src/distributed/mpi_communicator.h"

namespace wick::distributed {

/// Runs a collective and waits for it. The caller has checked that all ranks make the same call, and that the tensors
/// are contiguous and ready. CUDA tensors go by NCCL if all ranks have that and a GPU of their own, and otherwise
/// through the host.
class Transport {
 public:
  explicit Transport(MpiCommunicator& communicator) : communicator_(communicator) {}

  void all_reduce(const Tensor& data, ReduceKind how);
  void broadcast(const Tensor& data, int root);
  /// `all` has a row for each rank.
  void all_gather(const Tensor& all, const Tensor& own);

  const char* gpu_transport() const { return gpu_transport_; }

 private:
  /// Moves `data` to the device from which it is sent, calls `send`, and copies the result back. If that fails, the
  /// ranks are out of step for good.
  void run_collective(const Tensor& data, FunctionRef<void(const Tensor&)> send);
  void connect_gpus(Device device);
  /// Makes a call of the GPUs' communicator and waits for its work. After an error or a timeout, aborts that work.
  void run_on_gpus(FunctionRef<void()> call);

  MpiCommunicator& communicator_;
  std::atomic<const char*> gpu_transport_ = "";
  /// Unless it fails, it lasts as long as the process.
  std::unique_ptr<detail::DeviceCommunicator> gpu_communicator_;
  optional<cuda::Stream> stream_;
};

}  // namespace wick::distributed
