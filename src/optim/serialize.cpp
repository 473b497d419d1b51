// Saving and loading optimizers. The keys are those of Python's `optimizer.state_dict()`, flattened:
// "param_groups.0.lr", "param_groups.0.params" (the numbers of its parameters) and "state.3.exp_avg". Beside them are
// "optimizer_class" and, for a group that a scheduler has seen, "initial_lr.0".

#include <wick/core/grad_mode.h>
#include <wick/core/warning.h>
#include <wick/ops.h>
#include <wick/optim.h>

#include "src/core/check.h"
#include "src/core/type_name.h"
#include "src/core/visit_dtype.h"
#include "src/optim/saved_class.h"

#include <cmath>

namespace wick::optim {
namespace {

using serialize::InputArchive;
using serialize::OutputArchive;

using OptimizerClass = SavedClass<SGD, Adam, AdamW, RMSprop, Adagrad, LBFGS>;
constexpr const char* kOptimizerClassKey = "optimizer_class";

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
  // Python tells its Adam from its AdamW by this option.
  IValue is_decoupled;
  if (!saved.options.try_read("decoupled_weight_decay", is_decoupled)) return;
  require(dynamic_cast<const AdamOptions*>(&group.options()) == nullptr || !is_decoupled.toBool(),
          "{} has decoupled weight decay; load it into AdamW", saved.options.name());
  require(dynamic_cast<const AdamWOptions*>(&group.options()) == nullptr || is_decoupled.toBool(),
          "{} adds its weight decay to the gradient; load it into Adam", saved.options.name());
}

/// A file that has neither "optimizer_class" nor "decoupled_weight_decay" could be from Adam or from AdamW. The two
/// differ only in how they apply weight decay, so this warns if the file changes that.
template <class Options>
void warn_of_unknown_decay(const InputArchive& archive, const SavedGroup& saved, const OptimizerOptions& own,
                           const OptimizerOptions& loaded) {
  const auto* options = dynamic_cast<const Options*>(&own);
  IValue mark;
  if (options == nullptr || archive.try_read(kOptimizerClassKey, mark) ||
      saved.options.try_read("decoupled_weight_decay", mark))
    return;
  const double decay = static_cast<const Options&>(loaded).weight_decay();
  if (decay == 0 || decay == options->weight_decay()) return;
  detail::warn_once(
      "weight decay of " + archive.name(),
      fmt::format("load: {} has a weight decay of {} where the optimizer had {}, and does not say whether it is Adam's "
                  "or AdamW's; check that this optimizer is of the class that saved it",
                  archive.name(), decay, options->weight_decay()));
}

optional<double> initial_lr_in(const InputArchive& archive, const SavedGroup& saved, size_t group) {
  IValue rate;
  if (!archive.try_read(fmt::format("initial_lr.{}", group), rate) && !saved.options.try_read("initial_lr", rate)) {
    return nullopt;
  }
  return rate.isTensor() ? rate.toTensor().item<double>() : rate.toScalar().toDouble();
}

/// In float16, a mean square underflows long before the mean does, and a step would then divide the mean by `eps`
/// alone. So where the mean square is 0, it is estimated from the mean.
void repair_underflow(OptimizerParamState& state, const OptimizerOptions& options) {
  const auto repair = [](Tensor& square, const Tensor& mean, double factor) {
    if (!square.defined() || !mean.defined() || square.scalar_type() != kHalf || square.sizes() != mean.sizes()) return;
    square = where(square == 0, mean.to(kFloat).square() * factor, square.to(kFloat));
  };
  if (auto* rmsprop = dynamic_cast<RMSpropParamState*>(&state)) repair(rmsprop->square_avg(), rmsprop->grad_avg(), 2);
  auto* const adam = dynamic_cast<AdamParamState*>(&state);
  if (adam == nullptr || adam->step() < 1) return;
  const auto repair_with = [&](const auto* known) {
    if (known == nullptr) return;
    const auto [beta1, beta2] = known->betas();
    const auto correction = [adam](double beta) { return 1 - std::pow(beta, adam->step()); };
    repair(adam->exp_avg_sq(), adam->exp_avg(), correction(beta2) / std::pow(correction(beta1), 2));
  };
  repair_with(dynamic_cast<const AdamOptions*>(&options));
  repair_with(dynamic_cast<const AdamWOptions*>(&options));
}

/// Gives the tensors of a state the device, the layout and the dtype of their parameter. For a 16-bit parameter they
/// get float32 instead if they were saved in float32, or if `widens` is set.
void cast_state(const serialize::Fields& fields, const Tensor& parameter, bool widens, const InputArchive& source) {
  for (const serialize::Field& field : fields) {
    Tensor* const* tensor = std::get_if<Tensor*>(&field.place);
    if (tensor == nullptr || !(*tensor)->defined()) continue;
    require((*tensor)->sizes() == parameter.sizes(),
            "{} has sizes {} for '{}', and its parameter has {}; list the parameters as they were saved", source.name(),
            (*tensor)->sizes(), field.name, parameter.sizes());
    const ScalarType wide = widened(parameter.scalar_type());
    const ScalarType dtype = widens || (*tensor)->scalar_type() == wide ? wide : parameter.scalar_type();
    **tensor = empty_like(parameter, dtype).copy_(**tensor);
  }
}

/// `fields` is not const because loading writes through its pointers. Saving only reads, so the cast is safe.
template <class T>
serialize::Fields required_fields(const T& object) {
  serialize::Fields fields = const_cast<T&>(object).fields();
  check(!fields.empty(), "serialize", "{} does not say what to save; override fields()", type_name(typeid(object)));
  return fields;
}

template <class T>
bool have_equal_fields(const T& a, const T& b) {
  return typeid(a) == typeid(b) && std::ranges::equal(required_fields(a), required_fields(b),
                                                      [](const serialize::Field& own, const serialize::Field& other) {
                                                        return std::visit(
                                                            [&other]<class Member>(Member* value) {
                                                              const Member& theirs = *std::get<Member*>(other.place);
                                                              if constexpr (std::is_same_v<Member, Tensor>) {
                                                                return value->defined() && theirs.defined()
                                                                           ? value->equal(theirs)
                                                                           : value->defined() == theirs.defined();
                                                              } else {
                                                                return *value == theirs;
                                                              }
                                                            },
                                                            own.place);
                                                      });
}

}  // namespace

bool operator==(const OptimizerOptions& a, const OptimizerOptions& b) { return have_equal_fields(a, b); }
bool operator==(const OptimizerParamState& a, const OptimizerParamState& b) { return have_equal_fields(a, b); }

serialize::Fields OptimizerParamState::fields() { return {}; }
void OptimizerParamState::serialize(InputArchive& archive) { archive.read(required_fields(*this)); }
void OptimizerParamState::serialize(OutputArchive& archive) const { archive.write(required_fields(*this)); }

serialize::Fields OptimizerOptions::fields() { return {}; }
void OptimizerOptions::serialize(InputArchive& archive) {
  archive.read(required_fields(*this), [this] { inherit_and_validate(*this); });
}
void OptimizerOptions::serialize(OutputArchive& archive) const { archive.write(required_fields(*this)); }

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
    if (const optional<double> rate = param_groups_[i].initial_lr())
      archive.write(fmt::format("initial_lr.{}", i), *rate);
  }
  OptimizerClass::write(archive, kOptimizerClassKey, *this);
  archive.write("state", states);
  archive.write("param_groups", groups);
}

void Optimizer::load(InputArchive& archive) {
  in_name_of("load", [&] {
    const NoGradGuard no_grad;
    OptimizerClass::require_same(archive, kOptimizerClassKey, *this);
    std::vector<SavedGroup> groups = find_groups(archive);
    require(groups.size() == param_groups_.size(),
            "{} has {} parameter groups, and the optimizer has {}; build the optimizer as it was saved", archive.name(),
            groups.size(), param_groups_.size());
    State states;
    std::vector<optional<double>> initial_lrs;
    for (size_t i = 0; i < groups.size(); ++i) {
      check_group(groups[i], param_groups_[i]);
      // Load into a copy first, so that the optimizer is unchanged if anything fails.
      const std::unique_ptr<OptimizerOptions> options = param_groups_[i].options().clone();
      options->serialize(groups[i].options);
      warn_of_unknown_decay<AdamOptions>(archive, groups[i], param_groups_[i].options(), *options);
      warn_of_unknown_decay<AdamWOptions>(archive, groups[i], param_groups_[i].options(), *options);
      initial_lrs.push_back(initial_lr_in(archive, groups[i], i));
      for (size_t j = 0; j < groups[i].parameters.size(); ++j) {
        InputArchive saved;
        if (!archive.try_read("state." + groups[i].parameters[j], saved)) continue;
        const Tensor& parameter = std::as_const(param_groups_[i]).params()[j];
        OptimizerParamState& state = *(states[parameter.unsafeGetTensorImpl()] = new_state());
        state.serialize(saved);
        repair_underflow(state, *options);
        cast_state(state.fields(), parameter, OptimizerClass::is_built_in(*this), saved);
      }
    }
    for (size_t i = 0; i < groups.size(); ++i) {
      param_groups_[i].options().serialize(groups[i].options);
      if (initial_lrs[i]) param_groups_[i].initial_lr() = initial_lrs[i];
    }
    state_ = std::move(states);
  });
}

}  // namespace wick::optim
