#include <wick/ops/softmax.h>

#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>
#include <wick/ops/operators.h>

#include "src/autocast/casts.h"
#include "src/ops/requirements.h"

namespace wick {
namespace {

TensorSpec softmax_rule(const Tensor& self, int64_t dim) {
  require_floating("the input", self.scalar_type());
  wrap_dim(dim, self.dim());
  return TensorSpec::dense(self.sizes(), self.scalar_type());
}

TensorSpec backward_rule(const Tensor& grad_output, const Tensor& output, int64_t dim) {
  require_sizes("grad_output", grad_output, output.sizes());
  require_dtype("grad_output", grad_output, output.scalar_type());
  return softmax_rule(output, dim);
}

Tensor converted(const Tensor& self, optional<ScalarType> dtype) {
  return dtype && self.defined() ? self.to(*dtype) : self;
}

}  // namespace

namespace ops {

constinit SoftmaxOp softmax{
    "softmax(self, dim)", softmax_rule, Tags::None,
    gradient("self", "grad, result, dim", [](const Tensor& grad, const Tensor& result, int64_t dim) {
      return softmax_backward(grad, result, dim);
    })};

constinit SoftmaxOp log_softmax{
    "log_softmax(self, dim)", softmax_rule, Tags::None,
    gradient("self", "grad, result, dim", [](const Tensor& grad, const Tensor& result, int64_t dim) {
      return log_softmax_backward(grad, result, dim);
    })};

// output * (grad_output - sum(grad_output * output))
constinit SoftmaxBackwardOp softmax_backward{
    "softmax_backward(grad_output, output, dim)", backward_rule, Tags::None,
    gradient("grad_output", "grad, output, dim",
             [](const Tensor& grad, const Tensor& output, int64_t dim) { return softmax_backward(grad, output, dim); }),
    gradient("output", "grad, grad_output, output, dim",
             [](const Tensor& grad, const Tensor& grad_output, const Tensor& output, int64_t dim) {
               const Tensor centred = grad_output - (grad_output * output).sum(dim, true);
               return (grad * centred) - (grad_output * (grad * output).sum(dim, true));
             })};

// grad_output - exp(output) * sum(grad_output)
constinit SoftmaxBackwardOp log_softmax_backward{
    "log_softmax_backward(grad_output, output, dim)", backward_rule, Tags::None,
    gradient("grad_output", "grad, output, dim",
             [](const Tensor& grad, const Tensor& output, int64_t dim) {
               return grad - (grad * output.exp()).sum(dim, true);
             }),
    gradient("output", "grad, grad_output, output, dim",
             [](const Tensor& grad, const Tensor& grad_output, const Tensor& output, int64_t dim) {
               return grad * output.exp() * -grad_output.sum(dim, true);
             })};

}  // namespace ops

Tensor softmax(const Tensor& self, int64_t dim, optional<ScalarType> dtype) {
  return ops::softmax(converted(self, autocast::choose(dtype, Tags::AutocastFloatOnGpu, self)), dim);
}

Tensor& softmax_out(Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype) {
  ops::softmax.out(out, converted(self, dtype), dim);
  return out;
}

Tensor log_softmax(const Tensor& self, int64_t dim, optional<ScalarType> dtype) {
  return ops::log_softmax(converted(self, autocast::choose(dtype, Tags::AutocastFloatOnGpu, self)), dim);
}

Tensor& log_softmax_out(Tensor& out, const Tensor& self, int64_t dim, optional<ScalarType> dtype) {
  ops::log_softmax.out(out, converted(self, dtype), dim);
  return out;
}

Tensor Tensor::softmax(int64_t dim, optional<ScalarType> dtype) const { return wick::softmax(*this, dim, dtype); }
Tensor Tensor::log_softmax(int64_t dim, optional<ScalarType> dtype) const {
  return wick::log_softmax(*this, dim, dtype);
}

}  // namespace wick
