#pragma once

#include <wick/core/device.h>

#include <memory>

// The CUDA backend is a module that is loaded on first use. Each function here that needs a GPU throws an error that
// names the cause if there is none. A device index of -1 means the current device.

namespace wick {
namespace detail {
class DeviceEvent;
}

namespace cuda {

/// Whether there is a GPU that Wick can use.
WICK_API bool is_available();
/// Equal to `is_available`, since the module cannot be loaded without cuDNN.
inline bool cudnn_is_available() { return is_available(); }
/// The number of GPUs that Wick can use.
WICK_API size_t device_count();

/// The GPU that `kCUDA` means on this thread.
WICK_API DeviceIndex current_device();
WICK_API void set_device(int64_t device_index);

/// Waits for all work on a GPU.
WICK_API void synchronize(int64_t device_index = -1);

/// Makes a GPU the current one for a scope.
class WICK_API DeviceGuard {
 public:
  explicit DeviceGuard(int64_t device_index);
  explicit DeviceGuard(Device device);
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard();

 private:
  DeviceIndex previous_;
};

class Event;

/// A queue of work on one GPU. Work on different streams runs in no set order, unless one waits for the other.
class WICK_API Stream {
 public:
  /// The next of the GPU's 32 side streams, which are handed out in turn and never destroyed.
  explicit Stream(int64_t device_index = -1);

  Device device() const { return {kCUDA, device_index_}; }
  DeviceIndex device_index() const { return device_index_; }
  /// 0 for the default stream.
  int id() const { return id_; }
  /// The `cudaStream_t`, for kernels of your own.
  void* handle() const;

  /// Whether all its work is done.
  bool query() const;
  /// Waits for its work.
  void synchronize() const;
  /// Makes its later work wait for an event, or for the work that is now queued on another stream. The host does not
  /// wait.
  void wait_event(const Event& event) const;
  void wait_stream(Stream other) const;
  Event record_event() const;

  friend bool operator==(Stream a, Stream b) = default;

 private:
  friend Stream current_stream(int64_t device_index);
  friend Stream default_stream(int64_t device_index);
  Stream(DeviceIndex device_index, int id) : device_index_(device_index), id_(id) {}

  DeviceIndex device_index_;
  int id_;
};

/// The stream on which this thread's operators run. At first it is the default stream, which all threads share.
WICK_API Stream current_stream(int64_t device_index = -1);
WICK_API Stream default_stream(int64_t device_index = -1);
/// Makes a stream the current one of its GPU.
WICK_API void set_stream(Stream stream);

/// Makes a stream, and its GPU, the current ones for a scope.
class WICK_API StreamGuard {
 public:
  explicit StreamGuard(Stream stream);
  StreamGuard(const StreamGuard&) = delete;
  StreamGuard& operator=(const StreamGuard&) = delete;
  ~StreamGuard();

 private:
  DeviceGuard device_;
  Stream previous_;
};

/// A point in a stream's work. One that was never recorded counts as done.
class WICK_API Event {
 public:
  explicit Event(bool enable_timing = false);
  Event(Event&& other) noexcept;
  Event& operator=(Event&& other) noexcept;
  ~Event();

  /// Places the event after all the work that is now queued on the stream.
  void record(Stream stream = current_stream());
  /// Makes the stream's later work wait for the event.
  void wait(Stream stream = current_stream()) const;
  /// Whether the work before it is done.
  bool query() const;
  /// Waits for that work.
  void synchronize() const;
  /// Waits for both events, and gives the milliseconds between them. Both must have timing enabled, and be on the same
  /// GPU.
  double elapsed_time(const Event& end) const;

 private:
  std::unique_ptr<detail::DeviceEvent> recorded_;
  bool timed_;
};

/// One GPU's memory, in bytes. Reserved memory is what tensors use, and what is cached for them.
struct MemoryStats {
  size_t allocated = 0;
  size_t max_allocated = 0;
  size_t reserved = 0;
  size_t max_reserved = 0;
  /// The number of allocations that missed the cache and went to the driver.
  int64_t driver_allocations = 0;
  /// The number of times that the driver was out of memory, so that the cache was emptied and the allocation retried.
  int64_t retries = 0;
};

WICK_API MemoryStats memory_stats(int64_t device_index = -1);
inline size_t memory_allocated(int64_t device_index = -1) { return memory_stats(device_index).allocated; }
inline size_t max_memory_allocated(int64_t device_index = -1) { return memory_stats(device_index).max_allocated; }
inline size_t memory_reserved(int64_t device_index = -1) { return memory_stats(device_index).reserved; }
inline size_t max_memory_reserved(int64_t device_index = -1) { return memory_stats(device_index).max_reserved; }
WICK_API void reset_peak_memory_stats(int64_t device_index = -1);

/// Returns every GPU's cached blocks, and the cached pinned ones, to the driver. Does nothing if no GPU has been used.
WICK_API void empty_cache();

/// Both are `wick::manual_seed`, since one generator serves every device.
WICK_API void manual_seed(uint64_t seed);
inline void manual_seed_all(uint64_t seed) { manual_seed(seed); }

/// Whether float32 matrix products and convolutions may round their operands to TF32's 11 bits, which lets them use
/// tensor cores. It is off at first. `set_allow_tf32` sets it for both, and `allow_tf32` reads that of matrix products.
WICK_API bool allow_tf32();
WICK_API void set_allow_tf32(bool allow);
WICK_API void set_matmul_allow_tf32(bool allow);
WICK_API bool cudnn_allow_tf32();
WICK_API void set_cudnn_allow_tf32(bool allow);

/// Whether each new shape of convolution times several of cuDNN's engines and keeps the fastest, rather than taking the
/// first that cuDNN suggests. It is off at first, and `deterministic` overrides it.
WICK_API bool cudnn_benchmark();
WICK_API void set_cudnn_benchmark(bool benchmark);

/// Whether convolutions and attention use cuDNN, as at first. Otherwise they are matrix products, which is slower.
WICK_API bool cudnn_enabled();
WICK_API void set_cudnn_enabled(bool enabled);

/// Whether convolutions and attention keep to algorithms that give the same bits in every run, as all other operators
/// do anyway. It is off at first.
WICK_API bool deterministic();
WICK_API void set_deterministic(bool deterministic);

}  // namespace cuda
}  // namespace wick
