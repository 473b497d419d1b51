#include "src/dispatch/fusion.h"

#include "src/core/check.h"

namespace wick::fusion {
namespace {

constinit std::array<std::atomic<const Fuser*>, detail::kDeviceTypeCount> fusers{};

[[noreturn]] void refuse_packing(const Operator& op) {
  fail(op.name(), "this device offered to pack a weight, and cannot; leave out the pass called packing");
}

}  // namespace

Fuser::~Fuser() = default;

int64_t Fuser::packed_size(const Operator& op, const TensorSpec& /*weight*/, const Method& /*method*/) const {
  refuse_packing(op);
}

void Fuser::pack(const Tensor& /*packed*/, const Operator& op, const Tensor& /*weight*/,
                 const Method& /*method*/) const {
  refuse_packing(op);
}

bool Fuser::needs_host(FunctionRef<void()> work) const {
  work();
  return true;
}

Kernel Fuser::record(Device /*device*/, FunctionRef<void()> /*work*/) const { return {}; }

void register_fuser(DeviceType device, const Fuser& fuser) { fusers[static_cast<size_t>(device)] = &fuser; }

const Fuser* fuser_for(Device device) { return fusers[static_cast<size_t>(device.type())]; }

}  // namespace wick::fusion
