#pragma once

// LibTorch's names for Wick.

#include <ATen/compat/checks.h>
#include <ATen/compat/context.h>
#include <ATen/compat/device_guard.h>
#include <ATen/compat/dispatch.h>
#include <ATen/compat/utilities.h>
#include <ATen/compat/value_types.h>
#include <ATen/ops/tensor.h>
#include <torch/version.h>
#include <wick/autograd.h>
#include <wick/core/irange.h>
#include <wick/core/parallel.h>
#include <wick/core/warning.h>
#include <wick/dlpack.h>
#include <wick/ops.h>
#include <wick/tensor.h>

// Programs written for LibTorch count on getting these through its headers.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <mutex>
#include <numeric>
#include <queue>
#include <set>
#include <thread>
#include <unordered_set>

namespace at {
using namespace wick;
}

namespace c10 {
using namespace wick;

template <class T>
using complex = std::complex<T>;  // NOLINT(readability-identifier-naming): LibTorch's spelling
}  // namespace c10

namespace caffe2 {
using namespace wick;
}

// Programs reopen `torch::nn` and `torch::data`, and also name them after `using namespace torch`. An alias would allow
// only the second, and namespaces of their own only the first.
#define torch wick  // NOLINT(readability-identifier-naming)
