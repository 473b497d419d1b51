#pragma once

// Saved models, in `torch::jit`, with all else.

#include <torch/torch.h>
