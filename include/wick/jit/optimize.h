#pragma once

#include <wick/compile/options.h>
#include <wick/jit/module.h>

namespace wick::jit {

/// What `compile` makes of a loaded module: a handle to the same model, whose methods run compiled.
class WICK_API CompiledModule : public Module {
 public:
  CompiledModule(const Module& module, const CompileOptions& options);

  using Module::forward;
  using Module::operator();
  template <std::same_as<Tensor>... Tensors>
  IValue forward(const Tensors&... inputs) const {
    return Module::forward(Stack{IValue(inputs)...});
  }
  template <std::same_as<Tensor>... Tensors>
  IValue operator()(const Tensors&... inputs) const {
    return Module::operator()(Stack{IValue(inputs)...});
  }

  /// These are as on any compiled function.
  CompileStats stats() const;
  std::string explain() const;
  CompiledModule* operator->() { return this; }
  const CompiledModule* operator->() const { return this; }
};

/// A compiled copy for inference, whose weights share the module's memory and get no gradients. Throws if the module
/// is in training mode. Every attribute and method is preserved.
WICK_API Module freeze(const Module& module, const optional<std::vector<std::string>>& preserved_attrs = nullopt,
                       bool optimize_numerics = true);
WICK_API Module optimize_for_inference(const Module& module, const std::vector<std::string>& other_methods = {});

/// Whether this thread's calls of compiled and frozen modules are compiled. It starts on.
WICK_API void setGraphExecutorOptimize(bool enabled);
WICK_API bool getGraphExecutorOptimize();

/// `setGraphExecutorOptimize` for a scope.
class GraphOptimizerEnabledGuard {
 public:
  explicit GraphOptimizerEnabledGuard(bool enabled) { setGraphExecutorOptimize(enabled); }
  GraphOptimizerEnabledGuard(const GraphOptimizerEnabledGuard&) = delete;
  GraphOptimizerEnabledGuard& operator=(const GraphOptimizerEnabledGuard&) = delete;
  ~GraphOptimizerEnabledGuard() { setGraphExecutorOptimize(outer_); }

 private:
  bool outer_ = getGraphExecutorOptimize();
};

}  // namespace wick::jit

namespace wick {

inline jit::CompiledModule compile(const jit::Module& module, const CompileOptions& options = {}) {
  return {module, options};
}

}  // namespace wick
