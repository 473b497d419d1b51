#include "src/cuda/accelerator.h"

#include "src/core/check.h"
#include "src/dispatch/cuda_module.h"

namespace wick::detail {

Accelerator::~Accelerator() = default;
DeviceEvent::~DeviceEvent() = default;

Accelerator& cuda_backend() {
  Backend& backend = backend_for(kCUDA);
  auto* accelerator = dynamic_cast<Accelerator*>(&backend);
  require(accelerator != nullptr, R"(kCUDA has the backend "{}", which has no streams; leave kCUDA to Wick's module)",
          backend.name());
  return *accelerator;
}

Accelerator* cuda_backend_if_loaded() { return dynamic_cast<Accelerator*>(registered_cuda_backend()); }

}  // namespace wick::detail
