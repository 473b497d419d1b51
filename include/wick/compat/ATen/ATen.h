#pragma once

// LibTorch's names for Wick.

#include <ATen/ops/tensor.h>
#include <wick/autograd.h>
#include <wick/core/irange.h>
#include <wick/core/parallel.h>
#include <wick/core/warning.h>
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

// These are aliases, so a program cannot reopen them.
namespace c10 = wick;     // NOLINT(misc-unused-alias-decls)
namespace caffe2 = wick;  // NOLINT(misc-unused-alias-decls)
namespace torch = wick;   // NOLINT(misc-unused-alias-decls)

#define TORCH_CHECK WICK_CHECK
#define TORCH_INTERNAL_ASSERT WICK_CHECK
#define AT_ASSERT WICK_CHECK
#define AT_ERROR(...) ::wick::detail::throw_failed_check("false", ::wick::str(__VA_ARGS__))
#define TORCH_WARN(...) ::wick::warn(::wick::Warning(::wick::str(__VA_ARGS__)))
#define TORCH_WARN_ONCE(...) ::wick::detail::warn_once(::wick::str(__FILE__, ':', __LINE__), ::wick::str(__VA_ARGS__))
