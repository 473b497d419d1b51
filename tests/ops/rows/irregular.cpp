// Operators whose windows, bags or paths are chosen by their arguments.

#include "tests/ops/rows/rows.h"

#include <algorithm>
#include <cmath>

namespace wick::test {
namespace {

Row& ordinary(Row& row, const Reference& reference) {
  row.takes(kFloats).within(8).is(Trait::NeedsOrdinaryValues).is(Trait::AnyZeroSign);
  return row.expect([reference](const Arrays& in) { return with_error_of(4, reference(in)); });
}

/// The elements of a matrix's row, up to but not including `end`.
std::vector<Real> row_of(const Array& x, int64_t row, int64_t end) {
  return {x.values.begin() + (row * x.sizes[1]), x.values.begin() + (row * x.sizes[1]) + end};
}

void add_order_rows(Table& table) {
  const std::vector<Ints> matrices{{2, 5}, {3, 1}, {5, 70}};
  ordinary(table.add(Forms("median", [](const Tensor& x) { return std::get<0>(x.median(1)); }), kX),
           [](const Arrays& in) {
             return tabulate({in[0].sizes[0]}, [&](const Ints& at) {
               std::vector<Real> row = row_of(in[0], at[0], in[0].sizes[1]);
               std::ranges::sort(row);
               return row[(row.size() - 1) / 2];
             });
           })
      .takes(kNumbers)
      .on_each(matrices)
      .refuses({{2, 0}});
  ordinary(table.add(Forms("cummax", [](const Tensor& x) { return std::get<0>(x.cummax(1)); }), kX),
           [](const Arrays& in) {
             return tabulate(in[0].sizes,
                             [&](const Ints& at) { return std::ranges::max(row_of(in[0], at[0], at[1] + 1)); });
           })
      .takes(kAnyDtype)
      .on_each(matrices);
  ordinary(table.add(FORMS(logcumsumexp), kX, 1), [](const Arrays& in) {
    return tabulate(in[0].sizes, [&](const Ints& at) {
      Real sum = 0;
      for (const Real x : row_of(in[0], at[0], at[1] + 1)) sum += std::exp(x);
      return std::log(sum);
    });
  }).on_each(matrices);
  ordinary(table.add(FORMS(scatter_reduce), kX, 0, kY.in(0, 3).of(kLong), kZ, "amax", false),
           [](const Arrays& in) {
             return tabulate(in[0].sizes, [&](const Ints& at) {
               std::vector<Real> received;
               for (int64_t i = 0; i < in[1].numel(); ++i) {
                 if (in[1].values[i] == at[0]) received.push_back(in[2].values[i]);
               }
               return received.empty() ? in[0].at(at) : std::ranges::max(received);
             });
           })
      .takes(kAnyDtype)
      .on({4}, {5}, {5});
  ordinary(table.add(FORMS(cdist), kX, kY, 3.0),
           [](const Arrays& in) {
             return tabulate({in[0].sizes[0], in[1].sizes[0]}, [&](const Ints& at) {
               Real sum = 0;
               for (int64_t k = 0; k < in[0].sizes[1]; ++k)
                 sum += std::pow(std::abs(in[0].at({at[0], k}) - in[1].at({at[1], k})), 3);
               return std::cbrt(sum);
             });
           })
      .on({2, 3}, {3, 3})
      .on({3, 2}, {140, 2})
      .is(Trait::MixesPolicies);
}

void add_window_rows(Table& table) {
  ordinary(
      table.add(Forms("adaptive_max_pool1d", [](const Tensor& x) { return std::get<0>(adaptive_max_pool1d(x, 2)); }),
                kX),
      [](const Arrays& in) {
        return tabulate({2, 2}, [&](const Ints& at) {
          return std::max(
              {in[0].at({at[0], 2 * at[1]}), in[0].at({at[0], (2 * at[1]) + 1}), in[0].at({at[0], (2 * at[1]) + 2})});
        });
      })
      .on({2, 5});
  table.add(FORMS(im2col), kX, Ints{2, 2}, Ints{1, 1}, Ints{0, 0}, Ints{1, 2})
      .on({1, 3, 4})
      .expect([](const Arrays& in) {
        return tabulate({4, 4}, [&](const Ints& at) {
          return in[0].at({0, (at[0] / 2) + (at[1] / 2), (at[0] % 2) + (2 * (at[1] % 2))});
        });
      });
  // A pixel's weight falls off linearly with its distance from the point.
  ordinary(table.add(FORMS(grid_sampler), kX, kY.in(-1.3, 1.3), 0, 0, true),
           [](const Arrays& in) {
             return tabulate({1, 2, 2, in[1].sizes[2]}, [&](const Ints& at) {
               Real sum = 0;
               for_each_index({3, 4}, [&](const Ints& pixel) {
                 const auto weight = [&](int axis, Real half_span) {
                   return std::max<Real>(
                       1 - std::abs(((in[1].at({0, at[2], at[3], 1 - axis}) + 1) * half_span) - pixel[axis]), 0);
                 };
                 sum += weight(0, 1) * weight(1, 1.5) * in[0].at({0, at[1], pixel[0], pixel[1]});
               });
               return sum;
             });
           })
      .on({1, 2, 3, 4}, {1, 2, 2, 2})
      .on({1, 2, 3, 4}, {1, 2, 70, 2})
      .refuses({{1, 2, 3, 4}, {1, 2, 2, 3}})
      .is(Trait::MixesPolicies);
}

template <int64_t kMode>
void add_bag_row(Table& table) {
  const auto in_pairs = [](const Tensor& weight, const Tensor& indices) {
    return std::get<0>(embedding_bag(weight, indices, arange(0, 6, 2, indices.options()), false, kMode));
  };
  ordinary(table.add(Forms("embedding_bag", in_pairs), kX, kY.in(0, 4).of(kLong)),
           [](const Arrays& in) {
             return tabulate({3, in[0].sizes[1]}, [&](const Ints& at) {
               const auto member = [&](int64_t i) {
                 return in[0].at({std::lround(in[1].values[(2 * at[0]) + i]), at[1]});
               };
               return kMode == 0 ? member(0) + member(1) : std::max(member(0), member(1));
             });
           })
      .on({5, 2}, {6})
      .on({5, 140}, {6});
}

void add_path_rows(Table& table) {
  const auto loss_of_one_label = [](const Tensor& scores) {
    return ctc_loss(scores.log_softmax(-1), scores.new_ones({1}, kLong), {2}, {1});
  };
  // Of two steps, the paths "a a", "blank a" and "a blank" give the label.
  ordinary(table.add(Forms("ctc_loss", loss_of_one_label), kX),
           [](const Arrays& in) {
             const auto chance = [&](int64_t step, int64_t label) {
               return std::exp(in[0].at({step, label})) /
                      (std::exp(in[0].at({step, 0})) + std::exp(in[0].at({step, 1})) + std::exp(in[0].at({step, 2})));
             };
             return tabulate({}, [&](const Ints& /*at*/) {
               return -std::log((chance(0, 1) * (chance(1, 1) + chance(1, 0))) + (chance(0, 0) * chance(1, 1)));
             });
           })
      .on({2, 3})
      .is(Trait::NoSecondDerivative)
      .is(Trait::RoundsBetweenSteps)
      .is(Trait::MixesPolicies);
}

/// `ratio(k)` leads from the probability of k to that of k + 1.
Distribution counting(double first, const std::function<double(double)>& ratio) {
  const auto cdf = [=](double x) {
    double sum = 0;
    double probability = first;
    for (int k = 0; k <= x; probability *= ratio(k++)) sum += probability;
    return sum;
  };
  return {cdf, 0, kInf};
}

void add_count_rows(Table& table) {
  const Ints many{7, 5003};
  for (const double mean : {3.0, 40.0}) {
    table.add(FORMS(poisson), kX.in(mean, mean))
        .takes(kFloats)
        .on(many)
        .is(Trait::Detached)
        .draws(counting(std::exp(-mean), [mean](double k) { return mean / (k + 1); }));
  }
  for (const double n : {8.0, 100.0}) {
    table.add(FORMS(binomial), kX.in(n, n), kY.in(0.75, 0.75))
        .takes(kFloats)
        .on(many)
        .is(Trait::Detached)
        .draws(counting(std::pow(0.25, n), [n](double k) { return 3 * (n - k) / (k + 1); }));
  }
}

}  // namespace

void add_irregular_rows(Table& table) {
  add_order_rows(table);
  add_window_rows(table);
  add_bag_row<0>(table);
  add_bag_row<2>(table);
  add_path_rows(table);
  add_count_rows(table);
}

}  // namespace wick::test
