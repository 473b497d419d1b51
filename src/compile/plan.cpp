#include "src/compile/plan.h"

#include "src/compile/costs.h"
#include "src/compile/frame.h"
#include "src/compile/passes/passes.h"

#include <algorithm>

namespace wick::compiler {
namespace {

double saving_of(const Graph& graph, double traced_work, bool has_fixed_buffers) {
  const bool is_recorded = has_fixed_buffers && Recordings::are_possible(graph);
  return 1 - (work_of(graph) * (is_recorded ? costs::kTunedFraction : 1) / traced_work);
}

}  // namespace

double work_of(const Graph& graph) {
  double total = 0;
  for (const Node& node : graph.nodes) {
    if (node.stage == Stage::Constants) continue;
    double work = node.device.is_cpu() ? costs::kCpuCall : costs::kDeviceLaunch;
    Node::for_each_view(node, [&](ViewId view) {
      // An epilogue finds its result in cache.
      const bool is_in_cache = node.op != nullptr && std::ranges::count(node.results, view) > 0;
      if (!node.device.is_cpu() || graph.role_of(view) == Role::Meta || is_in_cache || view == node.packed) return;
      work += costs::kCpuByte * static_cast<double>(graph.shape(view).numel() * elementSize(graph.shape(view).dtype));
    });
    total += node.method.name.empty() ? work : costs::kTunedFraction * work;
  }
  return total;
}

Plan::Plan(Graph optimised, double traced_work, const CompileOptions& options, std::shared_ptr<ConstantCache> cache)
    : graph(std::move(optimised)),
      first_kernel(std::ranges::count(graph.nodes, Stage::Constants, &Node::stage)),
      has_fixed_buffers(options.mode() == "reduce-overhead"),
      memory(graph, is_enabled(kBufferReuse, options), has_fixed_buffers),
      schedule(graph, memory, first_kernel),
      constants(graph, std::move(cache)),
      saving(saving_of(graph, traced_work, has_fixed_buffers)) {
  for (BufferId buffer = 0; buffer < graph.traced_buffer_count; ++buffer) {
    const Role role = graph.buffers[buffer].role;
    if (role == Role::Input || role == Role::External) given.push_back(buffer);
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

void Plan::give_back(std::unique_ptr<Frame> frame) {
  const auto lock = lock_bookkeeping();
  spare_.push_back(std::move(frame));
}

}  // namespace wick::compiler
