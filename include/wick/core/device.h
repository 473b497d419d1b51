#pragma once

#include <wick/core/export.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>

namespace wick {

/// A kind of device. The `PrivateUse` ones are free for backends outside the library. A tensor on `Meta` has sizes and
/// a dtype, but no elements. The types after that one can be named and compared, but hold no tensors.
enum class DeviceType : int8_t { CPU, CUDA, PrivateUse1, PrivateUse2, Meta, MPS, XPU, HIP, XLA, HPU, Vulkan, Metal };
using DeviceIndex = int8_t;

namespace detail {

/// The number of types that can have a backend.
inline constexpr size_t kDeviceTypeCount = static_cast<size_t>(DeviceType::Meta) + 1;

}  // namespace detail

inline constexpr DeviceType kCPU = DeviceType::CPU;
inline constexpr DeviceType kCUDA = DeviceType::CUDA;
inline constexpr DeviceType kPrivateUse1 = DeviceType::PrivateUse1;
inline constexpr DeviceType kPrivateUse2 = DeviceType::PrivateUse2;
inline constexpr DeviceType kMeta = DeviceType::Meta;
inline constexpr DeviceType kMPS = DeviceType::MPS;
inline constexpr DeviceType kXPU = DeviceType::XPU;
inline constexpr DeviceType kHIP = DeviceType::HIP;
inline constexpr DeviceType kXLA = DeviceType::XLA;
inline constexpr DeviceType kHPU = DeviceType::HPU;
inline constexpr DeviceType kVulkan = DeviceType::Vulkan;
inline constexpr DeviceType kMetal = DeviceType::Metal;

/// Where a tensor lives: a device type and, optionally, which device of that type.
class WICK_API Device {
 public:
  using Type = DeviceType;

  /// An index of -1 means the current device.
  constexpr Device(DeviceType type, DeviceIndex index = -1) : type_(type), index_(index) {}
  /// Parses "cpu", "cuda", "cuda:1", "meta" or the name of a registered backend.
  Device(const std::string& name);
  Device(const char* name) : Device(std::string(name)) {}

  constexpr DeviceType type() const { return type_; }
  constexpr DeviceIndex index() const { return index_; }
  constexpr bool has_index() const { return index_ >= 0; }
  constexpr void set_index(DeviceIndex index) { index_ = index; }
  constexpr bool is_cpu() const { return type_ == kCPU; }
  constexpr bool is_cuda() const { return type_ == kCUDA; }
  constexpr bool is_meta() const { return type_ == kMeta; }
  constexpr bool is_mps() const { return type_ == kMPS; }
  constexpr bool is_xpu() const { return type_ == kXPU; }
  constexpr bool is_hip() const { return type_ == kHIP; }
  constexpr bool is_xla() const { return type_ == kXLA; }
  constexpr bool is_privateuseone() const { return type_ == kPrivateUse1; }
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
