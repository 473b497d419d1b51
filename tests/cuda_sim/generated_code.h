#pragma once

// The compiler includes this ahead of a source that was generated for NVRTC, and so builds it for the host. Like NVRTC
// it then has no standard library, and finds the mathematical functions built in.

#define __device__
#define __global__
#define __grid_constant__
#define __forceinline__ inline
#define memcpy __builtin_memcpy

// clang-format off
#define WICK_BUILT_IN(name)                                                        \
  template <class... Others> float name(float x, Others... others) { return __builtin_##name##f(x, others...); } \
  template <class... Others> double name(double x, Others... others) { return __builtin_##name(x, others...); }
WICK_BUILT_IN(acos) WICK_BUILT_IN(asin) WICK_BUILT_IN(atan) WICK_BUILT_IN(atan2) WICK_BUILT_IN(ceil)
WICK_BUILT_IN(copysign) WICK_BUILT_IN(cos) WICK_BUILT_IN(cosh) WICK_BUILT_IN(erf) WICK_BUILT_IN(exp) WICK_BUILT_IN(exp2)
WICK_BUILT_IN(expm1) WICK_BUILT_IN(fabs) WICK_BUILT_IN(floor) WICK_BUILT_IN(fma) WICK_BUILT_IN(fmod) WICK_BUILT_IN(log)
WICK_BUILT_IN(log10) WICK_BUILT_IN(log1p) WICK_BUILT_IN(log2) WICK_BUILT_IN(nearbyint) WICK_BUILT_IN(pow)
WICK_BUILT_IN(sin) WICK_BUILT_IN(sinh) WICK_BUILT_IN(sqrt) WICK_BUILT_IN(tan) WICK_BUILT_IN(tanh) WICK_BUILT_IN(trunc)
template <class T> T abs(T x) { return fabs(x); }
// clang-format on

struct Triple {
  unsigned x, y, z;
};

/// `wick::sim::Coordinates`.
struct Coordinates {
  Triple thread, block, block_size, grid_size;
};

static const Coordinates* running;
#define threadIdx running->thread
#define blockIdx running->block
#define blockDim running->block_size
#define gridDim running->grid_size

template <class Arguments>
Arguments arguments_of(void (*kernel)(Arguments));

/// Follows the source.
#define WICK_EXPORT_KERNEL(kernel)                                                    \
  extern "C" const unsigned long argument_bytes = sizeof(arguments_of(kernel));       \
  extern "C" void run_thread(const Coordinates* coordinates, const void* arguments) { \
    running = coordinates;                                                            \
    kernel(*static_cast<const decltype(arguments_of(kernel))*>(arguments));           \
  }
