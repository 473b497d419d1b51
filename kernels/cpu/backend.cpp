#include <wick/cpu.h>
#include <wick/dispatch/backend.h>

#include "src/core/check.h"
#include "src/core/deferral.h"
#include "src/core/host_allocator.h"
#include "src/dispatch/builtins.h"

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace wick::cpu {

/// Registers the kernels that are compiled only once, since they gain nothing from a choice of instruction set.
void register_kernels();

// kernels/cpu/simd/register.cpp defines one of these for each instruction set that the build has.
// clang-format off
namespace avx512 { void register_kernels(); }
namespace avx2 { void register_kernels(); }
namespace neon { void register_kernels(); }
namespace portable { void register_kernels(); }
// clang-format on

namespace {

// Highway can detect these features too, but its library spends milliseconds calibrating a timer when it is loaded.
#ifdef __x86_64__
[[maybe_unused]] bool has_avx2() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}

[[maybe_unused]] bool has_avx512() {
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
         __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
}
#endif

[[maybe_unused]] bool always() { return true; }

struct Target {
  const char* name;
  bool (*is_supported)();
  RegisterKernels register_kernels;
};

/// The best first.
constexpr std::array kTargets{
#ifdef WICK_HAS_AVX512
    Target{"avx512", has_avx512, avx512::register_kernels},
#endif
#ifdef WICK_HAS_AVX2
    Target{"avx2", has_avx2, avx2::register_kernels},
#endif
#ifdef WICK_HAS_NEON
    Target{"neon", always, neon::register_kernels},
#endif
#ifdef WICK_HAS_PORTABLE
    Target{"portable", always, portable::register_kernels},
#endif
};

const Target& pick_target() {
  const char* setting = std::getenv("WICK_CPU_TARGET");
  const std::string_view wanted = setting == nullptr ? "" : setting;
  std::string usable;
  for (const Target& target : kTargets) {
    if (!target.is_supported()) continue;
    if (wanted.empty() || wanted == target.name) return target;
    usable += fmt::format("{}{}", usable.empty() ? "" : ", ", target.name);
  }
  require(!usable.empty(),
          "this processor runs none of the built kernels; add portable to WICK_CPU_TARGETS and rebuild");
  reject(R"(WICK_CPU_TARGET is "{}", which this processor or this build lacks; unset it, or use one of: {})", wanted,
         usable);
}

const Target& chosen_target() {
  static const Target& chosen = pick_target();
  return chosen;
}

std::atomic<bool> winograd_is_allowed{true};

class CpuBackend final : public Backend {
 public:
  std::string name() const override { return "cpu"; }
  std::string kernel_set() const override { return target(); }

  void* allocate(size_t nbytes, DeviceIndex /*device*/) override { return allocate_host_block(nbytes); }
  void release(void* data, size_t nbytes, DeviceIndex /*device*/) noexcept override {
    release_host_block(data, nbytes);
  }

  void copy(void* to, Device /*to_device*/, const void* from, Device /*from_device*/, size_t nbytes,
            bool /*non_blocking*/) override {
    std::memcpy(to, from, nbytes);
  }
};

}  // namespace

const char* target() { return chosen_target().name; }

bool allow_winograd() { return winograd_is_allowed; }
void set_allow_winograd(bool allow) {
  deferral::flush({deferral::Cause::Kind::ChangesSetting, "set_allow_winograd"});
  winograd_is_allowed = allow;
}

RegisterKernels choose_kernels() { return chosen_target().register_kernels; }

void register_backend() {
  wick::register_backend(kCPU, std::make_unique<CpuBackend>());
  register_kernels();
}

}  // namespace wick::cpu
