#pragma once

#include <wick/tensor.h>

#include <memory>

// Collective operations among the GPUs of several processes, as `wick::distributed` needs them from the CUDA module.

namespace wick::detail {

enum class ReduceKind : uint8_t { Sum, Product, Min, Max };

/// One rank's communicator. Each call queues its work on the current stream. Its tensors must be contiguous, and on the
/// rank's GPU.
class WICK_API DeviceCommunicator {
 public:
  DeviceCommunicator() = default;
  DeviceCommunicator(const DeviceCommunicator&) = delete;
  DeviceCommunicator& operator=(const DeviceCommunicator&) = delete;
  virtual ~DeviceCommunicator();

  /// `data` may have any dtype but bool and int16.
  virtual void all_reduce(const Tensor& data, ReduceKind how) = 0;
  virtual void broadcast(const Tensor& data, int root) = 0;
  virtual void all_gather(const Tensor& all, const Tensor& own) = 0;
  /// Throws if queued work has failed.
  virtual void throw_if_failed() const = 0;
};

/// A library, such as NCCL, that makes communicators.
class WICK_API CollectiveLibrary {
 public:
  CollectiveLibrary() = default;
  CollectiveLibrary(const CollectiveLibrary&) = delete;
  CollectiveLibrary& operator=(const CollectiveLibrary&) = delete;
  virtual ~CollectiveLibrary();

  /// Identifies a GPU to all processes of a machine, however each of them numbers its GPUs.
  virtual std::string pci_bus_id(DeviceIndex device) const = 0;
  /// One rank makes the id, and then all ranks join with it, each on its current GPU. No two may have the same GPU.
  virtual std::string new_unique_id() const = 0;
  virtual std::unique_ptr<DeviceCommunicator> join(const std::string& unique_id, int rank, int size) const = 0;
};

}  // namespace wick::detail
