#include "src/compile/checking.h"

#include <wick/core/grad_mode.h>
#include <wick/ops.h>

#include "src/compile/binding.h"
#include "src/compile/replay.h"
#include "src/compile/stand_ins.h"
#include "src/core/check.h"

#include <algorithm>

namespace wick::compiler {
namespace {

/// As a share of the largest element, for the narrowest dtype in the graph. Folding and other orders of summing stay
/// well below it.
double tolerance_of(const Graph& graph) {
  double tolerance = 1e-9;
  for (const View& view : graph.views) {
    if (view.spec.dtype == kFloat) tolerance = std::max(tolerance, 1e-3);
    if (isReducedFloatingType(view.spec.dtype)) tolerance = 3e-2;
  }
  for (const Node& node : graph.nodes) {
    for (const auto& instruction : node.program.instructions) {
      if (isReducedFloatingType(instruction.dtype)) tolerance = 3e-2;
    }
  }
  return tolerance;
}

double largest_in(const Tensor& tensor) {
  return tensor.numel() == 0 ? 0 : tensor.to(kCPU, kDouble).nan_to_num(0, 0, 0).abs().max().item<double>();
}

void compare(const Tensor& replayed, const Tensor& eager, const std::string& what, double tolerance,
             double least_scale) {
  constexpr std::string_view kRemedy = "pass whatever C++ state it depends on as an argument";
  check(replayed.defined() == eager.defined() &&
            (!eager.defined() || (replayed.sizes() == eager.sizes() && replayed.scalar_type() == eager.scalar_type())),
        "compile", "{} is {} in a replay and {} in eager mode; {}", what, str(Value(replayed)), str(Value(eager)),
        kRemedy);
  if (eager.numel() == 0) return;
  const Tensor got = replayed.to(kCPU, kDouble);
  const Tensor expected = eager.to(kCPU, kDouble);
  const double scale = largest_in(expected);
  const double allowed = eager.is_floating_point() ? tolerance * std::max(scale, least_scale) : 0;
  check(allclose(got, expected, 0, allowed, /*equal_nan=*/true), "compile",
        "{} differs between a replay and eager mode, by up to {:.3g} where it reaches {:.3g}; {}", what,
        (got - expected).abs().max().item<double>(), scale, kRemedy);
}

/// What one way of making the call has given.
struct Outcome {
  std::vector<Tensor> results;
  std::vector<Tensor> gradients{};
  std::vector<Tensor> written{};
};

std::vector<Tensor> copies_of(TensorList tensors) {
  const NoGradGuard no_grad;
  std::vector<Tensor> copies;
  for (const Tensor& tensor : tensors) copies.push_back(tensor.defined() ? tensor.clone() : tensor);
  return copies;
}

/// Each view through which the graph writes to an input or an external.
std::vector<Tensor> written_tensors(const Graph& graph, TensorList inputs) {
  std::vector<Tensor> tensors;
  for (const Node& node : graph.nodes) {
    for (const ViewId view : node.writes()) {
      const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
      if (buffer.role == Role::External) tensors.push_back(outline_of(graph, view).data());
      if (buffer.role != Role::Input) continue;
      TensorSpec spec = graph.spec(view);
      if (!buffer.is_pinned) spec.offset += inputs[buffer.position].storage_offset();
      tensors.push_back(tensor_on(inputs[buffer.position].storage(), spec).data());
    }
  }
  return tensors;
}

std::vector<std::pair<Generator, Tensor>> generator_states(const Graph& graph) {
  std::vector<std::pair<Generator, Tensor>> states{{default_generator(), default_generator().get_state()}};
  for (const std::vector<Value>& arguments : graph.calls) {
    for (const Value& argument : arguments) {
      if (const auto* own = std::get_if<Generator>(&argument.variant())) states.emplace_back(*own, own->get_state());
    }
  }
  return states;
}

Outcome outcome_of(const Entry& entry, TensorList inputs, TensorList written,
                   FunctionRef<std::vector<Tensor>(const std::vector<Tensor>&)> call) {
  const Graph& graph = entry.plan->graph;
  const StandIns stand_ins(inputs);
  Outcome outcome{call(stand_ins.tensors())};
  check(
      outcome.results.size() == graph.results.size(), "compile",
      "the function returned {} tensors, and {} when it was traced; pass the C++ state that decides it as an argument",
      outcome.results.size(), graph.results.size());
  outcome.written = copies_of(written);
  if (graph.has_backward()) {
    const NoGradGuard no_grad;
    const Generator generator(Generator::kDefaultSeed);
    std::vector<Tensor> seeds;
    for (size_t i = 0; i < graph.results.size(); ++i) {
      if (graph.results[i].seed != kNone) seeds.push_back(empty_like(outcome.results[i]).normal_(0, 1, generator));
    }
    outcome.gradients = gradients_of(entry, stand_ins.tensors(), outcome.results, seeds);
  }
  for (Tensor& result : outcome.results) result = stand_ins.original_of(result);
  return outcome;
}

}  // namespace

std::vector<Tensor> replay_and_check(const std::shared_ptr<Entry>& entry, TensorList inputs) {
  const std::vector<Tensor> written = written_tensors(entry->plan->graph, inputs);
  const std::vector<Tensor> before = copies_of(written);
  const auto states = generator_states(entry->plan->graph);

  Outcome replayed = outcome_of(*entry, inputs, written, [&](const auto& tensors) { return replay(entry, tensors); });
  replayed.results = copies_of(replayed.results);
  for (size_t i = 0; i < written.size(); ++i) written[i].copy_(before[i]);
  for (const auto& [generator, state] : states) generator.set_state(state);
  Outcome eager = outcome_of(*entry, inputs, written, [&](const auto& tensors) { return entry->run_eagerly(tensors); });

  const NoGradGuard no_grad;
  const double tolerance = tolerance_of(entry->plan->graph);
  const auto compare_all = [&](std::vector<Tensor> Outcome::* part, std::string_view what, double least_scale) {
    for (size_t i = 0; i < (eager.*part).size(); ++i)
      compare((replayed.*part)[i], (eager.*part)[i], str(what, ' ', i), tolerance, least_scale);
  };
  compare_all(&Outcome::results, "result", 0);
  compare_all(&Outcome::written, "written tensor", 0);
  // A gradient whose terms cancel, such as that of a bias before a batch norm, is only the rounding of larger numbers.
  double largest_gradient = 0;
  for (const Tensor& gradient : eager.gradients) largest_gradient = std::max(largest_gradient, largest_in(gradient));
  compare_all(&Outcome::gradients, "gradient", largest_gradient / 10);
  return std::move(eager.results);
}

}  // namespace wick::compiler
