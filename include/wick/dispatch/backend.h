#pragma once

#include <wick/core/array_ref.h>
#include <wick/core/device.h>

#include <memory>

namespace wick {

class IValue;
class Operator;
class Tensor;

/// Another name for `IValue`.
using Value = IValue;

/// Allocates a device type's memory, and copies to and from it. Kernels are registered separately, on each `Op`. Any
/// thread may call its methods.
class WICK_API Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend();

  /// The device type's name, as in "fpga:0".
  virtual std::string name() const = 0;
  /// What the trace calls this backend's kernels.
  virtual std::string kernel_set() const { return name(); }

  virtual int device_count() const { return 1; }
  /// The device that this thread uses when a program gives no index.
  virtual DeviceIndex current_device() const { return 0; }

  /// Returns `nbytes` (never 0) aligned for any dtype, or throws.
  virtual void* allocate(size_t nbytes, DeviceIndex device) = 0;
  virtual void release(void* data, size_t nbytes, DeviceIndex device) noexcept = 0;

  /// Copies bytes to, from or between this backend's devices, in order with their kernels. Unless `non_blocking`, the
  /// host's side of the copy is complete on return.
  virtual void copy(void* to, Device to_device, const void* from, Device from_device, size_t nbytes,
                    bool non_blocking) = 0;

  /// Finds the device that holds the memory which was passed to `from_blob`. `named` is the device that the caller
  /// gave, and its index may be -1. Throws if no device holds that memory.
  virtual Device locate(const void* /*data*/, Device named) const { return named; }

  /// Waits for all work on the device.
  virtual void synchronize(DeviceIndex /*device*/) {}

  /// Called for any operator that has no kernel on this device. It fills `outputs`, which are already allocated. By
  /// default it throws.
  virtual void fallback(const Operator& op, ArrayRef<Tensor> outputs, ArrayRef<IValue> arguments);
};

/// Gives a device type its backend, which lives until the process ends. Throws if the type has one.
WICK_API void register_backend(DeviceType type, std::unique_ptr<Backend> backend);

/// The backend of a device type, which is loaded on first use. Throws, naming the cause, if there is none.
WICK_API Backend& backend_for(DeviceType type);

}  // namespace wick
