#include "src/train/run_model.h"

#include <wick/ops/create.h>

#include "src/core/check.h"
#include "src/ops/factory.h"

#include <algorithm>

namespace wick::train {
namespace {

/// Queues the copy without waiting for it. The backend stages up to 16 MiB of pageable memory in a pinned buffer, so a
/// larger tensor goes in pieces. The GPU then also receives one piece while the host stages the next.
Tensor uploaded(const Tensor& tensor, Device device) {
  constexpr int64_t kPieceBytes = int64_t{8} << 20;
  const int64_t piece = kPieceBytes / static_cast<int64_t>(tensor.element_size());
  const int64_t size = tensor.numel();
  if (size <= piece || tensor.requires_grad() || tensor.is_pinned()) return tensor.to(device, /*non_blocking=*/true);
  const Tensor source = tensor.spec().is_dense() ? tensor : tensor.clone();
  Tensor target = empty_like(source, source.options().device(device));
  const Tensor from = source.as_strided({size}, {1});
  const Tensor to = target.as_strided({size}, {1});
  for (int64_t start = 0; start < size; start += piece)
    to.slice(0, start, start + piece).copy_(from.slice(0, start, start + piece), /*non_blocking=*/true);
  return target;
}

bool is_pinned(const Tensor& tensor) { return tensor.defined() && tensor.is_pinned(); }

}  // namespace

optional<Device> device_of(const nn::Module& model) {
  std::vector<Tensor> tensors = model.parameters();
  if (tensors.empty()) tensors = model.buffers();
  return tensors.empty() ? nullopt : optional(tensors[0].device());
}

double examples_in(const char* op, const detail::Batch& batch) {
  const Tensor input = moved_to(op, nullopt, batch).data[0];
  return static_cast<double>(input.dim() == 0 ? 1 : input.size(0));
}

detail::Batch moved_to(const char* op, optional<Device> device, detail::Batch batch) {
  check(batch.data[0].defined(), op, "a batch's data is an undefined tensor; have the dataset fill it");
  const auto move = [device](Tensor& tensor) {
    if (!device || !tensor.defined()) return;
    tensor = tensor.is_cpu() && device->is_cuda() ? uploaded(tensor, *device) : tensor.to(*device);
  };
  std::ranges::for_each(batch.data, move);
  move(batch.target);
  return batch;
}

bool has_pinned_memory(const detail::Batch& batch) {
  return is_pinned(batch.target) || std::ranges::any_of(batch.data, is_pinned);
}

detail::Batch with_own_pinned_memory(detail::Batch batch) {
  const auto copy = [](Tensor& tensor) {
    if (is_pinned(tensor)) tensor = pinned_copy(tensor, /*non_blocking=*/false);
  };
  std::ranges::for_each(batch.data, copy);
  copy(batch.target);
  return batch;
}

ModeGuard::ModeGuard(nn::Module& model, bool training) : model_(model), was_training_(model.is_training()) {
  for (const auto& module : model.modules(/*include_self=*/false))
    descendants_.emplace_back(module, module->is_training());
  if (!training || !was_training_) model.train(training);
}

ModeGuard::~ModeGuard() {
  if (model_.is_training() != was_training_) model_.train(was_training_);
  for (const auto& [module, was_training] : descendants_) {
    if (module->is_training() != was_training) module->train(was_training);
  }
}

}  // namespace wick::train
