#pragma once

#include <wick/core/function_ref.h>
#include <wick/optim/optimizer.h>

#include "src/core/check.h"

// What the built-in optimizers share. Each part of a complex number is a parameter by itself.

namespace wick::optim {

inline void check_not_negative(const char* name, const char* option, double value) {
  check(value >= 0, name, "{} is {}; it must be 0 or more", option, value);
}

/// The state of a parameter, which is default-constructed on first use.
template <class State>
State& state_of(Optimizer& optimizer, const Tensor& parameter) {
  std::unique_ptr<OptimizerParamState>& slot = optimizer.state()[parameter.unsafeGetTensorImpl()];
  if (slot == nullptr) slot = std::make_unique<State>();
  auto* state = dynamic_cast<State*>(slot.get());
  require(state != nullptr, "a parameter {} has the state of another optimizer; clear state()", parameter.sizes());
  return *state;
}

/// What a step has changed in an optimizer's state on the host, which a device cannot skip.
struct StateChanges {
  void undo(Optimizer& optimizer) const;

  /// The keys of the states that are new.
  std::vector<void*> added;
  /// The tensors that were undefined.
  std::vector<Tensor*> created;
  /// The step counts that went up.
  std::vector<int64_t*> counted;
};

/// The arguments of one call of an optimizer's primitive: the parameters of a group that are on one device and have
/// gradients, with their state.
class StepBatch {
 public:
  StepBatch(Optimizer& optimizer, size_t capacity) : optimizer_(optimizer), capacity_(capacity) {}

  // These concern the parameter that was added last.

  /// Its `state_of`.
  template <class State>
  State& state_of_parameter() {
    const size_t count = optimizer_.state().size();
    auto& state = state_of<State>(optimizer_, *parameter_);
    if (optimizer_.state().size() > count) changes_.added.push_back(parameter_->unsafeGetTensorImpl());
    return state;
  }
  /// Appends a tensor of its state to a list. On first use that is created, and filled with `initial` before the step.
  /// It has at least float32, since squares of gradients underflow in float16, and running means stall in bfloat16.
  void add_state(size_t list, Tensor& kept, double initial = 0);
  /// Counts the step in its state, and returns the new count.
  int64_t count_step(int64_t& steps);
  void add_number(int64_t number) { numbers_.push_back(number); }

  TensorList params() const { return params_; }
  TensorList grads() const { return grads_; }
  TensorList states(size_t list) const { return states_[list]; }
  IntArrayRef numbers() const { return numbers_; }
  /// Undefined unless the step is conditional.
  const Tensor& skip() const { return skip_; }

 private:
  friend class Step;

  void add_parameter(const Tensor& parameter, const Tensor& grad);
  void append(std::vector<Tensor>& list, const Tensor& tensor) const;

  Optimizer& optimizer_;
  size_t capacity_;
  const Tensor* parameter_ = nullptr;
  std::vector<Tensor> params_;
  std::vector<Tensor> grads_;
  std::array<std::vector<Tensor>, 3> states_;
  Dims numbers_;
  Tensor skip_;
  /// The state that is yet to be filled, and with what.
  std::vector<Tensor> unfilled_;
  double initial_ = 0;
  StateChanges changes_;
};

/// One step of a built-in optimizer.
class Step {
 public:
  /// If `skip`, a 0-dim bool, is given, the kernels change nothing if it is true.
  explicit Step(Optimizer& optimizer, Tensor skip = {}) : optimizer_(optimizer), skip_(std::move(skip)) {}

  /// For each batch, calls `gather(options, batch)` after adding each parameter, and then `launch(options, batch)`.
  /// `name` is the optimizer's, for errors.
  template <class Options, class Gather, class Launch>
  void run(const char* name, const Gather& gather, const Launch& launch) {
    for (const OptimizerParamGroup& group : optimizer_.param_groups()) {
      const auto* options = dynamic_cast<const Options*>(&group.options());
      check(options != nullptr, name, "a group has the options of another optimizer; give it {}Options", name);
      run_group(
          name, group.params(), [&](StepBatch& batch) { gather(*options, batch); },
          [&](const StepBatch& batch) { launch(*options, batch); });
    }
  }

  /// Makes the state what it was before a step that the kernels have skipped.
  void undo() const;

 private:
  void run_group(const char* name, TensorList parameters, FunctionRef<void(StepBatch&)> gather,
                 FunctionRef<void(const StepBatch&)> launch);

  Optimizer& optimizer_;
  Tensor skip_;
  std::vector<StateChanges> changes_;
};

using StepFunction = void (*)(Step&);
void step_sgd(Step& step);
void step_adam(Step& step);
void step_adamw(Step& step);
void step_rmsprop(Step& step);
void step_adagrad(Step& step);

/// `Optimizer::step`: runs the closure, if any, and then the step.
Tensor take_step(Optimizer& optimizer, const Optimizer::LossClosure& closure, StepFunction function);

/// Takes the optimizer's step unless `skip`, a 0-dim bool on any device, is true, and returns whether it did.
/// `read_skip` must return that value, and is called once. For a built-in optimizer that is after the kernels have been
/// queued, so that a GPU has work while the host waits. Any other optimizer has to know first.
bool step_unless(Optimizer& optimizer, const Tensor& skip, FunctionRef<bool()> read_skip);

}  // namespace wick::optim
