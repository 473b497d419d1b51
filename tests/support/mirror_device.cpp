#include "tests/support/mirror_device.h"

#include <wick/dispatch/backend.h>
#include <wick/dispatch/operator.h>
#include <wick/ops/create.h>

#include <cstring>

namespace wick::test {
namespace {

/// Added to a host address, this gives one that no 64-bit processor maps.
constexpr ptrdiff_t kShift = ptrdiff_t{1} << 55;

std::atomic<size_t> bytes_in_use{0};

template <class Byte>
Byte* host_address(Byte* address, Device device) {
  return device.is_cpu() ? address : address - kShift;
}

/// A CPU tensor over the same memory.
Tensor reflect(const Tensor& tensor) {
  if (!tensor.defined() || tensor.is_cpu()) return tensor;
  if (tensor.numel() == 0) return empty_strided(tensor.sizes(), tensor.strides(), tensor.scalar_type());
  return from_blob(host_address(static_cast<char*>(tensor.data_ptr()), tensor.device()), tensor.sizes(),
                   tensor.strides(), tensor.scalar_type());
}

IValue reflect(const IValue& argument) {
  if (argument.isDevice()) return Device(kCPU);
  if (argument.isTensor()) return reflect(argument.as<Tensor>());
  if (argument.tensors().empty()) return argument;
  std::vector<Tensor> list;
  for (const Tensor& tensor : argument.tensors()) list.push_back(reflect(tensor));
  return list;
}

class MirrorBackend final : public Backend {
 public:
  std::string name() const override { return "mirror"; }
  int device_count() const override { return 2; }

  void* allocate(size_t nbytes, DeviceIndex /*device*/) override {
    char* block = new char[nbytes];
    // These bytes are NaN in every floating dtype, so a test notices an element that is never written.
    std::memset(block, 0xff, nbytes);
    bytes_in_use += nbytes;
    return block + kShift;
  }

  void release(void* data, size_t nbytes, DeviceIndex /*device*/) noexcept override {
    bytes_in_use -= nbytes;
    delete[] (static_cast<char*>(data) - kShift);
  }

  void copy(void* to, Device to_device, const void* from, Device from_device, size_t nbytes,
            bool /*non_blocking*/) override {
    std::memcpy(host_address(static_cast<char*>(to), to_device),
                host_address(static_cast<const char*>(from), from_device), nbytes);
  }

  void fallback(const Operator& op, ArrayRef<Tensor> outputs, ArrayRef<IValue> arguments) override {
    std::vector<IValue> reflected;
    for (const IValue& argument : arguments) reflected.push_back(reflect(argument));
    const std::vector<Tensor> results = op.call(reflected);
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].defined()) reflect(outputs[i]).copy_(results[i]);
    }
  }
};

}  // namespace

Device mirror_device(DeviceIndex index) {
  [[maybe_unused]] static const bool registered = [] {
    register_backend(kPrivateUse2, std::make_unique<MirrorBackend>());
    return true;
  }();
  return {kPrivateUse2, index};
}

size_t mirror_bytes_in_use() { return bytes_in_use; }

}  // namespace wick::test
