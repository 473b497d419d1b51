#include <wick/cuda.h>

#include <wick/dispatch/backend.h>

#include "src/core/check.h"

namespace wick::cuda {

bool is_available() { return device_count() > 0; }

size_t device_count() {
  try {
    return backend_for(kCUDA).device_count();
  } catch (const Error&) {
    return 0;
  }
}

void synchronize(int64_t device_index) {
  in_name_of("cuda::synchronize", [&] {
    Backend& backend = backend_for(kCUDA);
    require(device_index >= -1 && device_index < backend.device_count(),
            "there is no GPU {} among {}; pass a lower index, or -1 for the current one", device_index,
            backend.device_count());
    backend.synchronize(device_index < 0 ? backend.current_device() : static_cast<DeviceIndex>(device_index));
  });
}

}  // namespace wick::cuda
