#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops/loss.h>

#include "kernels/cpu/batches.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/simd/sweep.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();
namespace wick::cpu::WICK_SIMD {
namespace {

// The elements, and the samples, that take about as long as waking a thread.
constexpr int64_t kElementGrain = 16384;
constexpr int64_t kSampleGrain = 4096;

using SumPair = std::array<double, 2>;

/// Adds up `sum(first, last)` over blocks that cover [0, count). The result does not depend on the thread count.
SumPair sum_in_blocks(int64_t count, int64_t block, FunctionRef<SumPair(int64_t, int64_t)> sum) {
  if (count <= block) return sum(0, count);
  const int64_t blocks = ceil_div(count, block);
  const Scratch<SumPair> sums(blocks);
  parallel_for(0, blocks, 1, [&](int64_t first, int64_t last) {
    for (int64_t i = first; i < last; ++i) sums[i] = sum(i * block, std::min(count, (i + 1) * block));
  });
  SumPair total{};
  for (int64_t i = 0; i < blocks; ++i) total = {total[0] + sums[i][0], total[1] + sums[i][1]};
  return total;
}

void set_number(const Tensor& out, double value) {
  visit_floating(out.scalar_type(), [&]<class T> { *out.data_ptr<T>() = static_cast<Widened<T>>(value); });
}

void mse_kernel(const Tensor& out, const Tensor& self, const Tensor& target, int64_t reduction) {
  double sum = 0;
  for_each_batch({self, target}, {}, [&](TensorList batch) {
    sum += visit_widened(out.scalar_type(), [&]<class T> {
      const DenseInput<T> input(batch[0], self.suggest_memory_format());
      const DenseInput<T> goal(batch[1], self.suggest_memory_format());
      const auto squared_error = [x = input.data(), y = goal.data()](auto lanes) {
        const Vec<T> error = lanes.load(x) - lanes.load(y);
        return error * error;
      };
      return sum_in_blocks(batch[0].numel(), kElementGrain, [&](int64_t first, int64_t last) {
        return SumPair{sum_grid<T>({1, last - first, 0, first}, squared_error)[0]};
      })[0];
    });
  });
  set_number(out, reduction == Reduction::Mean ? sum / self.numel() : sum);
}

/// The samples of a negative log-likelihood, whose scores are a contiguous [batch, classes, inner].
template <class T>
class Samples {
 public:
  Samples(IntArrayRef scores, const Tensor& target, const Tensor& weight, int64_t ignore_index)
      : targets_(target), weights_(weight), classes_(scores[scores.size() == 1 ? 0 : 1]), ignore_index_(ignore_index) {
    for (size_t dim = 2; dim < scores.size(); ++dim) inner_ *= scores[dim];
  }

  /// Calls `visit(sample, position of its target's score, weight)` for those in [first, last) that are not ignored.
  template <class Visit>
  void for_each(int64_t first, int64_t last, Visit visit) const {
    const int64_t* targets = targets_.data();
    const T* weights = weights_.data();
    for (int64_t sample = first; sample < last; ++sample) {
      const int64_t target = targets[sample];
      if (target == ignore_index_) continue;
      require_as(Error::Kind::Index, target >= 0 && target < classes_,
                 "target {} is not among the {} classes; use 0 to {}, or ignore_index {}", target, classes_,
                 classes_ - 1, ignore_index_);
      const int64_t batch = inner_ == 1 ? sample : sample / inner_;
      visit(sample, sample + (((batch * (classes_ - 1)) + target) * inner_), weights == nullptr ? 1 : weights[target]);
    }
  }

 private:
  DenseInput<int64_t> targets_;
  DenseInput<T> weights_;
  int64_t classes_;
  int64_t ignore_index_;
  int64_t inner_ = 1;
};

void nll_kernel(const Tensor& out, const Tensor& total_weight, const Tensor& self, const Tensor& target,
                const Tensor& weight, int64_t reduction, int64_t ignore_index) {
  visit_widened(out.scalar_type(), [&]<class T> {
    const Samples<T> samples(self.sizes(), target, weight, ignore_index);
    const DenseInput<T> input(self);
    const DenseOutput<T> result(out);
    const T* scores = input.data();
    T* losses = reduction == Reduction::None ? result.data() : nullptr;
    const auto [loss, weights] = sum_in_blocks(target.numel(), kSampleGrain, [&](int64_t first, int64_t last) {
      if (losses != nullptr) std::fill(losses + first, losses + last, 0);
      SumPair sums{};
      samples.for_each(first, last, [&](int64_t sample, int64_t position, T factor) {
        const T term = -scores[position] * factor;
        if (losses != nullptr) losses[sample] = term;
        sums = {sums[0] + term, sums[1] + factor};
      });
      return sums;
    });
    if (reduction != Reduction::None)
      *result.data() = static_cast<T>(reduction == Reduction::Mean ? loss / weights : loss);
    *total_weight.data_ptr<T>() = static_cast<T>(weights);
    result.commit();
  });
}

void nll_backward_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& target, const Tensor& weight,
                         const Tensor& total_weight, IntArrayRef sizes, int64_t reduction, int64_t ignore_index) {
  visit_widened(out.scalar_type(), [&]<class T> {
    const Samples<T> samples(sizes, target, weight, ignore_index);
    const DenseInput<T> grad(grad_output);
    const DenseOutput<T> result(out);
    const T divisor = reduction == Reduction::Mean ? *DenseInput<T>(total_weight).data() : 1;
    const int64_t step = reduction == Reduction::None ? 1 : 0;
    const T* dy = grad.data();
    T* dx = result.data();
    parallel_for(0, out.numel(), 2 * kElementGrain,
                 [&](int64_t first, int64_t last) { std::fill(dx + first, dx + last, 0); });
    parallel_for(0, target.numel(), kSampleGrain, [&](int64_t first, int64_t last) {
      samples.for_each(first, last, [&](int64_t sample, int64_t position, T factor) {
        dx[position] = -dy[sample * step] / divisor * factor;
      });
    });
    result.commit();
  });
}

}  // namespace

void register_loss_kernels() {
  ops::mse_loss.set_kernel(kCPU, mse_kernel);
  ops::nll_loss.set_kernel(kCPU, nll_kernel);
  ops::nll_loss_backward.set_kernel(kCPU, nll_backward_kernel);
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
