#pragma once

// Not all of <wick/wick.h>, since many programs have an `evaluate` or a `GradScaler` of their own.

#include <ATen/ATen.h>
#include <torch/compat/jit.h>
#include <wick/compile.h>
#include <wick/core/trace.h>
#include <wick/cpu.h>
#include <wick/cuda.h>
#include <wick/data.h>
#include <wick/fft.h>
#include <wick/io.h>
#include <wick/linalg.h>
#include <wick/nn.h>
#include <wick/optim.h>
#include <wick/pickle.h>
#include <wick/serialize.h>
#include <wick/special.h>
#include <wick/version.h>

#define TORCH_ARG WICK_ARG
#define TORCH_MODULE WICK_MODULE
#define TORCH_MODULE_IMPL WICK_MODULE_IMPL

// `AnyModule` finds the default arguments of `forward` by itself.
#define FORWARD_HAS_DEFAULT_ARGS(...)
