#pragma once

/// Marks a name that the shared library exports.
#define WICK_API __attribute__((visibility("default")))

/// Marks a function that both the host and a GPU may call.
#ifdef __CUDACC__
#define WICK_HOST_DEVICE __host__ __device__
#else
#define WICK_HOST_DEVICE
#endif
