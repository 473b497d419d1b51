#pragma once

#include <cstdint>

// A thread-local bit mask of the active modes, which the dispatcher reads once in every call.

namespace wick {
namespace modes {

inline constexpr uint32_t kAutograd = 1;
/// The thread may be traced. It starts set, and the first call clears it unless WICK_TRACE asks for a trace.
inline constexpr uint32_t kTrace = 2;
/// The thread is inside the kernel of a call that is being traced.
inline constexpr uint32_t kTracedKernel = 4;
/// The thread's kernels are deferred: see Note [Deferred kernels].
inline constexpr uint32_t kDefer = 8;
/// The thread is running a kernel, or a chunk of one. The dispatcher has already recorded its reads and writes.
inline constexpr uint32_t kInKernel = 16;
/// `autocast` is enabled for some device type, and no operator is in the middle of applying it.
inline constexpr uint32_t kAutocast = 32;
inline constexpr uint32_t kProfile = 64;
/// The thread is inside a call of a compiled function, which may have deferred kernels.
inline constexpr uint32_t kCompiledCall = 128;
inline constexpr uint32_t kInference = 256;

}  // namespace modes

// With this TLS model an access is one load. The default for a shared library would make it a function call.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local uint32_t active_modes =
    modes::kAutograd | modes::kTrace;

inline bool is_active(uint32_t modes) { return (active_modes & modes) != 0; }
inline void set_active(uint32_t modes, bool active) { active_modes = (active_modes & ~modes) | (active ? modes : 0); }

/// Turns some modes on or off for a scope.
class ModeScope {
 public:
  ModeScope(uint32_t modes, bool active) : modes_(modes), outer_(active_modes & modes) { set_active(modes, active); }
  ModeScope(const ModeScope&) = delete;
  ModeScope& operator=(const ModeScope&) = delete;
  ~ModeScope() { active_modes = (active_modes & ~modes_) | outer_; }

 private:
  uint32_t modes_;
  uint32_t outer_;
};

/// Turns the modes off while a kernel runs, so that the operators it calls are neither recorded nor traced.
class KernelScope {
 public:
  KernelScope() { active_modes = modes::kInKernel | (is_active(modes::kTrace) ? modes::kTracedKernel : 0); }
  KernelScope(const KernelScope&) = delete;
  KernelScope& operator=(const KernelScope&) = delete;
  ~KernelScope() { active_modes = outer_; }

 private:
  uint32_t outer_ = active_modes;
};

}  // namespace wick
