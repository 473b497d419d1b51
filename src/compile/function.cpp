// The cache of a compiled function, and the choice among replaying, tracing and running eagerly.

#include <wick/compile.h>

#include "src/compile/checking.h"
#include "src/compile/listing.h"
#include "src/compile/optimiser.h"
#include "src/compile/replay.h"
#include "src/compile/trace.h"
#include "src/core/capture.h"
#include "src/core/check.h"

#include <algorithm>

namespace wick::detail {

using compiler::Entry;
using compiler::Request;

class CompiledFunction::Impl {
 public:
  Impl(std::shared_ptr<void> callable, const nn::Module* module, const CompileOptions& options)
      : callable_(std::move(callable)), module_(module), options_(options), optimiser_(options) {
    check(callable_ != nullptr, "compile", "the pointer is null; construct the module first");
  }

  Flat call(Invoke invoke, Flat arguments) {
    // Inside another function's trace, its calls become part of that graph.
    if (observer != nullptr || is_active(mode::kInKernel)) return invoke(callable_.get(), std::move(arguments));
    const Request request{invoke, arguments};
    std::shared_ptr<Entry> entry = find(request);
    if (!entry || entry->deserves_retry) {
      const std::scoped_lock lock(tracing_);
      // Another thread may have traced it meanwhile.
      entry = find(request);
      if (!entry || entry->deserves_retry) return trace(request, entry.get());
    }
    const compiler::Plan* plan = entry->plan.get();
    if (plan != nullptr && !compiler::writes_to_shared_memory(plan->graph, plan->written, arguments.tensors)) {
      replays_.fetch_add(1, std::memory_order_relaxed);
      const auto run = options_.check() ? compiler::replay_and_check : compiler::replay;
      return {run(entry, arguments.tensors), entry->result_facts};
    }
    fall_back(plan != nullptr ? str("a write in place ", compiler::kSharedWrite) : entry->refusal);
    return invoke(callable_.get(), std::move(arguments));
  }

  CompileStats stats() const {
    const std::scoped_lock lock(mutex_);
    return {compilations_, replays_, fallbacks_, traces_, optimiser_.packings()};
  }

  std::string explain() const {
    const CompileStats counts = stats();
    std::string text = fmt::format("mode {}, backend {}: {} compilations, {} replays, {} fallbacks\n", options_.mode(),
                                   options_.backend(), counts.compilations, counts.replays, counts.fallbacks);
    const std::scoped_lock lock(mutex_);
    for (const std::string& event : events_) text += event + '\n';
    for (const std::shared_ptr<Entry>& entry : entries_) {
      if (entry->plan) text += fmt::format("graph for {}\n{}", entry->guards.describe(), listing_of(*entry->plan));
    }
    return text;
  }

 private:
  /// The entry that serves the request, which it moves to the front.
  std::shared_ptr<Entry> find(const Request& request) {
    const std::scoped_lock lock(mutex_);
    const auto found =
        std::ranges::find_if(entries_, [&](const auto& entry) { return !entry->guards.object_to(request); });
    if (found == entries_.end()) return nullptr;
    std::rotate(entries_.begin(), found, found + 1);
    return entries_.front();
  }

  /// Keeps the latest few events, each once.
  void log(const std::string& event) {
    constexpr size_t kMostEvents = 16;
    std::erase(events_, event);
    events_.push_back(event);
    if (events_.size() > kMostEvents) events_.erase(events_.begin());
  }

  void fall_back(const std::string& reason) {
    check(!options_.fullgraph(), "compile",
          "the call cannot be captured: {}; move that out of the function, or leave out fullgraph", reason);
    const std::scoped_lock lock(mutex_);
    ++fallbacks_;
    log("ran eagerly: " + reason);
  }

  Flat trace(const Request& request, const Entry* retried) {
    compiler::Trace trace = compiler::trace(callable_.get(), module_, request);
    if (!trace.refusal.empty()) {
      fall_back(trace.refusal);
      trace.guards.forget_externals();
      trace.guards.settle_modules();
    }
    const auto entry = std::make_shared<Entry>(std::move(trace.guards), callable_, request);
    entry->result_facts = trace.results.facts;
    entry->refusal = trace.refusal;
    entry->deserves_retry = !trace.refusal.empty() && retried == nullptr;
    bool is_new = false;
    if (trace.refusal.empty()) entry->plan = optimiser_.plan_for(std::move(trace.graph), is_new);
    add(entry, request, retried, is_new);
    return std::move(trace.results);
  }

  void add(const std::shared_ptr<Entry>& entry, const Request& request, const Entry* retried, bool is_new) {
    // They die after the lock is gone, since freeing a tensor may run the user's code.
    std::vector<std::shared_ptr<Entry>> old;
    const std::scoped_lock lock(mutex_);
    old = entries_;
    ++traces_;
    compilations_ += is_new ? 1 : 0;
    if (const auto objection = old.empty() ? compiler::Guards::Objection() : old[0]->guards.object_to(request)) {
      log(str(is_new ? "rebuilt: " : "traced again: ", objection.describe()));
    }
    std::erase_if(entries_,
                  [retried](const auto& each) { return each.get() == retried || each->guards.is_outdated(); });
    entries_.insert(entries_.begin(), entry);
    if (std::ssize(entries_) > options_.cache_size()) entries_.pop_back();
  }

  const std::shared_ptr<void> callable_;
  const nn::Module* const module_;
  const CompileOptions options_;

  /// Held while the function is traced and optimised, which other threads wait for rather than repeat.
  std::mutex tracing_;
  compiler::Optimiser optimiser_;
  std::atomic<int64_t> replays_ = 0;

  /// Guards the rest.
  mutable std::mutex mutex_;
  /// The one that was used last comes first.
  std::vector<std::shared_ptr<Entry>> entries_;
  std::vector<std::string> events_;
  int64_t compilations_ = 0;
  int64_t fallbacks_ = 0;
  int64_t traces_ = 0;
};

CompiledFunction::CompiledFunction(std::shared_ptr<void> callable, const nn::Module* module,
                                   const CompileOptions& options)
    : impl_(std::make_shared<Impl>(std::move(callable), module, options)) {}

Flat CompiledFunction::call(Invoke invoke, Flat arguments) const { return impl_->call(invoke, std::move(arguments)); }
CompileStats CompiledFunction::stats() const { return impl_->stats(); }
std::string CompiledFunction::explain() const { return impl_->explain(); }

}  // namespace wick::detail
