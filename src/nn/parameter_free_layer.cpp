#include <wick/nn/parameter_free_layer.h>

#include <wick/nn/activation.h>
#include <wick/nn/dropout.h>
#include <wick/nn/linear.h>
#include <wick/nn/loss.h>
#include <wick/nn/pooling.h>
#include <wick/nn/upsampling.h>

#include "src/core/check.h"
#include "src/core/type_name.h"
#include "src/nn/mode_names.h"

namespace wick {
namespace {

/// Such as "ReLU" for `ReLUImpl`.
std::string layer_name(const std::type_info& impl) {
  const std::string name = unqualified(type_name(impl));
  return name.substr(0, name.rfind("Impl"));
}

/// Throws if the options are out of range. Most layers leave that to the function that they call.
template <class Options>
void validate_options(const std::type_info& /*impl*/, const Options& /*options*/) {}

void validate_options(const std::type_info& impl, const nn::DropoutOptions& options) {
  check(options.p() >= 0 && options.p() <= 1, layer_name(impl), "p is {}; a probability lies between 0 and 1",
        options.p());
}

/// Prints what LibTorch shows between a layer's parentheses. For most layers that is nothing.
template <class Options>
void print_options(std::ostream& /*out*/, const Options& /*options*/) {}

void print_options(std::ostream& out, const nn::ReLUOptions& options) {
  if (options.inplace()) out << "inplace=true";
}

void print_options(std::ostream& out, const nn::LeakyReLUOptions& options) {
  out << "negative_slope=" << options.negative_slope() << (options.inplace() ? ", inplace=true" : "");
}

void print_options(std::ostream& out, const nn::SoftmaxOptions& options) { out << "dim=" << options.dim(); }

void print_options(std::ostream& out, const nn::DropoutOptions& options) {
  out << str(std::boolalpha, "p=", options.p(), ", inplace=", options.inplace());
}

void print_options(std::ostream& out, const nn::FlattenOptions& options) {
  out << "start_dim=" << options.start_dim() << ", end_dim=" << options.end_dim();
}

template <size_t D>
void print_options(std::ostream& out, const nn::MaxPoolOptions<D>& options) {
  out << str(std::boolalpha, "kernel_size=", options.kernel_size(), ", stride=", options.stride(),
             ", padding=", options.padding(), ", dilation=", options.dilation(), ", ceil_mode=", options.ceil_mode());
}

template <size_t D>
void print_options(std::ostream& out, const nn::AvgPoolOptions<D>& options) {
  out << "kernel_size=" << options.kernel_size() << ", stride=" << options.stride()
      << ", padding=" << options.padding();
}

void print_options(std::ostream& out, const nn::AdaptiveAvgPool2dOptions& options) {
  const auto text = [](optional<int64_t> size) { return size ? std::to_string(*size) : "None"; };
  const auto& [height, width] = *options.output_size();
  out << "output_size=[" << text(height) << ", " << text(width) << ']';
}

void print_options(std::ostream& out, const nn::UpsampleOptions& options) {
  if (options.scale_factor()) out << "scale_factor=" << ArrayRef<double>(*options.scale_factor()) << ", ";
  if (options.size()) out << "size=" << IntArrayRef(*options.size()) << ", ";
  out << "mode=" << nn::kInterpolationModeNames[options.mode().index()];
}

}  // namespace

namespace detail {

template <class Derived, class Options>
ParameterFreeLayer<Derived, Options>::ParameterFreeLayer(Options settings) : options(std::move(settings)) {
  ParameterFreeLayer::reset();
}

template <class Derived, class Options>
void ParameterFreeLayer<Derived, Options>::reset() {
  validate_options(typeid(Derived), options);
}

template <class Derived, class Options>
void ParameterFreeLayer<Derived, Options>::pretty_print(std::ostream& out) const {
  out << "torch::nn::" << layer_name(typeid(Derived)) << '(';
  print_options(out, options);
  out << ')';
}

template class ParameterFreeLayer<nn::ReLUImpl, nn::ReLUOptions>;
template class ParameterFreeLayer<nn::LeakyReLUImpl, nn::LeakyReLUOptions>;
template class ParameterFreeLayer<nn::GELUImpl, nn::GELUOptions>;
template class ParameterFreeLayer<nn::SiLUImpl>;
template class ParameterFreeLayer<nn::SigmoidImpl>;
template class ParameterFreeLayer<nn::TanhImpl>;
template class ParameterFreeLayer<nn::SoftmaxImpl, nn::SoftmaxOptions>;
template class ParameterFreeLayer<nn::LogSoftmaxImpl, nn::LogSoftmaxOptions>;
template class ParameterFreeLayer<nn::DropoutImpl, nn::DropoutOptions>;
template class ParameterFreeLayer<nn::Dropout2dImpl, nn::Dropout2dOptions>;
template class ParameterFreeLayer<nn::IdentityImpl>;
template class ParameterFreeLayer<nn::FlattenImpl, nn::FlattenOptions>;
template class ParameterFreeLayer<nn::MSELossImpl, nn::MSELossOptions>;
template class ParameterFreeLayer<nn::L1LossImpl, nn::L1LossOptions>;
template class ParameterFreeLayer<nn::SmoothL1LossImpl, nn::SmoothL1LossOptions>;
template class ParameterFreeLayer<nn::HuberLossImpl, nn::HuberLossOptions>;
template class ParameterFreeLayer<nn::KLDivLossImpl, nn::KLDivLossOptions>;
template class ParameterFreeLayer<nn::NLLLossImpl, nn::NLLLossOptions>;
template class ParameterFreeLayer<nn::CrossEntropyLossImpl, nn::CrossEntropyLossOptions>;
template class ParameterFreeLayer<nn::BCELossImpl, nn::BCELossOptions>;
template class ParameterFreeLayer<nn::BCEWithLogitsLossImpl, nn::BCEWithLogitsLossOptions>;
template class ParameterFreeLayer<nn::MaxPool2dImpl, nn::MaxPool2dOptions>;
template class ParameterFreeLayer<nn::AvgPool2dImpl, nn::AvgPool2dOptions>;
template class ParameterFreeLayer<nn::AdaptiveAvgPool2dImpl, nn::AdaptiveAvgPool2dOptions>;
template class ParameterFreeLayer<nn::UpsampleImpl, nn::UpsampleOptions>;

}  // namespace detail
}  // namespace wick
