#pragma once

#include <wick/core/tensor_options.h>

namespace wick {

/// What `Tensor::type` gives: a kind of device and a dtype.
class WICK_API DeprecatedTypeProperties {
 public:
  DeprecatedTypeProperties(DeviceType device, ScalarType dtype) : device_(device), dtype_(dtype) {}

  DeviceType device_type() const { return device_; }
  ScalarType scalarType() const { return dtype_; }
  TypeMeta typeMeta() const { return dtype_; }
  bool is_cuda() const { return device_ == kCUDA; }
  static bool is_sparse() { return false; }
  DeprecatedTypeProperties toScalarType(ScalarType dtype) const { return {device_, dtype}; }
  TensorOptions options(DeviceIndex index = -1) const { return TensorOptions(device_, index).dtype(dtype_); }
  operator TensorOptions() const { return options(); }
  /// Such as "CPUFloatType".
  std::string toString() const;

  friend bool operator==(DeprecatedTypeProperties a, DeprecatedTypeProperties b) = default;

 private:
  DeviceType device_;
  ScalarType dtype_;
};

WICK_API std::ostream& operator<<(std::ostream& out, DeprecatedTypeProperties type);

}  // namespace wick
