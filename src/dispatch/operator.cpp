#include <wick/dispatch/operator.h>

#include <wick/dispatch/backend.h>

#include "src/core/check.h"
#include "src/core/device_hooks.h"
#include "src/core/new_tensor.h"
#include "src/core/visit_dtype.h"
#include "src/dispatch/access_observer.h"
#include "src/dispatch/builtins.h"
#include "src/dispatch/copies.h"
#include "src/dispatch/modes.h"
#include "src/dispatch/redispatch.h"
#include "src/dispatch/writes.h"

#include <algorithm>

namespace wick {
namespace {

using detail::Call;

/// Calls `visit(tensor, name)` on each defined input and each given output.
template <class Visit>
void for_each_operand(const Call& call, const Visit& visit) {
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    for (const Tensor& input : call.inputs[i]) {
      if (input.defined()) visit(input, call.op.schema().arguments()[i]);
    }
  }
  if (call.form == Form::Functional) return;
  for (const Tensor& output : call.outputs) visit(output, call.form == Form::InPlace ? "self" : "out");
}

/// The device of a call that is not entirely on the CPU. Throws if the operands are on different devices.
[[gnu::noinline]] Device common_device(const Call& call) {
  if (call.op.has(Tags::CrossDevice)) return resolve_device(*call.device);
  optional<Device> device = call.device ? optional(resolve_device(*call.device)) : nullopt;
  std::string_view decided_by = "the result";
  for_each_operand(call, [&](const Tensor& tensor, std::string_view name) {
    const bool is_written = call.form != Form::Functional && tensor.is_same(call.outputs.front());
    if (call.op.has(Tags::Pointwise) && tensor.is_cpu() && tensor.dim() == 0 && !is_written) return;
    if (!device) {
      device = tensor.device();
      decided_by = name;
    }
    if (tensor.device() == *device) return;
    reject("{} is on {} and {} is on {}; {}", decided_by, *device, name, tensor.device(),
           device->is_meta() || tensor.is_meta()
               ? "a meta tensor has no elements, so give it some with load_state_dict and assign = true, or make it on "
                 "a real device"
               : "move one with .to()");
  });
  return device.value_or(kCPU);
}

/// Throws for a dtype that the operator has not opted in to. One that does not exist is reported when it is allocated.
void require_dtype_of(const Operator& op, ScalarType dtype) {
  if (op.dtypes().contains(dtype)) [[likely]]
    return;
  if (DtypeSet::all().contains(dtype)) reject_dtype(dtype);
}

/// Whether autograd has work to do if an operand requires grad.
bool concerns_autograd(const Call& call) {
  return is_active(modes::kAutograd) &&
         (call.op.is_differentiable() || call.form != Form::Functional || call.op.schema().arguments().any_mutated());
}

bool concerns_autocast(const Call& call) {
  constexpr Tags kAnyPolicy = Tags::AutocastLow | Tags::AutocastLowOnGpu | Tags::AutocastFloat | Tags::AutocastWidest;
  return is_active(modes::kAutocast) && call.form == Form::Functional && call.op.has(kAnyPolicy);
}

bool concerns_deferral(const Call& call) { return is_active(modes::kDefer) && !call.op.has(Tags::View); }

const detail::TensorImpl& root_of(const Tensor& tensor) {
  return tensor.impl().base ? *tensor.impl().base : tensor.impl();
}

Tensor make_view(const Operator& op, const Tensor& self, const TensorSpec& spec) {
  Tensor view = alias_of(self, spec);
  if (!op.is_differentiable()) return view;
  if (is_active(modes::kAutograd)) {
    view.impl().base = self.impl().base ? self.impl().base : self.impl_ref();
  } else {
    view.impl().untracked_view = true;
    view.impl().hides_history = self.requires_grad() || root_of(self).hides_history;
  }
  return view;
}

bool is_observed() { return access_observer != nullptr && !is_active(modes::kInKernel); }

Tensor allocate_result(const TensorSpec& spec, Device device) {
  if (!is_active(modes::kDefer | modes::kInference) && !is_observed()) [[likely]]
    return allocate_tensor(spec, device);
  Tensor result = is_active(modes::kDefer) ? deferral::make_result(spec, device) : allocate_tensor(spec, device);
  result.storage().impl().is_inference = is_active(modes::kInference);
  if (is_observed()) access_observer->on_allocation(result);
  return result;
}

[[gnu::noinline]] void report_accesses(const Call& call) {
  for_each_access(call, [](const Tensor& operand, Access access) { access_observer->on_access(operand, access); });
}

void allocate_outputs(std::span<Tensor> outputs, const TensorSpec* specs, Device device) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const bool omitted = outputs.size() > 1 && specs[i].dtype == ScalarType::Undefined;
    if (!omitted) outputs[i] = allocate_result(specs[i], device);
  }
}

/// Puts the results of an in-place or out call in the given tensors, through new ones if the kernel cannot write there.
void write_outputs(const Call& call, const TensorSpec* specs, FunctionRef<void(const Tensor* outputs)> run_kernel) {
  const size_t count = call.outputs.size();
  bool direct = true;
  for (size_t i = 0; i < count; ++i) direct &= prepare_write(call, call.outputs[i], specs[i]);
  for (const Tensor& output : call.outputs) output.impl().count_write(call.op.name());
  if (direct) return run_kernel(call.outputs.data());

  std::vector<Tensor> staged(count);
  for (size_t i = 0; i < count; ++i) staged[i] = allocate_result(specs[i].dense_like(specs[i].dtype), *call.device);
  run_kernel(staged.data());
  const ModeScope unrecorded(modes::kAutograd | modes::kTrace, false);
  for (size_t i = 0; i < count; ++i) {
    // Through an alias with a counter of its own, since the write has been counted.
    copy_staged_result(call.outputs[i].data(), staged[i]);
  }
}

/// Checks, and then counts, the writes to the arguments that the schema marks with `!`.
[[gnu::noinline]] void prepare_mutated_arguments(const Call& call) {
  const auto for_each_mutated = [&call](const auto& visit) {
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      if (!call.op.schema().arguments().is_mutated(i)) continue;
      for (const Tensor& tensor : call.inputs[i]) {
        if (tensor.defined()) visit(tensor);
      }
    }
  };
  for_each_mutated(require_distinct_elements);
  for_each_mutated([&call](const Tensor& tensor) { tensor.impl().count_write(call.op.name()); });
}

bool is_generic_list(const IValue& argument) { return std::holds_alternative<GenericList>(argument.variant()); }

/// Stores a list of integers or of tensors contiguously, as an `IntArrayRef` or a `TensorList` parameter needs it.
IValue unbox_list(const IValue& argument) {
  if (argument.isIntList()) return argument.toIntVector();
  if (argument.isTensorList()) return argument.toTensorVector();
  return argument;
}

}  // namespace

void detail::throw_bad_definition(const char* problem) { fail("Op", "{}", problem); }

std::string called_name(const Operator& op, Form form) {
  if (form == Form::Functional) return op.name();
  return std::string(op.name()) + (form == Form::InPlace ? "_" : "_out");
}

DeviceType kernel_device(const Call& call) {
  if (call.device->is_cpu() && call.op.has(Tags::CrossDevice)) return call.inputs[0][0].device().type();
  return call.device->type();
}

void await_operands(const Call& call) {
  for_each_access(call, [&call](const Tensor& tensor, Access access) {
    deferral::await(tensor.storage(), access, {deferral::Cause::Kind::RunsAtOnce, call.op.name()});
  });
}

std::vector<Tensor> Operator::call(ArrayRef<IValue> arguments) const {
  check(arguments.size() == schema_.arguments().size(), name(), "it takes {} arguments, not {}; pass them all",
        schema_.arguments().size(), arguments.size());
  std::vector<Tensor> outputs(output_count_);
  std::vector<IValue> unboxed;
  if (std::ranges::any_of(arguments, is_generic_list)) {
    std::ranges::transform(arguments, std::back_inserter(unboxed), unbox_list);
  }
  in_name_of(name(), [&] { thunks_->invoke(*this, outputs, unboxed.empty() ? arguments.data() : unboxed.data()); });
  return outputs;
}

void Operator::set_erased_kernel(DeviceType device, ErasedKernel kernel) {
  check(static_cast<size_t>(device) < detail::kDeviceTypeCount, name(),
        "there is no device type {}; use one of DeviceType's", static_cast<int>(device));
  register_operator(*this);
  // A built-in operator stays built-in when a new device adds a kernel to it, but not when a program replaces one of
  // its kernels.
  if (is_loading_builtins() || has_kernel(device)) builtin_ = is_loading_builtins();
  kernels_[static_cast<size_t>(device)].store(kernel, std::memory_order_release);
}

bool Operator::route(Call& call) const {
  bool all_on_cpu = !call.device || call.device->is_cpu();
  bool requires_grad = false;
  uint32_t deferred = 0;
  const auto note = [&](const Tensor& tensor) {
    const bool is_complex = tensor.is_complex();
    if (is_complex || !tensor.impl().wrapped_number) require_dtype_of(*this, tensor.scalar_type());
    call.has_complex_operand |= is_complex;
    all_on_cpu &= tensor.is_cpu();
    requires_grad |= tensor.requires_grad();
    deferred |= tensor.storage().impl().deferred.load(std::memory_order_acquire);
  };
  try {
    for (size_t i = 0; i < call.inputs.size(); ++i) {
      for (const Tensor& input : call.inputs[i]) {
        if (input.defined()) {
          note(input);
        } else if (!schema_.arguments().is_optional(i)) {
          reject("{} is an undefined tensor; assign it a value first", schema_.arguments()[i]);
        }
      }
    }
    if (call.form != Form::Functional) {
      require(!has(Tags::View), "a view cannot be written to another tensor; use copy_");
      for (const Tensor& output : call.outputs) {
        note(output);
        // A write to a view that was taken under no-grad mode from a tensor that requires grad must reach autograd,
        // which refuses it, although no operand requires grad.
        requires_grad |= root_of(output).hides_history && output.storage().use_count() > (output.impl().base ? 2 : 1);
      }
    }
    call.device = all_on_cpu ? Device(kCPU) : common_device(call);
    if (deferred != 0 && !has(Tags::View) && !is_active(modes::kDefer | modes::kInKernel)) await_operands(call);
  } catch (Error& error) {
    add_name_to(error, call.form);
    throw;
  }
  if (is_observed()) [[unlikely]]
    report_accesses(call);
  call.recorded = requires_grad && concerns_autograd(call);
  if (call.recorded) return true;
  constexpr uint32_t kSeeEveryCall = modes::kTrace | modes::kProfile;
  return is_active(kSeeEveryCall | modes::kDefer | modes::kAutocast) &&
         (is_active(kSeeEveryCall) || (concerns_deferral(call) && !takes_only_tensors(call)) ||
          concerns_autocast(call));
}

void Operator::run_modes(const Call& call, ArrayRef<IValue> arguments) {
  if (concerns_autocast(call)) {
    return autocast::cast_call(call, arguments, [&call](ArrayRef<IValue> converted) {
      call.op.thunks_->invoke(call.op, call.outputs, converted.data());
    });
  }
  const auto below_profiler = [&] {
    if (is_active(modes::kTrace)) return trace_call(call, arguments);
    detail::Redispatch::execute(call, arguments);
  };
  const auto below_deferral = [&] {
    if (is_active(modes::kProfile)) return profiler::profile_call(call, below_profiler);
    below_profiler();
  };
  const auto below_autograd = [&] {
    if (concerns_deferral(call)) return deferral::dispatch(call, arguments, below_deferral);
    below_deferral();
  };
  if (call.recorded) return autograd::record_call(call, arguments, below_autograd);
  below_autograd();
}

void Operator::produce(const Call& call, const TensorSpec* specs, Launch launch) const {
  if (has(Tags::View)) {
    call.outputs[0] = make_view(*this, call.inputs[0][0], specs[0]);
    return;
  }
  for (const TensorSpec& spec : std::span(specs, output_count_)) require_dtype_of(*this, spec.dtype);
  const auto run_on = [&](const Tensor* outputs) { run_kernel(call, outputs, launch); };
  const auto fill_outputs = [&] {
    if (call.form != Form::Functional) return write_outputs(call, specs, run_on);
    allocate_outputs(call.outputs, specs, *call.device);
    run_on(call.outputs.data());
  };
  if (is_active(modes::kDefer) && takes_only_tensors(call)) return deferral::dispatch(call, {}, fill_outputs);
  fill_outputs();
}

void Operator::run_kernel(const Call& call, const Tensor* outputs, Launch launch) const {
  const auto is_empty = [](const Tensor& output) { return output.numel() == 0; };
  if (!needs_kernel()) return;
  if (output_count_ > 0 && is_empty(outputs[0]) && std::all_of(outputs, outputs + output_count_, is_empty)) return;
  if (schema_.arguments().any_mutated()) prepare_mutated_arguments(call);
  const DeviceType device = kernel_device(call);
  // Loading a backend registers its kernels.
  if (kernel(device) == nullptr) backend_for(device);
  if (is_active(modes::kDefer)) return deferral::add_launch(call, {outputs, output_count_});
  const KernelScope scope;
  const bool is_complex = has(Tags::Holomorphic) && (call.has_complex_operand || outputs[0].is_complex());
  launch(is_complex ? complex_kernel(device) : kernel(device), outputs, device);
}

void detail::Redispatch::execute(const Call& call, ArrayRef<IValue> arguments) {
  call.op.thunks_->execute(call, arguments.data());
}

void detail::Redispatch::launch(const Operator& op, DeviceType device, const Tensor* outputs,
                                ArrayRef<IValue> arguments, bool is_complex) {
  const Operator::ErasedKernel kernel =
      is_complex && op.has(Tags::Holomorphic) ? op.complex_kernel(device) : op.kernel(device);
  if (kernel != nullptr) return op.thunks_->launch(kernel, outputs, arguments.data());
  op.run_fallback(device, outputs, arguments);
}

void Operator::run_fallback(DeviceType device, const Tensor* outputs, ArrayRef<IValue> arguments) const {
  backend_for(device).fallback(*this, {outputs, output_count_}, arguments);
}

void Operator::add_name_to(Error& error, Form form) const { error.attribute_to(called_name(*this, form)); }

}  // namespace wick
