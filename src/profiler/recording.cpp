#include "src/profiler/recording.h"

#include <wick/cpu.h>

#include "src/core/check.h"
#include "src/core/modes.h"

#include <utility>

namespace wick::profiler {
namespace {

constexpr double kMicrosecondsPerMillisecond = 1000;

thread_local std::weak_ptr<Recording> of_thread;

}  // namespace

std::shared_ptr<Recording> Recording::start(size_t max_events) {
  check(current() == nullptr, "Profile", "this thread is being profiled already; stop that profile first");
  const auto recording = std::make_shared<Recording>(max_events);
  of_thread = recording;
  set_active(modes::kProfile, true);
  return recording;
}

std::shared_ptr<Recording> Recording::current() {
  std::shared_ptr<Recording> recording = of_thread.lock();
  if (recording && !recording->is_stopped_) return recording;
  set_active(modes::kProfile, false);
  return nullptr;
}

double Recording::now() const {
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start_).count();
}

Recording::GpuSpan Recording::start_on_gpu(Device device) {
  GpuSpan span{events_.size(), cuda::current_stream(device.index())};
  if (!origins_.contains(device.index())) {
    Origin origin;
    origin.on_gpu.record(span.stream);
    origin.on_gpu.synchronize();
    origin.on_host = now();
    origins_.emplace(device.index(), std::move(origin));
  }
  span.start.record(span.stream);
  return span;
}

size_t Recording::open(Event event, bool launches) {
  if (events_.size() >= max_events_) {
    ++dropped_;
    return kDropped;
  }
  event.depth = open_.size();
  open_.push_back(
      {events_.size(), launches && event.device.is_cuda() ? optional(start_on_gpu(event.device)) : nullopt});
  events_.push_back(std::move(event));
  events_.back().start = now();
  return events_.size() - 1;
}

void Recording::close_innermost() {
  Open last = std::move(open_.back());
  open_.pop_back();
  Event& event = events_[last.event];
  event.duration = now() - event.start;
  event.self_duration += event.duration;
  if (!open_.empty()) {
    events_[open_.back().event].self_duration -= event.duration;
    events_[open_.back().event].allocated += event.allocated;
  }
  event.memory_in_use = event.device.is_cuda() ? cuda::memory_allocated(event.device.index()) : cpu::memory_allocated();
  if (!last.gpu) return;
  last.gpu->end.record(last.gpu->stream);
  gpu_spans_.push_back(std::move(*last.gpu));
}

void Recording::close(size_t number, size_t allocated) noexcept {
  if (is_stopped_ || number == kDropped) return;
  events_[number].allocated += allocated;
  try {
    while (!open_.empty() && open_.back().event >= number) close_innermost();
  } catch (const std::exception&) {
    // The GPU has failed, which its next call reports.
    ++dropped_;
  }
}

void Recording::read_gpu_spans() {
  for (const GpuSpan& span : std::exchange(gpu_spans_, {})) {
    Event& event = events_[span.event];
    const Origin& origin = origins_.at(event.device.index());
    event.gpu_start = origin.on_host + (origin.on_gpu.elapsed_time(span.start) * kMicrosecondsPerMillisecond);
    event.gpu_duration = span.start.elapsed_time(span.end) * kMicrosecondsPerMillisecond;
    event.stream = span.stream.id();
  }
}

void Recording::stop() {
  if (is_stopped_) return;
  check(std::this_thread::get_id() == thread_, "Profile", "another thread is recording; call stop on that one first");
  while (!open_.empty()) close_innermost();
  is_stopped_ = true;
  read_gpu_spans();
}

}  // namespace wick::profiler
