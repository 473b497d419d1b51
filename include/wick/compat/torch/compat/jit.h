#pragma once

#include <wick/jit.h>
#include <wick/pickle.h>

#include <atomic>

// LibTorch's other names in `torch::jit`.

// NOLINTBEGIN(readability-identifier-naming, misc-unused-using-decls): LibTorch's spellings

namespace wick::jit {

using wick::IValue;
using wick::pickle_load;
using wick::pickle_save;
using Object = Module;
using ErrorReport = Error;
using JITException = Error;

namespace script {
using jit::ExtraFilesMap;
using jit::Method;
using jit::Module;
using jit::Object;
}  // namespace script

inline Module freeze_module(const Module& module, const std::vector<std::string>& preserved = {}) {
  return freeze(module, preserved);
}

// Programs turn these off to stop LibTorch from profiling and recompiling a model in its first calls. Wick does
// neither, so they only hold their values. `setGraphExecutorOptimize` is the switch for Wick's own optimisations.

enum class FusionBehavior : uint8_t { STATIC, DYNAMIC };
using FusionStrategy = std::vector<std::pair<FusionBehavior, size_t>>;

struct ExecutorSettings {
  std::atomic<bool> profiles = true;
  std::atomic<bool> has_profiling_executor = true;
  std::atomic<size_t> profiled_runs = 1;
  std::atomic<bool> fuses_expressions = true;
  std::atomic<bool> fuses_on_cpu = true;
  std::atomic<bool> fuses_on_gpu = true;
  FusionStrategy strategy{{FusionBehavior::STATIC, 2}, {FusionBehavior::DYNAMIC, 10}};

  static ExecutorSettings& get() {
    static ExecutorSettings settings;
    return settings;
  }
};

inline std::atomic<bool>& getProfilingMode() { return ExecutorSettings::get().profiles; }
inline std::atomic<bool>& getExecutorMode() { return ExecutorSettings::get().has_profiling_executor; }
inline std::atomic<size_t>& getNumProfiledRuns() { return ExecutorSettings::get().profiled_runs; }
inline void setTensorExprFuserEnabled(bool enabled) { ExecutorSettings::get().fuses_expressions = enabled; }
inline bool tensorExprFuserEnabled() { return ExecutorSettings::get().fuses_expressions; }
inline void overrideCanFuseOnCPU(bool enabled) { ExecutorSettings::get().fuses_on_cpu = enabled; }
inline bool canFuseOnCPU() { return ExecutorSettings::get().fuses_on_cpu; }
inline void overrideCanFuseOnGPU(bool enabled) { ExecutorSettings::get().fuses_on_gpu = enabled; }
inline bool canFuseOnGPU() { return ExecutorSettings::get().fuses_on_gpu; }
inline FusionStrategy getFusionStrategy() { return ExecutorSettings::get().strategy; }
/// Returns the previous one.
inline FusionStrategy setFusionStrategy(const FusionStrategy& strategy) {
  return std::exchange(ExecutorSettings::get().strategy, strategy);
}

}  // namespace wick::jit

// NOLINTEND(readability-identifier-naming, misc-unused-using-decls)
