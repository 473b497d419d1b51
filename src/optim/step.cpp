#include "src/optim/step.h"

#include <wick/core/grad_mode.h>
#include <wick/ops/optimizer.h>
#include <wick/optim/adagrad.h>
#include <wick/optim/adam.h>
#include <wick/optim/rmsprop.h>
#include <wick/optim/sgd.h>

#include "src/nn/gradients.h"
#include "src/ops/composite.h"

namespace wick::optim {
namespace {

/// Null for any other class. That includes one derived from a built-in optimizer, whose `step` may do more.
StepFunction step_function_of(const Optimizer& optimizer) {
  const std::type_info& type = typeid(optimizer);
  if (type == typeid(SGD)) return step_sgd;
  if (type == typeid(Adam)) return step_adam;
  if (type == typeid(AdamW)) return step_adamw;
  if (type == typeid(RMSprop)) return step_rmsprop;
  return type == typeid(Adagrad) ? step_adagrad : nullptr;
}

}  // namespace

void StateChanges::undo(Optimizer& optimizer) const {
  for (int64_t* steps : counted) --*steps;
  for (Tensor* tensor : created) tensor->reset();
  for (void* key : added) optimizer.state().erase(key);
}

void StepBatch::append(std::vector<Tensor>& list, const Tensor& tensor) const {
  list.reserve(capacity_);
  list.push_back(as_reals(tensor));
}

void StepBatch::add_parameter(const Tensor& parameter, const Tensor& grad) {
  parameter_ = &parameter;
  append(params_, parameter);
  append(grads_, grad);
}

void StepBatch::add_state(size_t list, Tensor& kept, double initial) {
  if (!kept.defined()) {
    changes_.created.push_back(&kept);
    kept = empty_like(*parameter_, widened(parameter_->scalar_type()));
    unfilled_.push_back(as_reals(kept));
    initial_ = initial;
  }
  if (kept.scalar_type() != widened(kept.scalar_type())) kept = widen(kept);
  append(states_[list], kept);
}

int64_t StepBatch::count_step(int64_t& steps) {
  changes_.counted.reserve(capacity_);
  changes_.counted.push_back(&steps);
  return ++steps;
}

void Step::run_group(const char* name, TensorList parameters, FunctionRef<void(StepBatch&)> gather,
                     FunctionRef<void(const StepBatch&)> launch) {
  const NoGradGuard no_grad;
  const auto run_batch = [&](StepBatch& batch, TensorList members) {
    for (const Tensor& parameter : members) {
      const Tensor& grad = parameter.grad();
      if (!grad.defined()) continue;
      batch.add_parameter(parameter, grad);
      gather(batch);
    }
    if (batch.params_.empty()) return;
    if (!batch.unfilled_.empty()) ops::foreach_fill(batch.unfilled_, batch.initial_);
    if (skip_.defined()) batch.skip_ = skip_.to(members[0].device());
    launch(batch);
  };
  nn::for_each_device(parameters, [&](TensorList members) {
    StepBatch batch(optimizer_, members.size());
    try {
      in_name_of(name, [&] { run_batch(batch, members); });
    } catch (...) {
      batch.changes_.undo(optimizer_);
      throw;
    }
    if (skip_.defined()) changes_.push_back(std::move(batch.changes_));
  });
}

void Step::undo() const {
  // A later batch may have counted a step in a state that an earlier one added.
  for (size_t i = changes_.size(); i-- > 0;) changes_[i].undo(optimizer_);
}

Tensor take_step(Optimizer& optimizer, const Optimizer::LossClosure& closure, StepFunction function) {
  Tensor loss;
  if (closure) {
    const AutoGradMode with_grad(true);
    loss = closure();
  }
  Step step(optimizer);
  function(step);
  return loss;
}

bool step_unless(Optimizer& optimizer, const Tensor& skip, FunctionRef<bool()> read_skip) {
  const StepFunction function = step_function_of(optimizer);
  if (function == nullptr || skip.is_cpu()) {
    if (read_skip()) return false;
    optimizer.step();
    return true;
  }
  Step step(optimizer, skip);
  bool is_skipped = false;
  try {
    function(step);
    is_skipped = read_skip();
  } catch (...) {
    // A wait also reports an index that was out of range. The state must still agree with the weights.
    if (skip.item<bool>()) step.undo();
    throw;
  }
  if (is_skipped) step.undo();
  return !is_skipped;
}

}  // namespace wick::optim
