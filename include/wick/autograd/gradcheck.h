#pragma once

#include <wick/tensor.h>

namespace wick::autograd {

struct GradcheckOptions {
  /// The step of the central differences.
  double eps = 1e-6;
  /// A derivative may be off by atol + rtol * |numerical derivative|.
  double atol = 1e-5;
  double rtol = 1e-3;
  /// Whether a mismatch throws an error that locates it, or returns false.
  bool raise_exception = true;
};

using CheckedFunction = std::function<Tensor(const std::vector<Tensor>&)>;

/// Compares the whole Jacobian of `function`, for each float64 input that requires grad, with finite differences.
/// The inputs are left unchanged.
WICK_API bool gradcheck(const CheckedFunction& function, const std::vector<Tensor>& inputs,
                        const GradcheckOptions& options = {});

/// The same for second derivatives.
WICK_API bool gradgradcheck(const CheckedFunction& function, const std::vector<Tensor>& inputs,
                            const GradcheckOptions& options = {});

}  // namespace wick::autograd

namespace wick {

using autograd::gradcheck;
using autograd::GradcheckOptions;
using autograd::gradgradcheck;

}  // namespace wick
