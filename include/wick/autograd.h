#pragma once

#include <wick/autograd/anomaly.h>
#include <wick/autograd/backward.h>
#include <wick/autograd/function.h>
#include <wick/autograd/gradcheck.h>
#include <wick/autograd/node.h>
#include <wick/core/grad_mode.h>

namespace wick::autograd {

using wick::AutoGradMode;  // NOLINT(misc-unused-using-decls)
using wick::GradMode;      // NOLINT(misc-unused-using-decls)

}  // namespace wick::autograd
