#include "kernels/cuda/cudnn/attention_plans.h"

#include "kernels/cuda/cudnn/engines.h"
#include "kernels/cuda/runtime/architecture.h"
#include "kernels/cuda/runtime/keep_alive.h"
#include "kernels/cuda/runtime/per_thread.h"

#include <limits>
#include <map>
#include <set>

namespace wick::gpu {
namespace {

struct AttentionPlan {
  Plan plan;
  std::vector<AttentionProblem::Id> ids;
};

/// What the plans of one `AttentionProblem::family` share.
struct PlanFamily {
  optional<Descriptor> kernel_cache;
  /// The early numbers of queries and keys, and of samples.
  std::set<std::pair<int64_t, int64_t>> lengths;
  std::set<int64_t> batch_sizes;
};

struct AttentionPlans {
  /// Null for a problem that has no engine.
  std::map<AttentionProblem, std::shared_ptr<const AttentionPlan>> by_problem;
  std::map<AttentionProblem, PlanFamily> families;
};

/// cuDNN's numerical notes do not say which attention kernels sum in a fixed order. Up to Hopper, all do that write the
/// query's gradient directly.
bool can_fix_order() { return current_architecture() < kBlackwell; }

std::shared_ptr<const AttentionPlan> build_attention_plan(const AttentionProblem& problem, PlanFamily& family) {
  if (problem.is_deterministic && !can_fix_order()) return nullptr;
  OperationGraph operations;
  std::vector<AttentionProblem::Id> ids = problem.describe(operations);
  const optional<Descriptor> graph = operations.finish(cudnn_handle(), shares_kernels(problem));
  if (!graph) return nullptr;
  if (shares_kernels(problem) && !family.kernel_cache) {
    Descriptor cache(CUDNN_BACKEND_KERNEL_CACHE_DESCRIPTOR);
    cache.set(CUDNN_ATTR_KERNEL_CACHE_OPERATION_GRAPH, *graph).finalise();
    family.kernel_cache = std::move(cache);
  }
  for (const Descriptor& configuration : suggestions(*graph, CUDNN_HEUR_MODE_A)) {
    optional<Plan> plan = Plan::build(configuration, family.kernel_cache ? &*family.kernel_cache : nullptr);
    // The deterministic workspace grows with the square of the length, and composed attention's does not.
    constexpr size_t kMostDeterministicBytes = size_t{1} << 30;
    if (plan && problem.is_deterministic && plan->workspace_bytes > kMostDeterministicBytes) return nullptr;
    if (plan) return share_with_gpu(AttentionPlan{std::move(*plan), std::move(ids)});
  }
  return nullptr;
}

const std::shared_ptr<const AttentionPlan>& plan_for(const AttentionProblem& problem) {
  auto& [by_problem, families] = for_this_thread<AttentionPlans>();
  if (const auto found = by_problem.find(problem); found != by_problem.end()) return found->second;
  if (by_problem.size() == kMostPlans) by_problem.clear();
  return by_problem.emplace(problem, build_attention_plan(problem, families[problem.family()])).first->second;
}

}  // namespace

bool has_plan(const AttentionProblem& problem) { return plan_for(problem) != nullptr; }

bool shares_kernels(const AttentionProblem& problem) {
  constexpr size_t kFirstVersion = 91800;
  return problem.pass == AttentionProblem::Pass::Forward && cudnnGetVersion() >= kFirstVersion;
}

bool has_early_sizes(const AttentionProblem& problem) {
  // An encoder's self-attention, a decoder's, and that between the two, each also with an epoch's last batch.
  constexpr size_t kMostLengths = 3;
  constexpr size_t kMostBatchSizes = 2;
  const auto admits = [](auto& seen, const auto& wanted, size_t most) {
    if (seen.size() < most) seen.insert(wanted);
    return seen.contains(wanted);
  };
  PlanFamily& family = for_this_thread<AttentionPlans>().families[problem.family()];
  const auto [samples, heads, queries, features] = problem.operands[AttentionProblem::kQuery].sizes;
  return admits(family.lengths, std::pair(queries, problem.operands[AttentionProblem::kKey].sizes[2]), kMostLengths) &&
         admits(family.batch_sizes, samples, kMostBatchSizes);
}

void execute_attention(const AttentionProblem& problem, const AttentionTensors& tensors, double scale) {
  const std::shared_ptr<const AttentionPlan> planned = plan_for(problem);
  keep_for_recording(planned);
  constexpr float kHidden = -std::numeric_limits<float>::infinity();
  // In the order of their ids.
  std::array numbers{static_cast<float>(scale), static_cast<float>(1 - problem.dropout),
                     static_cast<float>(1 / (1 - problem.dropout)), kHidden, kHidden};
  std::vector<int64_t> ids;
  std::vector<void*> addresses;
  for (const AttentionProblem::Id id : planned->ids) {
    ids.push_back(id);
    addresses.push_back(id < AttentionProblem::kScale ? tensors[id].data_ptr()
                                                      : &numbers[id - AttentionProblem::kScale]);
  }
  require(planned->plan.try_to_execute(ids, addresses, Storage(planned->plan.workspace_bytes, kCUDA)),
          "cuDNN cannot run its own plan for query {} and key {}; call cuda::set_cudnn_enabled(false)",
          tensors[AttentionProblem::kQuery].sizes(), tensors[AttentionProblem::kKey].sizes());
}

}  // namespace wick::gpu
