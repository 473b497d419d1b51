#include <wick/dispatch/op.h>
#include <wick/ops/loss.h>

#include "kernels/cuda/device/reduce.cuh"
#include "kernels/cuda/device/report.cuh"
#include "kernels/cuda/kernels.h"

namespace wick::gpu {
namespace {

/// One line of all the elements of a dense tensor, in the order of its memory.
Lines<1> as_one_line(const Tensor& dense) { return {dense, {}, Dims(dense.sizes().size(), 1), Parts::Several}; }

template <class T>
struct SquaredError {
  using Total = Sums<double>;

  __device__ Total total_of(const Line<1>& /*line*/, const Pack<1>& pack) const {
    const Lanes<T> a = input.load(pack[0]);
    const Lanes<T> b = target.load(pack[0]);
    return {{sum_lanes<T>(pack.count, [&](int lane) { return (a[lane] - b[lane]) * (a[lane] - b[lane]); })}};
  }

  __device__ void finish(const Line<1>& /*line*/, Total total) const {
    out.set(0, static_cast<T>(total.values[0] / divisor));
  }

  Operand<Reals<T>> out;
  Operand<Reals<T>> input;
  Operand<Reals<T>> target;
  double divisor;
};

void mse_kernel(const Tensor& out, const Tensor& self, const Tensor& target, int64_t reduction) {
  visit_widened(out.scalar_type(), [&]<class T> {
    using F = Reals<T>;
    const Tensor input = F::accept(self).contiguous(self.suggest_memory_format());
    const Tensor goal = F::accept(target).contiguous(self.suggest_memory_format());
    const double divisor = reduction == Reduction::Mean ? static_cast<double>(self.numel()) : 1;
    reduce(as_one_line(input), SquaredError<T>{Operand<F>(out), Operand<F>(input), Operand<F>(goal), divisor});
  });
}

/// The samples of a negative log-likelihood, whose scores are a contiguous [batch, classes, inner].
template <class T>
class Samples {
 public:
  enum class Kind { Counted, Ignored, Bad };

  struct Sample {
    Kind kind;
    /// The position of the target's score, and the target's weight.
    int64_t position;
    T weight;
  };

  /// `target` must be contiguous.
  Samples(IntArrayRef scores, const Tensor& target, const Tensor& weight, int64_t ignore_index)
      : targets_(target.data_ptr<int64_t>()),
        weights_(weight, 1),
        classes_(scores[scores.size() == 1 ? 0 : 1]),
        ignore_index_(ignore_index),
        report_(bad_index_report()) {
    for (size_t dim = 2; dim < scores.size(); ++dim) inner_ *= scores[dim];
  }

  __device__ Sample operator[](int64_t sample) const {
    const int64_t target = targets_[sample];
    if (target == ignore_index_) return {Kind::Ignored, 0, 0};
    if (target < 0 || target >= classes_) {
      report_bad_index(report_, IndexUse::NllTarget, target, classes_);
      return {Kind::Bad, 0, 0};
    }
    const int64_t batch = inner_ == 1 ? sample : sample / inner_;
    return {Kind::Counted, sample + (((batch * (classes_ - 1)) + target) * inner_), weights_[target]};
  }

 private:
  const int64_t* targets_;
  Vector<Reals<T>> weights_;
  int64_t classes_;
  int64_t ignore_index_;
  int64_t inner_ = 1;
  BadIndex* report_;
};

/// Sums the losses and the weights. The loss of a target that is out of range is NaN, so that it is visible even before
/// the error is thrown.
template <class T>
struct Likelihood {
  using Total = Sums<double, 2>;
  using Kind = typename Samples<T>::Kind;

  __device__ Total total_of(const Line<1>& /*line*/, const Pack<1>& pack) const {
    Total total{};
    for (int64_t i = pack.first; i < pack.first + pack.count; ++i) {
      const auto sample = samples[i];
      T loss = sample.kind == Kind::Bad ? std::numeric_limits<T>::quiet_NaN() : 0;
      if (sample.kind == Kind::Counted) loss = -scores.get(sample.position) * sample.weight;
      if (reduction == Reduction::None) out.set(i, loss);
      total = merge(total, {{loss, sample.weight}});
    }
    return total;
  }

  __device__ void finish(const Line<1>& /*line*/, Total total) const {
    const auto [loss, weight] = total.values;
    if (reduction != Reduction::None) out.set(0, static_cast<T>(reduction == Reduction::Mean ? loss / weight : loss));
    *total_weight = static_cast<T>(weight);
  }

  Operand<Reals<T>> out;
  T* total_weight;
  Operand<Reals<T>> scores;
  Samples<T> samples;
  int64_t reduction;
};

void nll_kernel(const Tensor& out, const Tensor& total_weight, const Tensor& self, const Tensor& target,
                const Tensor& weight, int64_t reduction, int64_t ignore_index) {
  const Tensor scores = self.contiguous();
  const Tensor targets = target.contiguous();
  visit_widened(out.scalar_type(), [&]<class T> {
    using Elements = Operand<Reals<T>>;
    reduce(as_one_line(targets), Likelihood<T>{Elements(out), total_weight.data_ptr<T>(), Elements(scores),
                                               Samples<T>(self.sizes(), targets, weight, ignore_index), reduction});
  });
}

template <class T>
struct LikelihoodGradient {
  __device__ void operator()(int64_t i) const {
    const auto sample = samples[i];
    if (sample.kind != Samples<T>::Kind::Counted) return;
    dx.set(sample.position, -dy.get(is_reduced ? 0 : i) / divisor.get(0) * sample.weight);
  }

  Operand<Reals<T>> dx;
  Operand<Reals<T>> dy;
  Operand<Reals<T>> divisor;
  Samples<T> samples;
  bool is_reduced;
};

void nll_backward_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& target, const Tensor& weight,
                         const Tensor& total_weight, IntArrayRef sizes, int64_t reduction, int64_t ignore_index) {
  const Tensor grads = grad_output.contiguous();
  const Tensor targets = target.contiguous();
  out.data().zero_();
  visit_widened(out.scalar_type(), [&]<class T> {
    using Elements = Operand<Reals<T>>;
    const Tensor divisor = reduction == Reduction::Mean ? Reals<T>::accept(total_weight) : Tensor();
    for_each_index(targets.numel(), LikelihoodGradient<T>{Elements(out), Elements(grads), Elements(divisor, 1),
                                                          Samples<T>(sizes, targets, weight, ignore_index),
                                                          reduction != Reduction::None});
  });
}

}  // namespace

void register_loss_kernels() {
  set_kernel<mse_kernel>(ops::mse_loss);
  set_kernel<nll_kernel>(ops::nll_loss);
  set_kernel<nll_backward_kernel>(ops::nll_loss_backward);
}

}  // namespace wick::gpu
