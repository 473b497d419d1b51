// Running a trace for which there is no plan.

#include "src/compile/binding.h"
#include "src/compile/trace.h"
#include "src/core/check.h"
#include "src/core/new_tensor.h"
#include "src/profiler/span.h"

namespace wick::compiler {
namespace {

void allocate_if_needed(const Storage& storage) {
  if (storage.impl().data == nullptr) adopt_memory(storage, Storage(storage.nbytes(), storage.device()));
}

Storage clone_of(const Storage& storage) {
  return tensor_on(storage, TensorSpec::dense(static_cast<int64_t>(storage.nbytes()), kByte)).clone().storage();
}

profiler::Event event_for(const Operator& op, Device device, TensorList inputs) {
  profiler::Event event{.kind = profiler::Kind::Compiled, .name = op.name(), .device = device};
  for (const Tensor& input : inputs) {
    if (input.defined() && !input.impl().wrapped_number) profiler::add_operand(event.operands, input.spec());
  }
  return event;
}

}  // namespace

void Trace::run_on(const std::vector<Storage>& storages, size_t& next, FunctionRef<void(BufferId)> release) const {
  // Kernels get placeholder storages that point at the same memory. If a kernel's worker threads touched the real
  // storages, they would wait for this trace and deadlock.
  std::vector<Storage> placeholders(storages.size());
  const auto tensor_for = [&](ViewId view) {
    const BufferId buffer = views_[view];
    const Storage& storage = storages[buffer];
    if (buffers_[buffer].role == Role::Temporary) allocate_if_needed(storage);
    Storage& placeholder = placeholders[buffer];
    if (!placeholder) placeholder = unallocated_storage(storage.nbytes(), storage.device());
    placeholder.impl().data = storage.impl().data;
    Tensor tensor = tensor_on(placeholder, spec_of(view));
    tensor.impl().wrapped_number = buffers_[buffer].role == Role::Literal;
    return tensor;
  };
  std::vector<ViewId> last_view(buffers_.size(), kNone);
  for (ViewId view = 0; view < views_.size(); ++view) {
    if (views_[view] != kNone) last_view[views_[view]] = view;
  }
  std::vector<Tensor> tensors;
  for (; next < launches_.size(); ++next) {
    const Launch& launch = launches_[next];
    const ViewId end = launch.first_view + launch.input_count + launch.op->output_count();
    in_name_of(launch.op->name(), [&] {
      for (ViewId view = launch.first_view; view < end; ++view)
        tensors.push_back(views_[view] == kNone ? Tensor() : tensor_for(view));
      const TensorList inputs = TensorList(tensors).slice(0, launch.input_count);
      const TensorList outputs = TensorList(tensors).slice(launch.input_count);
      const profiler::Span span([&] { return event_for(*launch.op, launch.device, inputs); });
      const KernelScope scope;
      launch_kernel(*launch.op, launch.device, values_.arguments[next].values, inputs, outputs);
    });
    tensors.clear();
    for (ViewId view = launch.first_view; view < end; ++view) {
      if (views_[view] != kNone && last_view[views_[view]] == view) release(views_[view]);
    }
  }
  // Allocates the results of `empty` that no kernel has used.
  for (BufferId id = 0; id < buffers_.size(); ++id) {
    if (buffers_[id].is_output && last_view[id] == kNone) allocate_if_needed(storages[id]);
  }
}

void Trace::run() {
  for (BufferId id = 0; id < buffers_.size(); ++id) storages_[id] = storage_for(id);
  size_t next = 0;
  try {
    run_on(storages_, next, [this](BufferId buffer) { release(buffer); });
  } catch (...) {
    // The buffers whose last write has finished keep their values.
    std::vector<bool> is_complete(buffers_.size());
    for (size_t launch = 0; launch < launches_.size(); ++launch) {
      for (const ViewId view : node_of(launch).writes()) is_complete[views_[view]] = launch < next;
    }
    for (BufferId id = 0; id < buffers_.size(); ++id) {
      if (is_complete[id]) release(id);
    }
    throw;
  }
}

std::vector<Storage> Trace::run_on_copies() const {
  const KernelScope scope;
  std::vector<Storage> copies(buffers_.size());
  for (BufferId id = 0; id < buffers_.size(); ++id) {
    if (buffers_[id].role == Role::Temporary) {
      copies[id] = unallocated_storage(values_.byte_counts[id], buffers_[id].device);
    } else {
      copies[id] = deferral::must_wait(buffers_[id].uses, Access::Read) ? clone_of(storages_[id]) : storage_for(id);
    }
  }
  size_t next = 0;
  run_on(copies, next, [&](BufferId id) {
    if (buffers_[id].role == Role::Temporary && !buffers_[id].is_output) copies[id] = {};
  });
  return copies;
}

std::vector<Tensor> Trace::effects_on(const std::vector<Storage>& storages) const {
  std::vector<Tensor> effects;
  for (size_t launch = 0; launch < launches_.size(); ++launch) {
    for (const ViewId view : node_of(launch).writes()) {
      const BufferId buffer = views_[view];
      if (buffers_[buffer].role != Role::Temporary || buffers_[buffer].is_output)
        effects.push_back(tensor_on(storages[buffer], spec_of(view)));
    }
  }
  return effects;
}

}  // namespace wick::compiler
