#include "kernels/cuda/runtime/streams.h"

#include "kernels/cuda/runtime/bad_index.h"
#include "kernels/cuda/runtime/capture_lock.h"
#include "kernels/cuda/runtime/devices.h"
#include "kernels/cuda/runtime/recording.h"
#include "kernels/cuda/runtime/status.h"

#include <atomic>
#include <mutex>

namespace wick::gpu {
namespace {

/// One device's streams. Each is made before its id is first handed out, and never changes after that.
struct Streams {
  std::array<cudaStream_t, kStreamsPerDevice> handles{};
  int last_handed_out = 0;
};

constinit std::mutex streams_mutex;
constinit std::array<Streams, kMaxDevices> streams_by_device{};
constinit std::atomic<bool> any_side_stream{false};
constinit thread_local std::array<uint8_t, kMaxDevices> current_numbers{};

}  // namespace

StreamId next_side_stream(DeviceIndex device) {
  const std::scoped_lock lock(streams_mutex);
  Streams& streams = streams_by_device[device];
  const int number = (streams.last_handed_out % (kStreamsPerDevice - 1)) + 1;
  if (streams.handles[number] == nullptr) {
    const DeviceScope scope(device);
    require_success(cudaStreamCreateWithFlags(&streams.handles[number], cudaStreamNonBlocking), "create a stream");
  }
  streams.last_handed_out = number;
  any_side_stream = true;
  return {device, number};
}

bool side_streams_exist() { return any_side_stream; }

StreamId current_stream(DeviceIndex device) { return {device, current_numbers[device]}; }
StreamId current_stream() { return current_stream(current_device()); }
void set_current_stream(StreamId stream) { current_numbers[stream.device] = static_cast<uint8_t>(stream.number); }

cudaStream_t handle_of(StreamId stream) {
  if (cudaStream_t capturing = capturing_handle(stream)) return capturing;
  return streams_by_device[stream.device].handles[stream.number];
}

// The default stream's handle is null, which means the current device's default stream. So each use of a handle is
// inside a `DeviceScope`.

bool is_done(StreamId stream) {
  note_host_involvement();
  const DeviceScope scope(stream.device);
  return is_ready(cudaStreamQuery(handle_of(stream)));
}

void synchronize(StreamId stream) {
  note_host_involvement();
  const DeviceScope scope(stream.device);
  require_success(cudaStreamSynchronize(handle_of(stream)), "finish a stream's work");
  throw_bad_index(stream);
}

void synchronize(DeviceIndex device) {
  note_host_involvement();
  const WaitLock turn(Device(kCUDA, device));
  const DeviceScope scope(device);
  require_success(cudaDeviceSynchronize(), "finish the GPU's work");
  for (int number = 0; number < kStreamsPerDevice; ++number) throw_bad_index({device, number});
}

Event::Event(StreamId stream, bool timed) : stream_(stream) {
  note_host_involvement();
  const DeviceScope scope(stream.device);
  cudaEvent_t event = nullptr;
  require_success(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming),
                  "create an event");
  handle_.reset(event);
  require_success(cudaEventRecord(event, handle_of(stream)), "record an event");
}

bool Event::is_done() const { return is_ready(cudaEventQuery(handle_.get())); }

void Event::wait() const { require_success(cudaEventSynchronize(handle_.get()), "wait for an event"); }

void Event::synchronize() const {
  wait();
  throw_bad_index(stream_);
}

void Event::block(StreamId waiting) const {
  const DeviceScope scope(waiting.device);
  require_success(cudaStreamWaitEvent(handle_of(waiting), handle_.get(), 0), "make a stream wait");
}

double Event::milliseconds_until(const DeviceEvent& end) const {
  float milliseconds = 0;
  require_success(cudaEventElapsedTime(&milliseconds, handle_.get(), static_cast<const Event&>(end).handle_.get()),
                  "time two events");
  return milliseconds;
}

}  // namespace wick::gpu
