#include "src/compile/checking.h"

#include <wick/ops.h>

#include "src/core/check.h"

#include <algorithm>

namespace wick::compiler {
namespace {

/// The tolerance, as a fraction of the largest element. It depends on the narrowest dtype in the graph. The errors from
/// folding and from other orders of summation stay well below it.
double tolerance_of(const Graph& graph) {
  double tolerance = 1e-9;
  for (const Shape& shape : graph.shapes) {
    if (shape.spec.dtype == kFloat || shape.spec.dtype == kComplexFloat) tolerance = std::max(tolerance, 1e-3);
    if (isReducedFloatingType(shape.spec.dtype)) tolerance = 3e-2;
  }
  for (const Node& node : graph.nodes) {
    for (const auto& instruction : node.program.instructions) {
      if (isReducedFloatingType(instruction.dtype)) tolerance = 3e-2;
    }
  }
  return tolerance;
}

double largest_in(const Tensor& tensor) {
  if (tensor.is_complex()) return largest_in(view_as_real(tensor));
  return tensor.numel() == 0 ? 0 : tensor.to(kCPU, kDouble).nan_to_num(0, 0, 0).abs().max().item<double>();
}

void compare(const Tensor& replayed, const Tensor& eager, const std::string& what, double tolerance,
             double least_scale) {
  if (eager.is_complex() && replayed.is_complex())
    return compare(view_as_real(replayed), view_as_real(eager), what, tolerance, least_scale);
  const Tensor got = replayed.to(kCPU, kDouble);
  const Tensor expected = eager.to(kCPU, kDouble);
  const double scale = largest_in(expected);
  const double allowed = eager.is_floating_point() ? tolerance * std::max(scale, least_scale) : 0;
  if (allclose(got, expected, 0, allowed, /*equal_nan=*/true)) return;
  fail("compile",
       "{}, {}, differs between the optimised graph and eager mode, by up to {:.3g} where it reaches {:.3g}; find the "
       "cause with the options passes and backend",
       what, str(IValue(eager)), (got - expected).abs().max().item<double>(), scale);
}

}  // namespace

std::vector<BufferId> run_and_check(Frame& frame, Trace& trace) {
  const std::vector<Tensor> eager = trace.effects_on(trace.run_on_copies());
  const std::vector<Tensor> replayed = trace.effects_on(trace.storages());
  std::vector<BufferId> changed = frame.run(trace);

  const KernelScope scope;
  // A gradient whose terms cancel, such as that of a bias before a batch norm, is only rounding error. So each
  // gradient's tolerance is also scaled by the largest gradient.
  double least_scale = 0;
  if (frame.graph().is_backward) {
    for (const Tensor& gradient : eager) least_scale = std::max(least_scale, largest_in(gradient) / 10);
  }
  const double tolerance = tolerance_of(frame.graph());
  for (size_t i = 0; i < eager.size(); ++i) {
    compare(replayed[i], eager[i], str(frame.graph().is_backward ? "gradient " : "result ", i), tolerance, least_scale);
  }
  return changed;
}

}  // namespace wick::compiler
