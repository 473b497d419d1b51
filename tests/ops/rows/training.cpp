#include "tests/ops/rows/rows.h"

#include <wick/dispatch/op.h>
#include <wick/ops/optimizer.h>

#include <algorithm>
#include <cmath>

// Batch normalisation, the losses, the optimizers' steps and the operators on lists of gradients.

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

constexpr double kRate = 0.125;
constexpr int64_t kStep = 3;

/// The list of one tensor, or of none if that is undefined.
TensorList list_of(const Tensor& tensor) { return tensor.defined() ? TensorList(tensor) : TensorList(); }

Row& finish_step(Row& row) {
  return row.takes(kFloats)
      .within(4)
      .on_each({{2, 3}, {}, {3, 0}, {131}, {2, 3, 2, 3}, {131, 757}})
      .refuses({{2, 3}, {3}});
}

Real decayed(const std::vector<Real>& state, double decay) {
  return decay == 0 ? state[1] : state[1] + (decay * state[0]);
}

void add_sgd_rows(Table& table) {
  const Forms sgd("sgd_step", [](const Tensor& param, const Tensor& grad, const Tensor& buffer, bool is_first,
                                 const auto&... options) {
    return ops::sgd_step(param, grad, list_of(buffer), Tensor(), {is_first ? 1 : 0}, options...), Tensors();
  });
  for (const auto& [momentum, dampening, decay, nesterov, is_first] : {std::tuple{0.0, 0.0, 0.0, false, false},
                                                                       {0.9, 0.3, 0.1, false, false},
                                                                       {0.9, 0.3, 0.0, false, true},
                                                                       {0.9, 0.0, 0.1, true, false}}) {
    finish_step(table.add(sgd, kX.written(), kY.constant(), kZ.written().only_if(momentum != 0), is_first, kRate,
                          momentum, dampening, decay, nesterov))
        .expect_all([=](const Arrays& in) {
          return stepped(in, [&](std::vector<Real>& state) {
            const Real grad = decayed(state, decay);
            state[2] = (momentum * state[2]) + ((is_first ? 1 : 1 - dampening) * grad);
            state[0] -= kRate * (nesterov ? grad + (momentum * state[2]) : state[2]);
          });
        });
  }
}

void add_adam_rows(Table& table) {
  constexpr double kBeta1 = 0.8;
  constexpr double kBeta2 = 0.95;
  const Forms adam("adam_step", [](const Tensor& param, const Tensor& grad, const Tensor& mean, const Tensor& square,
                                   const Tensor& max_square, bool decoupled, const auto&... options) {
    const ops::AdamStepOp& step = decoupled ? ops::adamw_step : ops::adam_step;
    return step(param, grad, mean, square, list_of(max_square), Tensor(), {kStep}, options...), Tensors();
  });
  for (const auto& [amsgrad, decay, decoupled] :
       {std::tuple{false, 0.0, false}, {true, 0.1, false}, {false, 0.1, true}}) {
    finish_step(table.add(adam, kX.written(), kY.constant(), kZ.written(), Operand{3}.in(0.1, 2).written(),
                          Operand{4}.in(0.1, 2).written().only_if(amsgrad), decoupled, kRate, kBeta1, kBeta2, kEps,
                          decay))
        .expect_all([=](const Arrays& in) {
          return stepped(in, [&](std::vector<Real>& state) {
            const Real grad = decayed(state, decoupled ? 0 : decay);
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

void add_rmsprop_rows(Table& table) {
  const Forms rmsprop("rmsprop_step", [](const Tensor& param, const Tensor& grad, const Tensor& square,
                                         const Tensor& mean, const Tensor& buffer, const auto&... options) {
    return ops::rmsprop_step(param, grad, square, list_of(mean), list_of(buffer), Tensor(), options...), Tensors();
  });
  for (const auto& [alpha, centered, decay, momentum] :
       {std::tuple{0.9, false, 0.0, 0.0}, {0.9, true, 0.1, 0.5}, {0.5, true, 0.0, 0.0}}) {
    // The ranges keep the variance well above 0.
    finish_step(table.add(rmsprop, kX.written(), kY.constant(), kZ.in(1, 2).written(),
                          Operand{3}.in(-0.5, 0.5).written().only_if(centered),
                          Operand{4}.written().only_if(momentum != 0), kRate, alpha, kEps, decay, momentum))
        .is(Trait::NeedsOrdinaryValues)
        .expect_all([=](const Arrays& in) {
          return stepped(in, [&](std::vector<Real>& state) {
            const Real grad = decayed(state, decay);
            state[2] = (alpha * state[2]) + ((1 - alpha) * grad * grad);
            state[3] = centered ? (alpha * state[3]) + ((1 - alpha) * grad) : 0;
            state[4] = (momentum * state[4]) + (grad / (std::sqrt(state[2] - (state[3] * state[3])) + kEps));
            state[0] -= kRate * state[4];
          });
        });
  }
}

void add_adagrad_row(Table& table) {
  constexpr double kRateDecay = 0.25;
  constexpr double kDecay = 0.1;
  const Forms adagrad("adagrad_step",
                      [](const Tensor& param, const Tensor& grad, const Tensor& sum, const auto&... options) {
                        return ops::adagrad_step(param, grad, sum, Tensor(), {kStep}, options...), Tensors();
                      });
  finish_step(table.add(adagrad, kX.written(), kY.constant(), kZ.in(0.1, 2).written(), kRate, kRateDecay, kEps, kDecay))
      .expect_all([](const Arrays& in) {
        return stepped(in, [](std::vector<Real>& state) {
          const Real grad = decayed(state, kDecay);
          state[2] += grad * grad;
          state[0] -= kRate / (1 + ((kStep - 1) * kRateDecay)) * grad / (std::sqrt(state[2]) + kEps);
        });
      });
}

/// Operands 0 and 1, with `update` applied to each element.
Arrays updated(const Arrays& in, FunctionRef<Real(Real)> update) {
  Arrays both{in[0], in[1]};
  for (Array& array : both) std::ranges::transform(array.values, array.values.begin(), update);
  return both;
}

Array norm_of_each(const Arrays& in, double p) {
  Array norms({std::ssize(in)});
  for (size_t i = 0; i < in.size(); ++i) {
    Real total = p == -kInf ? kInf : 0;
    for (const Real x : in[i].values) {
      if (!std::isinf(p)) {
        total += p == 0 ? Real(x != 0) : std::pow(std::abs(x), p);
      } else if (std::isnan(x) || (p > 0 ? std::abs(x) > total : std::abs(x) < total)) {
        total = std::abs(x);
      }
    }
    norms.values[i] = p == 0 || std::isinf(p) ? total : std::pow(total, 1 / p);
  }
  return norms;
}

void add_foreach_rows(Table& table) {
  const Operands written{kX.written(), kY.written()};
  const auto finish = [](Row& row) -> Row& {
    return row.takes(kFloats).on({2, 3}, {5}).on({}, {3, 0}).on({131}, {2, 3, 2, 3}).on({7}, {131, 157});
  };
  const Forms fill("foreach_fill", [](const auto&... all) { return ops::foreach_fill(all...), Tensors(); });
  finish(table.add(fill, written, 0.75)).expect_all([](const Arrays& in) {
    return updated(in, [](Real /*x*/) -> Real { return 0.75; });
  });
  const Forms clamp("foreach_clamp", [](const auto&... all) { return ops::foreach_clamp(all...), Tensors(); });
  finish(table.add(clamp, written, -0.5, 1.0)).expect_all([](const Arrays& in) {
    return updated(in, [](Real x) { return std::clamp<Real>(x, -0.5, 1); });
  });
  const Forms mul("foreach_mul", [](const Tensors& tensors, double factor) {
    return ops::foreach_mul(tensors, tensors[0].new_full({}, factor, kDouble)), Tensors();
  });
  finish(table.add(mul, written, 0.75)).within(1).expect_all([](const Arrays& in) {
    return updated(in, [](Real x) { return x * 0.75; });
  });
  const Forms unscale("foreach_unscale", [](const Tensors& tensors, double inv_scale) {
    Tensor found_inf = tensors[0].new_zeros({}, kBool);
    ops::foreach_unscale(tensors, found_inf, inv_scale);
    return found_inf;
  });
  finish(table.add(unscale, written, 0.25)).within(1).expect_all([](const Arrays& in) {
    Arrays results = updated(in, [](Real x) { return x / 4; });
    const auto is_finite = [](const Array& array) {
      return std::ranges::all_of(array.values, [](Real x) { return std::isfinite(x); });
    };
    Array found_inf({}, kBool);
    found_inf.values[0] = std::ranges::all_of(results, is_finite) ? 0 : 1;
    results.insert(results.begin(), found_inf);
    return results;
  });
  const Forms norm("foreach_norm", [](const Tensors& tensors, double p) {
    return ops::foreach_norm(tensors, p).to(widened(tensors[0].scalar_type()));
  });
  for (const double p : {2.0, 1.0, 0.0, 3.0, kInf, -kInf}) {
    table.add(norm, Operands{kX.constant(), kY.constant()}, p)
        .takes(kFloats)
        .gives(widened)
        .within(kTrainingError)
        .is(Trait::Detached)
        .on({2, 3}, {5})
        .on({}, {2, 3, 2, 3})
        .on({7}, {131, 157})
        .refuses({{2}, {3, 0}})
        .expect([p](const Arrays& in) { return norm_of_each(in, p); });
  }
}

}  // namespace

void add_training_rows(Table& table) {
  add_normalization_rows(table);
  add_loss_rows(table);
  add_sgd_rows(table);
  add_adam_rows(table);
  add_rmsprop_rows(table);
  add_adagrad_row(table);
  add_foreach_rows(table);
}

}  // namespace wick::test
