#include <wick/dispatch/backend.h>

#include <wick/dispatch/operator.h>

#include "src/core/check.h"
#include "src/core/device_hooks.h"
#include "src/dispatch/builtins.h"
#include "src/dispatch/copies.h"
#include "src/dispatch/cuda_module.h"
#include "src/dispatch/meta_backend.h"

namespace wick {
namespace {

constinit std::array<std::atomic<Backend*>, detail::kDeviceTypeCount> backends{};

std::atomic<Backend*>& slot_of(DeviceType type) {
  if (type > kMeta && type <= kMetal) fail("Device", "Wick has no backend for {}; use the CPU or CUDA", Device(type));
  check(static_cast<size_t>(type) < detail::kDeviceTypeCount, "Device",
        "there is no device type {}; use one of DeviceType's", static_cast<int>(type));
  return backends[static_cast<size_t>(type)];
}

}  // namespace

Backend::~Backend() = default;

void Backend::fallback(const Operator& op, ArrayRef<Tensor> /*outputs*/, ArrayRef<IValue> /*arguments*/) {
  fail(op.name(), "there is no kernel for {}; register one with set_kernel, or move the tensors with .to()", name());
}

void register_backend(DeviceType type, std::unique_ptr<Backend> backend) {
  check(backend != nullptr, "register_backend", "the backend is null; pass an object");
  load_builtins();
  std::atomic<Backend*>& slot = slot_of(type);
  // The kernel is registered first, since another thread may use the backend as soon as it is in its slot.
  if (slot.load() == nullptr) register_transfer_kernel(type);
  Backend* existing = nullptr;
  if (!slot.compare_exchange_strong(existing, backend.get())) {
    fail("register_backend", R"(that device type already has the backend "{}"; use a free one)", existing->name());
  }
  static_cast<void>(backend.release());  // NOLINT(bugprone-unused-return-value): the slot owns it
}

Backend& backend_for(DeviceType type) {
  if (type == kCPU) load_builtins();
  const std::atomic<Backend*>& slot = slot_of(type);
  if (Backend* backend = slot.load(std::memory_order_acquire)) return *backend;
  if (type == kCUDA) load_cuda_module();
  if (type == kMeta) load_meta_backend();
  require(slot.load() != nullptr, "no backend is registered for {}; call register_backend first", Device(type));
  return *slot.load();
}

Backend* registered_cuda_backend() { return slot_of(kCUDA).load(); }

std::string backend_name(DeviceType type) {
  const Backend* backend = slot_of(type).load(std::memory_order_acquire);
  return backend == nullptr ? "" : backend->name();
}

[[gnu::noinline]] Device resolve_device(Device device) {
  if (device.is_cpu()) return kCPU;
  const Backend& backend = backend_for(device.type());
  if (device.is_meta()) return kMeta;
  if (!device.has_index()) return {device.type(), backend.current_device()};
  require(device.index() < backend.device_count(), "there is no {}, only {} such devices; use a lower index", device,
          backend.device_count());
  return device;
}

[[gnu::noinline]] void* allocate_on_device(size_t nbytes, Device device) {
  return backend_for(device.type()).allocate(nbytes, device.index());
}

[[gnu::noinline]] void release_on_device(void* data, size_t nbytes, Device device) noexcept {
  backends[static_cast<size_t>(device.type())].load(std::memory_order_acquire)->release(data, nbytes, device.index());
}

void copy_on_device(void* to, const void* from, size_t nbytes, Device device) {
  backend_for(device.type()).copy(to, device, from, device, nbytes, /*non_blocking=*/true);
}

}  // namespace wick
