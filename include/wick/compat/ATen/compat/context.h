#pragma once

#include <wick/cuda.h>
#include <wick/ops/random.h>

// LibTorch's global switches, each of which is one of <wick/cuda.h>, and its questions about devices.

// NOLINTBEGIN(readability-identifier-naming, readability-convert-member-functions-to-static): LibTorch's spellings

namespace wick {

inline bool hasCUDA() { return cuda::is_available(); }
inline bool hasCuDNN() { return cuda::cudnn_is_available(); }
inline bool hasMPS() { return false; }
inline bool hasXPU() { return false; }
inline bool hasHIP() { return false; }
inline bool hasMKL() { return false; }
inline bool hasMKLDNN() { return false; }
inline bool hasOpenMP() { return false; }
inline size_t getNumGPUs() { return cuda::device_count(); }

namespace mps {
inline bool is_available() { return false; }
}  // namespace mps

namespace xpu {
inline bool is_available() { return false; }
}  // namespace xpu

class Context {
 public:
  bool hasCUDA() const { return wick::hasCUDA(); }
  bool hasCuDNN() const { return wick::hasCuDNN(); }
  bool hasMPS() const { return false; }

  bool userEnabledCuDNN() const { return cuda::cudnn_enabled(); }
  void setUserEnabledCuDNN(bool enabled) { cuda::set_cudnn_enabled(enabled); }
  bool benchmarkCuDNN() const { return cuda::cudnn_benchmark(); }
  void setBenchmarkCuDNN(bool benchmark) { cuda::set_cudnn_benchmark(benchmark); }

  /// Only cuDNN has algorithms that are not deterministic, so these are one switch.
  bool deterministicCuDNN() const { return cuda::deterministic(); }
  void setDeterministicCuDNN(bool deterministic) { cuda::set_deterministic(deterministic); }
  bool deterministicAlgorithms() const { return cuda::deterministic(); }
  void setDeterministicAlgorithms(bool deterministic, bool /*warn_only*/ = false) {
    cuda::set_deterministic(deterministic);
  }

  bool allowTF32CuDNN() const { return cuda::cudnn_allow_tf32(); }
  void setAllowTF32CuDNN(bool allow) { cuda::set_cudnn_allow_tf32(allow); }
  bool allowTF32CuBLAS() const { return cuda::allow_tf32(); }
  void setAllowTF32CuBLAS(bool allow) { cuda::set_matmul_allow_tf32(allow); }
  void setFloat32MatmulPrecision(const std::string& precision) {
    WICK_CHECK(precision == "highest" || precision == "high" || precision == "medium",
               "setFloat32MatmulPrecision: the precision is ", precision, "; use highest, high or medium");
    cuda::set_matmul_allow_tf32(precision != "highest");
  }

  /// One generator serves all devices.
  Generator defaultGenerator(Device /*device*/) const { return default_generator(); }
};

inline Context& globalContext() {
  static Context context;
  return context;
}

}  // namespace wick

// NOLINTEND(readability-identifier-naming, readability-convert-member-functions-to-static)
