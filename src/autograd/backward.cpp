#include <wick/autograd/backward.h>

#include <wick/core/grad_mode.h>
#include <wick/ops/create.h>

#include "src/autograd/accumulator.h"
#include "src/autograd/engine.h"
#include "src/autograd/history.h"
#include "src/core/check.h"

#include <algorithm>

namespace wick::autograd {
namespace {

std::vector<Edge> edges_of(const variable_list& tensors, std::string_view op, std::string_view role) {
  std::vector<Edge> edges;
  for (const Tensor& tensor : tensors) {
    edges.push_back(edge_of(tensor));
    check(edges.back().node != nullptr, op,
          "{} {} does not require grad; call requires_grad_() on the leaves, and compute it outside any NoGradGuard",
          role, edges.size() - 1);
  }
  return edges;
}

Tensor first_gradient(const Tensor& output, const Tensor& given, std::string_view op) {
  if (!given.defined()) {
    check(output.numel() == 1, op,
          "the output has sizes {}, not one element; sum it, or pass a gradient of those sizes", output.sizes());
    check(!output.is_complex(), op, "the output is {}; differentiate a real number, or pass a gradient",
          output.scalar_type());
    return ones_like(output);
  }
  if (output.dim() == 0 && given.numel() == 1) return given.reshape({}).to(output);
  check(given.sizes() == output.sizes(), op, "the gradient has sizes {} and the output {}; make them equal",
        given.sizes(), output.sizes());
  return given.to(output);
}

variable_list differentiate(std::string_view op, const variable_list& outputs, const variable_list& gradients,
                            const variable_list& inputs, bool retain_graph,
                            const GradientNotifier* notifier = nullptr) {
  check(gradients.empty() || gradients.size() == outputs.size(), op,
        "there are {} outputs and {} gradients; pass one for each, or none", outputs.size(), gradients.size());
  std::vector<Root> roots;
  for (Edge& edge : edges_of(outputs, op, "output")) {
    const size_t i = roots.size();
    roots.push_back({std::move(edge), first_gradient(outputs[i], gradients.empty() ? Tensor() : gradients[i], op)});
  }
  return run_backward(std::move(roots), edges_of(inputs, op, "input"), retain_graph, notifier);
}

void accumulate(Accumulator& accumulator, Tensor& gradient) {
  const auto add = [&] { accumulator.add(std::move(gradient)); };
  const std::shared_ptr<NodeHook> hook = accumulator.hook;
  hook&& gradient.defined() ? (*hook)({&gradient, 1}, {}, add) : add();
}

}  // namespace

void backward(const variable_list& tensors, const variable_list& grad_tensors, optional<bool> retain_graph,
              bool create_graph, const variable_list& inputs) {
  const AutoGradMode mode(create_graph);
  GradientNotifier notifier;
  const bool notifies_each_leaf = notifier.has_listeners() && inputs.empty();
  variable_list gradients =
      differentiate("backward", tensors, grad_tensors, inputs, retain_graph.value_or(create_graph),
                    notifies_each_leaf ? &notifier : nullptr);
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (history_of(inputs[i]).retains_grad) continue;  // The pass itself has filled its grad.
    const auto repeats = [&](const Tensor& earlier) { return earlier.is_same(inputs[i]); };
    if (std::ranges::none_of(std::span(inputs).first(i), repeats)) accumulate(accumulator_of(inputs[i]), gradients[i]);
  }
  if (notifier.has_listeners() && !inputs.empty()) {
    std::vector<GradientListener::Leaf> leaves(inputs.size());
    std::ranges::transform(inputs, leaves.begin(), GradientListener::leaf_of);
    notifier.begin(leaves);
    for (const GradientListener::Leaf leaf : leaves) notifier.receive(leaf);
  }
  notifier.end();
}

variable_list grad(const variable_list& outputs, const variable_list& inputs, const variable_list& grad_outputs,
                   optional<bool> retain_graph, bool create_graph, bool allow_unused) {
  check(!inputs.empty(), "grad", "there are no inputs; name the tensors whose gradients you want");
  const AutoGradMode mode(create_graph);
  variable_list gradients = differentiate("grad", outputs, grad_outputs, inputs, retain_graph.value_or(create_graph));
  for (size_t i = 0; i < inputs.size(); ++i) {
    check(allow_unused || gradients[i].defined(), "grad",
          "the outputs do not depend on input {}; leave it out, or pass allow_unused=true", i);
  }
  return gradients;
}

}  // namespace wick::autograd
