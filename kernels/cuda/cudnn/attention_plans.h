#pragma once

#include <wick/tensor.h>

#include "kernels/cuda/cudnn/attention_problem.h"

// Each thread keeps its plans for each device.

namespace wick::gpu {

/// Those of a problem's tensors that lie in the GPU's memory, by their ids.
using AttentionTensors = std::array<Tensor, AttentionProblem::kScale>;

/// Whether cuDNN has an engine for the problem. The first call builds its plan.
bool has_plan(const AttentionProblem& problem);

/// Whether a plan for just these lengths is worth building. It is if that compiles nothing, or if they are among the
/// first few lengths of their family, which may be all that the model has.
bool deserves_own_plan(const AttentionProblem& problem);

/// Queues a problem that has a plan.
void execute_attention(const AttentionProblem& problem, const AttentionTensors& tensors, double scale);

}  // namespace wick::gpu
