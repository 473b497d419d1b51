#pragma once

#include <ATen/ATen.h>
#include <wick/wick.h>

#define TORCH_ARG WICK_ARG
#define TORCH_MODULE WICK_MODULE
#define TORCH_MODULE_IMPL WICK_MODULE_IMPL
