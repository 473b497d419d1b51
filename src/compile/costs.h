#pragma once

// Estimates of the host's time, in nanoseconds. They come from sizes and not from a clock, so that a program compiles
// the same graphs in every run.

namespace wick::compiler::costs {

// The least that an eager CPU kernel takes to allocate its result and plan its loops, and for each byte that it reads
// or writes. The host takes time to launch a GPU's kernel, but does not wait for it.
inline constexpr double kCpuCall = 150;
inline constexpr double kCpuByte = 1.0 / 16;
inline constexpr double kDeviceLaunch = 4000;

/// The fraction of a kernel's time that is left with packed weights, a chosen algorithm or a recorded launch.
inline constexpr double kTunedFraction = 0.8;

// For each kernel of a trace: what tracing adds to a replay, forward and backward; tracing and running unoptimised;
// compiling; and autotuning.
inline constexpr double kReplaying = 250;
inline constexpr double kBackwardReplaying = 600;
inline constexpr double kTracing = 1'000;
inline constexpr double kCompiling = 10'000;
inline constexpr double kTuning = 2'000'000;

}  // namespace wick::compiler::costs
