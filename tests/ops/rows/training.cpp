#include "tests/ops/rows/rows.h"

#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include <cmath>

// Batch normalisation, the losses and the optimizers' steps.

namespace wick::test {
namespace {

constexpr double kTrainingError = 8;
constexpr double kEps = 0.015625;

/// The channel of the element at that row-major position in [N, C, ...].
int64_t channel_of(const Array& x, int64_t position) {
  return position / product(IntArrayRef(x.sizes).slice(2)) % x.sizes[1];
}

/// The operands are the input, the weight, the bias, the running mean and the running variance.
Arrays batch_normalised(const Arrays& in, bool training, Real momentum) {
  const Array& x = in[0];
  const int64_t channels = x.sizes[1];
  const Real count = static_cast<Real>(x.numel()) / channels;
  Array mean = training ? Array({channels}) : in[3];
  Array variance = training ? Array({channels}) : in[4];
  for (int64_t i = 0; training && i < x.numel(); ++i) mean.values[channel_of(x, i)] += x.values[i] / count;
  for (int64_t i = 0; training && i < x.numel(); ++i) {
    variance.values[channel_of(x, i)] += std::pow(x.values[i] - mean.values[channel_of(x, i)], 2) / count;
  }

  Array result(x.sizes);
  for (int64_t i = 0; i < x.numel(); ++i) {
    const int64_t c = channel_of(x, i);
    const Real scale = (in[1].defined() ? in[1].values[c] : 1) / std::sqrt(variance.values[c] + kEps);
    result.accumulate(i, x.values[i] * scale);
    result.accumulate(i, -mean.values[c] * scale);
    result.accumulate(i, in[2].defined() ? in[2].values[c] : 0);
    // The mean's rounding error is proportional to its terms, which are about one standard deviation in magnitude.
    result.magnitudes[i] += std::abs(scale) * std::sqrt(variance.values[c]);
  }
  if (!training || !in[3].defined()) return {result};

  Arrays results{result, Array({channels}), Array({channels})};
  for (int64_t c = 0; c < channels; ++c) {
    results[1].accumulate(c, (1 - momentum) * in[3].values[c]);
    results[1].accumulate(c, momentum * mean.values[c]);
    results[1].magnitudes[c] += momentum * std::sqrt(variance.values[c]);
    results[2].accumulate(c, (1 - momentum) * in[4].values[c]);
    results[2].accumulate(c, momentum * variance.values[c] * count / (count - 1));
  }
  return results;
}

void add_normalization_rows(Table& table) {
  static constexpr double kMomentum = 0.25;
  const auto add = [&table](const Operand& x, bool affine, bool tracked, bool training) -> Row& {
    const auto running = [=](const Operand& operand) {
      return (training ? operand.written() : operand.constant()).only_if(tracked);
    };
    Row& row = table.add(FORMS(batch_norm), x, kY.only_if(affine), kZ.only_if(affine), running(Operand{3}),
                         running(Operand{4}.in(0.5, 2)), training, kMomentum, kEps, false);
    row.takes(kFloats)
        .within(kTrainingError)
        .is(Trait::KeepsChannelsLast)
        .on({2, 2, 2, 2}, {2})
        .on({7, 19}, {19})
        .on({2, 3, 67}, {3})
        .on({2, 19, 3, 3}, {19});
    if (training) row.is(Trait::NeedsFiniteValues);
    return row.expect_all([training](const Arrays& in) { return batch_normalised(in, training, kMomentum); });
  };
  add(kX, true, true, true)
      .on({7, 19, 23, 29}, {19})
      .on({5003, 5}, {5})
      .refuses({{1, 3}, {3}})
      .refuses({{2, 3}, {2}})
      .refuses({{3}, {3}});
  add(kX, false, false, true);
  add(kX, true, true, false).on({1, 3}, {3}).on({0, 3, 2}, {3}).on({7, 19, 23, 29}, {19}).refuses({{2, 3}, {2}});
  add(kX, false, true, false);
}

/// Combines losses as `reduction` says. A mean divides by `count`.
Array reduced(const Array& losses, int64_t reduction, Real count) {
  if (reduction == Reduction::None) return losses;
  Array total(Ints{});
  total.magnitudes = {0};
  for (int64_t i = 0; i < losses.numel(); ++i) {
    total.values[0] += losses.values[i];
    total.magnitudes[0] += losses.magnitudes[i];
  }
  if (reduction == Reduction::Mean) {
    total.values[0] /= count;
    total.magnitudes[0] /= count;
  }
  return total;
}

Array squared_errors(const Arrays& in, int64_t reduction) {
  Array losses(broadcast(in[0].sizes, in[1].sizes));
  int64_t position = 0;
  for_each_index(losses.sizes,
                 [&](const Ints& at) { losses.accumulate(position++, std::pow(in[0].at(at) - in[1].at(at), 2)); });
  return reduced(losses, reduction, losses.numel());
}

/// The operands are the scores, the classes or their probabilities, and the classes' weights.
struct Classification {
  int64_t reduction = Reduction::Mean;
  /// Whether the scores are logits, or log-probabilities already.
  bool from_logits = true;
  double smoothing = 0;

  static constexpr int64_t kIgnored = 1;

  Array operator()(const Arrays& in) const {
    const Array& scores = in[0];
    const bool soft = isFloatingType(in[1].dtype);
    const int64_t class_dim = scores.dim() == 1 ? 0 : 1;
    const int64_t classes = scores.sizes[class_dim];
    const int64_t inner = product(IntArrayRef(scores.sizes).slice(class_dim + 1));
    const auto weight_of = [&](int64_t c) { return in[2].defined() ? in[2].values[c] : 1; };
    Ints sizes = scores.sizes;
    sizes.erase(sizes.begin() + class_dim);
    Array losses(sizes);
    losses.magnitudes = losses.values;

    Real count = 0;
    for (int64_t i = 0; i < losses.numel(); ++i) {
      const auto target = soft ? -1 : static_cast<int64_t>(in[1].values[i]);
      if (target == kIgnored) continue;
      count += soft ? 1 : weight_of(target);
      const auto position = [&](int64_t c) { return (((i / inner * classes) + c) * inner) + (i % inner); };
      Real normaliser = 0;
      for (int64_t c = 0; c < classes; ++c) normaliser += std::exp(scores.values[position(c)]);
      for (int64_t c = 0; c < classes; ++c) {
        const Real wanted = soft ? in[1].values[position(c)] : static_cast<Real>(c == target);
        const Real share = weight_of(c) * (((1 - smoothing) * wanted) + (smoothing / classes));
        if (share == 0) continue;
        losses.accumulate(i, -share * scores.values[position(c)]);
        if (!from_logits) continue;
        // An infinite logit makes every probability NaN.
        losses.accumulate(i, std::isinf(normaliser) ? kNan : share * std::log(normaliser));
        losses.magnitudes[i] += share;
      }
    }
    return reduced(losses, reduction, count);
  }
};

void add_loss_rows(Table& table) {
  constexpr Operand kClass = kY.of(kLong).in(0, 3);
  constexpr int64_t kIgnored = Classification::kIgnored;
  const auto on_classes = [](Row& row, const Classification& reference) {
    row.takes(kFloats).within(kTrainingError).is(Trait::RoundsBetweenSteps).expect(reference);
    row.on({4, 3}, {4}, {3})
        .on({3}, {}, {3})
        .on({0, 3}, {0}, {3})
        .on({9, 67}, {9}, {67})
        .on({2, 3, 2, 5}, {2, 2, 5}, {3})
        .on({3001, 11}, {3001}, {11});
    row.refuses({{4, 3}, {5}, {3}}).refuses({{40, 2}, {40}, {2}});
  };
  for (const int64_t reduction : {Reduction::None, Reduction::Mean, Reduction::Sum}) {
    table.add(FORMS(mse_loss), kX, kY, reduction)
        .takes(kFloats)
        .within(kTrainingError)
        .is(Trait::RoundsBetweenSteps)
        .on_each({{2, 3}, {}, {0, 3}, {131}, {131, 757}})
        .on({2, 3}, {3})
        .refuses({{2, 3}, {2}})
        .expect([reduction](const Arrays& in) { return squared_errors(in, reduction); });
    for (const bool weighted : {false, true}) {
      const Operand weight = kZ.in(0.5, 2).constant().only_if(weighted);
      const double smoothing = weighted ? 0.25 : 0;
      on_classes(table.add(FORMS(nll_loss), kX, kClass, weight, reduction, kIgnored), {reduction, false});
      on_classes(table.add(FORMS(cross_entropy_loss), kX, kClass, weight, reduction, kIgnored, smoothing),
                 {reduction, true, smoothing});
      table.add(FORMS(cross_entropy_loss), kX, kY.in(0.1, 1), weight, reduction, -100, smoothing)
          .takes(kFloats)
          .within(kTrainingError)
          .is(Trait::RoundsBetweenSteps)
          .on({2, 3}, {2, 3}, {3})
          .on({3}, {3}, {3})
          .on({2, 19, 3}, {2, 19, 3}, {19})
          .refuses({{2, 3}, {2, 4}, {3}})
          .expect(Classification{reduction, true, smoothing});
    }
  }
}

/// Applies `step` to the operands' values at each position, and returns all but the gradient, which is operand 1.
Arrays stepped(Arrays in, FunctionRef<void(std::vector<Real>&)> step) {
  std::vector<Real> state(in.size());
  for (int64_t i = 0; i < in[0].numel(); ++i) {
    for (size_t k = 0; k < in.size(); ++k) state[k] = in[k].defined() ? in[k].values[i] : 0;
    step(state);
    for (size_t k = 0; k < in.size(); ++k) {
      if (in[k].defined()) in[k].values[i] = state[k];
    }
  }
  in.erase(in.begin() + 1);
  std::erase_if(in, [](const Array& array) { return !array.defined(); });
  // Terms may cancel, so the error allowed is relative to the largest possible operand and not to the result.
  for (Array& array : in) array.magnitudes.assign(array.numel(), kX.high);
  return in;
}

void add_optimizer_rows(Table& table) {
  constexpr double kRate = 0.125;
  const auto finish = [](Row& row) -> Row& {
    return row.takes(kFloats)
        .within(4)
        .on_each({{2, 3}, {}, {3, 0}, {131}, {2, 3, 2, 3}, {131, 757}})
        .refuses({{2, 3}, {3}});
  };
  const Forms sgd("sgd_step", [](const auto&... all) { return ops::sgd_step(all...), Tensors(); });
  for (const auto& [momentum, dampening, decay, nesterov] :
       {std::tuple{0.0, 0.0, 0.0, false}, {0.9, 0.3, 0.1, false}, {0.9, 0.0, 0.1, true}}) {
    finish(table.add(sgd, kX.written(), kY.constant(), kZ.written().only_if(momentum != 0), kRate, momentum, dampening,
                     decay, nesterov))
        .expect_all([=](const Arrays& in) {
          return stepped(in, [&](std::vector<Real>& state) {
            const Real grad = decay == 0 ? state[1] : state[1] + (decay * state[0]);
            state[2] = (momentum * state[2]) + ((1 - dampening) * grad);
            state[0] -= kRate * (nesterov ? grad + (momentum * state[2]) : state[2]);
          });
        });
  }

  constexpr double kBeta1 = 0.8;
  constexpr double kBeta2 = 0.95;
  constexpr int64_t kStep = 3;
  const Forms adam("adam_step", [](const auto&... all) { return ops::adam_step(all...), Tensors(); });
  for (const auto& [amsgrad, decay, decoupled] :
       {std::tuple{false, 0.0, false}, {true, 0.1, false}, {false, 0.1, true}}) {
    finish(table.add(adam, kX.written(), kY.constant(), kZ.written(), Operand{3}.in(0.1, 2).written(),
                     Operand{4}.in(0.1, 2).written().only_if(amsgrad), kStep, kRate, kBeta1, kBeta2, kEps, decay,
                     decoupled))
        .expect_all([=](const Arrays& in) {
          return stepped(in, [&](std::vector<Real>& state) {
            const Real grad = decoupled || decay == 0 ? state[1] : state[1] + (decay * state[0]);
            if (decoupled) state[0] *= 1 - (kRate * decay);
            state[2] = (kBeta1 * state[2]) + ((1 - kBeta1) * grad);
            state[3] = (kBeta2 * state[3]) + ((1 - kBeta2) * grad * grad);
            state[4] = state[4] > state[3] ? state[4] : state[3];
            const Real spread = std::sqrt(state[4] / (1 - std::pow(kBeta2, kStep)));
            state[0] -= kRate * state[2] / (1 - std::pow(kBeta1, kStep)) / (spread + kEps);
          });
        });
  }
}

}  // namespace

void add_training_rows(Table& table) {
  add_normalization_rows(table);
  add_loss_rows(table);
  add_optimizer_rows(table);
}

}  // namespace wick::test
