#pragma once

#include <wick/tensor.h>

#include <memory>

// Collectives among the GPUs of several processes, as `wick::distributed` needs them from the CUDA module.

namespace wick::detail {

enum class Combine : uint8_t { Sum, Product, Min, Max };

/// One rank's end. A call queues its work on the current stream. Its tensors are contiguous, and on the rank's GPU.
class WICK_API Collectives {
 public:
  Collectives() = default;
  Collectives(const Collectives&) = delete;
  Collectives& operator=(const Collectives&) = delete;
  virtual ~Collectives();

  /// Of any dtype but bool and int16.
  virtual void all_reduce(const Tensor& data, Combine how) = 0;
  virtual void broadcast(const Tensor& data, int root) = 0;
  virtual void all_gather(const Tensor& all, const Tensor& own) = 0;
  /// Throws if queued work has failed.
  virtual void require_health() const = 0;
};

class WICK_API Fabric {
 public:
  Fabric() = default;
  Fabric(const Fabric&) = delete;
  Fabric& operator=(const Fabric&) = delete;
  virtual ~Fabric();

  /// The same for all processes of a machine, however they number their GPUs.
  virtual std::string address_of(DeviceIndex device) const = 0;
  /// One rank makes a token, and then all join with it, each on its current GPU. No two may have the same GPU.
  virtual std::string new_token() const = 0;
  virtual std::unique_ptr<Collectives> join(const std::string& token, int rank, int size) const = 0;
};

}  // namespace wick::detail
