#include "kernels/cpu/extensions.h"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

#include <cstdlib>
#include <string_view>

namespace wick::cpu {
namespace {

constexpr unsigned flag_if(bool present, Extension extension) {
  return present ? 1U << static_cast<int>(extension) : 0;
}

unsigned detect_extensions() {
#if defined(__x86_64__)
  // Not every compiler's `__builtin_cpu_supports` knows these.
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
  const unsigned vnni = flag_if((ecx & bit_AVX512VNNI) != 0, Extension::Avx512Vnni);
  if (eax == 0) return vnni;
  __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx);
  // AMD's instruction does twice the work of a float32 one in the same time. Intel's has not been measured.
  __builtin_cpu_init();
  return vnni | flag_if((eax & bit_AVX512BF16) != 0 && __builtin_cpu_is("amd"), Extension::Avx512Bf16) |
         flag_if((eax & bit_AVXVNNI) != 0, Extension::AvxVnni);
#elif defined(__aarch64__) && defined(__linux__)
  return flag_if((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0, Extension::NeonDot);
#else
  return 0;
#endif
}

}  // namespace

bool may_use(Extension extension) {
  static const unsigned usable = [] {
    const char* const setting = std::getenv("WICK_CPU_EXTENSIONS");
    return setting != nullptr && std::string_view(setting) == "0" ? 0 : detect_extensions();
  }();
  return (usable & flag_if(true, extension)) != 0;
}

}  // namespace wick::cpu
