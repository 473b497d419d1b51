#include "kernels/cuda/cudnn/problem.h"

#include <wick/core/tensor_spec.h>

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

cudnnDataType_t data_type_of(ScalarType dtype) {
  if (dtype == kHalf) return CUDNN_DATA_HALF;
  if (dtype == kBFloat16) return CUDNN_DATA_BFLOAT16;
  if (dtype == kFloat) return CUDNN_DATA_FLOAT;
  if (dtype == kDouble) return CUDNN_DATA_DOUBLE;
  reject_dtype(dtype);
}

Descriptor describe_tensor(const ConvolutionProblem& problem, Role role) {
  // Not the tensor's own strides, which are arbitrary along a size of 1: cuDNN tells the layout from them.
  const TensorSpec spec = TensorSpec::dense(problem.sizes[role], problem.dtype, problem.format);
  Descriptor tensor(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
  tensor.set_one(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, data_type_of(problem.dtype))
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, spec.sizes)
      .set(CUDNN_ATTR_TENSOR_STRIDES, spec.strides)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, int64_t{role})
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, problem.alignments[role])
      .finalise();
  return tensor;
}

Descriptor describe_steps(const ConvolutionProblem& problem) {
  Descriptor steps(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
  steps.set_one(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, data_type_of(widened(problem.dtype)))
      .set_one(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
      .set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, int64_t{2})
      .set(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES, problem.stride)
      .set(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, problem.padding)
      .set(CUDNN_ATTR_CONVOLUTION_POST_PADDINGS, problem.padding)
      .set(CUDNN_ATTR_CONVOLUTION_DILATIONS, problem.dilation)
      .finalise();
  return steps;
}

}  // namespace

Descriptor ConvolutionProblem::graph(cudnnHandle_t handle, std::vector<Descriptor>& parts) const {
  const Operation& names = kOperations[unknown];
  Descriptor operation(names.type);
  for (const Role role : {kInput, kWeight, kOutput}) {
    operation.set(names.tensors[role], parts.emplace_back(describe_tensor(*this, role)));
  }
  operation.set(names.convolution, parts.emplace_back(describe_steps(*this)));
  visit_widened(dtype, [&]<class T> {
    const auto type = std::is_same_v<T, float> ? CUDNN_TYPE_FLOAT : CUDNN_TYPE_DOUBLE;
    operation.set_one<T>(names.alpha, type, 1).set_one(names.beta, type, static_cast<T>(accumulates));
  });
  operation.finalise();

  Descriptor graph(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  graph.set(CUDNN_ATTR_OPERATIONGRAPH_OPS, parts.emplace_back(std::move(operation)))
      .set_one(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle)
      .finalise();
  return graph;
}

}  // namespace wick::gpu
