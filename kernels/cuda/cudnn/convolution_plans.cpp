#include "kernels/cuda/cudnn/convolution_plans.h"

#include <wick/cuda.h>

#include "kernels/cuda/cudnn/engines.h"
#include "kernels/cuda/runtime/keep_alive.h"
#include "kernels/cuda/runtime/per_thread.h"
#include "src/core/check.h"

#include <algorithm>
#include <map>

namespace wick::gpu {
namespace {

/// Null for a problem that has no engine.
using ConvolutionPlans = std::map<ConvolutionProblem, std::shared_ptr<const Plan>>;

bool is_accurate_enough(const Engine& engine, const ConvolutionProblem& problem) {
  // FFT and Winograd engines let a large value or a NaN affect outputs whose windows do not contain it, and nothing
  // here checks their input for that.
  if (engine.has(CUDNN_NUMERICAL_NOTE_FFT) || engine.has(CUDNN_NUMERICAL_NOTE_WINOGRAD)) return false;
  if (problem.dtype == kFloat && !problem.allows_tf32 && engine.has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE)) return false;
  if (problem.must_be_deterministic && engine.has(CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC)) return false;
  return !engine.loses_precision();
}

optional<Storage> try_to_allocate(size_t nbytes) {
  try {
    return Storage(nbytes, kCUDA);
  } catch (const Error&) {
    return nullopt;
  }
}

/// False if the plan's workspace does not fit, or if cuDNN finds only now that it cannot run it.
bool try_to_execute(const Plan& plan, const std::array<void*, 3>& data) {
  const optional<Storage> workspace = try_to_allocate(plan.workspace_bytes);
  return workspace && plan.try_to_execute({kInput, kWeight, kOutput}, data, *workspace);
}

/// Some engines ask for gigabytes to solve a small problem.
size_t modest_workspace(const ConvolutionProblem& problem) {
  constexpr size_t kAlwaysModest = size_t{256} << 20;
  size_t elements = 0;
  for (const auto& [n, c, h, w] : problem.sizes) elements += n * c * h * w;
  return std::max(kAlwaysModest, 4 * elements * elementSize(problem.dtype));
}

/// The milliseconds that a plan takes, which has already run once.
double time_of(const Plan& plan, const std::array<void*, 3>& data) {
  cuda::Event start(/*enable_timing=*/true);
  cuda::Event end(/*enable_timing=*/true);
  start.record();
  try_to_execute(plan, data);
  end.record();
  end.synchronize();
  return start.elapsed_time(end);
}

/// Runs the first of cuDNN's suggestions that is accurate enough and works, or if it `is_benchmarked` the fastest of
/// the first few, and returns its plan. One that takes seconds to compile or a vast workspace is a last resort.
optional<Plan> search(const ConvolutionProblem& problem, const std::array<void*, 3>& data) {
  OperationGraph operations;
  problem.describe(operations);
  const optional<Descriptor> graph = operations.finish(cudnn_handle());
  if (!graph) return nullopt;
  size_t refused_workspace = 0;
  constexpr size_t kMostTimed = 10;
  std::multimap<double, Plan> timed;
  for (const bool is_last_resort : {false, true}) {
    for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
      for (const Descriptor& configuration : suggestions(*graph, mode)) {
        const Engine engine(configuration);
        if (!is_accurate_enough(engine, problem) || (engine.needs_compiling() && !is_last_resort)) continue;
        optional<Plan> plan = Plan::build(configuration);
        if (!plan || (plan->workspace_bytes > modest_workspace(problem) && !is_last_resort)) continue;
        if (!try_to_execute(*plan, data)) {
          refused_workspace = std::max(refused_workspace, plan->workspace_bytes);
          continue;
        }
        if (!problem.is_benchmarked) return plan;
        const double time = time_of(*plan, data);
        timed.emplace(time, std::move(*plan));
        if (timed.size() == kMostTimed) break;
      }
      if (!timed.empty()) return std::move(timed.begin()->second);
    }
  }
  // Running out of memory is temporary, so it must not be cached as a problem that has no engine.
  require(refused_workspace == 0,
          "out of memory: cuDNN's engines need up to {} bytes of workspace; use a smaller batch", refused_workspace);
  return nullopt;
}

}  // namespace

bool try_to_solve(const ConvolutionProblem& problem, const std::array<void*, 3>& data) {
  auto& plans = for_this_thread<ConvolutionPlans>();
  if (const auto found = plans.find(problem); found != plans.end()) {
    if (!found->second) return false;
    keep_for_recording(found->second);
    if (try_to_execute(*found->second, data)) return true;
    // Memory has run short since, so a plan with a smaller workspace takes this one's place.
    plans.erase(found);
  }
  if (plans.size() == kMostPlans) plans.clear();
  optional<Plan> plan = search(problem, data);
  keep_for_recording(plans[problem] = plan ? share_with_gpu(std::move(*plan)) : nullptr);
  return plan.has_value();
}

}  // namespace wick::gpu
