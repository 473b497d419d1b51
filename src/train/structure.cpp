#include "src/train/structure.h"

#include <wick/nn/module.h>

#include "src/core/check.h"
#include "src/core/type_name.h"
#include "src/train/frozen_weights.h"

#include <sstream>

namespace wick::train {
namespace {

Settings sizes_of(const StateDict& tensors) {
  Settings sizes;
  for (const auto& tensor : tensors) sizes.insert(tensor.key(), describe(tensor->sizes()));
  return sizes;
}

/// The options in a text such as "RNN(size=3, dropout=0.5)", except those that only affect training.
std::vector<std::string> non_training_options(const std::string& layer) {
  std::vector<std::string> options;
  std::istringstream text(layer.substr(0, layer.rfind(')')));
  for (std::string option; std::getline(text, option, ',');) {
    if (!option.starts_with(" momentum=") && !option.starts_with(" dropout=")) options.push_back(option);
  }
  return options;
}

}  // namespace

Settings structure_of(const nn::Module& model, const optim::Optimizer& optimizer) {
  Settings structure{{"the model's class", unqualified(model.name())}};
  for (const auto& module : model.named_modules({}, /*include_self=*/false)) {
    structure.insert(fmt::format("the module '{}'", module.key()), unqualified((*module)->name()));
  }
  std::unordered_map<const void*, std::string> names;
  for (const auto& parameter : model.named_parameters())
    names.emplace(parameter->unsafeGetTensorImpl(), parameter.key());
  size_t position = 0;
  for (const optim::OptimizerParamGroup& group : optimizer.param_groups()) {
    for (const Tensor& parameter : group.params()) {
      const auto name = names.find(parameter.unsafeGetTensorImpl());
      structure.insert(fmt::format("the optimizer's parameter {}", position++),
                       name == names.end() ? "one outside the model" : name->second);
    }
  }
  return structure;
}

Settings layers_of(const nn::Module& model) {
  Settings layers;
  const auto add = [&layers](const std::string& key, const nn::Module& layer) {
    std::ostringstream text;
    if (!layer.parameters(/*recurse=*/false).empty()) layer.pretty_print(text);
    if (text.str().starts_with("torch::nn::")) layers.insert(key, text.str());
  };
  add("the model", model);
  for (const auto& module : model.named_modules({}, /*include_self=*/false))
    add(fmt::format("the layer '{}'", module.key()), **module);
  return layers;
}

bool are_weights_compatible(const std::string& before, const std::string& now) {
  return non_training_options(before) == non_training_options(now);
}

Settings batching_of(const detail::AnyBatches& batches, int64_t accumulate, const detail::DistributedContext& context) {
  std::vector<double> sums{static_cast<double>(batches.examples().value_or(0)),
                           static_cast<double>(batches.count().value_or(0))};
  context.all_reduce_sum(sums);
  return {{kRanksKey, context.world_size()},
          {"the sampler", unqualified(type_name(batches.sampler_type()))},
          {"the number of examples", static_cast<int64_t>(sums[0])},
          {"the number of batches", static_cast<int64_t>(sums[1])},
          {"accumulate", accumulate}};
}

optional<std::string> difference_in_tensors(const serialize::InputArchive& saved, const Settings& frozen,
                                            const nn::Module& model) {
  const Settings before = sizes_of(saved.tensors());
  StateDict registered;
  for (const auto& weight : model.state_dict()) {
    if (!frozen.contains(weight.key())) registered.insert(weight.key(), *weight);
  }
  if (differing_keys(before, sizes_of(registered)).empty()) return nullopt;
  // A module that overrides `save` may write other tensors than those of its state dict, and load them whatever their
  // number and sizes.
  const Settings now = sizes_of(reopened(archive_without(frozen, model)).tensors());
  const bool overrides_save = !differing_keys(now, sizes_of(registered)).empty();
  for (const std::string& key : differing_keys(before, now)) {
    if (!overrides_save || registered.contains(key))
      return describe_change("the tensor '" + key + "'", key, before, now);
  }
  return nullopt;
}

}  // namespace wick::train
