#include <wick/ops/activation.h>

#include <wick/primitives/pointwise.h>

#include "src/ops/forms.h"
#include "src/ops/pointwise_rules.h"

namespace wick {
namespace ops {

constinit UnaryOp relu{"relu(self)", rules::numeric, Tags::Pointwise,
                       gradient("self", "grad, result",
                                [](const Tensor& grad, const Tensor& result) { return relu_backward(grad, result); })};

constinit BinaryOp relu_backward{
    "relu_backward(grad_output, output)", rules::floating, Tags::Pointwise,
    gradient("grad_output", "grad, output", [](const Tensor& grad, const Tensor& y) { return relu_backward(grad, y); }),
    zero_gradient("output")};

}  // namespace ops

WICK_UNARY(relu, ops::relu)

}  // namespace wick
