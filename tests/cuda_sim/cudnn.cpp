// Stand-ins for the calls of cuDNN that need a GPU. A plan is executed by plain loops in double, which imitate the
// inaccuracies that its engine's numerical notes declare.

#include "tests/cuda_sim/cudnn_fusion.h"
#include "tests/cuda_sim/cudnn_records.h"
#include "tests/cuda_sim/elements.h"
#include "tests/cuda_sim/machine.h"
#include "tests/cuda_sim/queues.h"

#include <algorithm>
#include <array>

using namespace wick;
using namespace wick::sim;

struct cudnnContext {
  int device;
  cudaStream_t stream = nullptr;
};

namespace {

using Index = std::array<int64_t, 4>;
enum Role : int8_t { kX, kW, kY };

struct Names {
  Role unknown;
  std::array<cudnnBackendAttributeName_t, 3> tensors;
  cudnnBackendAttributeName_t steps, alpha, beta;
};

Names names_of(const Record& operation) {
#define WICK_NAMES(prefix, x, w, y) {prefix##x, prefix##w, prefix##y}, prefix##CONV_DESC, prefix##ALPHA, prefix##BETA
  switch (operation.type) {
    case CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR:
      return {kY, WICK_NAMES(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_, X, W, Y)};
    case CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR:
      return {kX, WICK_NAMES(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_, DX, W, DY)};
    case CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR:
      return {kW, WICK_NAMES(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_, X, DW, DY)};
    default:
      fault("only convolutions are simulated");
  }
}

struct Array {
  Array(const Record& tensor, const Record& pointers)
      : sizes(tensor.list<int64_t>(CUDNN_ATTR_TENSOR_DIMENSIONS)),
        strides(tensor.list<int64_t>(CUDNN_ATTR_TENSOR_STRIDES)),
        extent(at({sizes[0] - 1, sizes[1] - 1, sizes[2] - 1, sizes[3] - 1}) + 1),
        elements(address_of(tensor, pointers), extent,
                 dtype_of(tensor.one<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE)), current_device, "cuDNN") {
    if (extent != sizes[0] * sizes[1] * sizes[2] * sizes[3]) fault("only dense tensors are simulated");
    if (extent > INT32_MAX) fault("most of cuDNN's engines cannot count to {} elements", extent);
  }

  int64_t at(Index i) const {
    return (i[0] * strides[0]) + (i[1] * strides[1]) + (i[2] * strides[2]) + (i[3] * strides[3]);
  }

  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  int64_t extent;
  Elements elements;
};

class Convolution {
 public:
  Convolution(const Record& configuration, const Record& pointers) {
    const Record& operation =
        configuration.child(CUDNN_ATTR_ENGINE_OPERATION_GRAPH).child(CUDNN_ATTR_OPERATIONGRAPH_OPS);
    const Names names = names_of(operation);
    unknown_ = names.unknown;
    for (const auto name : names.tensors) arrays_.emplace_back(operation.child(name), pointers);

    const Record& steps = operation.child(names.steps);
    if (steps.one<cudnnConvolutionMode_t>(CUDNN_ATTR_CONVOLUTION_CONV_MODE) != CUDNN_CROSS_CORRELATION) {
      fault("only cross-correlation is simulated");
    }
    stride_ = steps.list<int64_t>(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
    padding_ = steps.list<int64_t>(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
    dilation_ = steps.list<int64_t>(CUDNN_ATTR_CONVOLUTION_DILATIONS);
    const bool in_double = steps.one<cudnnDataType_t>(CUDNN_ATTR_CONVOLUTION_COMP_TYPE) == CUDNN_DATA_DOUBLE;
    alpha_ = in_double ? operation.one<double>(names.alpha) : operation.one<float>(names.alpha);
    beta_ = in_double ? operation.one<double>(names.beta) : operation.one<float>(names.beta);

    const auto notes = configuration.list<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE);
    on_tensor_cores_ = std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_TENSOR_CORE) > 0;
    static int nondeterministic_runs = 0;
    if (std::ranges::count(notes, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC) > 0 && ++nondeterministic_runs % 2 == 0) {
      alpha_ *= 1 + (in_double ? 0x1p-52 : 0x1p-24);
    }
  }

  void operator()() const {
    const Array& result = arrays_[unknown_];
    std::vector<double> sums(result.extent);
    const std::vector<int64_t>& y = arrays_[kY].sizes;
    for (int64_t n = 0; n < y[0]; ++n) {
      for (int64_t k = 0; k < y[1]; ++k) {
        for (int64_t p = 0; p < y[2] * y[3]; ++p) add_window({n, k, p / y[3], p % y[3]}, sums);
      }
    }
    for (int64_t i = 0; i < result.extent; ++i) result.elements.update(i, alpha_ * sums[i], beta_);
  }

 private:
  /// Adds each product in which an element of y has a part.
  void add_window(Index y, std::vector<double>& sums) const {
    const std::vector<int64_t>& x_sizes = arrays_[kX].sizes;
    const std::vector<int64_t>& w_sizes = arrays_[kW].sizes;
    const int64_t group = y[1] / (w_sizes[0] / (x_sizes[1] / w_sizes[1]));
    const int first = (unknown_ + 1) % 3;
    const int second = (unknown_ + 2) % 3;
    for (int64_t r = 0; r < w_sizes[2]; ++r) {
      const int64_t row = (y[2] * stride_[0]) - padding_[0] + (r * dilation_[0]);
      for (int64_t s = 0; s < w_sizes[3] && row >= 0 && row < x_sizes[2]; ++s) {
        const int64_t column = (y[3] * stride_[1]) - padding_[1] + (s * dilation_[1]);
        for (int64_t c = 0; c < w_sizes[1] && column >= 0 && column < x_sizes[3]; ++c) {
          const std::array at{arrays_[kX].at({y[0], (group * w_sizes[1]) + c, row, column}),
                              arrays_[kW].at({y[1], c, r, s}), arrays_[kY].at(y)};
          sums[at[unknown_]] += arrays_[first].elements.factor(at[first], on_tensor_cores_) *
                                arrays_[second].elements.factor(at[second], on_tensor_cores_);
        }
      }
    }
  }

  Role unknown_;
  std::vector<Array> arrays_;
  std::vector<int64_t> stride_, padding_, dilation_;
  double alpha_, beta_;
  bool on_tensor_cores_;
};

}  // namespace

extern "C" {

cudnnStatus_t __wrap_cudnnCreate(cudnnHandle_t* handle) {
  *handle = new cudnnContext{current_device};
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t __wrap_cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t __wrap_cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan_descriptor,
                                         cudnnBackendDescriptor_t variant_pack) {
  const auto lock = lock_machine();
  const Record& plan = record_of(plan_descriptor);
  const Record& pointers = record_of(variant_pack);
  Queue& queue = queue_of(handle->stream);
  const int device = plan.one<cudnnHandle_t>(CUDNN_ATTR_EXECUTION_PLAN_HANDLE)->device;
  if (device != current_device || device != handle->device || device != queue.device()) {
    fault("a cuDNN plan of device {} is used on another", device);
  }
  if (const auto bytes = plan.one<int64_t>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE); bytes > 0) {
    resolve(pointers.one<void*>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE), bytes, device, "cuDNN's workspace");
  }
  const Record& configuration = plan.child(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
  const Record& graph = configuration.child(CUDNN_ATTR_ENGINE_OPERATION_GRAPH);
  const bool is_fusion = graph.children.at(CUDNN_ATTR_OPERATIONGRAPH_OPS).size() > 1;
  queue.submit(
      needing_plan(plan_descriptor, is_fusion ? fused_work(graph, pointers) : Convolution(configuration, pointers)));
  return CUDNN_STATUS_SUCCESS;
}
}
