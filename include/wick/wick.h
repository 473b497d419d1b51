#pragma once

// All of Wick but <wick/extension.h> and <wick/distributed.h>.

#include <wick/autocast.h>
#include <wick/autograd.h>
#include <wick/call.h>
#include <wick/compile.h>
#include <wick/core/irange.h>
#include <wick/core/parallel.h>
#include <wick/core/trace.h>
#include <wick/core/warning.h>
#include <wick/cpu.h>
#include <wick/cuda.h>
#include <wick/data.h>
#include <wick/dlpack.h>
#include <wick/fft.h>
#include <wick/io.h>
#include <wick/jit.h>
#include <wick/linalg.h>
#include <wick/nn.h>
#include <wick/ops.h>
#include <wick/optim.h>
#include <wick/optim/grad_scaler.h>
#include <wick/pickle.h>
#include <wick/profiler.h>
#include <wick/serialize.h>
#include <wick/special.h>
#include <wick/tensor.h>
#include <wick/train.h>
#include <wick/version.h>
