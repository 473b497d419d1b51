#include "src/compile/plan.h"

#include "src/compile/frame.h"
#include "src/compile/passes/passes.h"

#include <algorithm>

namespace wick::compiler {

Plan::Plan(Graph optimised, const CompileOptions& options, std::shared_ptr<ConstantCache> cache)
    : graph(std::move(optimised)),
      first_kernel(std::ranges::count(graph.nodes, Stage::Constants, &Node::stage)),
      has_fixed_buffers(options.mode() == "reduce-overhead"),
      memory(graph, is_enabled(kBufferReuse, options), has_fixed_buffers),
      constants(graph, std::move(cache)),
      last_used(graph.nodes.size()) {
  std::vector<size_t> last_user(graph.buffers.size(), kNone);
  for (size_t i = first_kernel; i < graph.nodes.size(); ++i) {
    Node::for_each_view(graph.nodes[i], [&](ViewId view) { last_user[graph.buffer_of(view)] = i; });
  }
  for (BufferId buffer = 0; buffer < graph.traced_buffer_count; ++buffer) {
    const Role role = graph.buffers[buffer].role;
    if (role == Role::Literal) literals.push_back(buffer);
    if (role != Role::Input && role != Role::External) continue;
    given.push_back(buffer);
    if (last_user[buffer] != kNone) last_used[last_user[buffer]].push_back(buffer);
  }
}

Plan::~Plan() = default;

std::unique_ptr<Frame> Plan::take_frame() {
  auto lock = lock_bookkeeping();
  if (spare_.empty()) {
    lock.unlock();
    return std::make_unique<Frame>(*this);
  }
  std::unique_ptr<Frame> frame = std::move(spare_.back());
  spare_.pop_back();
  return frame;
}

std::vector<BufferId> Plan::run(Trace& trace) {
  // A frame that throws is not used again.
  std::unique_ptr<Frame> frame = take_frame();
  std::vector<BufferId> changed = frame->run(trace);
  const auto lock = lock_bookkeeping();
  spare_.push_back(std::move(frame));
  return changed;
}

}  // namespace wick::compiler
