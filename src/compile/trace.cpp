#include "src/compile/trace.h"

#include <wick/core/grad_mode.h>

#include "src/autocast/weight_cache.h"
#include "src/autograd/accumulator.h"
#include "src/autograd/engine.h"
#include "src/autograd/history.h"
#include "src/compile/recorder.h"
#include "src/core/new_tensor.h"

#include <algorithm>
#include <bit>
#include <map>
#include <unordered_map>

namespace wick::compiler {
namespace {

using autograd::Edge;
using autograd::Step;

constexpr std::string_view kFunction = "the function";
constexpr std::string_view kLeak =
    "keeps a tensor beyond the call, in a member or a variable that a replay would not set";

/// Completes a graph whose forward pass has been recorded.
class Finisher {
 public:
  Finisher(Trace& trace, Recorder& recorder, const StandIns& stand_ins, uint64_t first_step)
      : trace_(trace), graph_(trace.graph), recorder_(recorder), stand_ins_(stand_ins), first_step_(first_step) {}

  void finish(TensorList inputs) {
    list_results();
    check_side_effects();
    if (is_refused()) return;
    find_sources();
    if (!is_refused() && graph_.has_backward()) record_backward();
    if (is_refused()) return;
    describe_buffers();
    mark_seeds(graph_);
    if (writes_to_shared_memory(graph_, written_outsiders(graph_), inputs))
      recorder_.interrupt("a write in place", kSharedWrite);
  }

 private:
  const std::vector<Tensor>& results() const { return trace_.results.tensors; }
  bool is_refused() const { return !recorder_.refusal().empty(); }

  Result classify(size_t position) {
    const Tensor& tensor = results()[position];
    if (!tensor.defined()) return {};
    const auto same = std::ranges::find_if(results(), [&tensor](const Tensor& other) { return other.is_same(tensor); });
    if (&*same != &tensor) return {Result::Kind::EarlierResult, static_cast<size_t>(same - results().begin())};
    if (const size_t input = stand_ins_.position_of(tensor); input != kNone) return {Result::Kind::Input, input};
    const ViewId view = recorder_.view_of(tensor);
    if (const size_t number = recorder_.external_number(tensor); number != kNone)
      return {Result::Kind::External, number};
    const auto shares = [&tensor](const Tensor& other) {
      return other.defined() && !other.is_same(tensor) && other.is_alias_of(tensor);
    };
    return {.kind = Result::Kind::New,
            .view = view,
            .is_shared = graph_.role_of(view) != Role::Temporary || std::ranges::any_of(results(), shares),
            .is_view = is_view_of_outsider(tensor, graph_.buffers[graph_.buffer_of(view)])};
  }

  bool is_view_of_outsider(const Tensor& tensor, const Buffer& buffer) const {
    if (buffer.role != Role::Input && buffer.role != Role::External) return false;
    const Tensor& owner = buffer.role == Role::Input ? stand_ins_.tensors()[buffer.position] : buffer.tensor;
    return tensor.impl().base &&
           autograd::base_of(tensor).is_same(owner.impl().base ? autograd::base_of(owner) : owner);
  }

  void list_results() {
    for (size_t i = 0; i < results().size(); ++i) graph_.results.push_back(classify(i));
  }

  /// Calls `visit(tensor, outsider, is_input, position)` on each input and each external.
  template <class Visit>
  void for_each_outsider(const Visit& visit) const {
    for (size_t i = 0; i < recorder_.inputs().size(); ++i) {
      if (stand_ins_.tensors()[i].defined()) visit(stand_ins_.tensors()[i], recorder_.inputs()[i], true, i);
    }
    for (size_t i = 0; i < recorder_.externals().size(); ++i) {
      visit(trace_.guards.externals()[i].tensor(), recorder_.externals()[i], false, i);
    }
  }

  void check_side_effects() {
    if (recorder_.has_leaked(results())) recorder_.interrupt(kFunction, kLeak);
    if (autocast::state() != trace_.guards.autocast()) recorder_.interrupt(kFunction, "leaves autocast switched");
    if (!trace_.guards.settle_modules()) recorder_.interrupt(kFunction, "changes a module's mode or its children");
    for (const Watch& external : trace_.guards.externals()) {
      const auto is_it = [&external](const Tensor& result) { return result.is_same(external.tensor()); };
      if (external.is_abandoned(std::ranges::count_if(results(), is_it))) {
        recorder_.interrupt(kFunction, "uses a tensor that another thread made, or that is gone after the call");
      }
    }
    for_each_outsider([this](const Tensor& tensor, const Recorder::Outsider& found, bool /*is_input*/, size_t /*i*/) {
      if (autograd::edge_of(tensor).step == found.edge.step) return;
      recorder_.interrupt("a write in place", "gives an argument or a captured tensor a new gradient function");
    });
  }

  /// Walks from each result to the outsiders, which must be all that its gradient can reach.
  void find_sources() {
    std::map<std::pair<const Step*, size_t>, size_t> numbers;
    std::vector<Source> candidates;
    for_each_outsider([&](const Tensor& /*tensor*/, const Recorder::Outsider& found, bool is_input, size_t position) {
      if (!found.edge.step ||
          !numbers.emplace(std::pair(found.edge.step.get(), found.edge.port), numbers.size()).second)
        return;
      candidates.push_back({is_input, position});
    });
    std::vector<Edge> origins(results().size());
    std::ranges::transform(results(), origins.begin(), autograd::edge_of);
    std::unordered_map<const Step*, Seeds> reached_from;
    for (size_t i = 0; i < results().size(); ++i) {
      if (graph_.results[i].kind != Result::Kind::New || !results()[i].requires_grad()) continue;
      if (differentiable_.size() == kMostSeeds)
        return recorder_.interrupt(kFunction, str("has over ", kMostSeeds, " results that require grad"));
      const Seeds seed = seed_bit(differentiable_.size());
      for (std::vector<Edge> waiting{origins[i]}; !waiting.empty();) {
        const Edge edge = std::move(waiting.back());
        waiting.pop_back();
        for (size_t other = 0; other < results().size(); ++other) {
          if (other != i && edge.step == origins[other].step && edge.port == origins[other].port)
            graph_.results[other].descendants |= seed;
        }
        if (const auto border = numbers.find({edge.step.get(), edge.port}); border != numbers.end()) {
          candidates[border->second].reached_from |= seed;
        } else if (edge.step &&
                   (edge.step->priority < first_step_ || dynamic_cast<autograd::Accumulator*>(&*edge.step))) {
          return recorder_.interrupt("a gradient", "would go to a tensor that no operator was given");
        } else if (edge.step && (reached_from[edge.step.get()] & seed) == 0) {
          reached_from[edge.step.get()] |= seed;
          waiting.insert(waiting.end(), edge.step->edges.begin(), edge.step->edges.end());
        }
      }
      differentiable_.push_back(i);
    }
    std::ranges::copy_if(candidates, std::back_inserter(graph_.sources), &Source::reached_from);
    for (const auto& [step, seeds] : reached_from) relate_results(*step, seeds);
  }

  /// `seeds` are those whose gradients pass through the step.
  void relate_results(const Step& step, Seeds seeds) {
    for (size_t i = 0; i < differentiable_.size(); ++i) {
      if ((seeds & seed_bit(i)) != 0) graph_.results[differentiable_[i]].kin |= seeds;
    }
    // Backward is traced with every seed, and may be replayed with some.
    const bool is_always_whole = std::popcount(seeds) == std::ssize(differentiable_) && step.ports.size() == 1;
    if (!step.is_linear() && differentiable_.size() > 1 && !is_always_whole) {
      recorder_.interrupt("a custom function", "has outputs that only some of the results depend on");
    }
  }

  void record_backward() {
    std::vector<Tensor> seeds;
    std::vector<autograd::Root> roots;
    for (const size_t i : differentiable_) {
      seeds.push_back(recorder_.make_seed(results()[i], roots.size()));
      graph_.results[i].seed = recorder_.view_of(seeds.back());
      roots.push_back({autograd::edge_of(results()[i]), seeds.back()});
    }
    std::vector<Edge> borders;
    borders.reserve(graph_.sources.size());
    for (const Source& source : graph_.sources) {
      borders.push_back((source.is_input ? recorder_.inputs() : recorder_.externals())[source.position].edge);
    }
    try {
      const NoGradGuard no_grad;
      // It runs no kernels.
      const ModeScope unprofiled(mode::kProfile, false);
      recorder_.record(Stage::Backward, [&] {
        const std::vector<Tensor> gradients = autograd::run_backward_within(std::move(roots), borders);
        for (size_t i = 0; i < gradients.size(); ++i) graph_.sources[i].gradient = recorder_.view_of(gradients[i]);
      });
    } catch (const Recorder::Abandoned&) {
      return;
    } catch (const std::exception& error) {
      return recorder_.interrupt("backward throws:", error.what());
    }
    if (recorder_.has_leaked(results(), seeds)) recorder_.interrupt("a custom backward", kLeak);
  }

  void describe_buffers() {
    for_each_outsider([this](const Tensor& tensor, const Recorder::Outsider& found, bool is_input, size_t /*i*/) {
      Buffer& buffer = graph_.buffers[found.buffer];
      buffer.is_versioned |= tensor.impl().version().value() != found.version;
      buffer.is_restless |=
          !is_input && (tensor.storage().is_borrowed() || (tensor.requires_grad() && graph_.has_backward()));
      if (is_input && !buffer.is_pinned) {
        buffer.nbytes = tensor.numel() == 0 ? 0 : tensor.spec().extent() * tensor.element_size();
      }
    });
    for (View& view : graph_.views) {
      const Buffer& buffer = graph_.buffers[view.buffer];
      if (buffer.role != Role::Input || buffer.is_pinned) continue;
      view.spec.offset -= stand_ins_.tensors()[buffer.position].storage_offset();
    }
    for (const Buffer& buffer : graph_.buffers) {
      if (buffer.device.is_cuda()) trace_.guards.add_cuda_device(buffer.device.index());
    }
  }

  Trace& trace_;
  Graph& graph_;
  Recorder& recorder_;
  const StandIns& stand_ins_;
  uint64_t first_step_;
  /// The results that have seeds.
  std::vector<size_t> differentiable_;
};

/// The addresses that a buffer covers in this call.
std::pair<uintptr_t, uintptr_t> range_of(const Buffer& buffer, TensorList inputs) {
  const Tensor& tensor = buffer.role == Role::Input ? inputs[buffer.position] : buffer.tensor;
  const bool is_relative = buffer.role == Role::Input && !buffer.is_pinned;
  const auto first = reinterpret_cast<uintptr_t>(is_relative ? tensor.impl().data() : tensor.storage().data());
  return {first, first + buffer.nbytes};
}

}  // namespace

Trace trace(void* callable, const nn::Module* module, const Request& request) {
  Trace trace{{}, Guards(request)};
  const StandIns stand_ins(request.arguments.tensors);
  Recorder recorder(trace.graph, trace.guards, stand_ins);
  const uint64_t first_step = autograd::next_priority();
  // Its first use seeds it, which is not the function's doing.
  default_generator();
  try {
    recorder.record(Stage::Forward, [&] {
      const autocast::WeightCache::Fresh conversions;
      if (module != nullptr) module->apply([](const nn::Module& each) { each.is_training(); });
      trace.results = request.invoke(callable, {stand_ins.tensors(), request.arguments.facts});
    });
  } catch (...) {
    stand_ins.pass_on_changes();
    throw;
  }
  if (recorder.refusal().empty()) Finisher(trace, recorder, stand_ins, first_step).finish(request.arguments.tensors);
  stand_ins.pass_on_changes();
  for (Tensor& result : trace.results.tensors) {
    if (stand_ins.position_of(result) != kNone) result = stand_ins.original_of(result);
  }
  trace.refusal = recorder.refusal();
  return trace;
}

std::vector<BufferId> written_outsiders(const Graph& graph) {
  std::vector<BufferId> written;
  for (const Node& node : graph.nodes) {
    for (const ViewId view : node.writes()) {
      if (graph.role_of(view) != Role::Temporary) written.push_back(graph.buffer_of(view));
    }
  }
  std::ranges::sort(written);
  written.erase(std::ranges::unique(written).begin(), written.end());
  return written;
}

bool writes_to_shared_memory(const Graph& graph, ArrayRef<BufferId> written, TensorList inputs) {
  const auto overlap = [&](BufferId a, BufferId b) {
    const Buffer& one = graph.buffers[a];
    const Buffer& other = graph.buffers[b];
    if (a == b || one.device != other.device || (other.role != Role::Input && other.role != Role::External))
      return false;
    const auto [first, end] = range_of(one, inputs);
    const auto [other_first, other_end] = range_of(other, inputs);
    return std::max(first, other_first) < std::min(end, other_end);
  };
  for (const BufferId buffer : written) {
    // The inputs are the first buffers. Two externals with storages of their own overlap only if one is borrowed.
    const bool is_apart =
        graph.buffers[buffer].role == Role::External && !graph.buffers[buffer].tensor.storage().is_borrowed();
    const size_t rivals = is_apart ? std::min(inputs.size(), graph.buffers.size()) : graph.buffers.size();
    for (BufferId rival = 0; rival < rivals; ++rival) {
      if (overlap(buffer, rival)) return true;
    }
  }
  return false;
}

}  // namespace wick::compiler
