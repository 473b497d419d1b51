#include <wick/nn/activation.h>

namespace wick::nn {

Tensor functional::relu(const Tensor& input, const ReLUFuncOptions& options) {
  return options.inplace() ? input.relu_() : input.relu();
}

Tensor functional::softmax(const Tensor& input, const SoftmaxFuncOptions& options) {
  return input.softmax(options.dim(), options.dtype());
}

Tensor functional::log_softmax(const Tensor& input, const LogSoftmaxFuncOptions& options) {
  return input.log_softmax(options.dim(), options.dtype());
}

ReLUImpl::ReLUImpl(const ReLUOptions& settings) : options(settings) {}
Tensor ReLUImpl::forward(const Tensor& input) { return functional::relu(input, options); }
void ReLUImpl::pretty_print(std::ostream& out) const {
  out << "wick::nn::ReLU(" << (options.inplace() ? "inplace=true)" : ")");
}

Tensor SigmoidImpl::forward(const Tensor& input) { return input.sigmoid(); }
void SigmoidImpl::pretty_print(std::ostream& out) const { out << "wick::nn::Sigmoid()"; }

Tensor TanhImpl::forward(const Tensor& input) { return input.tanh(); }
void TanhImpl::pretty_print(std::ostream& out) const { out << "wick::nn::Tanh()"; }

SoftmaxImpl::SoftmaxImpl(const SoftmaxOptions& settings) : options(settings) {}
Tensor SoftmaxImpl::forward(const Tensor& input) { return input.softmax(options.dim()); }
void SoftmaxImpl::pretty_print(std::ostream& out) const { out << "wick::nn::Softmax(dim=" << options.dim() << ')'; }

LogSoftmaxImpl::LogSoftmaxImpl(const LogSoftmaxOptions& settings) : options(settings) {}
Tensor LogSoftmaxImpl::forward(const Tensor& input) { return input.log_softmax(options.dim()); }
void LogSoftmaxImpl::pretty_print(std::ostream& out) const {
  out << "wick::nn::LogSoftmax(dim=" << options.dim() << ')';
}

}  // namespace wick::nn
