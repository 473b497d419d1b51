#include "kernels/cuda/cudnn/plans.h"

#include <wick/cuda.h>
#include <wick/dispatch/operator.h>

#include "kernels/cuda/runtime/block_pool.h"
#include "kernels/cuda/runtime/keep_alive.h"
#include "kernels/cuda/runtime/per_thread.h"
#include "kernels/cuda/runtime/status.h"

#include <algorithm>

namespace wick::gpu {
namespace {

struct Plan {
  Descriptor descriptor;
  size_t workspace_bytes;
  /// For the trace.
  std::string name;
};

struct Planner {
  Planner() {
    // The library allocates device memory of its own, which Wick's caching allocator may be holding.
    if (cudnnCreate(&handle) == CUDNN_STATUS_SUCCESS) return;
    device_pool(current_device()).empty_cache();
    require_success(cudnnCreate(&handle), "start");
  }

  cudnnHandle_t handle = nullptr;
  /// Null for a problem that has no engine.
  std::map<ConvolutionProblem, std::shared_ptr<const Plan>> plans;
};

/// What cuDNN says of the engine in a configuration.
class Engine {
 public:
  explicit Engine(const Descriptor& configuration) {
    const auto engines =
        configuration.read_descriptors(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1);
    index_ = engines.at(0).read_integer(CUDNN_ATTR_ENGINE_GLOBAL_INDEX);
    // A later cuDNN may know more notes than these headers.
    constexpr int64_t kRoom = 64;
    numerics_.resize(kRoom);
    numerics_.resize(
        engines[0].read(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE, CUDNN_TYPE_NUMERICAL_NOTE, numerics_.data(), kRoom));
    behaviour_.resize(kRoom);
    behaviour_.resize(
        engines[0].read(CUDNN_ATTR_ENGINE_BEHAVIOR_NOTE, CUDNN_TYPE_BEHAVIOR_NOTE, behaviour_.data(), kRoom));
  }

  bool is_accurate_enough(const ConvolutionProblem& problem) const {
    // FFT and Winograd engines let a large value or a NaN affect outputs whose windows do not contain it, and nothing
    // here checks their input for that.
    if (has(CUDNN_NUMERICAL_NOTE_FFT) || has(CUDNN_NUMERICAL_NOTE_WINOGRAD)) return false;
    if (problem.dtype == kFloat && !problem.allows_tf32 && has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE)) return false;
    if (problem.must_be_deterministic && has(CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC)) return false;
    return !has(CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) && !has(CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION);
  }

  bool needs_compiling() const { return std::ranges::count(behaviour_, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) > 0; }

  std::string name() const {
    return fmt::format("cuDNN engine {}{}{}", index_, has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE) ? ", tensor cores" : "",
                       has(CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC) ? ", nondeterministic" : "");
  }

 private:
  bool has(cudnnBackendNumericalNote_t note) const { return std::ranges::count(numerics_, note) > 0; }

  int64_t index_;
  std::vector<cudnnBackendNumericalNote_t> numerics_;
  std::vector<cudnnBackendBehaviorNote_t> behaviour_;
};

/// Configurations of engines, the most promising first.
std::vector<Descriptor> suggestions(const Descriptor& graph, cudnnBackendHeurMode_t mode) {
  Descriptor heuristics(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
      .set_one(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
  if (!heuristics.try_to_finalise()) return {};
  const int64_t count = heuristics.read<void>(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, nullptr, 0);
  return heuristics.read_descriptors(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, count);
}

optional<Plan> build_plan(cudnnHandle_t handle, const Descriptor& configuration, const Engine& engine) {
  Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
  plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration)
      .set_one(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle);
  if (!plan.try_to_finalise()) return nullopt;
  const auto bytes = static_cast<size_t>(plan.read_integer(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE));
  return Plan{std::move(plan), bytes, engine.name()};
}

optional<Storage> try_to_allocate(size_t nbytes) {
  try {
    return Storage(nbytes, kCUDA);
  } catch (const Error&) {
    return nullopt;
  }
}

/// False if the plan's workspace does not fit, or if cuDNN finds only now that it cannot run it.
bool try_to_execute(cudnnHandle_t handle, const Plan& plan, const std::array<void*, 3>& data) {
  trace_algorithm(plan.name);
  const optional<Storage> workspace = try_to_allocate(plan.workspace_bytes);
  if (!workspace) return false;
  Descriptor pointers(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  pointers.set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, {kInput, kWeight, kOutput})
      .set<void*>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, data)
      .set_one(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace->data())
      .finalise();
  const cudnnStatus_t status = cudnnBackendExecute(handle, plan.descriptor.get(), pointers.get());
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return false;
  require_success(status, "convolve");
  return true;
}

/// Some engines ask for gigabytes to solve a small problem.
size_t modest_workspace(const ConvolutionProblem& problem) {
  constexpr size_t kAlwaysModest = size_t{256} << 20;
  size_t elements = 0;
  for (const auto& [n, c, h, w] : problem.sizes) elements += n * c * h * w;
  return std::max(kAlwaysModest, 4 * elements * elementSize(problem.dtype));
}

/// The milliseconds that a plan takes, which has already run once.
double time_of(cudnnHandle_t handle, const Plan& plan, const std::array<void*, 3>& data) {
  cuda::Event start(/*enable_timing=*/true);
  cuda::Event end(/*enable_timing=*/true);
  start.record();
  try_to_execute(handle, plan, data);
  end.record();
  end.synchronize();
  return start.elapsed_time(end);
}

/// Runs the first of cuDNN's suggestions that is accurate enough and works, or if it `is_benchmarked` the fastest of
/// the first few, and returns its plan. One that takes seconds to compile or a vast workspace is a last resort.
optional<Plan> search(cudnnHandle_t handle, const ConvolutionProblem& problem, const std::array<void*, 3>& data) {
  std::vector<Descriptor> parts;
  const Descriptor graph = problem.graph(handle, parts);
  size_t refused_workspace = 0;
  constexpr size_t kMostTimed = 10;
  std::multimap<double, Plan> timed;
  for (const bool is_last_resort : {false, true}) {
    for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
      for (const Descriptor& configuration : suggestions(graph, mode)) {
        const Engine engine(configuration);
        if (!engine.is_accurate_enough(problem) || (engine.needs_compiling() && !is_last_resort)) continue;
        optional<Plan> plan = build_plan(handle, configuration, engine);
        if (!plan || (plan->workspace_bytes > modest_workspace(problem) && !is_last_resort)) continue;
        if (!try_to_execute(handle, *plan, data)) {
          refused_workspace = std::max(refused_workspace, plan->workspace_bytes);
          continue;
        }
        if (!problem.is_benchmarked) return plan;
        const double time = time_of(handle, *plan, data);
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
  auto& [handle, plans] = for_this_thread<Planner>();
  require_success(cudnnSetStream(handle, handle_of(current_stream())), "use the stream");
  if (const auto found = plans.find(problem); found != plans.end()) {
    if (!found->second) return false;
    keep_for_recording(found->second);
    if (try_to_execute(handle, *found->second, data)) return true;
    // Memory has run short since, so a plan with a smaller workspace takes this one's place.
    plans.erase(found);
  }
  // Far more than any one model needs, and a bound for a program whose sizes keep changing.
  constexpr size_t kMostPlans = 4096;
  if (plans.size() == kMostPlans) plans.clear();
  optional<Plan> plan = search(handle, problem, data);
  keep_for_recording(plans[problem] = plan ? share_with_gpu(std::move(*plan)) : nullptr);
  return plan.has_value();
}

}  // namespace wick::gpu
