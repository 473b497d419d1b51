# Resolves WICK_CPU_TARGETS, the instruction sets that CPU kernels are compiled for: see Note [SIMD targets].

set(wick_highway_target_avx512 HWY_AVX3)
set(wick_highway_target_avx2 HWY_AVX2)
set(wick_highway_target_neon HWY_NEON)
set(wick_highway_target_portable HWY_BASELINE_SCALAR)

# Best first.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(wick_known_cpu_targets avx512 avx2 portable)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(wick_known_cpu_targets neon portable)
else()
  set(wick_known_cpu_targets portable)
endif()
set(WICK_CPU_TARGETS "${wick_known_cpu_targets}" CACHE STRING "The instruction sets to compile CPU kernels for")

# Sets `result` to the best target that this machine can run.
function(wick_host_cpu_target result)
  include(CheckCXXSourceRuns)
  # Each of these x86 features implies the others that its target uses.
  set(feature_avx512 avx512bw)
  set(feature_avx2 avx2)
  foreach(simd IN LISTS wick_known_cpu_targets)
    if(DEFINED feature_${simd})
      check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"${feature_${simd}}\"); }" WICK_HOST_${simd})
      if(NOT WICK_HOST_${simd})
        continue()
      endif()
    endif()
    set(${result} ${simd} PARENT_SCOPE)
    return()
  endforeach()
endfunction()

if("host" IN_LIST WICK_CPU_TARGETS)
  wick_host_cpu_target(wick_host)
  list(TRANSFORM WICK_CPU_TARGETS REPLACE "^host$" ${wick_host})
endif()
list(REMOVE_DUPLICATES WICK_CPU_TARGETS)

set(wick_unknown_cpu_targets ${WICK_CPU_TARGETS})
list(REMOVE_ITEM wick_unknown_cpu_targets ${wick_known_cpu_targets})
if(wick_unknown_cpu_targets OR NOT WICK_CPU_TARGETS)
  message(FATAL_ERROR "WICK_CPU_TARGETS is '${WICK_CPU_TARGETS}'. "
                      "For this processor, list one or more of 'host;${wick_known_cpu_targets}'.")
endif()
