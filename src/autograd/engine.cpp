#include "src/autograd/engine.h"

#include <wick/autograd/anomaly.h>
#include <wick/core/grad_mode.h>

#include "src/autocast/state.h"
#include "src/autograd/accumulator.h"
#include "src/autograd/stream_order.h"
#include "src/core/check.h"
#include "src/profiler/span.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_map>

namespace wick::autograd {
namespace {

/// Undoes the broadcasting, promotion and move between devices that a tensor went through.
Tensor conform(Tensor gradient, const Port& port, const Step& sender) {
  if (gradient.sizes() != port.spec.sizes) {
    gradient = in_name_of(sender.name(), [&] { return gradient.sum_to_size(port.spec.sizes); });
  }
  if (gradient.scalar_type() == port.spec.dtype && gradient.device() == port.device) return gradient;
  return gradient.to(port.device, port.spec.dtype);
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
  // By number and by copy, since a hook may add or remove hooks.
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

void check_no_nan(const Step& step, std::span<const Owed> owed) {
  for (size_t i = 0; i < owed.size(); ++i) {
    check(!owed[i].gradient.defined() || !owed[i].gradient.isnan().any().item<bool>(), "backward",
          "{} gave NaN as the gradient of its input {}; look at what that operator was given", step.name(), i);
  }
}

/// One run of the graph. Nothing in it recurses, so a graph may be deeper than the stack.
class Pass {
 public:
  Pass(std::span<const Edge> targets, bool retain_graph)
      : targets_(targets), captured_(targets.size()), retain_graph_(retain_graph) {
    for (size_t i = 0; i < targets.size(); ++i) task_of(*targets[i].step).captures.push_back(i);
  }

  std::vector<Tensor> run(std::vector<Root>& roots, const Announcer* announcer) {
    // A gradient has the dtype that its tensor had.
    const autocast::Override off;
    for (const Root& root : roots) explore(*root.edge.step);
    if (announcer != nullptr) announcer->begin(leaves());
    for (const Root& root : roots) ++task_of(*root.edge.step).awaited;
    for (Root& root : roots) deliver(root.edge, std::move(root.gradient));
    while (!ready_.empty()) {
      const std::shared_ptr<const deferral::CompiledCall>& call = ready_.front()->compiled_call;
      if (!call) {
        execute_next(announcer);
        continue;
      }
      // The steps of one call come one after another, with the leaves' between them.
      const auto belongs = [&call](const Step& step) { return step.compiled_call == call || step.edges.empty(); };
      call->run_backward([&] {
        while (!ready_.empty() && belongs(*ready_.front())) execute_next(announcer);
      });
    }
    streams_.hand_back();
    return std::move(captured_);
  }

 private:
  struct Task {
    bool explored = false;
    /// Whether the step's own gradients are needed.
    bool applies = false;
    /// The gradients that have yet to arrive.
    size_t awaited = 0;
    /// One for each port.
    std::pmr::vector<Tensor> gradients;
    /// The targets that lie on this step.
    std::vector<size_t> captures{};

    bool is_wanted() const { return applies || !captures.empty(); }
  };

  Task& task_of(const Step& step) {
    const auto found = tasks_.find(&step);
    if (found != tasks_.end()) return found->second;
    return tasks_.emplace(&step, Task{.gradients = std::pmr::vector<Tensor>(step.ports.size(), &arena_)}).first->second;
  }

  /// In about the order in which their gradients will be final.
  std::vector<const Step*> leaves() const {
    std::unordered_map<const Step*, std::pair<uint64_t, size_t>> first_uses;
    for (const auto& [step, task] : tasks_) {
      for (size_t i = 0; i < step->edges.size(); ++i) {
        const Step* leaf = step->edges[i].step.get();
        if (leaf == nullptr || !leaf->edges.empty()) continue;
        auto& first = first_uses.try_emplace(leaf, step->priority, i).first->second;
        first = std::min(first, {step->priority, i});
      }
    }
    std::vector<const Step*> found(first_uses.size());
    std::ranges::transform(first_uses, found.begin(), [](const auto& use) { return use.first; });
    std::ranges::sort(found, std::greater(), [&first_uses](const Step* leaf) { return first_uses[leaf]; });
    return found;
  }

  /// Finds the steps behind `root` that must run, and how many gradients each must wait for.
  void explore(const Step& root) {
    struct Frame {
      const Step* step;
      Task* task;
      size_t edge;
    };
    std::pmr::vector<Frame> stack(&arena_);
    const auto enter = [&](const Step& step, Task& task) {
      if (std::exchange(task.explored, true)) return false;
      task.applies = targets_.empty();
      for (const Port& port : step.ports) streams_.follow(port.device, port.stream);
      stack.push_back({&step, &task, 0});
      return true;
    };
    enter(root, task_of(root));
    while (!stack.empty()) {
      const auto [step, task, edge] = stack.back();
      if (edge == step->edges.size()) {
        stack.pop_back();
        continue;
      }
      if (const Step* next = step->edges[edge].step.get()) {
        Task& next_task = task_of(*next);
        if (enter(*next, next_task)) continue;  // This edge comes up again when `next` is done.
        task->applies |= next_task.is_wanted();
        ++next_task.awaited;
      }
      ++stack.back().edge;
    }
  }

  void deliver(const Edge& edge, Tensor gradient) {
    Task& task = task_of(*edge.step);
    if (gradient.defined()) add_to(task.gradients[edge.port], std::move(gradient));
    if (--task.awaited > 0 || !task.is_wanted()) return;
    ready_.push_back(edge.step.get());
    std::ranges::push_heap(ready_, {}, &Step::priority);
  }

  /// Adds the gradient of a part to its place in the whole's, if that exists. The many parts of a tensor that was
  /// unbound or split then cost their own size, and not the whole's each.
  bool add_as_part(const Step& step, const Tensor& gradient) {
    if (owed_.size() != 1 || !owed_[0].wanted) return false;
    const Tensor& sum = task_of(*step.edges[0].step).gradients[step.edges[0].port];
    const Tensor part = sum.defined() && can_overwrite(sum) ? step.part_of(sum) : Tensor();
    if (part.defined()) part.add_(gradient);
    return part.defined();
  }

  void execute_next(const Announcer* announcer) {
    std::ranges::pop_heap(ready_, {}, &Step::priority);
    Step& step = *ready_.back();
    ready_.pop_back();
    execute(step);
    if (announcer != nullptr && step.edges.empty()) announcer->receive(&step);
  }

  void execute(Step& step) {
    Task& task = task_of(step);
    for (size_t i = 0; i < step.ports.size(); ++i) {
      const Port& port = step.ports[i];
      if (!task.gradients[i].defined()) continue;
      run_hooks(port, task.gradients[i]);
      if (port.retainer) port.retainer->add(task.gradients[i]);
    }
    for (const size_t target : task.captures) captured_[target] = task.gradients[targets_[target].port];
    if (!task.applies) return;

    const profiler::Span span([&step] { return profiler::Event{profiler::Kind::Backward, step.name()}; });
    owed_.clear();
    for (const Edge& edge : step.edges) owed_.push_back({edge.step && task_of(*edge.step).is_wanted(), Tensor()});
    if (std::ranges::any_of(task.gradients, &Tensor::defined) && !add_as_part(step, task.gradients[0])) {
      step.apply(task.gradients, owed_);
      if (checks_nan_) check_no_nan(step, owed_);
    }
    task.gradients.clear();
    if (!retain_graph_) step.release_saved();

    for (size_t i = 0; i < owed_.size(); ++i) {
      Tensor gradient = std::move(owed_[i].gradient);
      if (!owed_[i].wanted) continue;
      const Edge& edge = step.edges[i];
      deliver(edge, gradient.defined() ? conform(std::move(gradient), edge.step->ports[edge.port], step) : Tensor());
    }
  }

  std::span<const Edge> targets_;
  std::vector<Tensor> captured_;
  bool retain_graph_;
  bool checks_nan_ = AnomalyMode::is_enabled() && AnomalyMode::should_check_nan();
  StreamOrder streams_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<const Step*, Task> tasks_{&arena_};
  /// A heap of the steps whose gradients have all arrived.
  std::pmr::vector<Step*> ready_{&arena_};
  std::pmr::vector<Owed> owed_{&arena_};
};

}  // namespace

std::vector<Tensor> run_backward(std::vector<Root> roots, std::span<const Edge> targets, bool retain_graph,
                                 const Announcer* announcer) {
  return Pass(targets, retain_graph).run(roots, announcer);
}

}  // namespace wick::autograd
