#include "tests/cuda_sim/cudnn_fusion.h"

#include "tests/cuda_sim/elements.h"
#include "tests/cuda_sim/machine.h"

#include <array>
#include <cmath>
#include <optional>
#include <random>

namespace wick::sim {
namespace {

using Position = std::array<int64_t, 4>;

template <class Visit>
void for_each_position(const Position& sizes, const Visit& visit) {
  for (Position at{}; at[0] < sizes[0]; ++at[0]) {
    for (at[1] = 0; at[1] < sizes[1]; ++at[1]) {
      for (at[2] = 0; at[2] < sizes[2]; ++at[2]) {
        for (at[3] = 0; at[3] < sizes[3]; ++at[3]) visit(at);
      }
    }
  }
}

/// A tensor of the graph. One in the GPU's memory is read and written there, and any other has values of its own.
class GraphTensor {
 public:
  GraphTensor(const Record& tensor, const Record& pointers)
      : dtype_(dtype_of(tensor.one<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE))) {
    if (tensor.values.contains(CUDNN_ATTR_TENSOR_IS_BY_VALUE)) {
      own_ = {*static_cast<const float*>(address_of(tensor, pointers))};
      return;
    }
    std::ranges::copy(tensor.list<int64_t>(CUDNN_ATTR_TENSOR_DIMENSIONS), sizes_.begin());
    std::ranges::copy(tensor.list<int64_t>(CUDNN_ATTR_TENSOR_STRIDES), strides_.begin());
    if (tensor.values.contains(CUDNN_ATTR_TENSOR_IS_VIRTUAL)) return;
    memory_.emplace(address_of(tensor, pointers), extent(), dtype_, current_device, "cuDNN");
    // The kernels move rows of 16-bit elements as vectors.
    for (int dim = 0; dim < 4 && isReducedFloatingType(dtype_); ++dim) {
      if (strides_[dim] != 1 && strides_[dim] % 8 != 0) fault("cuDNN was given rows that are not aligned to 16 bytes");
    }
  }

  const Position& sizes() const { return sizes_; }

  /// A dimension that is shorter than in `space` is broadcast, or shared by groups of heads.
  double at(Position position, const Position& space) const {
    for (int dim = 0; dim < 4; ++dim) {
      if (sizes_[dim] != space[dim]) position[dim] /= space[dim] / sizes_[dim];
    }
    return (*this)[position];
  }
  double operator[](const Position& position) const { return stored(offset_of(position)); }

  /// The same place in memory as a position of a tensor with other sizes and strides.
  double in_layout_of(const GraphTensor& other, const Position& position) const {
    return stored(other.offset_of(position));
  }

  void set(const Position& position, double value) {
    if (memory_) return memory_->update(offset_of(position), value, 0);
    if (own_.empty()) own_.resize(extent(), NAN);
    const auto single = static_cast<float>(value);
    own_[offset_of(position)] = dtype_ == kHalf       ? float{Half(single)}
                                : dtype_ == kBFloat16 ? float{BFloat16(single)}
                                                      : single;
  }

 private:
  int64_t offset_of(const Position& i) const {
    return (i[0] * strides_[0]) + (i[1] * strides_[1]) + (i[2] * strides_[2]) + (i[3] * strides_[3]);
  }
  int64_t extent() const { return offset_of({sizes_[0] - 1, sizes_[1] - 1, sizes_[2] - 1, sizes_[3] - 1}) + 1; }
  double stored(int64_t offset) const { return memory_ ? (*memory_)[offset] : own_.at(offset); }

  ScalarType dtype_;
  Position sizes_{1, 1, 1, 1};
  Position strides_{};
  std::optional<Elements> memory_;
  std::vector<float> own_;
};

double evaluate(cudnnPointwiseMode_t mode, double x, double b, double t) {
  switch (mode) {
    case CUDNN_POINTWISE_IDENTITY:
      return x;
    case CUDNN_POINTWISE_ADD:
      return x + b;
    case CUDNN_POINTWISE_SUB:
      return x - b;
    case CUDNN_POINTWISE_MUL:
      return x * b;
    case CUDNN_POINTWISE_DIV:
      return x / b;
    case CUDNN_POINTWISE_EXP:
      return std::exp(x);
    case CUDNN_POINTWISE_LOG:
      return std::log(x);
    case CUDNN_POINTWISE_CMP_LT:
      return x < b ? 1 : 0;
    case CUDNN_POINTWISE_CMP_GE:
      return x >= b ? 1 : 0;
    case CUDNN_POINTWISE_LOGICAL_AND:
      return x != 0 && b != 0 ? 1 : 0;
    case CUDNN_POINTWISE_BINARY_SELECT:
      return t != 0 ? x : b;
    default:
      fault("cuDNN's pointwise mode {} is not simulated", static_cast<int>(mode));
  }
}

class Fusion {
 public:
  Fusion(const Record& graph, const Record& pointers) : operations_(graph.children.at(CUDNN_ATTR_OPERATIONGRAPH_OPS)) {
    for (const auto& operation : operations_) {
      for (const auto& [name, parts] : operation->children) {
        if (parts[0]->type == CUDNN_BACKEND_TENSOR_DESCRIPTOR)
          tensors_.try_emplace(parts[0].get(), *parts[0], pointers);
      }
    }
  }

  /// The operations must have been listed in an order in which they can run.
  void run() {
    for (const auto& operation : operations_) {
      operation_ = operation.get();
      switch (operation->type) {
        case CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR:
          pointwise();
          break;
        case CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR:
          matmul();
          break;
        case CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR:
          reduce();
          break;
        case CUDNN_BACKEND_OPERATION_RESHAPE_DESCRIPTOR:
          reshape();
          break;
        case CUDNN_BACKEND_OPERATION_RNG_DESCRIPTOR:
          draw();
          break;
        default:
          fault("cuDNN's operation {} is not simulated", static_cast<int>(operation->type));
      }
    }
  }

 private:
  GraphTensor& operand(cudnnBackendAttributeName_t name) { return tensors_.at(&operation_->child(name)); }
  const GraphTensor* optional_operand(cudnnBackendAttributeName_t name) {
    return operation_->children.contains(name) ? &operand(name) : nullptr;
  }

  void pointwise() {
    const Record& function = operation_->child(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR);
    const auto mode = function.one<cudnnPointwiseMode_t>(CUDNN_ATTR_POINTWISE_MODE);
    GraphTensor& y = operand(CUDNN_ATTR_OPERATION_POINTWISE_YDESC);
    if (mode == CUDNN_POINTWISE_GEN_INDEX) {
      const auto axis = function.one<int64_t>(CUDNN_ATTR_POINTWISE_AXIS);
      return for_each_position(y.sizes(), [&](const Position& at) { y.set(at, static_cast<double>(at[axis])); });
    }
    const GraphTensor* const x = optional_operand(CUDNN_ATTR_OPERATION_POINTWISE_XDESC);
    const GraphTensor* const b = optional_operand(CUDNN_ATTR_OPERATION_POINTWISE_BDESC);
    const GraphTensor* const t = optional_operand(CUDNN_ATTR_OPERATION_POINTWISE_TDESC);
    for_each_position(y.sizes(), [&](const Position& at) {
      const auto value = [&](const GraphTensor* tensor) { return tensor == nullptr ? 0 : tensor->at(at, y.sizes()); };
      y.set(at, evaluate(mode, value(x), value(b), value(t)));
    });
  }

  /// Beyond a sample's own sizes the result is not defined, and the first factor counts as 0. As on tensor cores, the
  /// second is multiplied all the same, so a NaN in its padding spreads.
  void matmul() {
    const GraphTensor& a = operand(CUDNN_ATTR_OPERATION_MATMUL_ADESC);
    const GraphTensor& b = operand(CUDNN_ATTR_OPERATION_MATMUL_BDESC);
    GraphTensor& c = operand(CUDNN_ATTR_OPERATION_MATMUL_CDESC);
    const GraphTensor* const rows = optional_operand(CUDNN_ATTR_OPERATION_MATMUL_GEMM_M_OVERRIDE_DESC);
    const GraphTensor* const columns = optional_operand(CUDNN_ATTR_OPERATION_MATMUL_GEMM_N_OVERRIDE_DESC);
    const GraphTensor* const depth = optional_operand(CUDNN_ATTR_OPERATION_MATMUL_GEMM_K_OVERRIDE_DESC);
    for_each_position(c.sizes(), [&](const Position& at) {
      const auto [sample, head, row, column] = at;
      const auto limit = [&at](const GraphTensor* sizes) {
        return sizes == nullptr ? INT64_MAX : static_cast<int64_t>((*sizes)[{at[0], 0, 0, 0}]);
      };
      if (row >= limit(rows) || column >= limit(columns)) return c.set(at, NAN);
      const int64_t shared_head = head / (c.sizes()[1] / b.sizes()[1]);
      const int64_t terms = limit(depth);
      double sum = 0;
      for (int64_t k = 0; k < a.sizes()[3]; ++k)
        sum += (k < terms ? a[{sample, head, row, k}] : 0) * b[{sample, shared_head, k, column}];
      c.set(at, sum);
    });
  }

  void reduce() {
    const auto how = operation_->child(CUDNN_ATTR_OPERATION_REDUCTION_DESC)
                         .one<cudnnReduceTensorOp_t>(CUDNN_ATTR_REDUCTION_OPERATOR);
    const bool is_sum = how == CUDNN_REDUCE_TENSOR_ADD;
    if (!is_sum && how != CUDNN_REDUCE_TENSOR_MAX) fault("only sums and maxima are simulated");
    const GraphTensor& x = operand(CUDNN_ATTR_OPERATION_REDUCTION_XDESC);
    GraphTensor& y = operand(CUDNN_ATTR_OPERATION_REDUCTION_YDESC);
    Position window{};
    for (int dim = 0; dim < 4; ++dim) window[dim] = x.sizes()[dim] / y.sizes()[dim];
    for_each_position(y.sizes(), [&](const Position& at) {
      double total = is_sum ? 0 : -std::numeric_limits<double>::infinity();
      for_each_position(window, [&](Position term) {
        for (int dim = 0; dim < 4; ++dim) term[dim] += at[dim] * window[dim];
        total = is_sum ? total + x[term] : std::fmax(total, x[term]);
      });
      y.set(at, total);
    });
  }

  void reshape() {
    const GraphTensor& x = operand(CUDNN_ATTR_OPERATION_RESHAPE_XDESC);
    GraphTensor& y = operand(CUDNN_ATTR_OPERATION_RESHAPE_YDESC);
    for_each_position(y.sizes(), [&](const Position& at) { y.set(at, x.in_layout_of(y, at)); });
  }

  /// Like cuDNN's, the draws are not Wick's, and depend on the tensor's sizes.
  void draw() {
    const auto word = [this](cudnnBackendAttributeName_t name) { return static_cast<uint64_t>(operand(name)[{}]); };
    std::mt19937_64 bits((3 * word(CUDNN_ATTR_OPERATION_RNG_SEED)) + word(CUDNN_ATTR_OPERATION_RNG_OFFSET_DESC));
    std::bernoulli_distribution is_one(
        operation_->child(CUDNN_ATTR_OPERATION_RNG_DESC).one<double>(CUDNN_ATTR_RNG_BERNOULLI_DIST_PROBABILITY));
    GraphTensor& y = operand(CUDNN_ATTR_OPERATION_RNG_YDESC);
    for_each_position(y.sizes(), [&](const Position& at) { y.set(at, is_one(bits) ? 1 : 0); });
  }

  std::vector<std::shared_ptr<const Record>> operations_;
  std::map<const Record*, GraphTensor> tensors_;
  const Record* operation_ = nullptr;
};

}  // namespace

Work fused_work(const Record& graph, const Record& pointers) {
  // Each run has its own copy, so that no intermediate outlives it.
  return [fusion = Fusion(graph, pointers)] { Fusion(fusion).run(); };
}

}  // namespace wick::sim
