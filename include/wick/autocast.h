#pragma once

#include <wick/core/tensor_options.h>

#include <memory>

// Mixed precision: while it is enabled, this thread's products and convolutions run in 16 bits, and the operators that
// need range run in float32. docs/precision.md lists them. The device type is `kCPU` or `kCUDA`.

namespace wick::autocast {

/// Enables autocast for a scope, or disables it within another.
class WICK_API Scope {
 public:
  /// `dtype` is `kBFloat16` or `kHalf`. The default is `get_autocast_dtype`.
  explicit Scope(Device device, optional<ScalarType> dtype = nullopt, bool enabled = true);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

WICK_API bool is_autocast_enabled(DeviceType device);
WICK_API void set_autocast_enabled(DeviceType device, bool enabled);

/// At first it is bfloat16 for the CPU and float16 for CUDA.
WICK_API ScalarType get_autocast_dtype(DeviceType device);
WICK_API void set_autocast_dtype(DeviceType device, ScalarType dtype);

/// Frees the 16-bit copies of weights, which are otherwise cached until the weight changes or the outermost `Scope`
/// ends.
WICK_API void clear_cache();

}  // namespace wick::autocast
