#pragma once

#include "kernels/cuda/cudnn/convolution_problem.h"

namespace wick::gpu {

/// Queues the solution of a problem, whose tensors lie at `data`, and says whether cuDNN had an engine for it.
/// The plan is kept for the thread's next equal problem.
bool try_to_solve(const ConvolutionProblem& problem, const std::array<void*, 3>& data);

}  // namespace wick::gpu
