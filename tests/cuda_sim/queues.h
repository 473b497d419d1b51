#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <deque>
#include <functional>

// Work runs as late as CUDA allows: only when the host waits for it, or for other work that waits for it. So a missing
// synchronisation reads stale memory every time.

namespace wick::sim {

class Queue {
 public:
  explicit Queue(int device) : device_(device) {}

  int device() const { return device_; }
  /// The number of items that were ever submitted.
  uint64_t end() const { return done_ + waiting_.size(); }

  void submit(std::function<void()> work);
  void run_until(uint64_t position);
  /// Whether the work before `position` is done. Lest a loop of queries never end, it is after some in a row.
  bool poll(uint64_t position);
  bool has_reached(uint64_t position) const { return done_ >= position; }

 private:
  int device_;
  std::deque<std::function<void()>> waiting_;
  uint64_t done_ = 0;
  int polls_ = 0;
};

cudaStream_t new_stream();
/// A null stream is the default one of the current device.
Queue& queue_of(cudaStream_t stream);
/// Runs all the work of a device.
void drain(int device);

}  // namespace wick::sim
