#pragma once

#include <wick/ops/ctc.h>
#include <wick/ops/unary.h>

#include "kernels/common/loops/ranges.h"

// The forward and backward recursions of Graves, Fernández, Gomez and Schmidhuber, "Connectionist temporal
// classification" (2006), in logarithms. A path's states are the labels with a blank before, between and after them.

namespace wick::loops {

template <class T>
WICK_HOST_DEVICE T log_of_sum(T a, T b, T c) {
  const T larger = a > b ? a : b;
  const T smaller = a > b ? b : a;
  const T peak = c > larger ? c : larger;
  if (peak == -kInfinityOf<T>) return a + b + c;
  return peak + std::log(1 + std::exp(smaller - peak) + std::exp((c > larger ? larger : c) - peak));
}

template <class T>
struct Alignments {
  Alignments(const Tensor& log_probs, const Tensor& targets, const Tensor& lengths, int64_t blank)
      : log_probs(log_probs.data_ptr<T>()),
        targets(targets.data_ptr<int64_t>()),
        lengths(lengths.data_ptr<int64_t>()),
        steps(log_probs.size(0)),
        samples(log_probs.size(1)),
        classes(log_probs.size(2)),
        labels(targets.size(1)),
        blank(blank) {}

  constexpr int64_t most_states() const { return (2 * labels) + 1; }
  WICK_HOST_DEVICE int64_t steps_of(int64_t sample) const { return std::clamp<int64_t>(lengths[sample], 0, steps); }
  WICK_HOST_DEVICE int64_t states_of(int64_t sample) const {
    return (2 * std::clamp<int64_t>(lengths[samples + sample], 0, labels)) + 1;
  }
  WICK_HOST_DEVICE int64_t offset_of(int64_t sample, int64_t step) const {
    return ((step * samples) + sample) * classes;
  }

  WICK_HOST_DEVICE int64_t class_of(int64_t sample, int64_t state) const {
    return state % 2 == 0 ? blank : std::clamp<int64_t>(targets[(sample * labels) + (state / 2)], 0, classes - 1);
  }

  /// One step of a recursion, which runs forward if `direction` is 1 and backward if it is -1. `before` is null at
  /// first.
  WICK_HOST_DEVICE void advance(T* now, const T* before, int64_t sample, int64_t step, int64_t direction) const {
    const int64_t states = states_of(sample);
    const auto has = [states](int64_t state) { return state >= 0 && state < states; };
    for (int64_t state = 0; state < states; ++state) {
      const int64_t label = class_of(sample, state);
      const int64_t skipped = state - (2 * direction);
      T paths = has(skipped) ? -kInfinityOf<T> : 0;
      if (before != nullptr) {
        paths = log_of_sum(before[state], has(state - direction) ? before[state - direction] : -kInfinityOf<T>,
                           has(skipped) && class_of(sample, skipped) != label ? before[skipped] : -kInfinityOf<T>);
      }
      now[state] = paths + log_probs[offset_of(sample, step) + label];
    }
  }

  const T* log_probs;
  const int64_t* targets;
  const int64_t* lengths;
  int64_t steps;
  int64_t samples;
  int64_t classes;
  int64_t labels;
  int64_t blank;
};

template <class Loops, class T>
void align_forward(T* losses, T* alphas, Alignments<T> all) {
  const int64_t width = all.most_states();
  Loops::run(all.samples, 20 * all.steps * width, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for (int64_t sample = first; sample < last; ++sample) {
      const T* before = nullptr;
      for (int64_t step = 0; step < all.steps_of(sample); ++step) {
        T* const now = alphas + (((sample * all.steps) + step) * width);
        all.advance(now, before, sample, step, 1);
        before = now;
      }
      const int64_t end = all.states_of(sample) - 1;
      if (before == nullptr) {
        losses[sample] = end == 0 ? 0 : kInfinityOf<T>;
      } else {
        losses[sample] = -log_of_sum(before[end], end > 0 ? before[end - 1] : -kInfinityOf<T>, -kInfinityOf<T>);
      }
    }
  });
}

template <class Loops>
void ctc_kernel(const Tensor& losses, const Tensor& log_alpha, const Tensor& log_probs, const Tensor& targets,
                const Tensor& lengths, int64_t blank) {
  log_alpha.data().zero_();
  visit_widened(log_probs.scalar_type(), [&]<class T> {
    align_forward<Loops, T>(losses.data_ptr<T>(), log_alpha.data_ptr<T>(),
                            {log_probs.contiguous(), targets.contiguous(), lengths.contiguous(), blank});
  });
}

/// `out` holds the probabilities at first. `betas` has room for two steps of each sample.
template <class Loops, class T>
void align_backward(T* out, T* betas, const T* grads, const T* losses, const T* alphas, Alignments<T> all) {
  const int64_t width = all.most_states();
  Loops::run(all.samples, 20 * all.steps * width, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for (int64_t sample = first; sample < last; ++sample) {
      // A loss that `zero_infinity` has replaced gets no gradient, and must not turn that into NaN.
      const int64_t steps = grads[sample] == 0 ? 0 : all.steps_of(sample);
      const T* before = nullptr;
      for (int64_t step = all.steps - 1; step >= 0; --step) {
        T* const slopes = out + all.offset_of(sample, step);
        if (step < steps) {
          T* const now = betas + (((2 * sample) + (step % 2)) * width);
          all.advance(now, before, sample, step, -1);
          before = now;
          for (int64_t state = 0; state < all.states_of(sample); ++state) {
            const int64_t label = all.class_of(sample, state);
            const T own = all.log_probs[all.offset_of(sample, step) + label];
            if (own > -kInfinityOf<T>)
              slopes[label] -=
                  std::exp(alphas[(((sample * all.steps) + step) * width) + state] + now[state] + losses[sample] - own);
          }
        }
        for (int64_t label = 0; label < all.classes; ++label)
          slopes[label] = step < steps ? slopes[label] * grads[sample] : 0;
      }
    }
  });
}

template <class Loops>
void ctc_backward_kernel(const Tensor& out, const Tensor& grad_output, const Tensor& log_probs, const Tensor& targets,
                         const Tensor& lengths, int64_t blank, const Tensor& losses, const Tensor& log_alpha) {
  ops::exp.out(out.data(), log_probs);
  const Tensor betas = out.new_empty({log_alpha.size(0), 2, log_alpha.size(2)});
  visit_widened(log_probs.scalar_type(), [&]<class T> {
    align_backward<Loops, T>(out.data_ptr<T>(), betas.data_ptr<T>(), DenseInput<T>(grad_output).data(),
                             DenseInput<T>(losses).data(), DenseInput<T>(log_alpha).data(),
                             {log_probs.contiguous(), targets.contiguous(), lengths.contiguous(), blank});
  });
}

}  // namespace wick::loops
