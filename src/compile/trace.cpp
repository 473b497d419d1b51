// Appending to a trace, and the ownership of its storages. trace_graph.cpp converts it to a graph, and trace_run.cpp
// runs it.

#include "src/compile/trace.h"

#include <wick/cpu.h>

#include "src/core/check.h"
#include "src/core/new_tensor.h"
#include "src/cuda/accelerator.h"
#include "src/dispatch/modes.h"

#include <algorithm>

namespace wick::compiler {
namespace {

using detail::StorageImpl;

constexpr uint32_t kRead = StorageImpl::kDeferredUse;
constexpr uint32_t kWritten = StorageImpl::kDeferredUse + StorageImpl::kDeferredWrite;

// Low estimates, in nanoseconds, of the host's time for a CPU call, for a GPU launch, and for each byte of a CPU
// tensor.
constexpr double kCallTime = 150;
constexpr double kLaunchTime = 4000;
constexpr double kByteTime = 1.0 / 16;

IValue without_tensors(const IValue& argument) {
  if (argument.isTensor()) return Tensor();
  if (argument.tensors().empty()) return argument;
  return std::vector<Tensor>(argument.tensors().size());
}

}  // namespace

BufferId Trace::find(const StorageImpl& storage) const {
  const size_t position = storage.trace_position;
  if (position < storages_.size() && storages_[position] && &storages_[position].impl() == &storage) return position;
  const auto found = inputs_.find(&storage);
  return found == inputs_.end() ? kNone : found->second;
}

uint32_t Trace::uses_of(const StorageImpl& storage) const {
  const BufferId buffer = find(storage);
  return buffer == kNone ? 0 : buffers_[buffer].uses;
}

void Trace::mark_use(BufferId buffer, uint32_t uses) {
  uint32_t& known = buffers_[buffer].uses;
  if (uses > known) storages_[buffer].impl().deferred.fetch_add(uses - std::exchange(known, uses));
}

BufferId Trace::add_buffer(const Storage& storage, const TracedBuffer& buffer) {
  buffers_.push_back(buffer);
  storages_.push_back(storage);
  key_ << buffer.role << storage.device();
  return storages_.size() - 1;
}

Tensor Trace::add_temporary(const TensorSpec& spec, Device device) {
  Storage storage = unallocated_storage(storage_bytes(spec), device);
  storage.impl().trace_position = add_buffer(storage, {.role = Role::Temporary, .uses = kWritten});
  storage.impl().deferred.store(kWritten, std::memory_order_relaxed);
  key_ << storage.nbytes();
  return tensor_on(std::move(storage), spec);
}

BufferId Trace::buffer_of(const Tensor& tensor) {
  // Nothing can write to a number, so other threads need not know of its use.
  if (tensor.impl().wrapped_number) return add_buffer(tensor.storage(), {Role::Literal});
  if (const BufferId known = find(tensor.storage().impl()); known != kNone) return known;
  const size_t element_size = tensor.element_size();
  const auto anchor = static_cast<int64_t>(tensor.storage_offset() * element_size);
  return inputs_[&tensor.storage().impl()] =
             add_buffer(tensor.storage(), {.role = Role::Input, .anchor = anchor, .element_size = element_size});
}

Tensor Trace::copy_of(const Tensor& exposed) {
  const TensorSpec spec{exposed.sizes(), exposed.strides(), exposed.scalar_type()};
  const size_t nbytes = storage_bytes(spec);
  const void* const bytes = exposed.impl().data();
  Storage& copy = copies_[bytes];
  if (!copy || copy.nbytes() != nbytes || (nbytes > 0 && std::memcmp(copy.impl().data, bytes, nbytes) != 0)) {
    copy = Storage(nbytes, kCPU);
    std::copy_n(static_cast<const char*>(bytes), nbytes, static_cast<char*>(copy.impl().data));
    copied_bytes_ += nbytes;
  }
  return tensor_on(copy, spec);
}

void Trace::add_view(const Tensor& tensor, Access access) {
  const BufferId id = tensor.defined() ? buffer_of(tensor) : kNone;
  key_ << id;
  if (id == kNone) return views_.push_back({kNone, {}});
  TracedBuffer& buffer = buffers_[id];
  if (buffer.role != Role::Literal) mark_use(id, access == Access::Write ? kWritten : kRead);
  buffer.last_launch = launches_.size() - 1;
  if (access == Access::Write) buffer.last_write = buffer.last_launch;

  const TensorSpec& spec = tensor.spec();
  const size_t element_size = tensor.element_size();
  views_.push_back({id, spec});
  key_ << spec.sizes << spec.strides << spec.dtype << static_cast<int64_t>(spec.offset * element_size) - buffer.anchor;
  if (buffer.role == Role::Input && element_size != buffer.element_size) {
    buffer.has_mixed_sizes = true;
    key_ << buffer.anchor;
  }
  if (tensor.is_cpu()) work_ += kByteTime * static_cast<double>(tensor.nbytes());
}

void Trace::add_launch(const detail::Call& call, ArrayRef<IValue> arguments, std::span<const Tensor> outputs) {
  const Device device = kernel_device(call) == call.device->type() ? *call.device : call.inputs[0][0].device();
  launches_.push_back({&call.op, device, arguments_.size(), views_.size(), 0, key_.size()});
  key_ << &call.op << device;
  if (device.is_cuda()) key_ << detail::cuda_backend().current_stream(device.index()).number;
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments_.push_back(without_tensors(arguments[i]));
    key_ << arguments[i];
    const Access access = call.op.schema().arguments().is_mutated(i) ? Access::Write : Access::Read;
    for (const Tensor& input : call.inputs[i]) {
      if (access == Access::Read && input.defined() && input.is_cpu() &&
          input.storage().impl().exposure.load(std::memory_order_relaxed) == StorageImpl::Exposure::Write) {
        add_view(copy_of(input), access);
      } else {
        add_view(input, access);
      }
    }
  }
  launches_.back().input_count = views_.size() - launches_.back().first_view;
  for (const Tensor& output : outputs) add_view(output, Access::Write);
  work_ += device.is_cpu() ? kCallTime : kLaunchTime;
  trains_ |= call.recorded;
}

void Trace::seal() {
  if (!copies_.empty()) copies_ = {};
  for (BufferId id = 0; id < buffers_.size(); ++id) {
    buffers_[id].is_output = buffers_[id].role == Role::Temporary && storages_[id].impl().use_count() > 1;
    if (buffers_[id].is_output) key_ << id;
  }
  key_ << trains_ << cpu::allow_winograd() << cuda::allow_tf32() << cuda::deterministic() << launches_.size();
  key_ << cuda::cudnn_allow_tf32() << cuda::cudnn_benchmark() << cuda::cudnn_enabled();
}

std::string Trace::difference_from(const Key& other) const {
  const size_t shared = key_.shared_size(other);
  const auto after = std::ranges::upper_bound(launches_, shared, {}, &Launch::first_word);
  const Launch& launch = after == launches_.begin() ? *after : after[-1];
  std::string operands;
  for (const View& view : std::span(views_).subspan(launch.first_view, launch.input_count)) {
    if (view.buffer != kNone) operands += str(operands.empty() ? "" : ", ", IValue(view.spec));
  }
  return fmt::format("the trace parts from the nearest graph at or just after kernel {}, {}({})",
                     &launch - launches_.data(), launch.op->name(), operands);
}

void Trace::release(BufferId buffer) {
  const Storage storage = std::move(storages_[buffer]);
  if (!storage) return;
  if (buffers_[buffer].role == Role::Input) inputs_.erase(&storage.impl());
  if (buffers_[buffer].uses != 0) storage.impl().deferred.fetch_sub(buffers_[buffer].uses);
}

void Trace::clear() {
  for (BufferId buffer = 0; buffer < storages_.size(); ++buffer) release(buffer);
  storages_.clear();
  buffers_.clear();
  views_.clear();
  arguments_.clear();
  launches_.clear();
  key_.clear();
  copied_bytes_ = 0;
  work_ = 0;
  trains_ = false;
}

void Trace::abandon() {
  // Each unfinished temporary stays marked as deferred but has no memory. A later use then calls `flush_for`, which
  // reports the error.
  for (BufferId id = 0; id < storages_.size(); ++id) {
    if (buffers_[id].role != Role::Temporary || !storages_[id]) continue;
    storages_[id].impl().data = nullptr;
    storages_[id].impl().backing = {};
    buffers_[id].uses = 0;
  }
  clear();
}

}  // namespace wick::compiler
