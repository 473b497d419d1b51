#include <wick/cpu.h>
#include <wick/dispatch/backend.h>

#include "src/core/check.h"
#include "src/core/host_allocator.h"
#include "src/dispatch/builtins.h"

#include <hwy/targets.h>

#include <cstdlib>
#include <cstring>

namespace wick::cpu {

// Those that the build compiled are defined by kernels/cpu/simd/kernels.cpp.
// clang-format off
namespace avx512 { void register_kernels(); }
namespace avx2 { void register_kernels(); }
namespace neon { void register_kernels(); }
namespace portable { void register_kernels(); }
// clang-format on

namespace {

struct Target {
  const char* name;
  /// The bits of `hwy::SupportedTargets()` that it needs.
  int64_t needs;
  RegisterKernels register_kernels;
};

/// The best first.
constexpr std::array kTargets{
#ifdef WICK_HAS_AVX512
    Target{"avx512", HWY_AVX3, avx512::register_kernels},
#endif
#ifdef WICK_HAS_AVX2
    Target{"avx2", HWY_AVX2, avx2::register_kernels},
#endif
#ifdef WICK_HAS_NEON
    Target{"neon", HWY_NEON, neon::register_kernels},
#endif
#ifdef WICK_HAS_PORTABLE
    Target{"portable", 0, portable::register_kernels},
#endif
};

const Target& pick_target() {
  const char* setting = std::getenv("WICK_CPU_TARGET");
  const std::string_view wanted = setting == nullptr ? "" : setting;
  const int64_t supported = hwy::SupportedTargets();
  std::string usable;
  for (const Target& target : kTargets) {
    if ((supported & target.needs) != target.needs) continue;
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

RegisterKernels choose_kernels() { return chosen_target().register_kernels; }

void register_backend() { wick::register_backend(kCPU, std::make_unique<CpuBackend>()); }

}  // namespace wick::cpu
