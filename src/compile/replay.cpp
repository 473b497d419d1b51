#include "src/compile/replay.h"

#include <wick/core/grad_mode.h>
#include <wick/ops/create.h>
#include <wick/primitives/copy.h>

#include "src/autograd/engine.h"
#include "src/autograd/history.h"
#include "src/autograd/saved_tensor.h"
#include "src/compile/frame.h"
#include "src/compile/stand_ins.h"
#include "src/core/check.h"
#include "src/core/new_tensor.h"

#include <algorithm>
#include <bit>

namespace wick::compiler {
namespace {

using autograd::Edge;
using autograd::SavedTensor;

constexpr const char* kName = "a compiled function";

/// A tensor for the caller. `given` is the input or the seed that the view lies on, if it does.
Tensor tensor_for(Frame& frame, ViewId view, FunctionRef<Tensor(const Buffer&)> given) {
  const Graph& graph = frame.plan().graph;
  const Buffer& buffer = graph.buffers[graph.buffer_of(view)];
  if (buffer.role == Role::Temporary) return frame.hand_out(view);
  if (buffer.tensor.defined()) return alias_of(buffer.tensor, graph.spec(view));
  const Tensor owner = given(buffer);
  TensorSpec spec = graph.spec(view);
  if (!buffer.is_pinned) spec.offset += owner.storage_offset();
  return alias_of(owner, spec);
}

const Tensor& source_tensor(const Entry& entry, const Source& source, TensorList inputs) {
  return source.is_input ? inputs[source.position] : entry.guards.externals()[source.position].tensor();
}

/// Whether the function can be run again without anyone noticing.
bool is_repeatable(const Plan& plan) {
  const auto is_random = [](const Node& node) { return node.op != nullptr && node.op->has(Tags::Random); };
  return plan.written.empty() && std::ranges::none_of(plan.graph.nodes, is_random);
}

/// Autograd's step for a whole replay. It has a port for each seed, and an edge for each source.
class CompiledStep final : public autograd::Step {
 public:
  CompiledStep(const std::shared_ptr<Entry>& entry, Plan::Lease frame, TensorList inputs, TensorList results)
      : entry_(entry), plan_(entry->plan), frame_(std::move(frame)) {
    const Graph& graph = plan_->graph;
    edges.reserve(graph.sources.size());
    for (const Source& source : graph.sources)
      edges.push_back(autograd::edge_of(source_tensor(*entry, source, inputs)));
    exposed_.reserve(plan_->exposed.size());
    for (const BufferId id : plan_->exposed) {
      const Buffer& buffer = graph.buffers[id];
      const auto on_it = std::ranges::find(graph.results, id, [&graph](const Result& result) {
        return result.view == kNone ? kNone : graph.buffer_of(result.view);
      });
      exposed_.emplace_back(buffer.role == Role::Input      ? inputs[buffer.position]
                            : buffer.role == Role::External ? buffer.tensor
                                                            : results[on_it - graph.results.begin()]);
    }
    if (!is_repeatable(*plan_)) return;
    for (const Tensor& input : inputs) inputs_.emplace_back(SavedTensor(input), autograd::edge_of(input));
    external_versions_ = count_external_versions(*entry);
  }

  std::string name() const override { return "CompiledFunctionBackward"; }

  void prepare_release() override { is_last_ = true; }

  void check_whole(size_t port, std::span<const Tensor> gradients) const override {
    check(
        (result_at(port).descendants & seeds_in(gradients)) == 0, "backward",
        "a hook, retain_grad or grad asks for the gradient of a result of {} from which it computes another, and that "
        "share stays inside; compile the parts before and after it separately",
        kName);
  }

  void apply(std::span<Tensor> gradients, std::span<autograd::Owed> owed) override {
    const std::scoped_lock lock(mutex_);
    const Seeds given = seeds_in(gradients);
    check(frame_ != nullptr && (given & spent_) == 0, "backward",
          "the tensors that {} saved were freed by an earlier backward; pass retain_graph=true to that call", kName);
    for (size_t i = 0; i < exposed_.size(); ++i) {
      if ((plan_->exposed_to[i] & given) != 0) exposed_[i].unpack({}, kName);
    }
    if (is_last_.exchange(false)) {
      for (size_t port = 0; port < ports.size(); ++port) {
        if (gradients[port].defined()) spent_ |= result_at(port).kin | seed_bit(port);
      }
    }
    std::vector<Tensor> results =
        GradMode::is_enabled() ? differentiate_eagerly(gradients) : run_backward_stage(gradients);
    for (size_t i = 0; i < owed.size(); ++i) owed[i].gradient = std::move(results[i]);
  }

  void release_saved() override {
    const std::scoped_lock lock(mutex_);
    if (spent_ != 0 && !is_all_spent()) return;
    frame_.reset();
    exposed_.clear();
    inputs_.clear();
  }

 private:
  static Seeds seeds_in(std::span<const Tensor> gradients) {
    Seeds given = 0;
    for (size_t i = 0; i < gradients.size(); ++i) given |= gradients[i].defined() ? seed_bit(i) : 0;
    return given;
  }

  const Result& result_at(size_t port) const {
    return *std::ranges::find_if(plan_->graph.results,
                                 [&port](const Result& result) { return result.seed != kNone && port-- == 0; });
  }

  bool is_all_spent() const { return std::popcount(spent_) == std::ssize(ports); }

  static uint64_t count_external_versions(const Entry& entry) {
    uint64_t total = 0;
    for (const Watch& external : entry.guards.externals()) total += external.tensor().impl().version().value();
    return total;
  }

  /// Makes each gradient lie as its seed did. Returns those that were given.
  Seeds conform(std::span<Tensor> seeds) const {
    const Seeds given = seeds_in(seeds);
    for (size_t i = 0; i < seeds.size(); ++i) {
      const TensorSpec spec = ports[i].spec.dense_like(ports[i].spec.dtype);
      if (!seeds[i].defined()) seeds[i] = zeros({}, dtype(spec.dtype).device(ports[i].device)).expand(spec.sizes);
      if (!seeds[i].spec().same_layout(spec)) seeds[i] = ops::copy(seeds[i], spec);
    }
    return std::popcount(given) == std::ssize(seeds) ? ~Seeds{0} : given;
  }

  std::vector<Tensor> run_backward_stage(std::span<Tensor> seeds) {
    const Graph& graph = plan_->graph;
    const Seeds given = conform(seeds);
    // If it fails after it has begun to free, the frame is of no further use.
    const bool keeps_saved = !is_all_spent();
    const Plan::Lease spent = keeps_saved ? nullptr : std::move(frame_);
    Frame& frame = keeps_saved ? *frame_ : *spent;
    frame.backward({seeds.data(), seeds.size()}, given, keeps_saved);

    const auto owner = [&](const Buffer& buffer) {
      if (buffer.role == Role::Seed) return seeds[buffer.position];
      const auto position = std::ranges::find(plan_->exposed, &buffer - graph.buffers.data()) - plan_->exposed.begin();
      return exposed_[position].unpack({}, kName);
    };
    std::vector<Tensor> gradients;
    gradients.reserve(graph.sources.size());
    for (const Source& source : graph.sources) {
      const bool is_reached = source.gradient != kNone && (source.reached_from & given) != 0;
      gradients.push_back(is_reached ? tensor_for(frame, source.gradient, owner) : Tensor());
    }
    frame.release_memory(keeps_saved);
    return gradients;
  }

  /// The backward stage has no derivative, so for `create_graph` the function runs again.
  std::vector<Tensor> differentiate_eagerly(std::span<Tensor> seeds) const {
    const std::shared_ptr<Entry> entry = entry_.lock();
    check(is_repeatable(*plan_), "backward",
          "create_graph must run {} again, but it is random or changes its state; call the model itself for this pass",
          kName);
    check(entry && !entry->guards.object_to_state() && count_external_versions(*entry) == external_versions_,
          "backward",
          "create_graph must run {} again, but it or its parameters have changed; call backward before that", kName);
    std::vector<Tensor> inputs;
    inputs.reserve(inputs_.size());
    for (const auto& [saved, origin] : inputs_) inputs.push_back(saved.unpack(origin, kName));
    const StandIns stand_ins(inputs);
    const autocast::Override as_traced(entry->guards.autocast());
    return gradients_of(*entry, stand_ins.tensors(), entry->run_eagerly(stand_ins.tensors()),
                        {seeds.data(), seeds.size()});
  }

  /// Weak, since the entry may hold a tensor whose history leads here.
  std::weak_ptr<Entry> entry_;
  std::shared_ptr<Plan> plan_;
  uint64_t external_versions_ = 0;
  std::atomic<bool> is_last_ = false;

  /// Guards the rest, since threads may run one graph at once.
  std::mutex mutex_;
  Plan::Lease frame_;
  /// The results whose backward pass has been run for the last time. Those with no step in common go one by one.
  Seeds spent_ = 0;
  /// One for each of `Plan::exposed`. They keep the inputs alive, and notice writes.
  std::vector<SavedTensor> exposed_;
  std::vector<std::pair<SavedTensor, Edge>> inputs_;
};

void count_writes(const Plan& plan, TensorList inputs) {
  for (const BufferId id : plan.written) {
    const Buffer& buffer = plan.graph.buffers[id];
    const Tensor& tensor = buffer.role == Role::Input ? inputs[buffer.position] : buffer.tensor;
    if (buffer.is_versioned) tensor.impl().version().bump("compile");
    tensor.storage().impl().note_write();
  }
}

std::vector<Tensor> results_of(const Entry& entry, Frame& frame, TensorList inputs) {
  const auto input_of = [inputs](const Buffer& buffer) { return inputs[buffer.position]; };
  const Graph& graph = frame.plan().graph;
  std::vector<Tensor> results(graph.results.size());
  for (size_t i = 0; i < results.size(); ++i) {
    const Result& result = graph.results[i];
    switch (result.kind) {
      case Result::Kind::Undefined:
        break;
      case Result::Kind::New:
        results[i] = tensor_for(frame, result.view, input_of);
        if (result.is_view) {
          const Buffer& buffer = graph.buffers[graph.buffer_of(result.view)];
          const Tensor& owner = buffer.role == Role::Input ? inputs[buffer.position] : buffer.tensor;
          results[i].impl().base = owner.impl().base ? owner.impl().base : owner.impl_ref();
        } else {
          // Autograd does not know what it shares its storage with, and so must refuse to follow a write to it.
          results[i].impl().untracked_view = result.is_shared;
        }
        break;
      case Result::Kind::Input:
        results[i] = inputs[result.position];
        break;
      case Result::Kind::External:
        results[i] = entry.guards.externals()[result.position].tensor();
        break;
      case Result::Kind::EarlierResult:
        results[i] = results[result.position];
        break;
    }
  }
  return results;
}

}  // namespace

std::vector<Tensor> replay(const std::shared_ptr<Entry>& entry, TensorList inputs) {
  const Graph& graph = entry->plan->graph;
  Plan::Lease frame = entry->plan->lease();
  count_writes(*entry->plan, inputs);
  frame->forward(inputs);
  std::vector<Tensor> results = results_of(*entry, *frame, inputs);
  if (!graph.has_backward()) return results;

  frame->release_memory(/*keeps_saved=*/true);
  const auto step = std::make_shared<CompiledStep>(entry, std::move(frame), inputs, results);
  for (size_t i = 0; i < results.size(); ++i) {
    if (graph.results[i].seed == kNone) continue;
    step->ports.emplace_back(results[i]);
    autograd::set_edge(results[i], {step, step->ports.size() - 1});
  }
  return results;
}

std::vector<Tensor> gradients_of(const Entry& entry, TensorList inputs, TensorList results, TensorList seeds) {
  const Graph& graph = entry.plan->graph;
  std::vector<autograd::Root> roots;
  const Tensor* seed = seeds.begin();
  for (size_t i = 0; i < graph.results.size(); ++i) {
    if (graph.results[i].seed == kNone) continue;
    check(i < results.size() && results[i].requires_grad(), "compile",
          "result {} no longer requires grad, so the function depends on C++ state; pass that as an argument", i);
    roots.push_back({autograd::edge_of(results[i]), *seed++});
  }
  std::vector<Edge> borders;
  borders.reserve(graph.sources.size());
  for (const Source& source : graph.sources) borders.push_back(autograd::edge_of(source_tensor(entry, source, inputs)));
  return autograd::run_backward_within(std::move(roots), borders);
}

}  // namespace wick::compiler
