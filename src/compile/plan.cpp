#include "src/compile/plan.h"

#include "src/compile/frame.h"
#include "src/compile/passes/passes.h"
#include "src/compile/trace.h"

#include <algorithm>

namespace wick::compiler {

Plan::Plan(Graph optimised, const CompileOptions& options, std::shared_ptr<ConstantCache> cache)
    : graph(std::move(optimised)),
      has_fixed_buffers(options.mode() == "reduce-overhead"),
      memory(graph, is_enabled(kBufferReuse, options), has_fixed_buffers),
      constants(graph, std::move(cache)),
      written(written_outsiders(graph)) {
  for (const Stage stage : {Stage::Constants, Stage::Forward, Stage::Backward}) {
    bounds_[static_cast<size_t>(stage) + 1] = first_of(stage) + std::ranges::count(graph.nodes, stage, &Node::stage);
  }
  const Uses uses(graph);
  std::vector<bool> is_needed(graph.buffers.size());
  for (const Source& source : graph.sources) {
    if (source.gradient != kNone) is_needed[graph.buffer_of(source.gradient)] = true;
  }
  for (BufferId buffer = 0; buffer < graph.buffers.size(); ++buffer) {
    const Role role = graph.buffers[buffer].role;
    const std::vector<size_t>& readers = uses.readers(buffer);
    if (!is_needed[buffer] && (readers.empty() || readers.back() < first_of(Stage::Backward))) continue;
    const auto lies_on_it = [&](const Result& result) {
      return result.view != kNone && graph.buffer_of(result.view) == buffer;
    };
    if (role == Role::Input || role == Role::External || std::ranges::any_of(graph.results, lies_on_it)) {
      exposed.push_back(buffer);
      Seeds& seeds = exposed_to.emplace_back(is_needed[buffer] ? ~Seeds{0} : 0);
      for (const size_t reader : readers) {
        const Node& node = graph.nodes[reader];
        if (node.stage == Stage::Backward) seeds |= node.seeds != 0 ? node.seeds : ~Seeds{0};
      }
    }
  }
}

Plan::~Plan() = default;

Plan::Lease Plan::lease() {
  std::unique_lock lock(mutex_);
  if (spare_.empty()) {
    lock.unlock();
    return Lease(new Frame(*this));
  }
  Lease frame(spare_.back().release());
  spare_.pop_back();
  return frame;
}

void Plan::Return::operator()(Frame* frame) const noexcept {
  std::unique_ptr<Frame> owned(frame);
  frame->release_memory(/*keeps_saved=*/false);
  Plan& plan = frame->plan();
  const std::scoped_lock lock(plan.mutex_);
  plan.spare_.push_back(std::move(owned));
}

}  // namespace wick::compiler
