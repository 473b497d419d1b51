#include <wick/compile.h>
#include <wick/jit/optimize.h>

#include "src/core/check.h"
#include "src/jit/object.h"

namespace wick::jit {
namespace {

thread_local constinit bool optimizes = true;

}  // namespace

CompiledModule::CompiledModule(const Module& module, const CompileOptions& options) : Module(module) {
  compiled_ = std::make_shared<detail::CompiledFunction>(object_.get(), options);
}

CompileStats CompiledModule::stats() const { return compiled_->stats(); }
std::string CompiledModule::explain() const { return compiled_->explain(); }

Module freeze(const Module& module, const optional<std::vector<std::string>>& preserved_attrs,
              bool /*optimize_numerics*/) {
  check(!module.is_training(), "freeze", "the module is in training mode; call eval() first");
  for (const std::string& name : preserved_attrs.value_or(std::vector<std::string>())) {
    const std::string first = name.substr(0, name.find('.'));
    check(module.hasattr(first) || module.find_method(first), "freeze",
          "the module has no attribute or method {} to preserve; leave it out", name);
  }
  const IValue frozen = deep_copy(module._ivalue(), [](const Tensor& tensor) { return tensor.detach(); });
  return CompiledModule(frozen.toModule(), {});
}

Module optimize_for_inference(const Module& module, const std::vector<std::string>& other_methods) {
  return in_name_of("optimize_for_inference", [&] { return freeze(module, other_methods); });
}

void setGraphExecutorOptimize(bool enabled) { optimizes = enabled; }
bool getGraphExecutorOptimize() { return optimizes; }

}  // namespace wick::jit
