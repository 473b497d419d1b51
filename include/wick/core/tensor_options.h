#pragma once

#include <wick/core/device.h>
#include <wick/core/scalar_type.h>

#include <optional>

namespace wick {

using std::make_optional;
using std::nullopt;
using std::optional;

/// The order of a tensor's dimensions in memory. `ChannelsLast` keeps an [N, C, H, W] tensor as N, H, W, C, and
/// `ChannelsLast3d` an [N, C, D, H, W] one as N, D, H, W, C.
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };

/// Every Wick tensor is strided.
enum class Layout : int8_t { Strided };
inline constexpr Layout kStrided = Layout::Strided;

/// What a factory needs besides sizes. Each setter returns a changed copy, so that calls chain.
class TensorOptions {
 public:
  TensorOptions() = default;
  TensorOptions(ScalarType dtype) : dtype_(dtype) {}
  TensorOptions(TypeMeta dtype) : dtype_(dtype.toScalarType()) {}
  TensorOptions(MemoryFormat format) : memory_format_(format) {}
  TensorOptions(Layout /*layout*/) {}
  TensorOptions(DeviceType type, DeviceIndex index) : device_(Device(type, index)) {}
  template <class D>
    requires std::is_convertible_v<const D&, Device>
  TensorOptions(const D& device) : device_(Device(device)) {}

  [[nodiscard]] TensorOptions dtype(optional<ScalarType> dtype) const { return with(&TensorOptions::dtype_, dtype); }
  template <class T>
  [[nodiscard]] TensorOptions dtype() const {
    return dtype(kScalarTypeOf<T>);
  }
  [[nodiscard]] TensorOptions device(optional<Device> device) const { return with(&TensorOptions::device_, device); }
  [[nodiscard]] TensorOptions device(DeviceType type, DeviceIndex index) const { return device(Device(type, index)); }
  [[nodiscard]] TensorOptions layout(Layout /*layout*/) const { return *this; }
  [[nodiscard]] TensorOptions requires_grad(optional<bool> wanted) const {
    return with(&TensorOptions::requires_grad_, wanted);
  }
  [[nodiscard]] TensorOptions pinned_memory(optional<bool> wanted) const {
    return with(&TensorOptions::pinned_memory_, wanted);
  }
  [[nodiscard]] TensorOptions memory_format(optional<MemoryFormat> format) const {
    return with(&TensorOptions::memory_format_, format);
  }

  TypeMeta dtype() const { return dtype_ ? TypeMeta(*dtype_) : get_default_dtype(); }
  Device device() const { return device_.value_or(kCPU); }
  static Layout layout() { return kStrided; }
  bool requires_grad() const { return requires_grad_.value_or(false); }
  bool pinned_memory() const { return pinned_memory_.value_or(false); }

  bool has_dtype() const { return dtype_.has_value(); }
  bool has_device() const { return device_.has_value(); }
  optional<ScalarType> dtype_opt() const { return dtype_; }
  optional<Device> device_opt() const { return device_; }
  optional<MemoryFormat> memory_format_opt() const { return memory_format_; }

  /// These options, overridden by whatever `other` sets.
  [[nodiscard]] TensorOptions merge_in(TensorOptions other) const {
    if (!other.dtype_) other.dtype_ = dtype_;
    if (!other.device_) other.device_ = device_;
    if (!other.requires_grad_) other.requires_grad_ = requires_grad_;
    if (!other.pinned_memory_) other.pinned_memory_ = pinned_memory_;
    if (!other.memory_format_) other.memory_format_ = memory_format_;
    return other;
  }

 private:
  template <class T>
  TensorOptions with(T TensorOptions::* field, T value) const {
    TensorOptions changed = *this;
    changed.*field = value;
    return changed;
  }

  optional<ScalarType> dtype_;
  optional<Device> device_;
  optional<bool> requires_grad_;
  optional<bool> pinned_memory_;
  optional<MemoryFormat> memory_format_;
};

/// Each of these starts a chain of options, as in `dtype(kInt).device(kCUDA)`.
inline TensorOptions dtype(ScalarType dtype) { return dtype; }
template <class T>
TensorOptions dtype() {
  return kScalarTypeOf<T>;
}
inline TensorOptions device(Device device) { return device; }
inline TensorOptions layout(Layout layout) { return layout; }
inline TensorOptions memory_format(MemoryFormat format) { return format; }
inline TensorOptions requires_grad(bool wanted = true) { return TensorOptions().requires_grad(wanted); }

WICK_API std::ostream& operator<<(std::ostream& out, MemoryFormat format);
WICK_API std::ostream& operator<<(std::ostream& out, const TensorOptions& options);

}  // namespace wick
