#include "src/profiler/span.h"

#include "src/core/check.h"
#include "src/dispatch/modes.h"
#include "src/profiler/recording.h"

namespace wick::profiler {

void add_operand(std::string& list, const TensorSpec& spec) {
  list += (list.empty() ? "" : ", ") + describe(spec.dtype) + describe(IntArrayRef(spec.sizes));
}

Span::Span(const detail::Call& call) : recording_(Recording::current()) {
  if (!recording_) return;
  Event event{.kind = Kind::Operator, .name = called_name(call.op, call.form), .device = *call.device};
  if (kernel_device(call) != event.device.type()) event.device = call.inputs[0][0].device();
  for (const TensorList tensors : call.inputs) {
    for (const Tensor& tensor : tensors) {
      if (tensor.defined() && !tensor.impl().wrapped_number) add_operand(event.operands, tensor.spec());
    }
  }
  if (call.form == Form::Functional && !call.op.has(Tags::View)) results_ = call.outputs;
  event_ = recording_->open(std::move(event), call.op.needs_kernel());
}

void Span::open(FunctionRef<Event()> describe) {
  recording_ = Recording::current();
  if (!recording_) return;
  const Event event = describe();
  event_ = recording_->open(event, event.kind == Kind::Compiled);
}

void Span::close() noexcept {
  size_t allocated = 0;
  for (const Tensor& result : results_) allocated += result.defined() ? result.storage().nbytes() : 0;
  recording_->close(event_, allocated);
}

void profile_call(const detail::Call& call, FunctionRef<void()> proceed) {
  const Span span(call);
  proceed();
}

Label::Label(std::string_view name) : recording_(is_on() ? Recording::current() : nullptr) {
  if (recording_) event_ = recording_->open({Kind::Label, std::string(name)}, /*launches=*/false);
}

Label::~Label() {
  if (recording_) recording_->close(event_, 0);
}

}  // namespace wick::profiler
