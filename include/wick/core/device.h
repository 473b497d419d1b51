#pragma once

#include <wick/core/export.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>

namespace wick {

/// A kind of device. The `PrivateUse` ones are free for backends outside the library.
enum class DeviceType : int8_t { CPU, CUDA, PrivateUse1, PrivateUse2 };
using DeviceIndex = int8_t;

namespace detail {

inline constexpr size_t kDeviceTypeCount = 4;

}  // namespace detail

inline constexpr DeviceType kCPU = DeviceType::CPU;
inline constexpr DeviceType kCUDA = DeviceType::CUDA;
inline constexpr DeviceType kPrivateUse1 = DeviceType::PrivateUse1;
inline constexpr DeviceType kPrivateUse2 = DeviceType::PrivateUse2;

/// Where a tensor lives: a device type and, optionally, which device of that type.
class WICK_API Device {
 public:
  using Type = DeviceType;

  /// An index of -1 means the current device.
  constexpr Device(DeviceType type, DeviceIndex index = -1) : type_(type), index_(index) {}
  /// Parses "cpu", "cuda", "cuda:1" or the name of a registered backend.
  Device(const std::string& name);
  Device(const char* name) : Device(std::string(name)) {}

  constexpr DeviceType type() const { return type_; }
  constexpr DeviceIndex index() const { return index_; }
  constexpr bool has_index() const { return index_ >= 0; }
  constexpr void set_index(DeviceIndex index) { index_ = index; }
  constexpr bool is_cpu() const { return type_ == kCPU; }
  constexpr bool is_cuda() const { return type_ == kCUDA; }
  std::string str() const;

  friend constexpr bool operator==(Device a, Device b) = default;

 private:
  DeviceType type_;
  DeviceIndex index_;
};

WICK_API std::ostream& operator<<(std::ostream& out, DeviceType type);
WICK_API std::ostream& operator<<(std::ostream& out, Device device);

}  // namespace wick

template <>
struct std::hash<wick::Device> {
  size_t operator()(wick::Device device) const noexcept {
    return (static_cast<size_t>(device.type()) << 8) | static_cast<uint8_t>(device.index());
  }
};
