// Statistics, histograms, scans and sorting.

#include "tests/ops/rows/groups.h"

#include <cmath>
#include <numeric>

namespace wick::test {
namespace {

constexpr double kStatisticsError = 8;
using Values = std::vector<Real>;

Values values_at(const Array& x, const Ints& members) {
  Values values;
  for (const int64_t member : members) values.push_back(x.values[member]);
  return values;
}

/// Reduces each group to one number with `of`. The error allowed is relative to 1 plus that number's absolute value.
Reference statistic(const Over& over, Real (*of)(const Values&)) {
  return [=](const Arrays& in) {
    const Groups groups(in[0], over);
    Array result(groups.sizes);
    for (int64_t i = 0; i < result.numel(); ++i) {
      result.accumulate(i, of(values_at(in[0], groups.members[i])));
      result.magnitudes[i] += 1;
    }
    return result;
  };
}

template <class Term>
Real sum_of(const Values& values, Term term) {
  return std::transform_reduce(values.begin(), values.end(), Real{0}, std::plus(), term);
}

Real mean_of(const Values& values) { return sum_of(values, std::identity()) / values.size(); }

Real variance_of(const Values& values) {
  return sum_of(values, [mean = mean_of(values)](Real x) { return (x - mean) * (x - mean); }) / (values.size() - 1);
}

void add_moment_rows(Table& table) {
  const auto finish = [](Row& row) -> Row& {
    return row.takes(kFloats)
        .within(kStatisticsError)
        .is(Trait::NeedsOrdinaryValues)
        .on_each({{2, 3, 2}, {3, 2, 67}, {37, 41, 67}});
  };
  for (const Over& over : {Over{{0}}, Over{{1, 2}, true}}) {
    finish(table.add(FORMS(var), kX, over.dims, true, over.keepdim)).expect(statistic(over, variance_of));
    finish(table.add(FORMS(std), kX, over.dims, true, over.keepdim)).expect(statistic(over, [](const Values& x) {
      return std::sqrt(variance_of(x));
    }));
    finish(table.add(FORMS(norm), kX, 2, over.dims, over.keepdim)).expect(statistic(over, [](const Values& x) {
      return std::sqrt(sum_of(x, [](Real v) { return v * v; }));
    }));
    finish(table.add(FORMS(norm), kX, 3, over.dims, over.keepdim)).expect(statistic(over, [](const Values& x) {
      return std::cbrt(sum_of(x, [](Real v) { return std::abs(v * v * v); }));
    }));
    finish(table.add(FORMS(logsumexp), kX, over.dims, over.keepdim))
        .takes(kAnyDtype)
        .gives(floating)
        .expect(
            statistic(over, [](const Values& x) { return std::log(sum_of(x, [](Real v) { return std::exp(v); })); }));
  }
  finish(table.add(FORMS(var_mean), kX, Ints{1}, Scalar(1))).expect_all([](const Arrays& in) {
    return Arrays{statistic({{1}}, variance_of)(in), statistic({{1}}, mean_of)(in)};
  });
  table.add(FORMS(count_nonzero), kX, Ints{0, 2})
      .gives(kLong)
      .on_each({{2, 3, 2}, {3, 2, 67}})
      .expect(statistic({{0, 2}}, [](const Values& x) { return sum_of(x, [](Real v) { return v != 0 ? 1 : 0; }); }));
  table.add(FORMS(cosine_similarity), kX, kY, 0)
      .takes(kFloats)
      .within(kStatisticsError)
      .is(Trait::NeedsOrdinaryValues)
      .on_each({{3}, {131}})
      .expect([](const Arrays& in) {
        const auto dot = [](const Array& a, const Array& b) {
          return std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), Real{0});
        };
        Array cosine(Ints{});
        cosine.values = {dot(in[0], in[1]) / std::sqrt(dot(in[0], in[0]) * dot(in[1], in[1]))};
        cosine.magnitudes = {1};
        return cosine;
      });
}

/// Counts the values between the edges of each bin.
Array histogram_of(const Values& values, int64_t bins, Real low, Real high) {
  return tabulate({bins}, [&](const Ints& at) {
    return std::ranges::count_if(values, [&, bin = at[0]](Real x) {
      const Real reach = (x - low) * bins;
      return reach >= bin * (high - low) && (bin == bins - 1 ? x <= high : reach < (bin + 1) * (high - low));
    });
  });
}

void add_histogram_rows(Table& table) {
  // The edges are exact in every dtype. CUDA counts the larger number of bins without shared memory.
  table.add(FORMS(histc), kX.in(-1, 3), 8, 0, 2)
      .takes(kFloats)
      .is(Trait::Detached)
      .on_each({{2, 3}, {}, {2, 0}, {2, 3, 4, 5}, {37, 41, 67}})
      .expect([](const Arrays& in) { return histogram_of(in[0].values, 8, 0, 2); });
  table.add(FORMS(histc), kX.in(-1, 3), 4096, 0, 2)
      .takes(kFloats)
      .is(Trait::Detached)
      .on({3, 5})
      .expect([](const Arrays& in) { return histogram_of(in[0].values, 4096, 0, 2); });
  table.add(FORMS(histc), kX, 5)
      .takes(kFloats)
      .is(Trait::Detached)
      .is(Trait::NeedsOrdinaryValues)
      .on_each({{2, 3}, {3, 67}})
      .expect([](const Arrays& in) {
        const auto [low, high] = std::ranges::minmax(in[0].values);
        return histogram_of(in[0].values, 5, low, high);
      });
}

Reference running(int64_t dim, bool multiplies) {
  return [=](const Arrays& in) {
    Array result(in[0].sizes);
    result.magnitudes = result.values;
    for (const Ints& members : Groups(in[0], {{dim}}).members) {
      Real total = multiplies ? 1 : 0;
      Real magnitude = 0;
      for (const int64_t member : members) {
        const Real x = in[0].values[member];
        result.values[member] = total = multiplies ? total * x : total + x;
        // float64 has no wider type to accumulate in, so every running total is rounded.
        magnitude += std::abs(in[0].dtype == kDouble ? total : x);
        result.magnitudes[member] = multiplies ? std::abs(total) : magnitude;
      }
    }
    return result;
  };
}

void add_scan_rows(Table& table) {
  // The in-place and out forms compute in their destination's dtype, so they are left out here.
  const Forms sums("cumsum", FUNCTION(cumsum), METHOD(cumsum));
  const Forms products("cumprod", FUNCTION(cumprod), METHOD(cumprod));
  for (const int64_t dim : {0, 1, -1}) {
    table.add(sums, kX, dim)
        .gives(widened)
        .within(kStatisticsError)
        .is(Trait::AnyZeroSign)
        .on_each(kThreeOrMore)
        .on({2, 0, 3})
        .expect(running(dim, false));
    table.add(products, kX, dim)
        .gives(widened)
        .within(kStatisticsError)
        .is(Trait::NeedsOrdinaryValues)
        .is(Trait::AnyZeroSign)
        .on_each({{2, 3, 2}, {5, 7, 9}})
        .expect(running(dim, true));
  }
  table.add(Forms("cumprod", FUNCTION(cumprod)), kX.in(0.99, 1.01), 1, kDouble)
      .takes(kAnyDtype)
      .gives(kDouble)
      .within(256)
      .is(Trait::NeedsOrdinaryValues)
      .on({2, 3})
      .on({2, 131})
      .expect(running(1, true));
  table.add(Forms("prod", FUNCTION(prod), METHOD(prod)), kX, 1)
      .gives(widened)
      .within(kStatisticsError)
      .is(Trait::NeedsOrdinaryValues)
      .is(Trait::AnyZeroSign)
      .on_each({{2, 3}, {2, 0}, {19, 7}})
      .expect(statistic({{1}},
                        [](const Values& x) { return std::reduce(x.begin(), x.end(), Real{1}, std::multiplies()); }));
}

bool is_less(Real a, Real b) { return a < b || (std::isnan(b) && !std::isnan(a)); }

/// Sorts along `dim`, and gives the first `count` values (or all of them) and their indices.
std::function<Arrays(const Arrays&)> ordered(int64_t dim, bool descending, optional<int64_t> count = nullopt) {
  return [=](const Arrays& in) {
    Ints sizes = in[0].sizes;
    if (count) sizes[from_front(dim, in[0].dim())] = *count;
    Arrays results{Array(sizes), Array(sizes, kLong)};
    const Groups from(in[0], {{dim}});
    const Groups to(results[0], {{dim}});
    for (size_t line = 0; line < from.members.size(); ++line) {
      const Values values = values_at(in[0], from.members[line]);
      Ints order(values.size());
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(order, [&](int64_t a, int64_t b) {
        return descending ? is_less(values[b], values[a]) : is_less(values[a], values[b]);
      });
      for (size_t rank = 0; rank < to.members[line].size(); ++rank) {
        results[0].values[to.members[line][rank]] = values[order[rank]];
        results[1].values[to.members[line][rank]] = order[rank];
      }
    }
    return results;
  };
}

void add_sort_rows(Table& table) {
  table.add(FORMS(sort), kX).on_each({{2, 3}, {}, {0}, {131}, {3, 67}, {7, 3001}}).expect_all(ordered(-1, false));
  table.add(FORMS(sort), kX, 0, true).on_each({{3, 2}, {67, 3}, {2, 3, 2, 3}}).expect_all(ordered(0, true));
  table.add(Forms("argsort", FUNCTION(argsort), METHOD(argsort)), kX, 1)
      .gives(kLong)
      .on_each({{2, 3}, {3, 67, 2}})
      .expect([](const Arrays& in) { return ordered(1, false)(in)[1]; });
  table.add(FORMS(topk), kX, 2, 1)
      .on_each({{2, 3}, {3, 67, 2}, {7, 3001}})
      .refuses({{3, 1}})
      .expect_all(ordered(1, true, 2));
  for (const bool right : {false, true}) {
    const Forms search("searchsorted", [](const Tensor& x, const Tensor& y, bool side) {
      return searchsorted(std::get<0>(x.sort()), y, false, side);
    });
    table.add(search, kX, kY, right)
        .gives(kLong)
        .on({5}, {2, 3})
        .on({67}, {131})
        .on({0}, {2})
        .on({131}, {20'011})
        .expect([right](const Arrays& in) {
          return tabulate(in[1].sizes, [&](const Ints& at) {
            return std::ranges::count_if(in[0].values, [&, sought = in[1].at(at)](Real x) {
              return right ? !is_less(sought, x) : is_less(x, sought);
            });
          });
        });
  }
}

}  // namespace

void add_statistics_rows(Table& table) {
  add_moment_rows(table);
  add_histogram_rows(table);
  add_scan_rows(table);
  add_sort_rows(table);
}

}  // namespace wick::test
