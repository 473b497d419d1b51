#include <wick/dispatch/backend.h>

#include <wick/primitives/copy.h>

#include "src/core/check.h"
#include "src/core/device_hooks.h"
#include "src/dispatch/builtins.h"

namespace wick {
namespace {

constinit std::array<std::atomic<Backend*>, kDeviceTypeCount> backends{};

std::atomic<Backend*>& slot_of(DeviceType type) {
  check(static_cast<size_t>(type) < kDeviceTypeCount, "Device", "there is no device type {}; use one of DeviceType's",
        static_cast<int>(type));
  return backends[static_cast<size_t>(type)];
}

void transfer_kernel(const Tensor& out, const Tensor& source, Device /*device*/, bool non_blocking) {
  const Device driver = source.is_cpu() ? out.device() : source.device();
  backend_for(driver.type())
      .copy(out.data_ptr(), out.device(), source.data_ptr(), source.device(), out.nbytes(), non_blocking);
}

}  // namespace

Backend::~Backend() = default;

void Backend::fallback(const Operator& op, ArrayRef<Tensor> /*outputs*/, ArrayRef<Value> /*arguments*/) {
  fail(op.name(), "there is no kernel for {}; register one with set_kernel, or move the tensors with .to()", name());
}

void register_backend(DeviceType type, std::unique_ptr<Backend> backend) {
  check(backend != nullptr, "register_backend", "the backend is null; pass an object");
  load_builtins();
  Backend* existing = nullptr;
  if (!slot_of(type).compare_exchange_strong(existing, backend.get())) {
    fail("register_backend", R"(that device type already has the backend "{}"; use a free one)", existing->name());
  }
  static_cast<void>(backend.release());  // NOLINT(bugprone-unused-return-value): the slot owns it
  ops::transfer.set_kernel(type, transfer_kernel);
}

Backend& backend_for(DeviceType type) {
  if (type == kCPU) load_builtins();
  Backend* backend = slot_of(type).load(std::memory_order_acquire);
  if (backend != nullptr) return *backend;
  require(type != kCUDA, "CUDA is not available: this build of Wick has no CUDA module; use the CPU");
  reject("no backend is registered for {}; call register_backend first", Device(type));
}

std::string backend_name(DeviceType type) {
  const Backend* backend = slot_of(type).load(std::memory_order_acquire);
  return backend == nullptr ? "" : backend->name();
}

Device resolve_device(Device device) {
  if (device.is_cpu()) return kCPU;
  const Backend& backend = backend_for(device.type());
  if (!device.has_index()) return {device.type(), backend.current_device()};
  require(device.index() < backend.device_count(), "there is no {}, only {} such devices; use a lower index", device,
          backend.device_count());
  return device;
}

void* allocate_on_device(size_t nbytes, Device device) {
  return backend_for(device.type()).allocate(nbytes, device.index());
}

void release_on_device(void* data, size_t nbytes, Device device) noexcept {
  backends[static_cast<size_t>(device.type())].load(std::memory_order_acquire)->release(data, nbytes, device.index());
}

void copy_on_device(void* to, const void* from, size_t nbytes, Device device) {
  backend_for(device.type()).copy(to, device, from, device, nbytes, /*non_blocking=*/true);
}

}  // namespace wick
