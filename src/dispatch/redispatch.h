#pragma once

#include <wick/dispatch/operator.h>

namespace wick::detail {

/// Runs the last stages of a boxed call, skipping the modes that `Operator::call` would pass through.
struct Redispatch {
  /// Runs the rule, allocates the outputs and runs the kernel. The innermost mode calls this.
  static void execute(const Call& call, ArrayRef<IValue> arguments);

  /// Runs only the kernel, as `compile` does in a replay. The rule must have accepted outputs and arguments like these.
  /// `is_complex` says whether any of those tensors is.
  static void launch(const Operator& op, DeviceType device, const Tensor* outputs, ArrayRef<IValue> arguments,
                     bool is_complex = false);
};

}  // namespace wick::detail
