#include <wick/dispatch/backend.h>
#include <wick/ops/create.h>
#include <wick/ops/unary.h>

#include "src/compile/binding.h"
#include "src/compile/key.h"
#include "src/compile/passes/methods.h"
#include "src/compile/passes/passes.h"
#include "src/core/arithmetic.h"
#include "src/core/check.h"
#include "src/core/modes.h"
#include "src/core/new_tensor.h"

#include <chrono>
#include <cmath>
#include <map>

namespace wick::compiler {
namespace {

/// Allocates scratch memory for each buffer of a trial, so that timing never touches the program's tensors.
class ScratchTensors {
 public:
  explicit ScratchTensors(const Graph& graph) : graph_(graph) {}

  Tensor operator()(ViewId view) const {
    const BufferId id = graph_.buffer_of(view);
    const Buffer& buffer = graph_.buffers[id];
    if (buffer.role == Role::Literal || buffer.role == Role::Meta) return placeholder_tensor(graph_, view);
    Tensor& bytes = memory_[id];
    if (!bytes.defined()) bytes = filled(buffer, graph_.shape(view).dtype);
    return tensor_on(bytes.storage(), graph_.spec(view));
  }

 private:
  static Tensor filled(const Buffer& buffer, ScalarType type) {
    const auto nbytes = static_cast<int64_t>(buffer.nbytes);
    // The values have both signs, because the accuracy check rejects Winograd's algorithm for filters of one sign, and
    // its trial would time another.
    if (type == kFloat) return sin(arange(ceil_div(nbytes, sizeof(float)), dtype(kFloat).device(buffer.device)));
    // In each floating dtype these bytes make an ordinary number, on which no formula takes a slow path.
    return full({nbytes}, 0x3F, dtype(kByte).device(buffer.device));
  }

  const Graph& graph_;
  mutable std::map<BufferId, Tensor> memory_;
};

/// The shortest time of a few runs. It stops early for a method that is much slower than `best`.
double seconds_of(const fusion::Kernel& kernel, Device device, double best) {
  constexpr int kMostRuns = 50;
  constexpr int kFewestRuns = 3;
  constexpr double kEnough = 2e-3;
  double least = INFINITY;
  double total = 0;
  for (int run = 0; run < kMostRuns && (run < kFewestRuns || total < kEnough); ++run) {
    const auto start = std::chrono::steady_clock::now();
    kernel();
    backend_for(device.type()).synchronize(device.index());
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    least = std::min(least, seconds);
    total += seconds;
    if (run > 0 && least > 1.5 * best) break;
  }
  return least;
}

/// The position of the fastest method. The trials add packed weights to the graph, so they use a copy of it.
size_t quickest(const Graph& graph, const Node& node, const std::vector<fusion::Method>& methods) {
  // A method replaces the default only if it takes less than this fraction of its time. A smaller difference is noise.
  constexpr double kClearLead = 0.95;
  const KernelScope scope;
  Graph scratch;
  scratch.buffers = graph.buffers;
  scratch.shapes = graph.shapes;
  scratch.views = graph.views;
  scratch.calls = graph.calls;
  const ScratchTensors tensors(scratch);
  size_t winner = 0;
  double best = INFINITY;
  for (size_t i = 0; i < methods.size(); ++i) {
    Node trial = node;
    if (const optional<Node> packing = apply_method(scratch, trial, methods[i])) bind(scratch, *packing, tensors)();
    const double seconds = seconds_of(bind(scratch, trial, tensors), node.device, best);
    if (seconds >= (winner == 0 ? kClearLead : 1) * best) continue;
    best = seconds;
    winner = i;
  }
  return winner;
}

Key problem_of(const Graph& graph, const Node& node, size_t method_count) {
  Key key;
  key << node.op << node.device << node.program << method_count;
  if (node.op != nullptr) key << graph.arguments_of(node);
  Node::for_each_view(node, [&](ViewId view) { key << graph.spec(view); });
  return key;
}

}  // namespace

size_t autotune(Graph& graph, ConstantBudget& budget) {
  const Uses uses(graph);
  std::map<Key, size_t> winners;
  std::vector<Node> packings;
  size_t count = 0;
  for (Node& node : graph.nodes) {
    const std::vector<fusion::Method> methods = methods_for(graph, uses, node);
    if (methods.size() < 2) continue;
    const auto [known, is_new] = winners.emplace(problem_of(graph, node, methods.size()), 0);
    if (is_new) known->second = quickest(graph, node, methods);
    fusion::Method winner = methods[known->second];
    if (!can_afford(graph, uses, node, winner, budget)) continue;
    winner.name += fmt::format(", best of {}", methods.size());
    if (optional<Node> packing = apply_method(graph, node, winner)) packings.push_back(std::move(*packing));
    ++count;
  }
  std::ranges::move(packings, std::back_inserter(graph.nodes));
  return count;
}

}  // namespace wick::compiler
