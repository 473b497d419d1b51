#include "tests/cuda_sim/gemm.h"

#include "tests/cuda_sim/elements.h"
#include "tests/cuda_sim/machine.h"

#include <cstring>
#include <memory>
#include <vector>

namespace wick::sim {
namespace {

/// Undefined for a combination that the manual does not list.
ScalarType dtype_of(cudaDataType type, cublasComputeType_t compute) {
  if (type == CUDA_R_64F && compute == CUBLAS_COMPUTE_64F) return kDouble;
  if (type == CUDA_R_32F && (compute == CUBLAS_COMPUTE_32F || compute == CUBLAS_COMPUTE_32F_FAST_TF32)) return kFloat;
  if (type == CUDA_R_16F && compute == CUBLAS_COMPUTE_32F) return kHalf;
  if (type == CUDA_R_16BF && compute == CUBLAS_COMPUTE_32F) return kBFloat16;
  return ScalarType::Undefined;
}

double factor_at(const void* address, cublasComputeType_t compute) {
  return compute == CUBLAS_COMPUTE_64F ? *static_cast<const double*>(address) : *static_cast<const float*>(address);
}

struct Product {
  void run(int64_t matrix) const {
    const int64_t depth = a_layout.columns;
    std::vector<double> left(a_layout.rows * depth);
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t i = 0; i < a_layout.rows; ++i)
        left[(k * a_layout.rows) + i] = a.factor(a_layout.at(matrix, i, k), tf32);
    }
    for (int64_t j = 0; j < c_layout.columns; ++j) {
      std::vector<double> sums(c_layout.rows);
      for (int64_t k = 0; k < depth; ++k) {
        const double right = b.factor(b_layout.at(matrix, k, j), tf32);
        for (int64_t i = 0; i < c_layout.rows; ++i) sums[i] += left[(k * c_layout.rows) + i] * right;
      }
      for (int64_t i = 0; i < c_layout.rows; ++i)
        c.update(c_layout.at(matrix, i, j), (alpha * sums[i]) + (bias ? (*bias)[i] : 0), beta);
    }
  }

  MatrixLayout a_layout, b_layout, c_layout;
  Elements a, b, c;
  std::optional<Elements> bias;
  double alpha, beta;
  bool tf32;
};

/// A product's hold on its workspace, from when it is queued until it has run.
class WorkspaceUse {
 public:
  static std::shared_ptr<WorkspaceUse> begin(std::span<char> bytes, const Queue& queue) {
    static auto* const pending = new std::vector<std::weak_ptr<WorkspaceUse>>;
    auto use = std::make_shared<WorkspaceUse>(bytes, queue);
    // A graph's stream is known only when it is launched.
    if (queue.capture) return use;
    std::erase_if(*pending, [](const auto& each) { return each.expired(); });
    for (const auto& each : *pending) {
      const auto earlier = each.lock();
      const bool overlaps = std::less<>()(earlier->bytes_.data(), bytes.data() + bytes.size()) &&
                            std::less<>()(bytes.data(), earlier->bytes_.data() + earlier->bytes_.size());
      if (overlaps && earlier->queue_ != &queue) use->on_other_streams_.push_back(each);
    }
    pending->push_back(use);
    return use;
  }

  WorkspaceUse(std::span<char> bytes, const Queue& queue) : bytes_(bytes), queue_(&queue) {}

  void run() {
    // Had the streams been ordered, the earlier products would have run by now.
    for (const auto& each : on_other_streams_) {
      const auto earlier = each.lock();
      if (earlier != nullptr && !earlier->has_run_) fault("two streams share a workspace of cuBLAS");
    }
    // Spoils any tensor that was given this memory too early.
    std::ranges::fill(bytes_.first(std::min(bytes_.size(), kWorkspaceAlignment)), '\xff');
    has_run_ = true;
  }

 private:
  std::span<char> bytes_;
  const Queue* queue_;
  std::vector<std::weak_ptr<WorkspaceUse>> on_other_streams_;
  bool has_run_ = false;
};

}  // namespace

cublasStatus_t Gemm::status() const {
  if (!a.layout.is_valid() || !b.layout.is_valid() || !c.layout.is_valid() || count < 0 ||
      a.layout.rows != c.layout.rows || a.layout.columns != b.layout.rows || b.layout.columns != c.layout.columns) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const ScalarType dtype = dtype_of(a.type, compute);
  const bool fits_result = c.type == a.type || (isReducedFloatingType(dtype) && c.type == CUDA_R_32F);
  return dtype != ScalarType::Undefined && b.type == a.type && fits_result ? CUBLAS_STATUS_SUCCESS
                                                                           : CUBLAS_STATUS_NOT_SUPPORTED;
}

void Gemm::submit(int device, cudaStream_t stream) const {
  Queue& queue = queue_of(stream);
  if (device != current_device || queue.device() != device)
    fault("a cuBLAS handle of device {} is used on another", device);
  if (count > 1 && c.layout.stride < c.layout.extent(1)) fault("the results of a batch of products overlap");
  const auto elements_of = [&](const Matrices& matrices, const char* name) {
    return Elements(matrices.data, matrices.layout.extent(count), dtype_of(matrices.type, compute), device, name);
  };
  std::optional<Elements> biases;
  if (bias != nullptr) biases.emplace(bias, c.layout.rows, dtype_of(c.type, compute), device, "cuBLAS's bias");
  const Product product{a.layout,
                        b.layout,
                        c.layout,
                        elements_of(a, "cuBLAS's A"),
                        elements_of(b, "cuBLAS's B"),
                        elements_of(c, "cuBLAS's C"),
                        biases,
                        factor_at(alpha, compute),
                        factor_at(beta, compute),
                        compute == CUBLAS_COMPUTE_32F_FAST_TF32};
  void* const scratch =
      workspace_bytes == 0 ? nullptr : resolve(workspace, workspace_bytes, device, "cuBLAS's workspace");
  queue.submit(
      [product, matrices = count, use = WorkspaceUse::begin({static_cast<char*>(scratch), workspace_bytes}, queue)] {
        use->run();
        for (int64_t matrix = 0; matrix < matrices; ++matrix) product.run(matrix);
      });
}

}  // namespace wick::sim
