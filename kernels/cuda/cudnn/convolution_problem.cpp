#include "kernels/cuda/cudnn/convolution_problem.h"

#include "src/core/visit_dtype.h"

namespace wick::gpu {
namespace {

/// The names of an operation's type and attributes.
struct Operation {
  cudnnBackendDescriptorType_t type;
  std::array<cudnnBackendAttributeName_t, 3> tensors;
  cudnnBackendAttributeName_t convolution;
  cudnnBackendAttributeName_t alpha;
  cudnnBackendAttributeName_t beta;
};

/// By the role of the unknown.
constexpr std::array<Operation, 3> kOperations{{
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
     {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY},
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
     {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY},
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA},
    {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
     {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
      CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y},
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
     CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA},
}};

Descriptor describe_steps(const ConvolutionProblem& problem) {
  Descriptor steps(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  steps.set_one(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, cudnn_type_of(widened(problem.dtype)))
      .set_one(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, int64_t{2})
      .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, problem.stride)
      .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, problem.padding)
      .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, problem.padding)
      .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, problem.dilation);
  return steps;
}

}  // namespace

void ConvolutionProblem::describe(OperationGraph& graph) const {
  const Operation& names = kOperations[unknown];
  Descriptor operation(names.type);
  for (const Role role : {kInput, kWeight, kOutput}) {
    // Not the tensor's own strides, which are arbitrary along a size of 1: cuDNN tells the layout from them.
    const auto tensor = graph.tensor(role, TensorSpec::dense(sizes[role], dtype, format), alignments[role]);
    operation.set_one(names.tensors[role], CUDNN_TYPE_BACKEND_DESCRIPTOR, tensor.descriptor);
  }
  operation.set(names.convolution, graph.keep(describe_steps(*this)));
  visit_widened(dtype, [&]<class T> {
    const auto type = std::is_same_v<T, float> ? CUDNN_TYPE_FLOAT : CUDNN_TYPE_DOUBLE;
    operation.set_one<T>(names.alpha, type, 1).set_one(names.beta, type, static_cast<T>(accumulates));
  });
  graph.add(std::move(operation));
}

}  // namespace wick::gpu
