#pragma once

#include <wick/tensor.h>

#include <array>
#include <memory>

// Collective operations among the GPUs of several processes, as `wick::distributed` needs them from the CUDA module.

namespace wick::detail {

enum class ReduceKind : uint8_t { Sum, Product, Min, Max };

/// One rank's communicator. Each call queues its work on the current stream. Its tensors must be contiguous, and on the
/// rank's GPU. No call waits for the other ranks: after joining, and after each collective, poll `is_ready` before
/// doing anything else with the communicator or the stream.
class WICK_API DeviceCommunicator {
 public:
  DeviceCommunicator() = default;
  DeviceCommunicator(const DeviceCommunicator&) = delete;
  DeviceCommunicator& operator=(const DeviceCommunicator&) = delete;
  /// Aborts its unfinished work, which would otherwise hold up the GPU for ever.
  virtual ~DeviceCommunicator();

  /// `data` is int32, int64, float32 or float64.
  virtual void all_reduce(const Tensor& data, ReduceKind how) = 0;
  virtual void broadcast(const Tensor& data, int root) = 0;
  virtual void all_gather(const Tensor& all, const Tensor& own) = 0;
  /// Whether the rank has joined, and its last collective is queued. Throws if either has failed, even on the GPU.
  virtual bool is_ready() const = 0;
};

/// A library, such as NCCL, that makes communicators.
class WICK_API CollectiveLibrary {
 public:
  using UniqueId = std::array<char, 128>;

  CollectiveLibrary() = default;
  CollectiveLibrary(const CollectiveLibrary&) = delete;
  CollectiveLibrary& operator=(const CollectiveLibrary&) = delete;
  virtual ~CollectiveLibrary();

  /// Identifies a GPU to all processes of a machine, however each of them numbers its GPUs.
  virtual std::string pci_bus_id(DeviceIndex device) const = 0;
  /// One rank makes the id, and then all ranks join with it, each on its current GPU. No two may have the same GPU.
  virtual UniqueId new_unique_id() const = 0;
  virtual std::unique_ptr<DeviceCommunicator> join(const UniqueId& unique_id, int rank, int size) const = 0;
};

}  // namespace wick::detail
