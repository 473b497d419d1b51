#include <wick/dispatch/op.h>
#include <wick/ops/create.h>
#include <wick/ops/reduce.h>

#include "kernels/common/nest.h"
#include "kernels/common/pointwise.h"
#include "kernels/cuda/fused/compiler.h"
#include "kernels/cuda/fused/source.h"
#include "kernels/cuda/kernels.h"
#include "kernels/cuda/runtime/recording.h"
#include "kernels/cuda/runtime/status.h"
#include "src/core/arithmetic.h"

#include <algorithm>
#include <bit>

namespace wick::gpu {
namespace {

constexpr int64_t kUsualBlock = 256;
/// The number of terms that one thread adds up: few enough for a float32 sum, and enough to keep the partial sums few.
constexpr int64_t kTermsPerThread = 32;

/// A generated kernel, with all of its arguments that do not change.
class FusedKernel {
 public:
  explicit FusedKernel(const fusion::Task& task)
      : tensors_(task.operands), block_(task.method.tiling > 0 ? task.method.tiling : kUsualBlock) {
    tensors_.insert(tensors_.end(), task.results.begin(), task.results.end());
    words_.resize(tensors_.size());
    const TensorSpec& space = iteration_space(task);
    std::string type = fmt::format("{}, {}", space.numel() <= UINT32_MAX ? "uint32_t" : "uint64_t", tensors_.size());
    if (is_reduction(task)) {
      type = fmt::format("Reduce<{}, {}>", type, add_reduction(task));
    } else {
      type = fmt::format("Map<{}, {}>", type, add_loops(space, memory_order(space)));
      threads_ = space.numel();
    }
    const DeviceScope scope((out_.defined() ? out_ : task.results[0]).device().index());
    kernel_ = compiled_kernel(source_of(task, type));
  }

  void operator()() {
    const DeviceScope scope(record_operand_use({TensorList(tensors_), TensorList(out_)}));
    for (size_t i = 0; i < tensors_.size(); ++i) {
      const Tensor& tensor = tensors_[i];
      words_[i] = tensor.is_cpu() ? std::bit_cast<int64_t>(tensor.item().toDouble())
                                  : std::bit_cast<int64_t>(tensor.data_ptr());
    }
    if (!out_.defined()) return launch();
    const Tensor partial_sums = out_.new_empty(partial_sizes_, partial_type_);
    words_.back() = std::bit_cast<int64_t>(partial_sums.data_ptr());
    launch();
    const Tensor sums = partial_sums.sum(chunk_dim_);
    out_.view(-1).copy_(divisor_ == 1 ? sums : sums.div(divisor_));
  }

 private:
  /// Appends the words of a `Loops` over those dimensions to the arguments, and returns the number of loops.
  size_t add_loops(const TensorSpec& space, IntArrayRef dims) {
    std::vector<TensorSpec> specs;
    std::ranges::transform(tensors_, std::back_inserter(specs), &Tensor::spec);
    std::vector<NestedLoop> loops;
    int64_t count = 1;
    for (const NestedLoop& loop : nest_loops(space.sizes, dims, specs)) {
      count *= loop.size;
      if (loop.continues) {
        loops.back().size *= loop.size;
      } else {
        loops.push_back(loop);
      }
    }
    if (loops.empty()) loops.push_back({0, 1, std::vector<int64_t>(specs.size()), false});
    words_.push_back(count);
    for (const NestedLoop& loop : loops) words_.push_back(loop.size);
    for (const NestedLoop& loop : loops) words_.insert(words_.end(), loop.strides.begin(), loop.strides.end());
    return loops.size();
  }

  /// Appends the rest of a `Reduce`, and returns the rest of its template's arguments.
  std::string add_reduction(const fusion::Task& task) {
    const TensorSpec& space = iteration_space(task);
    const Dims flags = reduced_flags(task);
    Dims kept;
    Dims reduced;
    optional<bool> chunks_are_inner;
    for (int64_t dim = space.dim() - 1; dim >= 0; --dim) {
      if (flags[dim] == 0) kept.push_back(dim);
    }
    for (const int64_t dim : memory_order(space)) {
      if (flags[dim] != 0) reduced.push_back(dim);
      if (!chunks_are_inner && space.sizes[dim] > 1) chunks_are_inner = flags[dim] != 0;
    }
    out_ = task.outputs[0];
    const int64_t terms = space.numel() / out_.numel();
    const int64_t chunks = ceil_div(terms, kTermsPerThread);
    threads_ = chunks * out_.numel();
    divisor_ = task.op == &ops::mean ? terms : 1;
    chunk_dim_ = chunks_are_inner.value_or(true) ? 1 : 0;
    partial_sizes_ = {out_.numel()};
    partial_sizes_.insert(chunk_dim_, chunks);
    partial_type_ = task.program.type;
    const size_t kept_loops = add_loops(space, kept);
    const size_t reduced_loops = add_loops(space, reduced);
    words_.insert(words_.end(), {chunks, 0});
    return fmt::format("{}, {}, T, {}", kept_loops, reduced_loops, chunk_dim_ == 1);
  }

  void launch() {
    constexpr int64_t kWaves = 8;
    const auto blocks =
        static_cast<unsigned>(std::min(ceil_div(threads_, block_), kWaves * resident_threads() / block_));
    void* arguments = words_.data();
    require_success(
        cudaLaunchKernel(kernel_, blocks, static_cast<unsigned>(block_), &arguments, 0, handle_of(current_stream())),
        "launch a fused kernel");
  }

  std::vector<Tensor> tensors_;
  int64_t block_;
  int64_t threads_ = 0;
  cudaKernel_t kernel_;
  /// The `Map` or `Reduce` of prelude.cuh.
  std::vector<int64_t> words_;

  // For a reduction.
  Tensor out_;
  Dims partial_sizes_;
  ScalarType partial_type_ = kFloat;
  int64_t chunk_dim_ = 0;
  int64_t divisor_ = 1;
};

class CudaFuser final : public fusion::Fuser {
 public:
  bool has_formula(const Operator& op) const override { return is_in_pointwise_table(op); }

  bool fuses(const Operator& op) const override { return &op == &ops::sum || &op == &ops::mean; }

  std::vector<fusion::Method> methods(const fusion::Task& task, bool /*may_pack*/) const override {
    if (task.op != nullptr) return {};
    std::vector<fusion::Method> blocks;
    for (const int64_t block : {kUsualBlock, kUsualBlock / 2, kUsualBlock * 2}) {
      blocks.push_back({.name = str("blocks of ", block), .tiling = block});
    }
    return blocks;
  }

  fusion::Kernel bind(fusion::Task task) const override { return FusedKernel(task); }

  bool can_record() const override { return true; }
  bool needs_host(FunctionRef<void()> work) const override { return gpu::needs_host(work); }
  fusion::Kernel record(Device device, FunctionRef<void()> work) const override {
    return gpu::record(device.index(), work);
  }
};

}  // namespace

/// Offers `compile` generated kernels and CUDA graphs.
void register_fused_kernels() {
  static const auto* const fuser = new CudaFuser;
  fusion::register_fuser(kCUDA, *fuser);
}

}  // namespace wick::gpu
