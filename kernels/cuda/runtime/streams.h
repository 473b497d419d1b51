#pragma once

#include <cuda_runtime_api.h>

#include "src/cuda/accelerator.h"

namespace wick::gpu {

using detail::StreamId;

/// CUDA's legacy default stream, and 32 side streams that do not synchronise with it.
inline constexpr int kStreamsPerDevice = 33;

StreamId next_side_stream(DeviceIndex device);
/// While this is false, all of a device's work is on one stream.
bool side_streams_exist();

/// This thread's stream on a device, by default the current one.
StreamId current_stream(DeviceIndex device);
StreamId current_stream();
void set_current_stream(StreamId stream);

cudaStream_t handle_of(StreamId stream);

bool is_done(StreamId stream);
/// These wait, and then throw if a kernel has reported an index that was out of range.
void synchronize(StreamId stream);
void synchronize(DeviceIndex device);

class Event final : public detail::DeviceEvent {
 public:
  explicit Event(StreamId stream, bool timed = false);

  StreamId stream() const override { return stream_; }
  bool is_done() const override;
  /// Waits like `synchronize`, but leaves any report of a bad index for a later call to throw.
  void wait() const;
  void synchronize() const override;
  void block(StreamId waiting) const override;
  double milliseconds_until(const DeviceEvent& end) const override;

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { static_cast<void>(cudaEventDestroy(event)); }
  };

  StreamId stream_;
  std::unique_ptr<CUevent_st, Destroy> handle_;
};

}  // namespace wick::gpu
