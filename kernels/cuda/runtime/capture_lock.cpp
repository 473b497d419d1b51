#include "kernels/cuda/runtime/capture_lock.h"

#include "src/core/check.h"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <span>

namespace wick::gpu {
namespace {

struct Turn {
  bool is_capturing = false;
  /// The threads that capture or are about to. New waits give way to them, so that a capture's turn always comes.
  int captures = 0;
  int waits = 0;
};

struct Turns {
  std::span<Turn> of(Device place) {
    return place.is_cpu() ? std::span<Turn>(by_device) : std::span(by_device).subspan(place.index(), 1);
  }

  std::mutex mutex;
  std::condition_variable changed;
  std::array<Turn, kMaxDevices> by_device;
};

/// Never destroyed, since tensors in static variables are freed late.
Turns& turns() {
  static auto* const all = new Turns;
  return *all;
}

constinit thread_local bool has_capture_lock = false;

}  // namespace

CaptureLock::CaptureLock(DeviceIndex device) : device_(device) {
  require(!has_capture_lock, "a CUDA graph cannot be captured within another");
  std::unique_lock lock(turns().mutex);
  Turn& turn = turns().by_device[device];
  ++turn.captures;
  turns().changed.wait(lock, [&turn] { return !turn.is_capturing && turn.waits == 0; });
  turn.is_capturing = has_capture_lock = true;
}

CaptureLock::~CaptureLock() {
  const std::scoped_lock lock(turns().mutex);
  Turn& turn = turns().by_device[device_];
  --turn.captures;
  turn.is_capturing = has_capture_lock = false;
  turns().changed.notify_all();
}

WaitLock::WaitLock(Device place) : place_(place), is_held_(true) {
  require(!has_capture_lock, "the GPU cannot be waited for while this thread captures a CUDA graph");
  std::unique_lock lock(turns().mutex);
  const std::span<Turn> all = turns().of(place);
  turns().changed.wait(lock, [all] { return std::ranges::none_of(all, &Turn::captures); });
  for (Turn& turn : all) ++turn.waits;
}

WaitLock::WaitLock(Device place, std::try_to_lock_t /*tag*/) : place_(place) {
  const std::scoped_lock lock(turns().mutex);
  const std::span<Turn> all = turns().of(place);
  if (has_capture_lock || std::ranges::any_of(all, &Turn::captures)) return;
  for (Turn& turn : all) ++turn.waits;
  is_held_ = true;
}

WaitLock::~WaitLock() {
  if (!is_held_) return;
  const std::scoped_lock lock(turns().mutex);
  for (Turn& turn : turns().of(place_)) --turn.waits;
  turns().changed.notify_all();
}

}  // namespace wick::gpu
