#pragma once

#include <wick/cuda.h>
#include <wick/dispatch/backend.h>

// What <wick/cuda.h> needs from the CUDA module beyond a `Backend`. Callers must pass valid device indices and streams.

namespace wick::detail {

class CollectiveLibrary;

struct StreamId {
  DeviceIndex device;
  /// 0 is the default stream.
  int number;

  friend auto operator<=>(StreamId, StreamId) = default;
};

/// Marks the end of the work that was queued on a stream when the event was recorded.
class WICK_API DeviceEvent {
 public:
  DeviceEvent() = default;
  DeviceEvent(const DeviceEvent&) = delete;
  DeviceEvent& operator=(const DeviceEvent&) = delete;
  virtual ~DeviceEvent();

  virtual StreamId stream() const = 0;
  virtual bool is_done() const = 0;
  virtual void synchronize() const = 0;
  /// Makes the later work of `waiting` wait for this event.
  virtual void block(StreamId waiting) const = 0;
  /// Both events must have timing enabled, be complete, and be on one device.
  virtual double milliseconds_until(const DeviceEvent& end) const = 0;
};

/// A backend that queues its work on streams.
class WICK_API Accelerator : public Backend {
 public:
  ~Accelerator() override;

  virtual void set_device(DeviceIndex device) = 0;
  /// Makes a device current again. Unlike `set_device`, it does not initialise a device that was never used.
  virtual void restore_device(DeviceIndex device) noexcept = 0;

  virtual StreamId next_side_stream(DeviceIndex device) = 0;
  virtual StreamId current_stream(DeviceIndex device) const = 0;
  virtual void set_current_stream(StreamId stream) = 0;
  virtual void* native_handle(StreamId stream) const = 0;
  virtual bool is_done(StreamId stream) const = 0;
  virtual void synchronize_stream(StreamId stream) = 0;
  virtual std::unique_ptr<DeviceEvent> record_event(StreamId stream, bool timed) = 0;

  /// Page-locked host memory, which asynchronous copies can read and write.
  virtual void* allocate_pinned(size_t nbytes) = 0;
  virtual void release_pinned(void* data) noexcept = 0;
  virtual bool is_pinned(const void* data) const = 0;

  /// Implements `Tensor::record_stream`. Once the block that contains `data` is freed, it is not reused until `stream`
  /// has finished the work that was queued at that time.
  virtual void note_use(const void* data, Device where, StreamId stream) = 0;
  virtual cuda::MemoryStats memory_stats(DeviceIndex device) const = 0;
  virtual void reset_peak_memory_stats(DeviceIndex device) = 0;
  virtual void empty_cache() = 0;

  /// NCCL, or null if that is not installed.
  virtual const CollectiveLibrary* collective_library() const = 0;
};

/// The CUDA backend, which is loaded on first use. Throws, naming the cause, if there is none.
WICK_API Accelerator& cuda_backend();

/// The CUDA backend if it has been loaded, and otherwise null.
Accelerator* cuda_backend_if_loaded();

}  // namespace wick::detail
