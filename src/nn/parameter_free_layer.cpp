#include <wick/nn/parameter_free_layer.h>

#include <wick/nn.h>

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

template <size_t D, class Size>
std::ostream& operator<<(std::ostream& out, const ExpandingArray<D, optional<Size>>& sizes) {
  for (size_t i = 0; i < D; ++i) out << (i == 0 ? "[" : ", ") << ((*sizes)[i] ? std::to_string(*(*sizes)[i]) : "None");
  return out << ']';
}

/// Prints what LibTorch shows between a layer's parentheses. For most layers that is those of these options which they
/// have.
template <class Options>
void print_options([[maybe_unused]] std::ostream& out, [[maybe_unused]] const Options& options) {
  [[maybe_unused]] const char* separator = "";
#define WICK_SHOW(name)                              \
  if constexpr (requires { out << options.name(); }) \
  out << std::exchange(separator, ", ") << #name "=" << options.name()
  WICK_SHOW(norm_type);
  WICK_SHOW(output_size);
  WICK_SHOW(kernel_size);
  WICK_SHOW(dilation);
  WICK_SHOW(padding);
  WICK_SHOW(stride);
  WICK_SHOW(threshold);
  WICK_SHOW(value);
  WICK_SHOW(size);
  WICK_SHOW(alpha);
  WICK_SHOW(beta);
  WICK_SHOW(k);
  WICK_SHOW(lambda);
  WICK_SHOW(lower);
  WICK_SHOW(upper);
  WICK_SHOW(min_val);
  WICK_SHOW(max_val);
  WICK_SHOW(dim);
  WICK_SHOW(margin);
  WICK_SHOW(p);
  WICK_SHOW(upscale_factor);
  WICK_SHOW(downscale_factor);
#undef WICK_SHOW
}

void print_options(std::ostream& out, const nn::ReLUOptions& options) {
  if (options.inplace()) out << "inplace=true";
}

void print_options(std::ostream& out, const nn::LeakyReLUOptions& options) {
  out << "negative_slope=" << options.negative_slope() << (options.inplace() ? ", inplace=true" : "");
}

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
template class ParameterFreeLayer<nn::ReLU6Impl, nn::ReLU6Options>;
template class ParameterFreeLayer<nn::ELUImpl, nn::ELUOptions>;
template class ParameterFreeLayer<nn::SELUImpl, nn::SELUOptions>;
template class ParameterFreeLayer<nn::CELUImpl, nn::CELUOptions>;
template class ParameterFreeLayer<nn::GLUImpl, nn::GLUOptions>;
template class ParameterFreeLayer<nn::HardtanhImpl, nn::HardtanhOptions>;
template class ParameterFreeLayer<nn::HardshrinkImpl, nn::HardshrinkOptions>;
template class ParameterFreeLayer<nn::SoftshrinkImpl, nn::SoftshrinkOptions>;
template class ParameterFreeLayer<nn::SoftplusImpl, nn::SoftplusOptions>;
template class ParameterFreeLayer<nn::ThresholdImpl, nn::ThresholdOptions>;
template class ParameterFreeLayer<nn::LogSigmoidImpl>;
template class ParameterFreeLayer<nn::MishImpl>;
template class ParameterFreeLayer<nn::SoftsignImpl>;
template class ParameterFreeLayer<nn::TanhshrinkImpl>;
template class ParameterFreeLayer<nn::SoftminImpl, nn::SoftminOptions>;
template class ParameterFreeLayer<nn::Softmax2dImpl>;
template class ParameterFreeLayer<nn::RReLUImpl, nn::RReLUOptions>;
template class ParameterFreeLayer<nn::MaxPool1dImpl, nn::MaxPool1dOptions>;
template class ParameterFreeLayer<nn::MaxPool3dImpl, nn::MaxPool3dOptions>;
template class ParameterFreeLayer<nn::AvgPool1dImpl, nn::AvgPool1dOptions>;
template class ParameterFreeLayer<nn::AvgPool3dImpl, nn::AvgPool3dOptions>;
template class ParameterFreeLayer<nn::AdaptiveAvgPool1dImpl, nn::AdaptiveAvgPool1dOptions>;
template class ParameterFreeLayer<nn::AdaptiveAvgPool3dImpl, nn::AdaptiveAvgPool3dOptions>;
template class ParameterFreeLayer<nn::AdaptiveMaxPool1dImpl, nn::AdaptiveMaxPool1dOptions>;
template class ParameterFreeLayer<nn::AdaptiveMaxPool2dImpl, nn::AdaptiveMaxPool2dOptions>;
template class ParameterFreeLayer<nn::AdaptiveMaxPool3dImpl, nn::AdaptiveMaxPool3dOptions>;
template class ParameterFreeLayer<nn::LPPool1dImpl, nn::LPPool1dOptions>;
template class ParameterFreeLayer<nn::LPPool2dImpl, nn::LPPool2dOptions>;
template class ParameterFreeLayer<nn::LPPool3dImpl, nn::LPPool3dOptions>;
template class ParameterFreeLayer<nn::MaxUnpool1dImpl, nn::MaxUnpool1dOptions>;
template class ParameterFreeLayer<nn::MaxUnpool2dImpl, nn::MaxUnpool2dOptions>;
template class ParameterFreeLayer<nn::MaxUnpool3dImpl, nn::MaxUnpool3dOptions>;
template class ParameterFreeLayer<nn::FractionalMaxPool2dImpl, nn::FractionalMaxPool2dOptions>;
template class ParameterFreeLayer<nn::FractionalMaxPool3dImpl, nn::FractionalMaxPool3dOptions>;
template class ParameterFreeLayer<nn::ZeroPad1dImpl, nn::ZeroPad1dOptions>;
template class ParameterFreeLayer<nn::ZeroPad2dImpl, nn::ZeroPad2dOptions>;
template class ParameterFreeLayer<nn::ZeroPad3dImpl, nn::ZeroPad3dOptions>;
template class ParameterFreeLayer<nn::ConstantPad1dImpl, nn::ConstantPad1dOptions>;
template class ParameterFreeLayer<nn::ConstantPad2dImpl, nn::ConstantPad2dOptions>;
template class ParameterFreeLayer<nn::ConstantPad3dImpl, nn::ConstantPad3dOptions>;
template class ParameterFreeLayer<nn::ReflectionPad1dImpl, nn::ReflectionPad1dOptions>;
template class ParameterFreeLayer<nn::ReflectionPad2dImpl, nn::ReflectionPad2dOptions>;
template class ParameterFreeLayer<nn::ReflectionPad3dImpl, nn::ReflectionPad3dOptions>;
template class ParameterFreeLayer<nn::ReplicationPad1dImpl, nn::ReplicationPad1dOptions>;
template class ParameterFreeLayer<nn::ReplicationPad2dImpl, nn::ReplicationPad2dOptions>;
template class ParameterFreeLayer<nn::ReplicationPad3dImpl, nn::ReplicationPad3dOptions>;
template class ParameterFreeLayer<nn::Dropout3dImpl, nn::Dropout3dOptions>;
template class ParameterFreeLayer<nn::AlphaDropoutImpl, nn::AlphaDropoutOptions>;
template class ParameterFreeLayer<nn::FeatureAlphaDropoutImpl, nn::FeatureAlphaDropoutOptions>;
template class ParameterFreeLayer<nn::CosineSimilarityImpl, nn::CosineSimilarityOptions>;
template class ParameterFreeLayer<nn::PairwiseDistanceImpl, nn::PairwiseDistanceOptions>;
template class ParameterFreeLayer<nn::UnflattenImpl, nn::UnflattenOptions>;
template class ParameterFreeLayer<nn::UnfoldImpl, nn::UnfoldOptions>;
template class ParameterFreeLayer<nn::FoldImpl, nn::FoldOptions>;
template class ParameterFreeLayer<nn::PixelShuffleImpl, nn::PixelShuffleOptions>;
template class ParameterFreeLayer<nn::PixelUnshuffleImpl, nn::PixelUnshuffleOptions>;
template class ParameterFreeLayer<nn::LocalResponseNormImpl, nn::LocalResponseNormOptions>;
template class ParameterFreeLayer<nn::MarginRankingLossImpl, nn::MarginRankingLossOptions>;
template class ParameterFreeLayer<nn::HingeEmbeddingLossImpl, nn::HingeEmbeddingLossOptions>;
template class ParameterFreeLayer<nn::CosineEmbeddingLossImpl, nn::CosineEmbeddingLossOptions>;
template class ParameterFreeLayer<nn::TripletMarginLossImpl, nn::TripletMarginLossOptions>;
template class ParameterFreeLayer<nn::SoftMarginLossImpl, nn::SoftMarginLossOptions>;
template class ParameterFreeLayer<nn::MultiLabelMarginLossImpl, nn::MultiLabelMarginLossOptions>;
template class ParameterFreeLayer<nn::MultiMarginLossImpl, nn::MultiMarginLossOptions>;
template class ParameterFreeLayer<nn::PoissonNLLLossImpl, nn::PoissonNLLLossOptions>;
template class ParameterFreeLayer<nn::CTCLossImpl, nn::CTCLossOptions>;
template class ParameterFreeLayer<nn::MultiLabelSoftMarginLossImpl, nn::MultiLabelSoftMarginLossOptions>;
template class ParameterFreeLayer<nn::TripletMarginWithDistanceLossImpl, nn::TripletMarginWithDistanceLossOptions>;

}  // namespace detail
}  // namespace wick
