// Activations, the operators of three operands, and the losses that work element by element.

#include "tests/ops/rows/rows.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace wick::test {
namespace {

constexpr double kActivationError = 6;
constexpr Operand kWide = kX.in(-5, 5);

/// Applies `function` elementwise. The error allowed is relative to the absolute values of the operands and the result.
template <class F>
Array sized(const Arrays& in, size_t operands, F function) {
  Ints sizes;
  for (size_t i = 0; i < operands; ++i) sizes = broadcast(sizes, in[i].sizes);
  Array result(sizes);
  int64_t position = 0;
  for_each_index(sizes, [&](const Ints& at) {
    std::array<Real, 3> x{};
    for (size_t i = 0; i < operands; ++i) x[i] = in[i].at(at);
    result.accumulate(position, function(x[0], x[1], x[2]));
    result.magnitudes[position++] += std::abs(x[0]) + std::abs(x[1]) + std::abs(x[2]);
  });
  return result;
}

template <class F>
Row& activates(Row& row, F function) {
  row.takes(kFloats).elementwise().within(kActivationError).is(Trait::AnyZeroSign).is(Trait::FlushesSubnormals);
  return row.expect(
      [function](const Arrays& in) { return sized(in, 1, [function](Real x, Real, Real) { return function(x); }); });
}

constexpr auto kAtLeast = [](auto x, auto low) { return x < low || std::isnan(static_cast<double>(low)) ? low : x; };
constexpr auto kAtMost = [](auto x, auto high) { return x > high || std::isnan(static_cast<double>(high)) ? high : x; };
constexpr auto kClamped = [](auto x, auto low, auto high) { return kAtMost(kAtLeast(x, low), high); };

Real softened(Real x) { return std::max<Real>(x, 0) + std::log1p(std::exp(-std::abs(x))); }

void add_curve_rows(Table& table) {
  activates(table.add(FORMS(leaky_relu), kX, 0.25), [](Real x) { return x > 0 ? x : x / 4; });
  activates(table.add(FORMS(elu), kX, 1.5, 0.5, 2), [](Real x) { return x > 0 ? x / 2 : 0.75L * std::expm1(2 * x); });
  activates(table.add(FORMS(silu), kWide), [](Real x) { return x / (1 + std::exp(-x)); });
  activates(table.add(FORMS(gelu), kWide), [](Real x) { return x * std::erfc(-x / std::numbers::sqrt2_v<Real>) / 2; });
  activates(table.add(FORMS(gelu), kWide, "tanh"), [](Real x) {
    // 2 / (1 + exp(-2u)) equals 1 + tanh(u), but does not cancel for negative u.
    const Real u = std::sqrt(2 / std::numbers::pi_v<Real>) * (x + (0.044715L * x * x * x));
    return x * (2 / (1 + std::exp(-2 * u))) / 2;
  });
  activates(table.add(FORMS(hardsigmoid), kWide), [](Real x) { return kClamped(x + 3, 0.0L, 6.0L) / 6; });
  activates(table.add(FORMS(hardswish), kWide), [](Real x) { return x * kClamped(x + 3, 0.0L, 6.0L) / 6; });
  activates(table.add(FORMS(softplus), kWide, 2, 7.25), [](Real x) { return 2 * x > 7.25 ? x : softened(2 * x) / 2; });
  table.add(FORMS(log_sigmoid), kWide)
      .takes(kFloats)
      .on_each({{2, 3}, {}, {3, 0}, {131}, {131, 757}})
      .within(kActivationError)
      .is(Trait::AnyZeroSign)
      .expect([](const Arrays& in) {
        return tabulate(in[0].sizes, [&](const Ints& at) { return -softened(-in[0].at(at)); });
      });
}

void add_bound_rows(Table& table) {
  const Number low{1, 1};
  const Number high{2, 3};
  const auto finish = [](Row& row, auto function) -> Row& { return row.maps_exactly(function).is(Trait::AnyZeroSign); };
  finish(table.add(FORMS(relu6), kX.in(-2, 8)).takes(kNumbers), []<class T>(T x) { return kClamped(x, T{0}, T{6}); });
  finish(table.add(FORMS(hardtanh), kWide, 1, 3).takes(kNumbers), []<class T>(T x) { return kClamped(x, T{1}, T{3}); });
  finish(table.add(FORMS(clamp), kWide, low, high).takes(kNumbers), kClamped);
  finish(table.add(FORMS(clamp), kX, kY.only_if(true), kZ.only_if(true)).takes(kNumbers), kClamped);
  finish(table.add(FORMS(clamp), kX, low), kAtLeast);
  finish(table.add(FORMS(clamp_min), kX, low), kAtLeast);
  finish(table.add(FORMS(clamp_min), kX, kY), kAtLeast);
  finish(table.add(FORMS(clamp_max), kX, low), kAtMost);
  finish(table.add(FORMS(clamp_max), kX, kY), kAtMost);
}

void add_ternary_rows(Table& table) {
  const auto finish = [](Row& row, auto function) -> Row& {
    row.within(kActivationError).is(Trait::NeedsOrdinaryValues).is(Trait::AnyZeroSign);
    return row.expect([function](const Arrays& in) { return sized(in, 3, function); });
  };
  const auto between = [](Real x, Real end, Real weight) { return x + (weight * (end - x)); };
  finish(table.add(FORMS(addcmul), kX, kY, kZ, 2).takes(kNumbers).elementwise(),
         [](Real x, Real a, Real b) { return x + (2 * a * b); });
  finish(table.add(Forms("addcdiv", FUNCTION(addcdiv), METHOD(addcdiv), Lacking(), METHOD(addcdiv_)), kX, kY,
                   kZ.nonzero(), 0.5),
         [](Real x, Real a, Real b) { return x + (a / b / 2); })
      .takes(kFloats)
      .on_each({{2, 3}, {}, {131}, {131, 757}})
      .on({2, 19}, {19}, {2, 1});
  finish(table.add(FORMS(lerp), kX, kY, kZ), between)
      .takes(kFloats)
      .on_each({{2, 3}, {}, {131}, {131, 757}})
      .on({2, 19}, {19}, {2, 1});
  finish(table.add(FORMS(lerp), kX, kY, Number{2, 0.75}), between).takes(kFloats).on_each({{2, 3}, {131}});
}

/// Adds the rows of a loss, with and without a reduction. `add(reduction)` creates each row.
template <class Add, class F>
void add_loss(const Add& add, F function) {
  for (const int64_t reduction : {Reduction::None, Reduction::Mean}) {
    Row& row =
        add(reduction).takes(kFloats).within(kActivationError).is(Trait::NeedsOrdinaryValues).is(Trait::AnyZeroSign);
    row.on_each({{2, 3}, {}, {131}, {131, 757}}).refuses({{2, 3}, {2}}).expect([=](const Arrays& in) {
      Array losses = sized(in, 2, function);
      if (reduction == Reduction::None) return losses;
      Array mean(Ints{});
      for (const Real loss : losses.values) mean.accumulate(0, loss / losses.numel());
      mean.magnitudes[0] += 1;
      return mean;
    });
  }
}

void add_pointwise_loss_rows(Table& table) {
  const auto huber = [](Real x, Real y, Real) {
    return std::abs(x - y) < 0.5 ? (x - y) * (x - y) / 2 : (std::abs(x - y) - 0.25) / 2;
  };
  const auto entropy = [](Real p, Real y, Real) { return -(y * std::log(p)) - ((1 - y) * std::log1p(-p)); };
  constexpr Operand kShare = kY.in(0.1, 0.9);
  add_loss([&](int64_t reduction) -> Row& { return table.add(FORMS(huber_loss), kX, kY, reduction, 0.5); }, huber);
  add_loss([&](int64_t reduction) -> Row& { return table.add(FORMS(smooth_l1_loss), kX, kY, reduction, 0.5); },
           [huber](Real x, Real y, Real) { return 2 * huber(x, y, 0); });
  add_loss(
      [&](int64_t reduction) -> Row& {
        return table.add(FORMS(binary_cross_entropy), kX.in(0.1, 0.9), kShare, nullopt, reduction);
      },
      entropy);
  add_loss(
      [&](int64_t reduction) -> Row& {
        return table.add(FORMS(binary_cross_entropy_with_logits), kX, kShare, nullopt, nullopt, reduction);
      },
      [entropy](Real x, Real y, Real) { return entropy(1 / (1 + std::exp(-x)), y, 0); });
  add_loss([&](int64_t reduction) -> Row& { return table.add(FORMS(kl_div), kX, kShare, reduction); },
           [](Real x, Real y, Real) { return y * (std::log(y) - x); });
  table.add(FORMS(l1_loss), kX, kY, Reduction::None)
      .takes(kNumbers)
      .on_each({{2, 3}, {131}})
      .is(Trait::NeedsOrdinaryValues)
      .expect([](const Arrays& in) {
        return tabulate(in[0].sizes, [&](const Ints& at) {
          return in[0].dtype == kByte ? in[0].at(at) - in[1].at(at) : std::abs(in[0].at(at) - in[1].at(at));
        });
      });
}

}  // namespace

void add_activation_rows(Table& table) {
  add_curve_rows(table);
  add_bound_rows(table);
  add_ternary_rows(table);
  add_pointwise_loss_rows(table);
}

}  // namespace wick::test
