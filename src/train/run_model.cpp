#include "src/train/run_model.h"

#include "src/core/check.h"

#include <algorithm>

namespace wick::train {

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
    if (device && tensor.defined()) tensor = tensor.to(*device);
  };
  std::ranges::for_each(batch.data, move);
  move(batch.target);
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
