#include <wick/cuda.h>

#include <wick/core/generator.h>

#include "src/core/check.h"
#include "src/core/deferral.h"
#include "src/cuda/accelerator.h"

#include <atomic>

namespace wick::cuda {
namespace {

using detail::Accelerator;
using detail::cuda_backend;

constinit std::atomic<bool> tf32_is_allowed{false};
constinit std::atomic<bool> tf32_is_allowed_in_cudnn{false};
constinit std::atomic<bool> cudnn_is_benchmarked{false};
constinit std::atomic<bool> cudnn_is_enabled{true};
constinit std::atomic<bool> must_be_deterministic{false};

/// Launches any deferred kernels before `function` acts, so that they use the stream and the settings that were current
/// when they were called.
void flush_before(std::string_view function) { deferral::flush({deferral::Cause::Kind::ChangesSetting, function}); }

/// Calls `body(backend)`, and attributes any error to `function`.
template <class Body>
auto with_backend(std::string_view function, const Body& body) {
  return in_name_of(function, [&] { return body(cuda_backend()); });
}

DeviceIndex resolve_index(std::string_view function, int64_t index) {
  return with_backend(function, [index](const Accelerator& backend) {
    require(index >= -1 && index < backend.device_count(),
            "there is no GPU {} among {}; pass a lower index, or -1 for the current one", index,
            backend.device_count());
    return index < 0 ? backend.current_device() : static_cast<DeviceIndex>(index);
  });
}

void change_device(std::string_view function, int64_t index) {
  const DeviceIndex device = resolve_index(function, index);
  with_backend(function, [device](Accelerator& backend) { backend.set_device(device); });
}

DeviceIndex index_of(Device device) {
  check(device.is_cuda(), "cuda::DeviceGuard", "{} is not a GPU; pass a CUDA device", device);
  return device.index();
}

detail::StreamId id_of(Stream stream) { return {stream.device_index(), stream.id()}; }

}  // namespace

bool is_available() { return device_count() > 0; }

size_t device_count() {
  try {
    return backend_for(kCUDA).device_count();
  } catch (const Error&) {
    return 0;
  }
}

DeviceIndex current_device() { return resolve_index("cuda::current_device", -1); }

void set_device(int64_t device_index) { change_device("cuda::set_device", device_index); }

void synchronize(int64_t device_index) {
  const DeviceIndex device = resolve_index("cuda::synchronize", device_index);
  flush_before("cuda::synchronize");
  with_backend("cuda::synchronize", [device](Accelerator& backend) { backend.synchronize(device); });
}

DeviceGuard::DeviceGuard(int64_t device_index) : previous_(resolve_index("cuda::DeviceGuard", -1)) {
  change_device("cuda::DeviceGuard", device_index);
}

DeviceGuard::DeviceGuard(Device device) : DeviceGuard(index_of(device)) {}

DeviceGuard::~DeviceGuard() { cuda_backend().restore_device(previous_); }

Stream::Stream(int64_t device_index)
    : device_index_(resolve_index("cuda::Stream", device_index)),
      id_(with_backend("cuda::Stream",
                       [this](Accelerator& backend) { return backend.next_side_stream(device_index_).number; })) {}

void* Stream::handle() const {
  flush_before("cuda::Stream::handle");
  return cuda_backend().native_handle(id_of(*this));
}

bool Stream::query() const {
  flush_before("cuda::Stream::query");
  return with_backend("cuda::Stream::query", [this](Accelerator& backend) { return backend.is_done(id_of(*this)); });
}

void Stream::synchronize() const {
  flush_before("cuda::Stream::synchronize");
  with_backend("cuda::Stream::synchronize", [this](Accelerator& backend) { backend.synchronize_stream(id_of(*this)); });
}

void Stream::wait_event(const Event& event) const { event.wait(*this); }

void Stream::wait_stream(Stream other) const { wait_event(other.record_event()); }

Event Stream::record_event() const {
  Event event;
  event.record(*this);
  return event;
}

Stream current_stream(int64_t device_index) {
  const DeviceIndex device = resolve_index("cuda::current_stream", device_index);
  return {device, cuda_backend().current_stream(device).number};
}

Stream default_stream(int64_t device_index) { return {resolve_index("cuda::default_stream", device_index), 0}; }

void set_stream(Stream stream) {
  flush_before("cuda::set_stream");
  cuda_backend().set_current_stream(id_of(stream));
}

StreamGuard::StreamGuard(Stream stream) : device_(stream.device()), previous_(current_stream()) { set_stream(stream); }

StreamGuard::~StreamGuard() {
  deferral::flush_quietly({deferral::Cause::Kind::ChangesSetting, "cuda::StreamGuard"});
  cuda_backend().set_current_stream(id_of(previous_));
}

Event::Event(bool enable_timing) : timed_(enable_timing) {}
Event::Event(Event&& other) noexcept = default;
Event& Event::operator=(Event&& other) noexcept = default;
Event::~Event() = default;

void Event::record(Stream stream) {
  flush_before("cuda::Event::record");
  recorded_ = with_backend("cuda::Event::record",
                           [&](Accelerator& backend) { return backend.record_event(id_of(stream), timed_); });
}

void Event::wait(Stream stream) const {
  flush_before("cuda::Event::wait");
  if (recorded_) in_name_of("cuda::Event::wait", [&] { recorded_->block(id_of(stream)); });
}

bool Event::query() const {
  return !recorded_ || in_name_of("cuda::Event::query", [this] { return recorded_->is_done(); });
}

void Event::synchronize() const {
  if (recorded_) in_name_of("cuda::Event::synchronize", [this] { recorded_->synchronize(); });
}

double Event::elapsed_time(const Event& end) const {
  return in_name_of("cuda::Event::elapsed_time", [&] {
    require(timed_ && end.timed_, "an event has no timing; construct both as Event(/*enable_timing=*/true)");
    require(recorded_ && end.recorded_, "an event was never recorded; call record on both first");
    const Device first(kCUDA, recorded_->stream().device);
    const Device second(kCUDA, end.recorded_->stream().device);
    require(first == second, "the events are on {} and {}; record both on one GPU", first, second);
    synchronize();
    end.synchronize();
    return recorded_->milliseconds_until(*end.recorded_);
  });
}

MemoryStats memory_stats(int64_t device_index) {
  const DeviceIndex device = resolve_index("cuda::memory_stats", device_index);
  return cuda_backend().memory_stats(device);
}

void reset_peak_memory_stats(int64_t device_index) {
  const DeviceIndex device = resolve_index("cuda::reset_peak_memory_stats", device_index);
  cuda_backend().reset_peak_memory_stats(device);
}

void empty_cache() {
  if (Accelerator* backend = detail::cuda_backend_if_loaded()) {
    in_name_of("cuda::empty_cache", [backend] { backend->empty_cache(); });
  }
}

void manual_seed(uint64_t seed) { wick::manual_seed(seed); }

bool allow_tf32() { return tf32_is_allowed; }
void set_allow_tf32(bool allow) {
  flush_before("cuda::set_allow_tf32");
  tf32_is_allowed = allow;
  tf32_is_allowed_in_cudnn = allow;
}

void set_matmul_allow_tf32(bool allow) {
  flush_before("cuda::set_matmul_allow_tf32");
  tf32_is_allowed = allow;
}

bool cudnn_allow_tf32() { return tf32_is_allowed_in_cudnn; }
void set_cudnn_allow_tf32(bool allow) {
  flush_before("cuda::set_cudnn_allow_tf32");
  tf32_is_allowed_in_cudnn = allow;
}

bool cudnn_benchmark() { return cudnn_is_benchmarked; }
void set_cudnn_benchmark(bool benchmark) {
  flush_before("cuda::set_cudnn_benchmark");
  cudnn_is_benchmarked = benchmark;
}

bool cudnn_enabled() { return cudnn_is_enabled; }
void set_cudnn_enabled(bool enabled) {
  flush_before("cuda::set_cudnn_enabled");
  cudnn_is_enabled = enabled;
}

bool deterministic() { return must_be_deterministic; }
void set_deterministic(bool deterministic) {
  flush_before("cuda::set_deterministic");
  must_be_deterministic = deterministic;
}

}  // namespace wick::cuda
