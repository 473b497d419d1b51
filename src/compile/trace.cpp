// Appending to a trace, and the ownership of its storages. trace_graph.cpp converts it to a graph, and trace_run.cpp
// runs it. This file runs for every operator of every compiled call, so it allocates nothing once it is warm, and
// writes few bytes: a model's weights push them out of the cache between calls.

#include "src/compile/trace.h"

#include <wick/cpu.h>

#include "src/compile/costs.h"
#include "src/compile/prefetch.h"
#include "src/core/new_tensor.h"
#include "src/cuda/accelerator.h"
#include "src/dispatch/modes.h"

#include <algorithm>

namespace wick::compiler {
namespace {

using detail::StorageImpl;

constexpr uint32_t kRead = StorageImpl::kDeferredUse;
constexpr uint32_t kWritten = StorageImpl::kDeferredUse + StorageImpl::kDeferredWrite;

IValue without_tensors(const IValue& argument) {
  if (argument.isTensor()) return Tensor();
  if (argument.tensors().empty()) return argument;
  return std::vector<Tensor>(argument.tensors().size());
}

/// The bits, from the lowest: 1 for emptiness, 9 for the first sizes that are 1, 3 for the innermost dimension, 8 for
/// the rank and 6 for the dtype.
uint32_t kind_of(const TensorSpec& spec) {
  uint32_t kind = (static_cast<uint32_t>(spec.dtype) << 21) | ((spec.sizes.size() & 0xFF) << 13);
  uint32_t innermost = 0;
  for (uint32_t dim = 0; dim < spec.sizes.size(); ++dim) {
    kind |= spec.sizes[dim] == 0 ? 1 : 0;
    kind |= spec.sizes[dim] == 1 && dim < 9 ? 2U << dim : 0;
    if (spec.sizes[dim] > 1 && spec.strides[dim] == 1) innermost = dim + 1;
  }
  return kind | ((innermost & 7) << 10);
}
constexpr int kKindBits = 27;

[[gnu::noinline]] uint32_t intern_shape(InternTable<TracedShape>& table, const TensorSpec& spec) {
  auto hash = static_cast<size_t>(spec.dtype);
  for (size_t dim = 0; dim < spec.sizes.size(); ++dim)
    hash = mix(hash, spec.sizes[dim] + (static_cast<size_t>(spec.strides[dim]) << 20));
  return table.intern(
      hash, [&spec](const TracedShape& shape) { return shape.is(spec); },
      [&spec] { return TracedShape{{spec.sizes, spec.strides, spec.dtype}, kind_of(spec)}; });
}

uint32_t append_shape(InternedList<TracedShape>& list, const TensorSpec& spec) {
  const uint32_t* const likely = list.likely_next();
  return list.ids.emplace_back(likely != nullptr && list.table[*likely].is(spec) ? *likely
                                                                                 : intern_shape(list.table, spec));
}

[[gnu::noinline]] uint32_t intern_arguments(InternTable<TracedArguments>& table, const Operator& op, const Key& key,
                                            ArrayRef<IValue> arguments) {
  const auto is_same = [&](const TracedArguments& known) { return known.op == &op && known.key == key; };
  const auto copy = [&] {
    TracedArguments copied{&op, key, {}};
    std::ranges::transform(arguments, std::back_inserter(copied.values), without_tensors);
    copied.values.resize(op.schema().arguments().size(), Tensor());
    return copied;
  };
  return table.intern(mix(key.hash(), reinterpret_cast<uintptr_t>(&op)), is_same, copy);
}

uint64_t word_of(Role role, Device device) {
  return (static_cast<uint64_t>(role) << 32) | (static_cast<uint64_t>(device.type()) << 16) |
         static_cast<uint16_t>(device.index());
}

/// The first trace to use a storage owns this field. Other threads may read it meanwhile.
std::atomic_ref<uint32_t> position_of(const StorageImpl& storage) {
  return std::atomic_ref(const_cast<uint32_t&>(storage.trace_position));
}

}  // namespace

bool TracedShape::is(const TensorSpec& other) const {
  if (spec.dtype != other.dtype || spec.sizes.size() != other.sizes.size()) return false;
  for (size_t dim = 0; dim < spec.sizes.size(); ++dim) {
    if (spec.sizes[dim] != other.sizes[dim] || spec.strides[dim] != other.strides[dim]) return false;
  }
  return true;
}

BufferId Trace::find(const StorageImpl& storage) const {
  const size_t position = position_of(storage).load(std::memory_order_relaxed);
  if (position < storages_.size() && storages_[position] && &storages_[position].impl() == &storage) return position;
  return shared_inputs_.empty() ? kNone : find_shared(storage);
}

[[gnu::noinline]] BufferId Trace::find_shared(const StorageImpl& storage) const {
  const auto found = shared_inputs_.find(&storage);
  return found == shared_inputs_.end() ? kNone : found->second;
}

[[gnu::noinline]] void Trace::add_shared(const StorageImpl& storage, BufferId buffer) {
  shared_inputs_[&storage] = buffer;
}

uint32_t Trace::uses_of(const StorageImpl& storage) const {
  const BufferId buffer = find(storage);
  return buffer == kNone ? 0 : buffers_[buffer].uses;
}

[[gnu::flatten, gnu::noinline]] BufferId Trace::add_buffer(Storage storage, const TracedBuffer& buffer,
                                                           int64_t byte_count, int64_t number) {
  buffers_.push_back(buffer);
  storages_.push_back(std::move(storage));
  values_.byte_counts.push_back(byte_count);
  values_.numbers.push_back(number);
  structure_ << word_of(buffer.role, buffer.device);
  return storages_.size() - 1;
}

/// Frees the storages of a few temporaries that the program no longer holds, so that the next ones reuse their memory
/// while it is in cache.
void Trace::drop_dead_temporaries() {
  for (int checks = 0; checks < 2 && !held_.empty(); ++checks) {
    checked_ = checked_ + 1 < held_.size() ? checked_ + 1 : 0;
    const BufferId buffer = held_[checked_];
    if (storages_[buffer].impl().use_count() > 1) continue;
    storages_[buffer] = {};
    buffers_[buffer].uses = 0;
    held_[checked_] = held_.back();
    held_.pop_back();
  }
}

[[gnu::flatten]] Tensor Trace::add_temporary(const TensorSpec& spec, Device device) {
  drop_dead_temporaries();
  Storage storage = unallocated_storage(storage_bytes(spec), device);
  held_.push_back(add_buffer(storage, {.role = Role::Temporary, .device = device, .uses = kWritten},
                             static_cast<int64_t>(storage.nbytes())));
  storage.impl().trace_position = held_.back();
  storage.impl().deferred.store(kWritten, std::memory_order_relaxed);
  return tensor_on(std::move(storage), spec);
}

/// A model uses its weights in the same order in each call, and the dispatcher will soon read the next ones' metadata.
[[gnu::noinline]] void Trace::prefetch_inputs_after(const Tensor& input) {
  constexpr size_t kInputsAhead = 3;
  if (input_addresses_.size() <= input_count_ + kInputsAhead) input_addresses_.resize(input_count_ + kInputsAhead + 1);
  if (const auto [tensor, storage] = input_addresses_[input_count_ + kInputsAhead]; tensor != 0) {
    prefetch_bytes(tensor, sizeof(detail::TensorImpl));
    prefetch_bytes(storage, sizeof(StorageImpl));
  }
  prefetch_ahead_of(&input_addresses_[input_count_]);
  input_addresses_[input_count_++] = {reinterpret_cast<uintptr_t>(&input.impl()),
                                      reinterpret_cast<uintptr_t>(&input.storage().impl())};
}

BufferId Trace::buffer_of(const Tensor& tensor) {
  const auto element_size = static_cast<uint8_t>(tensor.element_size());
  if (tensor.impl().wrapped_number) {
    int64_t number = 0;
    std::memcpy(&number, tensor.impl().data(), element_size);
    return add_buffer({}, {.role = Role::Literal, .element_size = element_size}, 0, number);
  }
  StorageImpl& storage = tensor.storage().impl();
  if (const BufferId known = find(storage); known != kNone) return known;
  prefetch_inputs_after(tensor);
  const BufferId buffer = add_buffer(tensor.storage(), {.role = Role::Input,
                                                        .element_size = element_size,
                                                        .device = storage.device,
                                                        .uses = kRead,
                                                        .anchor = tensor.storage_offset() * element_size});
  if (storage.deferred.fetch_add(kRead) == 0) {
    position_of(storage).store(buffer, std::memory_order_relaxed);
  } else {
    add_shared(storage, buffer);
  }
  return buffer;
}

[[gnu::noinline]] Tensor Trace::copy_of(const Tensor& exposed) {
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

[[gnu::noinline]] void Trace::add_undefined_view() {
  append_shape(values_.shapes, {});
  views_.push_back(kNone);
  values_.offsets.push_back(0);
  structure_ << kNone;
}

[[gnu::flatten, gnu::noinline]] void Trace::add_view(const Tensor& tensor, Access access, size_t argument) {
  if (!tensor.defined()) return add_undefined_view();
  const BufferId id = buffer_of(tensor);
  TracedBuffer& buffer = buffers_[id];
  if (access == Access::Write && buffer.uses == kRead) {
    storages_[id].impl().deferred.fetch_add(kWritten - kRead);
    buffer.uses = kWritten;
  }
  const uint32_t shape = append_shape(values_.shapes, tensor.spec());
  const auto element_size = static_cast<int64_t>(tensor.element_size());
  views_.push_back(id);
  values_.offsets.push_back((tensor.storage_offset() * element_size) - buffer.anchor);
  structure_ << ((id << 32) | (argument << kKindBits) | values_.shapes.table[shape].kind);
  if (buffer.role == Role::Input && element_size != buffer.element_size) {
    buffer.has_mixed_sizes = true;
    structure_ << buffer.anchor;
  }
  if (buffer.device.is_cpu()) cpu_bytes_ += tensor.impl().numel() * element_size;
}

void Trace::add_arguments(const detail::Call& call, ArrayRef<IValue> arguments) {
  arguments_key_.clear();
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (call.inputs[i].empty()) {
      arguments_key_ << arguments[i];
    } else {
      arguments_key_ << -call.inputs[i].size();
    }
  }
  InternedList<TracedArguments>& list = values_.arguments;
  const uint32_t* const likely = list.likely_next();
  const bool is_likely =
      likely != nullptr && list.table[*likely].op == &call.op && list.table[*likely].key == arguments_key_;
  list.ids.push_back(is_likely ? *likely : intern_arguments(list.table, call.op, arguments_key_, arguments));
}

/// An atomic instruction waits for the stores before it, so each one that missed the cache would stall the next
/// operator.
void Trace::prefetch() const {
  const auto ends = [](const auto&... lists) { (prefetch_ahead_of(lists.data() + lists.size()), ...); };
  ends(storages_, buffers_, views_, launches_, values_.shapes.ids, values_.offsets, values_.arguments.ids,
       values_.byte_counts, values_.numbers);
  prefetch_ahead_of(structure_.end());
  prefetch_ahead_of(values_.shapes.likely_next());
  prefetch_ahead_of(values_.arguments.likely_next());
}

[[gnu::flatten]] void Trace::add_launch(const detail::Call& call, ArrayRef<IValue> arguments,
                                        std::span<const Tensor> outputs) {
  const Device device =
      call.op.has(Tags::CrossDevice) && call.device->is_cpu() ? call.inputs[0][0].device() : *call.device;
  const auto first_view = static_cast<uint32_t>(views_.size());
  const auto first_word = static_cast<uint32_t>(structure_.size());
  structure_ << &call.op << device;
  if (device.is_cuda()) structure_ << detail::cuda_backend().current_stream(device.index()).number;
  add_arguments(call, arguments);
  for (size_t i = 0; i < call.inputs.size(); ++i) {
    const Access access = call.op.schema().arguments().is_mutated(i) ? Access::Write : Access::Read;
    for (const Tensor& input : call.inputs[i]) {
      const bool is_exposed =
          access == Access::Read && input.defined() && input.is_cpu() &&
          input.storage().impl().exposure.load(std::memory_order_relaxed) == StorageImpl::Exposure::Write;
      if (is_exposed) {
        add_view(copy_of(input), access, i);
      } else {
        add_view(input, access, i);
      }
    }
  }
  launches_.push_back({&call.op, device, first_view, static_cast<uint32_t>(views_.size() - first_view), first_word});
  for (const Tensor& output : outputs) add_view(output, Access::Write, call.inputs.size());
  prefetch();
  hash_ = mix(hash_, reinterpret_cast<uintptr_t>(&call.op));
  device_launches_ += device.is_cpu() ? 0 : 1;
  trains_ |= call.recorded;
}

void Trace::seal() {
  if (!copies_.empty()) copies_ = {};
  std::ranges::sort(held_);
  for (const BufferId buffer : held_) {
    buffers_[buffer].is_output = storages_[buffer].impl().use_count() > 1;
    if (buffers_[buffer].is_output) structure_ << buffer;
  }
  structure_ << trains_ << cpu::allow_winograd() << cuda::allow_tf32() << cuda::deterministic() << launches_.size();
  structure_ << cuda::cudnn_allow_tf32() << cuda::cudnn_benchmark() << cuda::cudnn_enabled();
}

double Trace::work() const {
  return (costs::kCpuCall * static_cast<double>(launches_.size() - device_launches_)) +
         (costs::kDeviceLaunch * static_cast<double>(device_launches_)) +
         (costs::kCpuByte * static_cast<double>(cpu_bytes_));
}

char* Trace::memory_of(BufferId buffer) {
  if (buffers_[buffer].role == Role::Literal) return reinterpret_cast<char*>(&values_.numbers[buffer]);
  return static_cast<char*>(storages_[buffer].impl().data);
}

int64_t Trace::offset_of(ViewId view) const {
  return (values_.offsets[view] + anchor_of(views_[view])) /
         static_cast<int64_t>(elementSize(values_.shapes[view].spec.dtype));
}

void Trace::release(BufferId buffer) {
  const Storage storage = std::move(storages_[buffer]);
  if (!storage) return;
  if (!shared_inputs_.empty()) shared_inputs_.erase(&storage.impl());
  if (buffers_[buffer].uses != 0) storage.impl().deferred.fetch_sub(buffers_[buffer].uses);
}

void Trace::clear() {
  // The kernels have pushed the storages out of the cache, and an atomic instruction would wait for each in turn.
  for (const Storage& storage : storages_) {
    if (storage) __builtin_prefetch(&storage.impl(), 1);
  }
  for (BufferId buffer = 0; buffer < storages_.size(); ++buffer) release(buffer);
  storages_.clear();
  buffers_.clear();
  held_.clear();
  input_count_ = 0;
  views_.clear();
  launches_.clear();
  structure_.clear();
  hash_ = 0;
  values_.shapes.clear();
  values_.arguments.clear();
  values_.offsets.clear();
  values_.byte_counts.clear();
  values_.numbers.clear();
  copied_bytes_ = 0;
  cpu_bytes_ = 0;
  device_launches_ = 0;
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
