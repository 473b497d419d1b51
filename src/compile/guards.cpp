#include "src/compile/guards.h"

#include <wick/core/grad_mode.h>
#include <wick/cpu.h>
#include <wick/dispatch/value.h>

#include "src/core/check.h"

#include <algorithm>

namespace wick::compiler {

Watch::Watch(const Tensor& tensor)
    : tensor_(tensor),
      memory_(tensor.storage().data()),
      changes_(tensor.impl().changes),
      requires_grad_(tensor.requires_grad()) {
  ++tensor_.impl().watchers;
}

Watch::~Watch() {
  if (tensor_.defined()) --tensor_.impl().watchers;
}

bool Watch::is_abandoned(int64_t handles) const {
  return tensor_.impl().use_count() <= tensor_.impl().watchers + handles;
}

bool Watch::is_stale() const {
  return tensor_.impl().changes != changes_ || tensor_.storage().data() != memory_ || is_abandoned();
}

std::string Guards::Objection::describe() const {
  return argument == SIZE_MAX ? reason : fmt::format("tensor argument {} {}", argument, reason);
}

Guards::Settings Guards::Settings::now() { return {get_default_dtype(), cpu::allow_winograd()}; }

Guards::Guards(const Request& request)
    : invoke_(request.invoke),
      facts_(request.arguments.facts),
      grad_mode_(GradMode::is_enabled()),
      settings_(Settings::now()) {
  for (const Tensor& tensor : request.arguments.tensors) {
    arguments_.push_back(tensor.defined() ? Argument{true, tensor.spec(), tensor.device(), tensor.requires_grad()}
                                          : Argument{false});
  }
}

size_t Guards::add_external(const Tensor& tensor) {
  externals_.emplace_back(tensor);
  return externals_.size() - 1;
}

void Guards::add_module(const std::shared_ptr<std::atomic<uint32_t>>& state) {
  if (std::ranges::count(modules_, state, &ModuleGuard::state) == 0) modules_.push_back({state, *state});
}

void Guards::pin(size_t argument, const Tensor& tensor) {
  arguments_[argument].storage_bytes = tensor.storage().nbytes();
}

void Guards::add_cuda_device(DeviceIndex device) {
  if (std::ranges::count(streams_, device, &detail::StreamId::device) > 0) return;
  streams_.push_back(detail::cuda_backend().current_stream(device));
  current_gpu_ = detail::cuda_backend().current_device();
  allows_tf32_ = cuda::allow_tf32();
}

bool Guards::settle_modules() {
  std::erase_if(modules_, [](const ModuleGuard& module) { return module.state.use_count() == 1; });
  return std::ranges::all_of(modules_, [](const ModuleGuard& module) { return *module.state == module.value; });
}

const char* Guards::object_to(const Argument& expected, const Tensor& tensor) {
  if (tensor.defined() != expected.is_defined) return expected.is_defined ? "is undefined" : "is defined";
  if (!tensor.defined()) return nullptr;
  const TensorSpec& spec = tensor.spec();
  if (spec.sizes != expected.spec.sizes) return "has other sizes";
  if (spec.strides != expected.spec.strides) return "has other strides";
  if (spec.dtype != expected.spec.dtype) return "has another dtype";
  if (tensor.device() != expected.device) return "is on another device";
  if (tensor.requires_grad() != expected.requires_grad) return "has another requires_grad";
  const bool has_moved = spec.offset != expected.spec.offset || tensor.storage().nbytes() != expected.storage_bytes;
  return expected.storage_bytes && has_moved ? "lies elsewhere in its storage" : nullptr;
}

bool Guards::has_same_streams() const {
  const detail::Accelerator& gpu = detail::cuda_backend();
  const auto is_current = [&gpu](detail::StreamId stream) { return gpu.current_stream(stream.device) == stream; };
  return gpu.current_device() == current_gpu_ && cuda::allow_tf32() == allows_tf32_ &&
         std::ranges::all_of(streams_, is_current);
}

Guards::Objection Guards::object_to(const Request& request) const {
  const detail::Flat& given = request.arguments;
  if (request.invoke != invoke_) return {"the arguments have other types"};
  if (given.facts != facts_) return {"an argument that is not a tensor has another value"};
  for (size_t i = 0; i < arguments_.size(); ++i) {
    if (const char* reason = object_to(arguments_[i], given.tensors[i])) return {reason, i};
  }
  if (GradMode::is_enabled() != grad_mode_) return {"grad mode has changed"};
  if (autocast::state() != autocast_) return {"autocast has changed"};
  return object_to_state();
}

Guards::Objection Guards::object_to_state() const {
  if (Settings::now() != settings_) return {"the default dtype or allow_winograd has changed"};
  if (!streams_.empty() && !has_same_streams()) return {"the current GPU, its stream or allow_tf32 has changed"};
  for (const Watch& external : externals_) {
    if (external.is_stale()) return {"a parameter or a captured tensor was replaced"};
    if (!external.has_same_requires_grad()) return {"a parameter or a captured tensor has another requires_grad"};
  }
  for (const ModuleGuard& module : modules_) {
    if (module.is_stale()) return {"a module was replaced, or has other children"};
    if (*module.state != module.value) return {"a module has switched between train and eval"};
  }
  return {};
}

bool Guards::is_outdated() const {
  return std::ranges::any_of(externals_, &Watch::is_stale) || std::ranges::any_of(modules_, &ModuleGuard::is_stale);
}

std::string Guards::describe() const {
  std::string text;
  for (const Argument& argument : arguments_) {
    text += (text.empty() ? "" : ", ") + (argument.is_defined ? str(Value(argument.spec)) : "none");
    if (argument.is_defined && !argument.device.is_cpu()) text += " on " + wick::describe(argument.device);
    if (argument.requires_grad) text += " requiring grad";
  }
  return fmt::format("({}), grad mode {}", text, grad_mode_ ? "on" : "off");
}

}  // namespace wick::compiler
