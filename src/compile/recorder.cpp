#include "src/compile/recorder.h"

#include <wick/primitives/view.h>

#include "src/autograd/history.h"
#include "src/compile/binding.h"
#include "src/core/check.h"
#include "src/core/new_tensor.h"
#include "src/dispatch/modes.h"

#include <algorithm>

namespace wick::compiler {
namespace {

constinit std::atomic<uint64_t> recorders_made{0};

Value without_tensors(const Value& argument) {
  if (std::holds_alternative<Tensor>(argument.variant())) return Tensor();
  if (argument.tensors().empty()) return argument;
  return std::vector<Tensor>(argument.tensors().size());
}

/// A tensor that no kernel will write. Its pages never become resident, which in the allocator's cache they would.
Tensor untouched_tensor(const TensorSpec& spec, Device device) {
  if (!device.is_cpu()) return allocate_tensor(spec, device);
  const size_t nbytes = storage_bytes(spec);
  const Storage storage(::operator new(nbytes), nbytes, device, [](void* data) { ::operator delete(data); });
  storage.impl().owner = detail::StorageImpl::Owner::Storage;
  return tensor_on(storage, spec);
}

class ObserverScope {
 public:
  explicit ObserverScope(Observer& inner) : outer_(std::exchange(observer, &inner)) {}
  ObserverScope(const ObserverScope&) = delete;
  ObserverScope& operator=(const ObserverScope&) = delete;
  ~ObserverScope() { observer = outer_; }

 private:
  Observer* outer_;
  ModeScope capture_{mode::kCapture, true};
};

}  // namespace

Recorder::Recorder(Graph& graph, Guards& guards, const StandIns& stand_ins)
    : graph_(graph), guards_(guards), stand_ins_(stand_ins), serial_(recorders_made++) {
  for (const Tensor& input : stand_ins.tensors()) {
    if (input.defined()) {
      const BufferId buffer = add_buffer(input, Role::Input, inputs_.size());
      inputs_.push_back({buffer, autograd::edge_of(input), input.impl().version().value()});
    } else {
      inputs_.push_back({kNone, {}, 0});
    }
    graph.inputs.push_back(view_of(input));
  }
}

void Recorder::record(Stage stage, FunctionRef<void()> work) {
  stage_ = stage;
  first_of_backward_ = graph_.buffers.size();
  const ObserverScope scope(*this);
  work();
}

detail::TraceMark* Recorder::mark_of(const detail::TensorImpl& tensor) const {
  return tensor.mark && tensor.mark->recorder == serial_ ? tensor.mark.get() : nullptr;
}

void Recorder::see_birth(detail::TensorImpl& tensor) {
  tensor.mark = std::make_shared<detail::TraceMark>(detail::TraceMark{serial_});
  marks_.push_back(tensor.mark);
}

BufferId Recorder::add_buffer(const Tensor& tensor, Role role, size_t position) {
  if (mark_of(tensor.impl()) == nullptr) see_birth(tensor.impl());
  graph_.buffers.push_back({role, tensor.device(), tensor.storage().nbytes(), position});
  return tensor.impl().mark->buffer = graph_.buffers.size() - 1;
}

Tensor Recorder::make_result(const TensorSpec& spec, Device device) {
  Tensor result = stage_ == Stage::Backward ? untouched_tensor(spec, device) : allocate_tensor(spec, device);
  add_buffer(result, Role::Temporary);
  return result;
}

void Recorder::see_literal(const Tensor& tensor) {
  const BufferId buffer = add_buffer(tensor, Role::Literal);
  graph_.buffers[buffer].tensor = tensor;
  see_saved(tensor);
}

Tensor Recorder::make_seed(const Tensor& result, size_t position) {
  Tensor seed = untouched_tensor(result.spec().dense_like(result.scalar_type()), result.device());
  add_buffer(seed, Role::Seed, position);
  return seed;
}

void Recorder::see_alias(const Tensor& alias, const Tensor& original) {
  alias.impl().mark->buffer = buffer_of(original);
}

void Recorder::see_saved(const Tensor& alias) {
  if (detail::TraceMark* mark = mark_of(alias.impl())) mark->is_saved = true;
}

size_t Recorder::external_number(const Tensor& tensor) const {
  const auto found = external_numbers_.find(&tensor.impl());
  return found == external_numbers_.end() ? kNone : found->second;
}

BufferId Recorder::add_external(const Tensor& tensor) {
  const auto [known, is_new] = external_buffers_.emplace(&tensor.storage().impl(), graph_.buffers.size());
  if (is_new) {
    const ModeScope unseen(mode::kCapture, false);
    graph_.buffers.push_back({.role = Role::External,
                              .device = tensor.device(),
                              .nbytes = tensor.storage().nbytes(),
                              .tensor = alias_of(tensor, tensor.spec())});
  }
  external_numbers_.emplace(&tensor.impl(), guards_.add_external(tensor));
  externals_.push_back({known->second, autograd::edge_of(tensor), tensor.impl().version().value()});
  return known->second;
}

BufferId Recorder::buffer_of(const Tensor& tensor) {
  const detail::TraceMark* mark = mark_of(tensor.impl());
  if (mark == nullptr) {
    const size_t number = external_number(tensor);
    return number == kNone ? add_external(tensor) : externals_[number].buffer;
  }
  if (mark->buffer != kNone) return mark->buffer;
  if (!tensor.impl().wrapped_number) {
    interrupt("from_blob or pin_memory", "makes a tensor on memory that a replay would not have");
  }
  see_literal(tensor);
  return mark->buffer;
}

ViewId Recorder::view_of(const Tensor& tensor) {
  if (!tensor.defined()) return kNone;
  const BufferId buffer = buffer_of(tensor);
  // resize_ may have grown it.
  graph_.buffers[buffer].nbytes = tensor.storage().nbytes();
  graph_.views.push_back({buffer, tensor.spec()});
  return graph_.views.size() - 1;
}

void Recorder::pin(BufferId buffer) {
  Buffer& input = graph_.buffers[buffer];
  if (input.role != Role::Input) return;
  input.is_pinned = true;
  guards_.pin(input.position, stand_ins_.tensors()[input.position]);
}

void Recorder::see_change(const detail::TensorImpl& tensor, const Storage& storage) {
  const detail::TraceMark* mark = mark_of(tensor);
  if (!storage.is_alias_of(tensor.storage())) return interrupt("set_data", kUsesAutograd);
  const auto is_this = [&tensor](const Tensor& input) { return input.defined() && &input.impl() == &tensor; };
  if (mark != nullptr && mark->buffer != kNone && std::ranges::none_of(stand_ins_.tensors(), is_this)) {
    const Buffer& buffer = graph_.buffers[mark->buffer];
    if (buffer.role == Role::Temporary || buffer.nbytes == storage.nbytes()) return pin(mark->buffer);
  }
  interrupt("resize_, unsqueeze_, detach_ or the like", "changes a tensor that outlives the call");
}

void Recorder::see_call(const detail::Call& call, ArrayRef<Value> arguments, FunctionRef<void()> proceed) {
  // Externals are met before the call can change them.
  for (const TensorList tensors : call.inputs) {
    for (const Tensor& tensor : tensors) {
      if (tensor.defined()) buffer_of(tensor);
    }
  }
  if (call.form != Form::Functional) std::ranges::for_each(call.outputs, [this](const Tensor& out) { buffer_of(out); });
  if (&call.op == &ops::as_strided || &call.op == &ops::view_dtype) pin(buffer_of(call.inputs[0][0]));
  arguments_ = arguments;
  try {
    proceed();
  } catch (const std::exception&) {
    if (stage_ == Stage::Forward) interrupt(called_name(call.op, call.form), "threw, and the function went on");
    throw;
  }
}

bool Recorder::see_launch(const detail::Call& call, std::span<const Tensor> outputs) {
  Node node{.op = &call.op, .call = graph_.calls.size(), .device = *call.device, .stage = stage_};
  if (kernel_device(call) != node.device.type()) node.device = call.inputs[0][0].device();
  std::ranges::transform(arguments_, std::back_inserter(graph_.calls.emplace_back()), without_tensors);
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    for (const Tensor& input : call.inputs[i]) {
      if (input.defined() && call.op.schema().arguments().is_mutated(i)) node.mutated.push_back(node.inputs.size());
      node.inputs.push_back(view_of(input));
    }
  }
  for (const Tensor& output : outputs) node.outputs.push_back(view_of(output));
  for (const ViewId written : node.writes()) {
    const bool is_older = graph_.buffer_of(written) < first_of_backward_ || graph_.role_of(written) != Role::Temporary;
    if (stage_ == Stage::Backward && is_older) interrupt(call.op.name(), "overwrites, in backward, what it was given");
  }
  graph_.nodes.push_back(std::move(node));
  return stage_ == Stage::Forward;
}

void Recorder::interrupt(std::string_view call, std::string_view why) {
  if (refusal_.empty()) refusal_ = fmt::format("{} {}", call, why);
  if (observer != this) return;
  if (stage_ == Stage::Backward) throw Abandoned();
  set_active(mode::kCapture, false);
}

bool Recorder::has_leaked(TensorList results, TensorList seeds) const {
  std::unordered_map<const detail::TensorImpl*, int64_t> expected;
  const auto count = [&expected](const Tensor& tensor) {
    if (!tensor.defined()) return;
    if (expected[&tensor.impl()]++ == 0 && tensor.impl().base) ++expected[tensor.impl().base.get()];
  };
  for (const TensorList handles : {results, seeds, TensorList(stand_ins_.tensors())})
    std::ranges::for_each(handles, count);
  int64_t accounted = 0;
  for (const auto& [tensor, uses] : expected) {
    const detail::TraceMark* mark = mark_of(*tensor);
    if (mark == nullptr || mark->is_saved) continue;
    if (tensor->use_count() > uses) return true;
    ++accounted;
  }
  return accounted < std::ranges::count_if(
                         marks_,
                         [](const std::weak_ptr<detail::TraceMark>& weak) {
                           const auto mark = weak.lock();
                           return mark && !mark->is_saved;
                         });
}

}  // namespace wick::compiler
