#pragma once

#include <wick/core/tensor_options.h>
#include <wick/cuda.h>
#include <wick/profiler.h>

#include <atomic>
#include <chrono>
#include <map>
#include <thread>

namespace wick::profiler {

/// The events of one profile. Its thread shares it with the profile and the open spans, which may end in any order.
class Recording {
 public:
  /// What `open` returns once `max_events` is reached.
  static constexpr size_t kDropped = SIZE_MAX;

  /// Starts a recording on this thread.
  static std::shared_ptr<Recording> start(size_t max_events);
  /// This thread's recording, or null.
  static std::shared_ptr<Recording> current();

  explicit Recording(size_t max_events) : max_events_(max_events) {}

  /// Starts an event and returns its number. If it `launches` a kernel on a GPU, that is timed too.
  size_t open(Event event, bool launches);
  /// Ends an event, and any nested ones that are still open.
  void close(size_t number, size_t allocated) noexcept;
  void stop();
  /// Ends the recording with no result. Any thread may call it.
  void abandon() { is_stopped_ = true; }

  const std::vector<Event>& events() const { return events_; }
  size_t dropped() const { return dropped_; }

 private:
  struct GpuSpan {
    size_t event;
    cuda::Stream stream;
    cuda::Event start{/*enable_timing=*/true};
    cuda::Event end{/*enable_timing=*/true};
  };

  /// One moment on a GPU's clock and on the host's.
  struct Origin {
    cuda::Event on_gpu{/*enable_timing=*/true};
    double on_host = 0;
  };

  struct Open {
    size_t event;
    optional<GpuSpan> gpu;
  };

  double now() const;
  GpuSpan start_on_gpu(Device device);
  void close_innermost();
  void read_gpu_spans();

  const size_t max_events_;
  const std::thread::id thread_ = std::this_thread::get_id();
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> is_stopped_ = false;
  std::vector<Event> events_;
  size_t dropped_ = 0;
  std::vector<Open> open_;
  std::vector<GpuSpan> gpu_spans_;
  std::map<DeviceIndex, Origin> origins_;
};

}  // namespace wick::profiler
