#include <wick/optim/optimizer.h>

#include "src/autograd/clear_grad.h"
#include "src/core/check.h"
#include "src/core/type_name.h"
#include "src/nn/gradients.h"

#include <atomic>
#include <unordered_set>
#include <utility>

/// The parameters of an optimizer's groups, so that adding a group need not visit the others. A program may edit a
/// group directly, and the group then marks the index as outdated.
struct wick::detail::ParameterIndex {
  std::unordered_set<const void*> parameters;
  std::atomic<bool> is_outdated = false;
};

namespace wick::optim {
namespace {

std::vector<OptimizerParamGroup> one_group(std::vector<Tensor> parameters) {
  std::vector<OptimizerParamGroup> groups;
  if (!parameters.empty()) groups.emplace_back(std::move(parameters));
  return groups;
}

void check_new_parameters(const std::vector<Tensor>& parameters, const std::unordered_set<const void*>& seen) {
  for (const Tensor& parameter : parameters) {
    check(parameter.defined(), "Optimizer", "a parameter is an undefined tensor; leave it out");
    check(parameter.is_leaf(), "Optimizer",
          "a parameter {} is the result of an operator, so it gets no gradient; pass its .detach().requires_grad_()",
          parameter.sizes());
    check(!seen.contains(parameter.unsafeGetTensorImpl()), "Optimizer",
          "a parameter {} is in another group too, so it would be stepped twice; list it in one", parameter.sizes());
  }
}

}  // namespace

OptimizerParamState::~OptimizerParamState() = default;

OptimizerOptions::~OptimizerOptions() = default;
void OptimizerOptions::inherit_and_validate(const OptimizerOptions& /*defaults*/) {}

double OptimizerOptions::get_lr() const {
  fail("get_lr", "{} has no learning rate; override get_lr", type_name(typeid(*this)));
}

void OptimizerOptions::set_lr(double /*lr*/) {
  fail("set_lr", "{} has no learning rate; override set_lr", type_name(typeid(*this)));
}

OptimizerParamGroup::OptimizerParamGroup(std::vector<Tensor> params) : params_(std::move(params)) {}

OptimizerParamGroup::OptimizerParamGroup(std::vector<Tensor> params, std::unique_ptr<OptimizerOptions> options)
    : params_(std::move(params)), options_(std::move(options)) {}

OptimizerParamGroup::OptimizerParamGroup(const OptimizerParamGroup& other)
    : params_(other.params_),
      options_(other.has_options() ? other.options_->clone() : nullptr),
      initial_lr_(other.initial_lr_) {}

OptimizerParamGroup::OptimizerParamGroup(OptimizerParamGroup&& other) noexcept = default;
OptimizerParamGroup::~OptimizerParamGroup() { invalidate_index(); }

OptimizerParamGroup& OptimizerParamGroup::operator=(OptimizerParamGroup other) noexcept {
  invalidate_index();
  params_ = std::move(other.params_);
  options_ = std::move(other.options_);
  initial_lr_ = other.initial_lr_;
  return *this;
}

void OptimizerParamGroup::invalidate_index() const noexcept {
  if (index_ != nullptr) index_->is_outdated = true;
}

std::vector<Tensor>& OptimizerParamGroup::params() {
  invalidate_index();
  return params_;
}

bool OptimizerParamGroup::has_options() const { return options_ != nullptr; }
void OptimizerParamGroup::set_options(std::unique_ptr<OptimizerOptions> options) { options_ = std::move(options); }

const OptimizerOptions& OptimizerParamGroup::options() const {
  check(has_options(), "OptimizerParamGroup", "the group has no options; give it some with set_options");
  return *options_;
}

OptimizerOptions& OptimizerParamGroup::options() {
  return const_cast<OptimizerOptions&>(std::as_const(*this).options());
}

Optimizer::Optimizer(const std::vector<OptimizerParamGroup>& param_groups, std::unique_ptr<OptimizerOptions> defaults)
    : defaults_(std::move(defaults)) {
  check(defaults_ != nullptr, "Optimizer", "the default options are null; pass an object");
  check(!param_groups.empty(), "Optimizer",
        "there are no parameters; a module lists those that it gave to register_parameter or register_module");
  defaults_->inherit_and_validate(*defaults_);
  for (const OptimizerParamGroup& group : param_groups) add_param_group(group);
}

Optimizer::Optimizer(std::vector<Tensor> parameters, std::unique_ptr<OptimizerOptions> defaults)
    : Optimizer(one_group(std::move(parameters)), std::move(defaults)) {}

Optimizer::Optimizer(Optimizer&& other) noexcept = default;
Optimizer& Optimizer::operator=(Optimizer&& other) noexcept = default;
Optimizer::~Optimizer() = default;

OptimizerOptions& Optimizer::defaults() noexcept { return *defaults_; }
const OptimizerOptions& Optimizer::defaults() const noexcept { return *defaults_; }

void Optimizer::update_index() {
  // A group that the program has appended itself does not know the index.
  if (index_ != nullptr && !index_->is_outdated && !param_groups_.empty() && param_groups_.back().index_ == index_)
    return;
  index_ = std::make_shared<detail::ParameterIndex>();
  for (OptimizerParamGroup& group : param_groups_) {
    group.index_ = index_;
    for (const Tensor& parameter : group.params_) index_->parameters.insert(parameter.unsafeGetTensorImpl());
  }
}

void Optimizer::add_param_group(const OptimizerParamGroup& param_group) {
  update_index();
  check_new_parameters(param_group.params(), index_->parameters);
  const OptimizerOptions& fallback = defaults();
  const OptimizerOptions& given = param_group.has_options() ? param_group.options() : fallback;
  check(typeid(given) == typeid(fallback), "Optimizer", "a group's options are {}; give it {}",
        type_name(typeid(given)), type_name(typeid(fallback)));
  std::unique_ptr<OptimizerOptions> options = given.clone();
  options->inherit_and_validate(fallback);
  OptimizerParamGroup added(param_group.params(), std::move(options));
  added.initial_lr_ = param_group.initial_lr_;
  added.index_ = index_;
  for (const Tensor& parameter : added.params_) index_->parameters.insert(parameter.unsafeGetTensorImpl());
  param_groups_.push_back(std::move(added));
}

const std::vector<Tensor>& Optimizer::parameters() const {
  check(!param_groups_.empty(), "Optimizer", "it has no groups left; add one with add_param_group");
  return param_groups_.front().params();
}

size_t Optimizer::size() const {
  size_t count = 0;
  for (const OptimizerParamGroup& group : param_groups_) count += group.params().size();
  return count;
}

void Optimizer::zero_grad(bool set_to_none) {
  std::vector<Tensor> kept;
  for (const OptimizerParamGroup& group : param_groups_) {
    for (const Tensor& parameter : group.params()) {
      if (const Tensor* grad = autograd::prepare_to_clear_grad(parameter, set_to_none)) kept.push_back(*grad);
    }
  }
  nn::zero_each(kept);
}

}  // namespace wick::optim
