#pragma once

#include <wick/train/any_batches.h>
#include <wick/train/any_model.h>

namespace wick {
namespace detail {

WICK_API std::string run_summary(const AnyModel& model, std::vector<Tensor> inputs);

}  // namespace detail

/// A table of a model's modules and the numbers of their parameters, and the totals.
WICK_API std::string summary(const nn::Module& model);
template <class M>
std::string summary(const nn::ModuleHolder<M>& model) {
  return summary(*model);
}
template <class M>
std::string summary(const Compiled<M>& model) {
  return summary(*model.module());
}
template <class M>
std::string summary(const std::shared_ptr<M>& model) {
  return summary(nn::ModuleHolder<M>(model));
}

/// The same table with output sizes, for a batch's data or for the arguments of `forward`. They are shown for the
/// model, and for each layer that is reached through `Sequential`s alone.
template <class Model, detail::ModelInputs Inputs>
std::string summary(Model&& model, const Inputs& inputs) {
  return detail::run_summary(detail::model_taking<detail::input_count<Inputs>()>(model), detail::list_of(inputs));
}
template <class Model, std::same_as<Tensor>... Others>
std::string summary(Model&& model, const Tensor& first, const Tensor& second, const Others&... others) {
  return summary(model, std::tuple(first, second, others...));
}

}  // namespace wick
