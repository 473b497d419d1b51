#include <wick/dispatch/op.h>
#include <wick/ops/create.h>
#include <wick/ops/reduce.h>

#include "kernels/common/nest.h"
#include "kernels/common/pointwise.h"
#include "kernels/cuda/device/index_divisor.cuh"
#include "kernels/cuda/fused/compiler.h"
#include "kernels/cuda/fused/source.h"
#include "kernels/cuda/kernels.h"
#include "kernels/cuda/runtime/recording.h"
#include "kernels/cuda/runtime/status.h"
#include "src/core/arithmetic.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace wick::gpu {
namespace {

constexpr int64_t kUsualBlock = 256;
/// The number of terms that one thread adds up: few enough for a float32 sum, and enough to keep the partial sums few.
constexpr int64_t kTermsPerThread = 32;

using Nest = std::vector<NestedLoop>;

/// The loops over those dimensions, the innermost first, merged where they can be. There is at least one.
Nest merged_loops(const TensorSpec& space, IntArrayRef dims, TensorList tensors) {
  std::vector<TensorSpec> specs;
  std::ranges::transform(tensors, std::back_inserter(specs), &Tensor::spec);
  Nest loops;
  for (const NestedLoop& loop : nest_loops(space.sizes, dims, specs)) {
    if (loop.continues) {
      loops.back().size *= loop.size;
    } else {
      loops.push_back(loop);
    }
  }
  if (loops.empty()) loops.push_back({0, 1, std::vector<int64_t>(specs.size()), false});
  return loops;
}

/// How many positions of the row a thread takes: a vector of the narrowest elements that are contiguous along it.
int64_t pack_width(const NestedLoop& row, TensorList tensors, ScalarType computed) {
  constexpr int64_t kWidestLoad = 16;
  // The program is unrolled over the lanes, and all of a pack's values are in registers at once.
  constexpr int64_t kWidest = 8;
  constexpr int64_t kMostRegisterBytes = 256;
  int64_t width = 1;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (row.strides[i] == 1) width = std::max<int64_t>(width, kWidestLoad / tensors[i].element_size());
  }
  const auto lane_bytes = static_cast<int64_t>(tensors.size() * elementSize(computed));
  // The last pack of a row may have idle lanes, which a short row cannot afford.
  const auto is_wasteful = [&row](int64_t lanes) { return 4 * round_up(row.size, lanes) > 5 * row.size; };
  while (width > 1 && (width > kWidest || width * lane_bytes > kMostRegisterBytes || is_wasteful(width))) width /= 2;
  return width;
}

/// A generated kernel, with all of its arguments that do not change.
class FusedKernel {
 public:
  explicit FusedKernel(const fusion::Task& task)
      : tensors_(task.operands), block_(task.method.tiling > 0 ? task.method.tiling : kUsualBlock) {
    tensors_.insert(tensors_.end(), task.results.begin(), task.results.end());
    words_.resize(tensors_.size());
    const TensorSpec& space = iteration_space(task);
    const bool fits_32_bits = space.numel() <= INT32_MAX && std::ranges::all_of(tensors_, [](const Tensor& tensor) {
                                return tensor.spec().extent() <= INT32_MAX;
                              });
    const std::string loops = is_reduction(task) ? add_reduction(task) : add_map(task);
    const std::string type = fmt::format("{}<{}, {}, {}, {}>", is_reduction(task) ? "Reduce" : "Map",
                                         fits_32_bits ? "uint32_t" : "uint64_t", tensors_.size(), width_, loops);
    const DeviceScope scope((out_.defined() ? out_ : task.results[0]).device().index());
    kernel_ = compiled_kernel(source_of(task, type, steps_));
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
  /// Lets packs run along the innermost of these loops.
  void choose_packs(const Nest& loops, const fusion::Task& task) {
    width_ = pack_width(loops[0], tensors_, task.program.type);
    // Single elements have no step, so kernels that differ only in that share their source.
    steps_ = width_ > 1 ? loops[0].strides : std::vector<int64_t>(tensors_.size(), 1);
  }

  void add_divisor(int64_t size) {
    const auto divisor = std::bit_cast<std::array<int64_t, 2>>(IndexDivisor(size));
    words_.insert(words_.end(), divisor.begin(), divisor.end());
  }

  /// Appends a `Loops`, and returns the number of its packs.
  int64_t add_loops(Nest loops, int64_t width) {
    const int64_t row_length = std::exchange(loops[0].size, ceil_div(loops[0].size, width));
    int64_t packs = 1;
    for (const NestedLoop& loop : loops) packs *= loop.size;
    words_.insert(words_.end(), {packs, row_length});
    for (const NestedLoop& loop : loops) add_divisor(loop.size);
    for (const NestedLoop& loop : loops) words_.insert(words_.end(), loop.strides.begin(), loop.strides.end());
    return packs;
  }

  /// Appends the rest of a `Map`, and returns the rest of its template's arguments.
  std::string add_map(const fusion::Task& task) {
    const TensorSpec& space = iteration_space(task);
    const Nest loops = merged_loops(space, memory_order(space), tensors_);
    choose_packs(loops, task);
    threads_ = add_loops(loops, width_);
    return std::to_string(loops.size());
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
    chunk_dim_ = chunks_are_inner.value_or(true) ? 1 : 0;
    const Nest kept_loops = merged_loops(space, kept, tensors_);
    const Nest reduced_loops = merged_loops(space, reduced, tensors_);
    choose_packs(chunk_dim_ == 1 ? reduced_loops : kept_loops, task);
    const int64_t terms_per_pack = chunk_dim_ == 1 ? width_ : 1;
    const int64_t output_packs = add_loops(kept_loops, width_ / terms_per_pack);
    const int64_t chunks = ceil_div(add_loops(reduced_loops, terms_per_pack), kTermsPerThread / terms_per_pack);
    add_divisor(chunk_dim_ == 1 ? chunks : output_packs);
    words_.insert(words_.end(), {chunks, out_.numel(), 0});
    threads_ = chunks * output_packs;
    divisor_ = task.op == &ops::mean ? space.numel() / out_.numel() : 1;
    partial_sizes_ = {out_.numel()};
    partial_sizes_.insert(chunk_dim_, chunks);
    partial_type_ = task.program.type;
    return fmt::format("{}, {}, T, {}", kept_loops.size(), reduced_loops.size(), chunk_dim_ == 1);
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
  int64_t width_ = 1;
  std::vector<int64_t> steps_;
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
    for (const int64_t block : {kUsualBlock, kUsualBlock / 2, kLargestFusedBlock}) {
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
