#pragma once

#include <wick/core/tensor_spec.h>

#include "kernels/cuda/cudnn/descriptor.h"

namespace wick::gpu {

cudnnDataType_t cudnn_type_of(ScalarType dtype);

/// Builds a graph of cuDNN's operations, and owns the descriptors of its parts.
class OperationGraph {
 public:
  /// A tensor of the graph.
  struct Value {
    TensorSpec spec;
    cudnnBackendDescriptor_t descriptor = nullptr;
  };

  /// Vectors [B, 1, 1, 1] of int32, which make each sample's product smaller than its operands. Each may be absent.
  struct ProductSizes {
    Value rows{};
    Value columns{};
    Value depth{};
  };

  /// No engine needs a larger alignment, in bytes.
  static constexpr int64_t kFullAlignment = 16;

  /// A tensor in the GPU's memory. Each execution gives the address of each `id`.
  Value tensor(int64_t id, const TensorSpec& spec, int64_t alignment = kFullAlignment);
  /// A float32 [1, 1, 1, 1] in the host's memory, which is read when an execution is queued.
  Value number(int64_t id);
  /// What cuDNN calls a virtual tensor: one that only passes from operation to operation.
  Value intermediate(const TensorSpec& spec);

  // Each of these adds an operation that writes `result`, and returns that. They compute in float32 by default.

  Value pointwise(cudnnPointwiseMode_t mode, std::initializer_list<Value> operands, const Value& result,
                  ScalarType computed_in = kFloat);
  /// Each element's index along `dim`.
  Value indices(const Value& like, int64_t dim, const Value& result, ScalarType computed_in);
  /// Over the dimensions in which the result is smaller.
  Value reduce(cudnnReduceTensorOp_t how, const Value& operand, const Value& result);
  Value matmul(const Value& a, const Value& b, const ProductSizes& sizes, const Value& result);
  /// The result has other sizes and strides over the same elements.
  Value reshape(const Value& operand, const Value& result);
  /// Ones with that probability, and otherwise zeros. The seed and the offset are int64 tensors of one element.
  Value bernoulli(double probability, const Value& seed, const Value& offset, const Value& result);

  /// Adds an operation of another kind, which must have all its attributes.
  void add(Descriptor operation);
  /// Finalises a descriptor that an operation refers to, and keeps it.
  const Descriptor& keep(Descriptor part);

  /// The finalised graph, which must not outlive this object. Plans of a graph with `has_dynamic_sizes` can share their
  /// kernels with those of graphs that differ only in sizes.
  optional<Descriptor> finish(cudnnHandle_t handle, bool has_dynamic_sizes = false) const;

 private:
  enum class Place : int8_t { Device, Host, None };

  Value describe(int64_t id, const TensorSpec& spec, Place place, int64_t alignment);
  Value add_pointwise(Descriptor function, std::initializer_list<Value> operands, const Value& result);

  std::vector<Descriptor> parts_;
  std::vector<cudnnBackendDescriptor_t> operations_;
  /// Callers number their tensors from 0, so intermediates start well above those.
  int64_t next_intermediate_ = 1000;
};

}  // namespace wick::gpu
