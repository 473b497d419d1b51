#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

// Work runs as late as CUDA allows: only when the host waits for it, or for other work that waits for it. So a missing
// synchronisation reads stale memory every time.

namespace wick::sim {

using Work = std::function<void()>;

class Queue {
 public:
  explicit Queue(int device) : device_(device) {}

  int device() const { return device_; }
  /// The number of items that were ever submitted.
  uint64_t end() const { return done_ + waiting_.size(); }

  /// Queues one launch: a kernel, a copy, a graph or a call of a library. It is counted, and if the simulation only
  /// counts, it is never run.
  void submit(Work work);
  /// Queues what is no launch, such as an event. It is always run.
  void append(Work work);
  void run_until(uint64_t position);
  /// Whether the work before `position` is done. After several queries in a row the work is run, so that a polling loop
  /// ends.
  bool poll(uint64_t position);
  bool has_reached(uint64_t position) const { return done_ >= position; }

  /// While this is set no work runs, as behind a collective whose peer never comes.
  bool is_stalled = false;

  /// While this exists, submitted work goes here and does not run.
  struct Capture {
    bool is_relaxed;
    bool is_invalidated = false;
    std::vector<Work> work{};
  };
  std::optional<Capture> capture;
  /// Invalidates the capture, if there is one, and returns whether there was.
  bool invalidate_capture();

 private:
  int device_;
  std::deque<Work> waiting_;
  uint64_t done_ = 0;
  int polls_ = 0;
};

cudaStream_t new_stream();
/// A null stream is the default one of the current device.
Queue& queue_of(cudaStream_t stream);
/// Runs all the work of a device.
void drain(int device);
/// Invalidates a device's captures, or only those that are not in relaxed mode. Returns whether there were any.
bool invalidate_captures(int device, bool spares_relaxed = false);

}  // namespace wick::sim
