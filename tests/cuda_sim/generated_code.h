#pragma once

// This is included ahead of a source that was generated for NVRTC, so that the host's compiler can build it. As under
// NVRTC, there is no standard library and the math functions are built in.

#include "kernels/common/math_functions.h"

#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(threads)
#define __forceinline__ inline
#define memcpy __builtin_memcpy

// clang-format off
#define WICK_BUILT_IN(name)                                                        \
  template <class... Others> float name(float x, Others... others) { return __builtin_##name##f(x, others...); } \
  template <class... Others> double name(double x, Others... others) { return __builtin_##name(x, others...); }
WICK_FOR_EACH_MATH_FUNCTION(WICK_BUILT_IN)
#undef WICK_BUILT_IN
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

/// This is appended to the source, and exports its kernel to the simulation.
#define WICK_EXPORT_KERNEL(kernel)                                                    \
  extern "C" const unsigned long argument_bytes = sizeof(arguments_of(kernel));       \
  extern "C" void run_thread(const Coordinates* coordinates, const void* arguments) { \
    running = coordinates;                                                            \
    kernel(*static_cast<const decltype(arguments_of(kernel))*>(arguments));           \
  }
