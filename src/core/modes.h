#pragma once

#include <cstdint>

// The thread's mode word, which every call reads once.

namespace wick {
namespace mode {

inline constexpr uint32_t kAutograd = 1;
/// The thread may be traced. It starts set, and the first call clears it unless WICK_TRACE asks for a trace.
inline constexpr uint32_t kTrace = 2;
/// The thread is inside the kernel of a call that is being traced.
inline constexpr uint32_t kTracedKernel = 4;

}  // namespace mode

// This model makes an access one load, where the default for a shared library makes it a function call.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local uint32_t active_modes = mode::kAutograd | mode::kTrace;

inline bool is_active(uint32_t modes) { return (active_modes & modes) != 0; }
inline void set_active(uint32_t modes, bool active) { active_modes = (active_modes & ~modes) | (active ? modes : 0); }

/// Turns the modes off while a kernel runs, so that the operators it calls are neither recorded nor traced.
class KernelScope {
 public:
  KernelScope() { active_modes = is_active(mode::kTrace) ? mode::kTracedKernel : 0; }
  KernelScope(const KernelScope&) = delete;
  KernelScope& operator=(const KernelScope&) = delete;
  ~KernelScope() { active_modes = outer_; }

 private:
  uint32_t outer_ = active_modes;
};

}  // namespace wick
