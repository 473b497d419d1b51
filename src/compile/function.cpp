// The calls of a compiled function. For each trace, a call chooses between replaying a cached graph, compiling a new
// one and running the trace unoptimised.

#include <wick/compile.h>
#include <wick/core/grad_mode.h>

#include "src/autocast/weight_cache.h"
#include "src/compile/budget.h"
#include "src/compile/cache.h"
#include "src/compile/checking.h"
#include "src/compile/costs.h"
#include "src/compile/listing.h"
#include "src/compile/optimiser.h"
#include "src/compile/recorder.h"
#include "src/core/check.h"

#include <algorithm>

namespace wick {
namespace compiler {
namespace {

using deferral::Cause;
using Entry = PlanCache::Entry;
using Entries = PlanCache::Entries;
using Action = Budget::Action;

/// Compiling counts as slow if it takes longer than this, and also longer than the kernels do.
constexpr double kBriefTime = 1'000'000;
/// A call with more cache misses than this probably has a loop whose iterations all differ.
constexpr size_t kMostFreeGraphsInACall = 64;
/// The number of static graphs for one structure, where each size gains by a graph of its own: see `generalises`.
constexpr size_t kMostStaticGraphs = 4;

double time_for(const Trace& trace, double time_for_each_kernel) {
  return time_for_each_kernel * static_cast<double>(trace.launch_count());
}

double replaying_time(const Trace& trace, const Hints& hints) {
  return time_for(trace, hints.is_backward ? costs::kBackwardReplaying : costs::kReplaying);
}

std::string describe_break(Cause cause) {
  switch (cause.kind) {
    case Cause::Kind::ReadsElements:
      return str(cause.name, " reads elements");
    case Cause::Kind::RunsAtOnce:
      return str(cause.name, " cannot be deferred");
    case Cause::Kind::ChangesSetting:
      return str(cause.name, " must follow the kernels before it");
    default:
      return "the trace is long";
  }
}

}  // namespace

/// The state that all calls of one compiled function share.
class Function : public std::enable_shared_from_this<Function> {
 public:
  explicit Function(const CompileOptions& options)
      : options_(options),
        optimiser_(options),
        forward_(options),
        backward_(options),
        must_compile_(options.check() || optimiser_.has_backend()) {}

  /// Runs `body`, which is either the user's function or some nodes of its backward pass. The function may add to
  /// `hints` as it runs.
  void call(size_t signature, const Hints& hints, FunctionRef<void()> body);
  CompileStats stats() const;
  std::string explain() const;

 private:
  struct Direction {
    explicit Direction(const CompileOptions& options) : cache(options.cache_size()) {}

    PlanCache cache;
    // These are used under `lock_bookkeeping`.
    Budget budget;
    int64_t calls = 0;
    CompileStats stats;
  };

  class Call;

  /// Keeps the latest few events, each once.
  void log(const std::string& event) {
    constexpr size_t kMostEvents = 16;
    const auto lock = lock_bookkeeping();
    std::erase(events_, event);
    events_.push_back(event);
    if (events_.size() > kMostEvents) events_.erase(events_.begin());
  }

  const CompileOptions options_;
  Optimiser optimiser_;
  /// A thread locks this while it compiles, so that other threads wait for its graph instead of compiling the same one.
  PerProcess<ConstantBudget> constant_budget_;
  Direction forward_;
  Direction backward_;
  std::vector<std::string> events_;
  /// Whether the budget is ignored, because the program wants more than speed: it has a custom backend, it has asked
  /// for checks, or `fullgraph` has found a break and must go on reporting it.
  std::atomic<bool> must_compile_;
};

namespace {

class BackwardPass final : public deferral::CompiledCall {
 public:
  BackwardPass(std::shared_ptr<Function> function, size_t signature)
      : function_(std::move(function)), signature_(signature) {}

  void run_backward(FunctionRef<void()> nodes) const override {
    function_->call(signature_, {.is_backward = true}, nodes);
  }

 private:
  std::shared_ptr<Function> function_;
  size_t signature_;
};

}  // namespace

class Function::Call final : public Launcher {
 public:
  Call(Function& function, Direction& direction, size_t signature, const Hints& hints)
      : function_(function), direction_(direction), signature_(signature), hints_(hints) {
    const auto lock = lock_bookkeeping();
    action_ = function.must_compile_ ? Action::CompileNew : direction.budget.action_for(signature);
    number_ = ++direction.calls;
    direction.stats.fallbacks += action_ == Action::RunEagerly ? 1 : 0;
  }

  void run(FunctionRef<void()> body) {
    if (action_ == Action::RunEagerly) return body();
    try {
      costs_.gave_up |= !record(*this, body);
    } catch (...) {
      finish_call();
      throw;
    }
    finish_call();
    if (!first_read_.empty()) function_.must_compile_ = true;
    check(first_read_.empty(), "compile",
          "{}, and so breaks the graph; move that out of the function, or leave out fullgraph", first_read_);
  }

  bool launch(Trace& trace, Cause cause) override {
    costs_.work += trace.work();
    ++traces_;
    breaks_ += cause.kind == Cause::Kind::End ? 0 : 1;
    if (cause.kind == Cause::Kind::ReadsElements && options().fullgraph() && !hints_.is_backward && first_read_.empty())
      first_read_ = describe_break(cause);

    if (replay_any(direction_.cache.candidates_for(trace), trace)) return !costs_.gave_up;
    if (may_compile(trace)) {
      if (cause.kind != Cause::Kind::End) function_.log("break: " + describe_break(cause));
      compile(trace);
    } else {
      note_miss(trace, costs::kTracing);
      costs_.gave_up = true;
      function_.log("ran eagerly: the cache missed, and a new graph is not yet worth its time");
      trace.run();
    }
    return !costs_.gave_up;
  }

  const Hints& hints() const override { return hints_; }

  std::shared_ptr<const deferral::CompiledCall> compiled_call() override {
    if (!backward_pass_ && !hints_.is_backward)
      backward_pass_ = std::make_shared<BackwardPass>(function_.shared_from_this(), signature_);
    return backward_pass_;
  }

 private:
  const CompileOptions& options() const { return function_.options_; }

  /// Runs the first of the graphs that serves the trace, and returns whether there was one.
  bool replay_any(const Entries& candidates, Trace& trace) {
    for (const std::shared_ptr<Entry>& entry : candidates) {
      if (entry->is_stale() || !entry->pattern.fits(trace)) continue;
      std::unique_ptr<Frame> frame = entry->plan->take_frame();
      const bool guards_hold = frame->fit_to(trace, entry->pattern);
      if (guards_hold) {
        entry->last_call = number_;
        costs_.gain += (entry->plan->saving * trace.work()) - replaying_time(trace, hints_);
        entry->note_changes(options().check() ? run_and_check(*frame, trace) : frame->run(trace));
      }
      entry->plan->give_back(std::move(frame));
      if (guards_hold) return true;
    }
    return false;
  }

  bool may_compile(const Trace& trace) const {
    if (function_.must_compile_) return true;
    const bool takes_long = time_for(trace, costs::kCompiling) > std::max(kBriefTime, trace.work());
    if (action_ == Action::CompileNew && costs_.misses < kMostFreeGraphsInACall && (number_ == 1 || !takes_long))
      return true;
    const bool has_relatives = !direction_.cache.relatives_of(trace).empty();
    const auto lock = lock_bookkeeping();
    return (direction_.budget.recurs(trace.hash()) || has_relatives) && action_ != Action::Replay;
  }

  /// Whether the sizes in which a trace differs from these graphs should become dynamic.
  bool generalises(const Entries& relatives) const {
    // A custom backend's kernels may be made for one size.
    if (relatives.empty() || function_.optimiser_.has_backend()) return false;
    // Two traces of one call are more likely to be different layers than one that is growing.
    const bool is_of_this_call = relatives.back()->last_call == number_;
    const bool prefers_static = is_of_this_call || (options().mode() != "default" && !options().dynamic());
    return !prefers_static || relatives.size() >= kMostStaticGraphs;
  }

  void note_miss(const Trace& trace, double time_for_each_kernel) {
    ++costs_.misses;
    costs_.overhead += time_for(trace, time_for_each_kernel);
  }

  /// Explains why no graph of an earlier call fits the trace. It is empty if there are no such graphs.
  std::string reason_for(const Trace& trace) const {
    Entries earlier = direction_.cache.entries();
    std::erase_if(earlier, [this](const auto& entry) { return entry->last_call == number_; });
    if (earlier.empty()) return {};
    const auto similarity = [&trace](const auto& entry) {
      return trace.structure().shared_size(entry->pattern.structure);
    };
    return trace.difference_from(std::ranges::max(earlier, {}, similarity)->pattern);
  }

  /// Runs the trace unoptimised, and makes a plan for later calls.
  void compile(Trace& trace) {
    const auto constant_budget = function_.constant_budget_.lock();
    // Another thread may have compiled it meanwhile.
    const Entries relatives = direction_.cache.relatives_of(trace);
    if (replay_any(relatives, trace)) return;

    note_miss(trace, options().mode() == "max-autotune" ? costs::kTuning : costs::kCompiling);
    const auto found = std::ranges::find_if(relatives, [&trace](const auto& entry) {
      return entry->pattern.has_sizes_of(trace) && (entry->is_stale() || !entry->pattern.has_numbers_of(trace));
    });
    const Entry* const outdated = found != relatives.end() ? found->get() : nullptr;
    const Entry* const earlier = outdated == nullptr && generalises(relatives) ? relatives.back().get() : outdated;
    const auto entry = std::make_shared<Entry>(trace, earlier);
    entry->last_call = number_;
    entry->number = traces_;
    const std::string reason =
        outdated != nullptr ? "a number or a captured tensor that changes has become an input" : reason_for(trace);
    Graph graph = trace.to_graph(hints_, entry->pattern, entry->is_variable);
    // In a replay, the saved tensors will have fixed addresses. They are marked now, because the backward graph is
    // compiled after this call and must know that.
    for (const Output& output : graph.outputs) {
      const Buffer& buffer = graph.buffers[output.traced];
      if (buffer.is_saved && !buffer.is_dynamic && options().mode() == "reduce-overhead")
        trace.storages()[output.traced].impl().lifetime = detail::StorageImpl::Lifetime::Lasting;
    }
    const size_t hash = trace.hash();
    const double work = trace.work();
    costs_.gain -= replaying_time(trace, hints_);
    trace.run();
    trace.clear();

    entry->plan = function_.optimiser_.plan_for(std::move(graph), *constant_budget);
    entry->grants = constant_budget->take_grants();
    costs_.gain += entry->plan->saving * work;
    ++compilations_;
    if (!reason.empty() && !hints_.is_backward) function_.log("rebuilt: " + reason);
    direction_.cache.add(hash, entry, outdated);
  }

  void finish_call() {
    const auto lock = lock_bookkeeping();
    direction_.budget.finish_call(signature_, action_, costs_);
    CompileStats& stats = direction_.stats;
    const bool is_replay = costs_.misses == 0 && (traces_ > 0 || number_ > 1);
    ++(costs_.gave_up ? stats.fallbacks : is_replay ? stats.replays : stats.traces);
    stats.compilations += compilations_;
    stats.breaks += breaks_;
  }

  Function& function_;
  Direction& direction_;
  size_t signature_;
  const Hints& hints_;
  Action action_;
  int64_t number_;
  CallCosts costs_;
  int64_t traces_ = 0;
  int64_t compilations_ = 0;
  int64_t breaks_ = 0;
  /// The first graph break, which `fullgraph` reports once the function has run.
  std::string first_read_;
  std::shared_ptr<const deferral::CompiledCall> backward_pass_;
};

void Function::call(size_t signature, const Hints& hints, FunctionRef<void()> body) {
  // Inside another compiled call, its kernels become part of that trace.
  if (is_active(modes::kCompiledCall | modes::kInKernel)) return body();
  Call(*this, hints.is_backward ? backward_ : forward_, signature, hints).run(body);
}

CompileStats Function::stats() const {
  const auto lock = lock_bookkeeping();
  CompileStats stats = forward_.stats;
  stats.packings = optimiser_.packings();
  return stats;
}

std::string Function::explain() const {
  const CompileStats counts = stats();
  std::string text = fmt::format("mode {}, backend {}: {} compilations, {} replays, {} fallbacks\n", options_.mode(),
                                 options_.backend(), counts.compilations, counts.replays, counts.fallbacks);
  {
    const auto lock = lock_bookkeeping();
    for (const std::string& event : events_) text += event + '\n';
  }
  for (const Direction* direction : {&forward_, &backward_}) {
    for (const std::shared_ptr<Entry>& entry : direction->cache.entries()) text += listing_of(*entry->plan);
  }
  return text;
}

}  // namespace compiler

namespace detail {

CompiledFunction::CompiledFunction(const void* callable, const CompileOptions& options)
    : function_(std::make_shared<compiler::Function>(options)) {
  check(callable != nullptr, "compile", "the pointer is null; construct the module first");
}

void CompiledFunction::call(TensorSource arguments, TensorSource run) const {
  size_t signature = GradMode::is_enabled() ? 1 : 0;
  arguments([&signature](const Tensor& argument) {
    signature = compiler::mix(signature, static_cast<size_t>(argument.scalar_type()));
    for (const int64_t size : argument.sizes()) signature = compiler::mix(signature, size);
  });
  compiler::Hints hints;
  function_->call(signature, hints, [&] {
    if (!is_active(modes::kDefer)) return run([](const Tensor& /*result*/) {});
    const autocast::WeightCache::EmptyScope conversions;
    arguments([&hints](const Tensor& argument) { hints.arguments.push_back(&argument.storage().impl()); });
    run([&hints](const Tensor& result) { hints.results.push_back(&result.storage().impl()); });
  });
}

CompileStats CompiledFunction::stats() const { return function_->stats(); }
std::string CompiledFunction::explain() const { return function_->explain(); }

}  // namespace detail
}  // namespace wick
