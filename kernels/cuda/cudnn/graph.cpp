#include "kernels/cuda/cudnn/graph.h"

#include "src/core/visit_dtype.h"

namespace wick::gpu {
namespace {

using Value = OperationGraph::Value;

void set_tensor(Descriptor& operation, cudnnBackendAttributeName_t name, const Value& value) {
  if (value.descriptor != nullptr) operation.set_one(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, value.descriptor);
}

Descriptor pointwise_function(cudnnPointwiseMode_t mode, ScalarType computed_in) {
  Descriptor function(CUDNN_BACKEND_POINTWISE_DESCRIPTOR);
  function.set_one(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode)
      .set_one(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, cudnn_type_of(computed_in));
  return function;
}

}  // namespace

cudnnDataType_t cudnn_type_of(ScalarType dtype) {
  if (dtype == kHalf) return CUDNN_DATA_HALF;
  if (dtype == kBFloat16) return CUDNN_DATA_BFLOAT16;
  if (dtype == kFloat) return CUDNN_DATA_FLOAT;
  if (dtype == kDouble) return CUDNN_DATA_DOUBLE;
  if (dtype == kInt) return CUDNN_DATA_INT32;
  if (dtype == kLong) return CUDNN_DATA_INT64;
  if (dtype == kBool) return CUDNN_DATA_BOOLEAN;
  reject_dtype(dtype);
}

Value OperationGraph::tensor(int64_t id, const TensorSpec& spec, int64_t alignment) {
  return describe(id, spec, Place::Device, alignment);
}

Value OperationGraph::number(int64_t id) {
  return describe(id, TensorSpec::dense({1, 1, 1, 1}, kFloat), Place::Host, sizeof(float));
}

Value OperationGraph::intermediate(const TensorSpec& spec) {
  return describe(next_intermediate_++, spec, Place::None, kFullAlignment);
}

Value OperationGraph::pointwise(cudnnPointwiseMode_t mode, std::initializer_list<Value> operands, const Value& result,
                                ScalarType computed_in) {
  return add_pointwise(pointwise_function(mode, computed_in), operands, result);
}

Value OperationGraph::indices(const Value& like, int64_t dim, const Value& result, ScalarType computed_in) {
  Descriptor function = pointwise_function(CUDNN_POINTWISE_GEN_INDEX, computed_in);
  function.set(CUDNN_ATTR_POINTWISE_AXIS, dim);
  return add_pointwise(std::move(function), {like}, result);
}

Value OperationGraph::reduce(cudnnReduceTensorOp_t how, const Value& operand, const Value& result) {
  Descriptor function(CUDNN_BACKEND_REDUCTION_DESCRIPTOR);
  function.set_one(CUDNN_ATTR_REDUCTION_OPERATOR, CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, how)
      .set_one(CUDNN_ATTR_REDUCTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT);
  Descriptor operation(CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR);
  operation.set(CUDNN_ATTR_OPERATION_REDUCTION_DESC, keep(std::move(function)));
  set_tensor(operation, CUDNN_ATTR_OPERATION_REDUCTION_XDESC, operand);
  set_tensor(operation, CUDNN_ATTR_OPERATION_REDUCTION_YDESC, result);
  add(std::move(operation));
  return result;
}

Value OperationGraph::matmul(const Value& a, const Value& b, const ProductSizes& sizes, const Value& result) {
  Descriptor function(CUDNN_BACKEND_MATMUL_DESCRIPTOR);
  function.set_one(CUDNN_ATTR_MATMUL_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT);
  Descriptor operation(CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR);
  operation.set(CUDNN_ATTR_OPERATION_MATMUL_DESC, keep(std::move(function)));
  set_tensor(operation, CUDNN_ATTR_OPERATION_MATMUL_ADESC, a);
  set_tensor(operation, CUDNN_ATTR_OPERATION_MATMUL_BDESC, b);
  set_tensor(operation, CUDNN_ATTR_OPERATION_MATMUL_CDESC, result);
  set_tensor(operation, CUDNN_ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC, sizes.rows);
  set_tensor(operation, CUDNN_ATTR_OPERATION_MATMUL_GEMM_N_OVERRIDE_DESC, sizes.columns);
  set_tensor(operation, CUDNN_ATTR_OPERATION_MATMUL_GEMM_K_OVERRIDE_DESC, sizes.depth);
  add(std::move(operation));
  return result;
}

Value OperationGraph::reshape(const Value& operand, const Value& result) {
  Descriptor operation(CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR);
  set_tensor(operation, CUDNN_ATTR_OPERATION_RESHAPE_XDESC, operand);
  set_tensor(operation, CUDNN_ATTR_OPERATION_RESHAPE_YDESC, result);
  add(std::move(operation));
  return result;
}

Value OperationGraph::bernoulli(double probability, const Value& seed, const Value& offset, const Value& result) {
  Descriptor function(CUDNN_BACKEND_RNG_DESCRIPTOR);
  function.set_one(CUDNN_ATTR_RNG_DISTRIBUTION, CUDNN_TYPE_RNG_DISTRIBUTION, CUDNN_RNG_DISTRIBUTION_BERNOULLI)
      .set_one(CUDNN_ATTR_RNG_BERNOULLI_DIST_PROBABILITY, CUDNN_TYPE_DOUBLE, probability);
  Descriptor operation(CUDNN_BACKEND_OPERATION_RNG_DESCRIPTOR);
  operation.set(CUDNN_ATTR_OPERATION_RNG_DESC, keep(std::move(function)));
  set_tensor(operation, CUDNN_ATTR_OPERATION_RNG_SEED, seed);
  set_tensor(operation, CUDNN_ATTR_OPERATION_RNG_OFFSET_DESC, offset);
  set_tensor(operation, CUDNN_ATTR_OPERATION_RNG_YDESC, result);
  add(std::move(operation));
  return result;
}

void OperationGraph::add(Descriptor operation) { operations_.push_back(keep(std::move(operation)).get()); }

const Descriptor& OperationGraph::keep(Descriptor part) {
  part.finalise();
  return parts_.emplace_back(std::move(part));
}

optional<Descriptor> OperationGraph::finish(cudnnHandle_t handle, bool has_dynamic_sizes) const {
  Descriptor graph(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
  graph.set<cudnnBackendDescriptor_t>(CUDNN_ATTR_OPERATIONGRAPH_OPS, CUDNN_TYPE_BACKEND_DESCRIPTOR, operations_)
      .set_one(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle);
  if (has_dynamic_sizes) graph.set_one(CUDNN_ATTR_OPERATIONGRAPH_IS_DYNAMIC_SHAPE_ENABLED, CUDNN_TYPE_BOOLEAN, true);
  return graph.try_to_finalise() ? optional(std::move(graph)) : nullopt;
}

Value OperationGraph::describe(int64_t id, const TensorSpec& spec, Place place, int64_t alignment) {
  Descriptor tensor(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
  tensor.set_one(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, cudnn_type_of(spec.dtype))
      .set(CUDNN_ATTR_TENSOR_DIMENSIONS, spec.sizes)
      .set(CUDNN_ATTR_TENSOR_STRIDES, spec.strides)
      .set(CUDNN_ATTR_TENSOR_UNIQUE_ID, id)
      .set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, alignment);
  if (place == Place::Host) tensor.set_one(CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, true);
  if (place == Place::None) tensor.set_one(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, true);
  return {spec, keep(std::move(tensor)).get()};
}

Value OperationGraph::add_pointwise(Descriptor function, std::initializer_list<Value> operands, const Value& result) {
  constexpr std::array kNames{CUDNN_ATTR_OPERATION_POINTWISE_XDESC, CUDNN_ATTR_OPERATION_POINTWISE_BDESC,
                              CUDNN_ATTR_OPERATION_POINTWISE_TDESC};
  Descriptor operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
  operation.set(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, keep(std::move(function)));
  for (size_t i = 0; const Value& operand : operands) set_tensor(operation, kNames.at(i++), operand);
  set_tensor(operation, CUDNN_ATTR_OPERATION_POINTWISE_YDESC, result);
  add(std::move(operation));
  return result;
}

}  // namespace wick::gpu
