#pragma once

#include <wick/tensor.h>

#include "kernels/cuda/cudnn/attention_problem.h"

// Each thread keeps its plans for each device.

namespace wick::gpu {

/// Those of a problem's tensors that lie in the GPU's memory, by their ids.
using AttentionTensors = std::array<Tensor, AttentionProblem::kScale>;

/// Whether cuDNN has an engine for the problem. The first call builds its plan.
bool has_plan(const AttentionProblem& problem);

/// Whether one compiled kernel can serve the plans of the problem's whole family.
bool shares_kernels(const AttentionProblem& problem);

/// Whether the problem's batch size and lengths are among the first few that this was asked about in its family. Those
/// may be all that the model has.
bool has_early_sizes(const AttentionProblem& problem);

/// Queues a problem that has a plan.
void execute_attention(const AttentionProblem& problem, const AttentionTensors& tensors, double scale);

}  // namespace wick::gpu
