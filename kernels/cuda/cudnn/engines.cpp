#include "kernels/cuda/cudnn/engines.h"

#include <wick/dispatch/operator.h>

#include "kernels/cuda/runtime/block_pool.h"
#include "kernels/cuda/runtime/per_thread.h"
#include "src/core/check.h"

#include <algorithm>

namespace wick::gpu {

cudnnHandle_t cudnn_handle() {
  struct Started {
    Started() {
      // The library allocates device memory of its own, which Wick's caching allocator may be holding.
      if (cudnnCreate(&handle) == CUDNN_STATUS_SUCCESS) return;
      device_pool(current_device()).empty_cache();
      require_success(cudnnCreate(&handle), "start");
    }

    cudnnHandle_t handle = nullptr;
  };
  cudnnHandle_t handle = for_this_thread<Started>().handle;
  require_success(cudnnSetStream(handle, handle_of(current_stream())), "use the stream");
  return handle;
}

std::vector<Descriptor> suggestions(const Descriptor& graph, cudnnBackendHeurMode_t mode) {
  Descriptor heuristics(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
  heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph)
      .set_one(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, mode);
  if (!heuristics.try_to_finalise()) return {};
  const int64_t count = heuristics.read<void>(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_TYPE_BACKEND_DESCRIPTOR, nullptr, 0);
  return heuristics.read_descriptors(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, count);
}

Engine::Engine(const Descriptor& configuration) {
  const auto engines = configuration.read_descriptors(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1);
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

bool Engine::has(cudnnBackendNumericalNote_t note) const { return std::ranges::count(numerics_, note) > 0; }

bool Engine::loses_precision() const {
  return has(CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) || has(CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION);
}

bool Engine::needs_compiling() const {
  return std::ranges::count(behaviour_, CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION) > 0;
}

std::string Engine::name() const {
  return fmt::format("cuDNN engine {}{}{}", index_, has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE) ? ", tensor cores" : "",
                     has(CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC) ? ", nondeterministic" : "");
}

optional<Plan> Plan::build(const Descriptor& configuration, const Descriptor* kernel_cache) {
  Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
  plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, configuration)
      .set_one(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, cudnn_handle());
  if (kernel_cache != nullptr) plan.set(CUDNN_ATTR_EXECUTION_PLAN_KERNEL_CACHE, *kernel_cache);
  if (!plan.try_to_finalise()) return nullopt;
  const auto bytes = static_cast<size_t>(plan.read_integer(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE));
  return Plan{std::move(plan), bytes, Engine(configuration).name()};
}

bool Plan::try_to_execute(IntArrayRef ids, ArrayRef<void*> addresses, const Storage& workspace) const {
  trace_algorithm(name);
  Descriptor pointers(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  pointers.set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids)
      .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, addresses)
      .set_one(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace.data())
      .finalise();
  const cudnnStatus_t status = cudnnBackendExecute(cudnn_handle(), descriptor.get(), pointers.get());
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return false;
  require_success(status, "run a plan");
  return true;
}

}  // namespace wick::gpu
