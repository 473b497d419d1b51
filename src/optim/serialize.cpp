// An optimizer to and from an archive. The keys are those of Python's `optimizer.state_dict()`, flattened:
// "param_groups.0.lr", "param_groups.0.params" (the numbers of its parameters) and "state.3.exp_avg".

#include <wick/core/grad_mode.h>
#include <wick/ops/create.h>
#include <wick/optim/adam.h>
#include <wick/optim/optimizer.h>

#include "src/core/check.h"
#include "src/core/type_name.h"

namespace wick::optim {
namespace {

using serialize::InputArchive;
using serialize::OutputArchive;

struct SavedGroup {
  InputArchive options;
  /// The key of each parameter's state.
  std::vector<std::string> parameters;
};

IValue value_at(const InputArchive& archive, const std::string& key) {
  IValue value;
  archive.read(key, value);
  return value;
}

std::vector<SavedGroup> find_groups(const InputArchive& archive) {
  InputArchive list;
  archive.read("param_groups", list);
  std::vector<SavedGroup> groups;
  for (InputArchive group; list.try_read(std::to_string(groups.size()), group);) {
    groups.push_back({group, {}});
    for (const int64_t number : value_at(group, "params").toIntVector()) {
      groups.back().parameters.push_back(std::to_string(number));
    }
  }
  // LibTorch's own layout.
  for (InputArchive group; list.try_read(fmt::format("param_groups/{}", groups.size()), group);) {
    SavedGroup& saved = groups.emplace_back();
    group.read("options", saved.options);
    for (IValue key; group.try_read(fmt::format("params/{}", saved.parameters.size()), key);) {
      saved.parameters.push_back(key.toStringRef());
    }
  }
  return groups;
}

void check_group(const SavedGroup& saved, const OptimizerParamGroup& group) {
  require(saved.parameters.size() == group.params().size(),
          "{} has {} parameters, and the optimizer's group has {}; build the optimizer as it was saved",
          saved.options.name(), saved.parameters.size(), group.params().size());
  IValue maximizes;
  require(!saved.options.try_read("maximize", maximizes) || !maximizes.toBool(),
          "{} has maximize=True, which Wick's optimizers lack; negate the loss instead", saved.options.name());
  IValue is_decoupled;
  require(dynamic_cast<const AdamOptions*>(&group.options()) == nullptr ||
              !saved.options.try_read("decoupled_weight_decay", is_decoupled) || !is_decoupled.toBool(),
          "{} has decoupled weight decay; load it into AdamW", saved.options.name());
}

/// Gives the tensors of a state the device, the dtype and the layout of their parameter.
void fit_state(const serialize::Fields& fields, const Tensor& parameter, const InputArchive& source) {
  const NoGradGuard no_grad;
  for (const serialize::Field& field : fields) {
    Tensor* const* tensor = std::get_if<Tensor*>(&field.place);
    if (tensor == nullptr || !(*tensor)->defined()) continue;
    require((*tensor)->sizes() == parameter.sizes(),
            "{} has sizes {} for '{}', and its parameter has {}; list the parameters as they were saved", source.name(),
            (*tensor)->sizes(), field.name, parameter.sizes());
    **tensor = empty_like(parameter).copy_(**tensor);
  }
}

/// `fields` hands out pointers for both directions, and saving only reads through them.
template <class T>
serialize::Fields stated_fields(const T& object) {
  serialize::Fields fields = const_cast<T&>(object).fields();
  check(!fields.empty(), "serialize", "{} does not say what to save; override fields()", type_name(typeid(object)));
  return fields;
}

}  // namespace

serialize::Fields OptimizerParamState::fields() { return {}; }
void OptimizerParamState::serialize(InputArchive& archive) { archive.read(stated_fields(*this)); }
void OptimizerParamState::serialize(OutputArchive& archive) const { archive.write(stated_fields(*this)); }

serialize::Fields OptimizerOptions::fields() { return {}; }
void OptimizerOptions::serialize(InputArchive& archive) {
  archive.read(stated_fields(*this), [this] { complete(*this); });
}
void OptimizerOptions::serialize(OutputArchive& archive) const { archive.write(stated_fields(*this)); }

std::unique_ptr<OptimizerParamState> Optimizer::new_state() const {
  fail("load", "{} cannot make a parameter's state; override new_state()", type_name(typeid(*this)));
}

void Optimizer::save(OutputArchive& archive) const {
  OutputArchive states;
  OutputArchive groups;
  int64_t number = 0;
  for (size_t i = 0; i < param_groups_.size(); ++i) {
    std::vector<int64_t> numbers;
    for (const Tensor& parameter : param_groups_[i].params()) {
      numbers.push_back(number++);
      const auto found = state_.find(parameter.unsafeGetTensorImpl());
      if (found == state_.end() || found->second == nullptr) continue;
      OutputArchive state;
      found->second->serialize(state);
      states.write(std::to_string(numbers.back()), state);
    }
    OutputArchive group;
    param_groups_[i].options().serialize(group);
    group.write("params", numbers);
    groups.write(std::to_string(i), group);
  }
  archive.write("state", states);
  archive.write("param_groups", groups);
}

void Optimizer::load(InputArchive& archive) {
  in_name_of("load", [&] {
    std::vector<SavedGroup> groups = find_groups(archive);
    require(groups.size() == param_groups_.size(),
            "{} has {} parameter groups, and the optimizer has {}; build the optimizer as it was saved", archive.name(),
            groups.size(), param_groups_.size());
    State states;
    for (size_t i = 0; i < groups.size(); ++i) {
      check_group(groups[i], param_groups_[i]);
      // A trial, so that nothing changes unless everything can.
      param_groups_[i].options().clone()->serialize(groups[i].options);
      for (size_t j = 0; j < groups[i].parameters.size(); ++j) {
        InputArchive saved;
        if (!archive.try_read("state." + groups[i].parameters[j], saved)) continue;
        const Tensor& parameter = param_groups_[i].params()[j];
        OptimizerParamState& state = *(states[parameter.unsafeGetTensorImpl()] = new_state());
        state.serialize(saved);
        fit_state(state.fields(), parameter, saved);
      }
    }
    for (size_t i = 0; i < groups.size(); ++i) param_groups_[i].options().serialize(groups[i].options);
    state_ = std::move(states);
  });
}

}  // namespace wick::optim
