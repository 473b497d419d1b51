#pragma once

// The version of LibTorch that Wick follows. The build reads it from these lines.
#define TORCH_VERSION_MAJOR 2
#define TORCH_VERSION_MINOR 14
#define TORCH_VERSION_PATCH 1
#define TORCH_VERSION "2.14.1"
