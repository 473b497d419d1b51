#pragma once

#include <wick/train/any_model.h>

namespace wick {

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

/// The same table with output sizes for `input`. They are shown for the model, and for each layer that is reached
/// through `Sequential`s alone.
WICK_API std::string summary(const detail::AnyModel& model, const Tensor& input);

}  // namespace wick
