#include "src/autocast/state.h"

#include <wick/autocast.h>

#include "src/autocast/weight_cache.h"
#include "src/core/check.h"

namespace wick::autocast {
namespace {

constinit thread_local State current;
/// The dtype that each device type gets when autocast is next enabled for it.
constinit thread_local State preferred{kBFloat16, kHalf};

void enter(State next) {
  current = next;
  set_active(modes::kAutocast, next != State{});
}

State with(State state, DeviceType device, optional<ScalarType> dtype) {
  check(device == kCPU || device == kCUDA, "autocast", "it has no policy for {}; pass kCPU or kCUDA", Device(device));
  (device == kCPU ? state.cpu : state.gpu) = dtype;
  return state;
}

}  // namespace

State state() { return is_on() ? current : State{}; }

Override::Override(State inner) : outer_(state()) { enter(inner); }
Override::~Override() { enter(outer_); }

class Scope::Impl {
 public:
  Impl() = default;
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() { preferred = outer_preferred_; }

 private:
  Override restores_{state()};
  State outer_preferred_ = preferred;
  WeightCache cache_;
};

Scope::Scope(Device device, optional<ScalarType> dtype, bool enabled) : impl_(std::make_unique<Impl>()) {
  if (dtype) set_autocast_dtype(device.type(), *dtype);
  set_autocast_enabled(device.type(), enabled);
}

Scope::~Scope() = default;

bool is_autocast_enabled(DeviceType device) { return state().on(device).has_value(); }

void set_autocast_enabled(DeviceType device, bool enabled) {
  enter(with(state(), device, enabled ? preferred.on(device) : nullopt));
}

ScalarType get_autocast_dtype(DeviceType device) { return preferred.on(device).value_or(kHalf); }

void set_autocast_dtype(DeviceType device, ScalarType dtype) {
  check(isReducedFloatingType(dtype), "autocast", "it cannot compute in {}; pass kBFloat16 or kHalf", dtype);
  preferred = with(preferred, device, dtype);
  set_autocast_enabled(device, is_autocast_enabled(device));
}

void clear_cache() {
  if (WeightCache* cache = WeightCache::outermost()) cache->clear();
}

}  // namespace wick::autocast
