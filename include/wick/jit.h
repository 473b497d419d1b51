#pragma once

// Models that Python has saved with their code: TorchScript, and the .pt2 files of `torch.export`.

#include <wick/jit/module.h>
#include <wick/jit/optimize.h>
#include <wick/jit/schema.h>
