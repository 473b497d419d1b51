#include <wick/core/default_device.h>

#include "src/core/modes.h"

#include <utility>

namespace wick {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local Device default_device = kCPU;

}  // namespace

// A kernel's temporaries do not depend on the program's settings.
Device get_default_device() { return is_active(modes::kInKernel) ? kCPU : default_device; }

DefaultDeviceGuard::DefaultDeviceGuard(Device device) : previous_(std::exchange(default_device, device)) {}
DefaultDeviceGuard::~DefaultDeviceGuard() { default_device = previous_; }

}  // namespace wick
