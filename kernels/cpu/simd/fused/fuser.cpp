#include <wick/dispatch/op.h>
#include <wick/ops/convolution.h>
#include <wick/ops/matrix.h>
#include <wick/ops/normalization.h>
#include <wick/ops/reduce.h>

#include "kernels/common/pointwise.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/convert.h"
#include "kernels/cpu/simd/fused/evaluator.h"
#include "kernels/cpu/simd/fused/kernels.h"

namespace wick::cpu::WICK_SIMD {
namespace {

bool is_convolution(const Operator* op) {
  return op == &ops::conv2d || op == &ops::conv2d_backward_input || op == &ops::conv2d_backward_weight;
}

bool is_matrix_product(const Operator* op) { return op == &ops::linear || op == &ops::matmul || op == &ops::addmm; }

bool is_batch_norm(const Operator* op) {
  return op == &ops::batch_norm_training || op == &ops::batch_norm_inference || op == &ops::batch_norm_backward;
}

fusion::Kernel bind_reduction(const fusion::Task& task) {
  const Tensor& out = task.outputs[0];
  const int64_t terms = iteration_space(task).numel() / out.numel();
  return
      [evaluator = Evaluator(task), out, reduced = reduced_flags(task), divisor = task.op == &ops::mean ? terms : 1] {
        const Evaluator::Split split = evaluator.split();
        // Threads that add to the same elements each have totals of their own.
        const int64_t copies = split.parts > 1 && reduced[split.dim] != 0 ? split.parts : 1;
        const int64_t stride = round_up(out.numel(), kLineFloats);
        const Scratch<double> totals(copies * stride);
        std::fill_n(totals.data(), copies * stride, 0);
        parallel_for(0, split.parts, 1, [&](int64_t first, int64_t last) {
          for (int64_t part = first; part < last; ++part)
            evaluator.run(evaluator.part_of(split, part), &totals[part % copies * stride]);
        });
        for (int64_t i = 0; i < out.numel(); ++i) {
          for (int64_t copy = 1; copy < copies; ++copy) totals[i] += totals[(copy * stride) + i];
          totals[i] /= static_cast<double>(divisor);
        }
        convert(out.data_ptr(), out.scalar_type(), totals.data(), kDouble, out.numel());
      };
}

class CpuFuser final : public fusion::Fuser {
 public:
  bool has_formula(const Operator& op) const override { return is_in_pointwise_table(op); }

  bool fuses(const Operator& op) const override {
    return (is_convolution(&op) && &op != &ops::conv2d_backward_weight) || is_matrix_product(&op) ||
           is_batch_norm(&op) || &op == &ops::sum || &op == &ops::mean;
  }

  std::vector<fusion::Method> methods(const fusion::Task& task, bool may_pack) const override {
    if (is_convolution(task.op)) return convolution_methods(task, may_pack);
    if (is_matrix_product(task.op)) return matrix_methods(task, may_pack);
    std::vector<fusion::Method> tilings;
    for (const int64_t tile : {512, 256, 1024, 2048})
      tilings.push_back({.name = str("tiles of ", tile), .tiling = tile});
    return tilings;
  }

  fusion::Kernel bind(fusion::Task task) const override {
    if (is_convolution(task.op)) return bind_convolution(std::move(task));
    if (is_matrix_product(task.op)) return bind_matrix_product(std::move(task));
    if (is_batch_norm(task.op)) return bind_batch_norm(std::move(task));
    if (is_reduction(task)) return bind_reduction(task);
    return [evaluator = Evaluator(task, task.method.tiling)] { evaluator.run_all(); };
  }

  fusion::Kernel specialise(const fusion::Task& task) const override { return bind_small_call(task); }

  int64_t packed_size(const Operator& op, const TensorSpec& weight, const fusion::Method& method) const override {
    return is_convolution(&op) ? packed_filters_size(weight, method) : packed_matrix_size(op, weight);
  }

  void pack(const Tensor& packed, const Operator& op, const Tensor& weight,
            const fusion::Method& method) const override {
    if (is_convolution(&op)) return pack_filters(packed, weight, method);
    pack_matrix(packed, op, weight);
  }

  bool prefers_channels_last() const override { return true; }
};

}  // namespace

void register_fused_kernels() {
  // Never destroyed, since a static object's destructor may still call a compiled function.
  static const auto* const fuser = new CpuFuser;
  fusion::register_fuser(kCPU, *fuser);
}

}  // namespace wick::cpu::WICK_SIMD
