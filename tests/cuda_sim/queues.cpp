#include "tests/cuda_sim/queues.h"

#include "tests/cuda_sim/counting.h"
#include "tests/cuda_sim/fault.h"
#include "tests/cuda_sim/machine.h"

namespace wick::sim {
namespace {

/// Each device's default stream, and then the others.
std::deque<Queue>& all_queues() {
  static auto* const queues = [] {
    auto* defaults = new std::deque<Queue>;
    for (int device = 0; device < kDeviceCount; ++device) defaults->emplace_back(device);
    return defaults;
  }();
  return *queues;
}

}  // namespace

bool Queue::invalidate_capture() {
  if (capture) capture->is_invalidated = true;
  return capture.has_value();
}

void Queue::submit(Work work) {
  if (!capture) ++counts.launches;
  append(only_counts() ? Work([] {}) : std::move(work));
}

void Queue::append(Work work) {
  if (capture) return capture->work.push_back(std::move(work));
  // A real driver also blocks the host once about this much work is queued.
  constexpr size_t kCapacity = 1024;
  if (waiting_.size() == kCapacity) run_until(done_ + 1);
  waiting_.push_back(std::move(work));
  polls_ = 0;
}

void Queue::run_until(uint64_t position) {
  while (!has_reached(position)) {
    if (is_stalled) fault("the host would wait for ever for a collective that was not aborted");
    waiting_.front()();
    waiting_.pop_front();
    ++done_;
  }
}

bool Queue::poll(uint64_t position) {
  constexpr int kPatience = 64;
  if (!has_reached(position) && !is_stalled && ++polls_ > kPatience) run_until(position);
  return has_reached(position);
}

cudaStream_t new_stream() { return reinterpret_cast<cudaStream_t>(&all_queues().emplace_back(current_device)); }

Queue& queue_of(cudaStream_t stream) {
  return stream == nullptr ? all_queues()[current_device] : *reinterpret_cast<Queue*>(stream);
}

bool invalidate_captures(int device, bool spares_relaxed) {
  bool any = false;
  for (Queue& queue : all_queues()) {
    if (queue.device() == device && queue.capture && !(spares_relaxed && queue.capture->is_relaxed))
      any = queue.invalidate_capture();
  }
  return any;
}

void drain(int device) {
  for (Queue& queue : all_queues()) {
    if (queue.device() == device) queue.run_until(queue.end());
  }
}

}  // namespace wick::sim
