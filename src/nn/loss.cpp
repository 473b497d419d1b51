#include <wick/nn/loss.h>

#include <wick/ops/loss.h>

namespace wick::nn {
namespace {

Reduction::Kind kind_of(const detail::LossReduction& reduction) {
  if (std::holds_alternative<enumtype::kMean>(reduction)) return Reduction::Mean;
  return std::holds_alternative<enumtype::kSum>(reduction) ? Reduction::Sum : Reduction::None;
}

/// A new handle to the class weights, so that converting or cloning the module leaves the caller's tensor alone.
Tensor own_handle(const Tensor& weight) { return weight.defined() ? weight.detach() : weight; }

}  // namespace

Tensor functional::mse_loss(const Tensor& input, const Tensor& target, const MSELossFuncOptions& options) {
  return wick::mse_loss(input, target, kind_of(options.reduction()));
}

Tensor functional::nll_loss(const Tensor& input, const Tensor& target, const NLLLossFuncOptions& options) {
  return wick::nll_loss(input, target, options.weight(), kind_of(options.reduction()), options.ignore_index());
}

Tensor functional::cross_entropy(const Tensor& input, const Tensor& target, const CrossEntropyFuncOptions& options) {
  return cross_entropy_loss(input, target, options.weight(), kind_of(options.reduction()), options.ignore_index(),
                            options.label_smoothing());
}

MSELossImpl::MSELossImpl(const MSELossOptions& settings) : options(settings) {}
void MSELossImpl::pretty_print(std::ostream& out) const { out << "wick::nn::MSELoss()"; }

Tensor MSELossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::mse_loss(input, target, options);
}

NLLLossImpl::NLLLossImpl(NLLLossOptions settings) : options(std::move(settings)) { NLLLossImpl::reset(); }
void NLLLossImpl::reset() { weight = register_buffer("weight", own_handle(options.weight())); }
void NLLLossImpl::pretty_print(std::ostream& out) const { out << "wick::nn::NLLLoss()"; }

Tensor NLLLossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::nll_loss(input, target, NLLLossOptions(options).weight(weight));
}

CrossEntropyLossImpl::CrossEntropyLossImpl(CrossEntropyLossOptions settings) : options(std::move(settings)) {
  CrossEntropyLossImpl::reset();
}

void CrossEntropyLossImpl::reset() { weight = register_buffer("weight", own_handle(options.weight())); }
void CrossEntropyLossImpl::pretty_print(std::ostream& out) const { out << "wick::nn::CrossEntropyLoss()"; }

Tensor CrossEntropyLossImpl::forward(const Tensor& input, const Tensor& target) {
  return functional::cross_entropy(input, target, CrossEntropyLossOptions(options).weight(weight));
}

}  // namespace wick::nn
