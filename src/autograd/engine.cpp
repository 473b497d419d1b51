#include "src/autograd/engine.h"

#include <wick/autograd/anomaly.h>
#include <wick/core/grad_mode.h>

#include "src/autocast/state.h"
#include "src/autograd/accumulator.h"
#include "src/autograd/slice_gradients.h"
#include "src/autograd/stream_order.h"
#include "src/common/cast_batch.h"
#include "src/core/check.h"
#include "src/core/modes.h"
#include "src/profiler/span.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <memory_resource>
#include <unordered_map>

namespace wick::autograd {
namespace {

constinit std::atomic<void (*)()> interrupt_poll = nullptr;

/// Gives each wanted gradient the sizes, dtype and device of its tensor, which undoes any broadcasting, promotion or
/// transfer in the forward pass.
void conform(std::span<PendingGradient> pending, const NodeImpl& sender) {
  const auto for_each_gradient = [&](const auto& visit) {
    for (size_t i = 0; i < pending.size(); ++i) {
      const Edge& edge = sender.edges[i];
      if (pending[i].wanted && pending[i].gradient.defined()) visit(pending[i].gradient, edge.node->ports[edge.port]);
    }
  };
  const auto is_converted = [](const Tensor& gradient, const Port& port) {
    return gradient.scalar_type() == port.spec.dtype && gradient.device() == port.device;
  };
  bool are_all_converted = true;
  for_each_gradient([&](Tensor& gradient, const Port& port) {
    if (gradient.sizes() != port.spec.sizes)
      gradient = in_name_of(sender.name(), [&] { return gradient.sum_to_size(port.spec.sizes); });
    are_all_converted &= is_converted(gradient, port);
  });
  if (are_all_converted) return;

  CastBatch casts;
  for_each_gradient([&](const Tensor& gradient, const Port& port) {
    if (!GradMode::is_enabled() && gradient.device() == port.device) casts.offer(gradient, port.spec.dtype);
  });
  for_each_gradient([&](Tensor& gradient, const Port& port) {
    if (is_converted(gradient, port)) return;
    // Several edges may share one gradient, and want it in different dtypes.
    Tensor cast = casts.result_for(gradient);
    gradient = cast.defined() && is_converted(cast, port) ? std::move(cast) : gradient.to(port.device, port.spec.dtype);
  });
}

bool can_overwrite(const Tensor& gradient) {
  return !GradMode::is_enabled() && is_exclusive(gradient) && gradient.spec().is_dense();
}

void add_to(Tensor& sum, Tensor gradient) {
  if (!sum.defined()) {
    sum = std::move(gradient);
    return;
  }
  if (!can_overwrite(sum)) std::swap(sum, gradient);
  sum = can_overwrite(sum) ? sum.add_(gradient) : sum.add(gradient);
}

void run_hooks(const Port& port, Tensor& gradient) {
  // The loop uses an index and copies each pointer, since a hook may add or remove hooks.
  for (size_t i = 0; i < port.hooks.size(); ++i) {  // NOLINT(modernize-loop-convert)
    const std::shared_ptr<Hook> hook = port.hooks[i];
    Tensor replacement = hook ? (*hook)(gradient) : Tensor();
    if (!replacement.defined()) continue;
    check(replacement.sizes() == gradient.sizes() && replacement.scalar_type() == gradient.scalar_type() &&
              replacement.device() == gradient.device(),
          "backward", "a hook turned a gradient of {} {} on {} into {} {} on {}; keep all three",
          gradient.scalar_type(), gradient.sizes(), gradient.device(), replacement.scalar_type(), replacement.sizes(),
          replacement.device());
    gradient = std::move(replacement);
  }
}

void check_no_nan(const NodeImpl& node, std::span<const PendingGradient> pending) {
  for (size_t i = 0; i < pending.size(); ++i) {
    check(!pending[i].gradient.defined() || !pending[i].gradient.isnan().any().item<bool>(), "backward",
          "{} gave NaN as the gradient of its input {}; look at what that operator was given", node.name(), i);
  }
}

/// One run of the graph. Nothing in it recurses, so a graph may be deeper than the stack.
class GraphTask {
 public:
  GraphTask(std::span<const Edge> targets, bool retain_graph)
      : targets_(targets), captured_(targets.size()), retain_graph_(retain_graph) {
    for (size_t i = 0; i < targets.size(); ++i) state_of(*targets[i].node).captures.push_back(i);
  }

  std::vector<Tensor> run(std::vector<Root>& roots, const GradientNotifier* notifier) {
    // Autocast is off, so that each gradient keeps the dtype of its tensor.
    const autocast::Override off;
    for (const Root& root : roots) explore(*root.edge.node);
    if (notifier != nullptr) notifier->begin(leaves());
    for (const Root& root : roots) ++state_of(*root.edge.node).awaited;
    for (Root& root : roots) deliver(root.edge, std::move(root.gradient));
    while (!ready_.empty()) {
      const std::shared_ptr<const deferral::CompiledCall>& call = ready_.front()->compiled_call;
      if (!call) {
        execute_next(notifier);
        continue;
      }
      // The nodes of one compiled call are consecutive in priority, apart from the leaves' accumulators between them.
      const auto belongs = [&call](const NodeImpl& node) { return node.compiled_call == call || node.edges.empty(); };
      call->run_backward([&] {
        while (!ready_.empty() && belongs(*ready_.front())) execute_next(notifier);
      });
    }
    streams_.join();
    return std::move(captured_);
  }

 private:
  struct NodeState {
    bool explored = false;
    /// Whether the node must run, because a gradient that it computes is needed.
    bool applies = false;
    /// The number of incoming gradients that have yet to arrive.
    size_t awaited = 0;
    /// One for each port.
    std::pmr::vector<Tensor> gradients;
    /// The positions of the targets that are ports of this node.
    std::vector<size_t> captures{};
    /// Further gradients, by port.
    std::map<size_t, SliceGradients> slices{};

    bool is_wanted() const { return applies || !captures.empty(); }
  };

  NodeState& state_of(const NodeImpl& node) {
    const auto found = states_.find(&node);
    if (found != states_.end()) return found->second;
    return states_.emplace(&node, NodeState{.gradients = std::pmr::vector<Tensor>(node.ports.size(), &arena_)})
        .first->second;
  }

  /// The leaves' accumulators, in about the order in which their gradients will be complete.
  std::vector<const NodeImpl*> leaves() const {
    std::unordered_map<const NodeImpl*, std::pair<uint64_t, size_t>> first_uses;
    for (const auto& [node, state] : states_) {
      for (size_t i = 0; i < node->edges.size(); ++i) {
        const NodeImpl* leaf = node->edges[i].node.get();
        if (leaf == nullptr || !leaf->edges.empty()) continue;
        auto& first = first_uses.try_emplace(leaf, node->priority, i).first->second;
        first = std::min(first, {node->priority, i});
      }
    }
    std::vector<const NodeImpl*> found(first_uses.size());
    std::ranges::transform(first_uses, found.begin(), [](const auto& use) { return use.first; });
    std::ranges::sort(found, std::greater(), [&first_uses](const NodeImpl* leaf) { return first_uses[leaf]; });
    return found;
  }

  /// Finds the nodes behind `root` that must run, and how many gradients each must wait for.
  void explore(const NodeImpl& root) {
    struct Frame {
      const NodeImpl* node;
      NodeState* state;
      size_t edge;
    };
    std::pmr::vector<Frame> stack(&arena_);
    const auto enter = [&](const NodeImpl& node, NodeState& state) {
      if (std::exchange(state.explored, true)) return false;
      state.applies = targets_.empty();
      for (const Port& port : node.ports) streams_.follow(port.device, port.stream);
      stack.push_back({&node, &state, 0});
      return true;
    };
    enter(root, state_of(root));
    while (!stack.empty()) {
      const auto [node, state, edge] = stack.back();
      if (edge == node->edges.size()) {
        stack.pop_back();
        continue;
      }
      if (const NodeImpl* next = node->edges[edge].node.get()) {
        NodeState& next_state = state_of(*next);
        if (enter(*next, next_state)) continue;  // This edge comes up again when `next` is done.
        state->applies |= next_state.is_wanted();
        ++next_state.awaited;
      }
      ++stack.back().edge;
    }
  }

  void deliver(const Edge& edge, Tensor gradient) {
    NodeState& state = state_of(*edge.node);
    if (gradient.defined()) add_to(state.gradients[edge.port], std::move(gradient));
    if (--state.awaited > 0 || !state.is_wanted()) return;
    ready_.push_back(edge.node.get());
    std::ranges::push_heap(ready_, {}, &NodeImpl::priority);
  }

  /// If the node is a `select` or a `slice` and its input already has a gradient, adds the incoming gradient to that
  /// region in place. Each piece of a tensor that was unbound or split then costs its own size, and not that of the
  /// whole tensor. On a GPU, the first pieces wait for the others instead.
  bool add_as_part(const NodeImpl& node, const Tensor& gradient) {
    if (!node.is_part() || node.hook || pending_.size() != 1 || !pending_[0].wanted) return false;
    const auto& [whole, port] = node.edges[0];
    NodeState& state = state_of(*whole);
    const Tensor& sum = state.gradients[port];
    if (sum.defined()) {
      if (!can_overwrite(sum)) return false;
      node.part_of(sum).add_(gradient);
      return true;
    }
    if (!gradient.is_cuda() || GradMode::is_enabled() || is_active(modes::kDefer)) return false;
    // Under autocast an edge may lead to a tensor of another dtype.
    if (gradient.scalar_type() != whole->ports[port].spec.dtype) return false;
    return state.slices.try_emplace(port, whole->ports[port]).first->second.try_to_add(node, gradient);
  }

  void execute_next(const GradientNotifier* notifier) {
    if (const auto poll = interrupt_poll.load(std::memory_order_relaxed)) poll();
    std::ranges::pop_heap(ready_, {}, &NodeImpl::priority);
    NodeImpl& node = *ready_.back();
    ready_.pop_back();
    execute(node);
    if (notifier != nullptr && node.edges.empty()) notifier->receive(&node);
  }

  void apply(NodeImpl& node, std::span<Tensor> gradients) {
    const std::shared_ptr<NodeHook> hook = node.hook;
    if (!hook) return node.apply(gradients, pending_);
    (*hook)(gradients, pending_, [&] {
      node.apply(gradients, pending_);
      conform(pending_, node);
    });
  }

  void execute(NodeImpl& node) {
    NodeState& state = state_of(node);
    for (auto& [port, slices] : state.slices) add_to(state.gradients[port], slices.joined());
    state.slices.clear();
    for (size_t i = 0; i < node.ports.size(); ++i) {
      const Port& port = node.ports[i];
      if (!state.gradients[i].defined()) continue;
      run_hooks(port, state.gradients[i]);
      if (port.retainer) port.retainer->add(state.gradients[i]);
    }
    for (const size_t target : state.captures) captured_[target] = state.gradients[targets_[target].port];
    if (!state.applies) return;

    const profiler::Span span([&node] { return profiler::Event{profiler::Kind::Backward, node.name()}; });
    pending_.clear();
    for (const Edge& edge : node.edges) pending_.push_back({edge.node && state_of(*edge.node).is_wanted(), Tensor()});
    if (std::ranges::any_of(state.gradients, &Tensor::defined) && !add_as_part(node, state.gradients[0])) {
      apply(node, state.gradients);
      if (checks_nan_) check_no_nan(node, pending_);
    }
    state.gradients.clear();
    retain_graph_ ? node.release_recomputed() : node.release_saved();

    conform(pending_, node);
    for (size_t i = 0; i < pending_.size(); ++i) {
      Tensor gradient = std::move(pending_[i].gradient);
      if (pending_[i].wanted) deliver(node.edges[i], std::move(gradient));
    }
  }

  std::span<const Edge> targets_;
  std::vector<Tensor> captured_;
  bool retain_graph_;
  bool checks_nan_ = AnomalyMode::is_enabled() && AnomalyMode::should_check_nan();
  StreamOrder streams_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const NodeImpl*, NodeState> states_{&arena_};
  /// A heap of the nodes whose gradients have all arrived.
  std::pmr::vector<NodeImpl*> ready_{&arena_};
  std::pmr::vector<PendingGradient> pending_{&arena_};
};

}  // namespace

std::vector<Tensor> run_backward(std::vector<Root> roots, std::span<const Edge> targets, bool retain_graph,
                                 const GradientNotifier* notifier) {
  return GraphTask(targets, retain_graph).run(roots, notifier);
}

void set_interrupt_poll(void (*poll)()) { interrupt_poll = poll; }

}  // namespace wick::autograd
