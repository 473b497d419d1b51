// The operators of sequence models: per-sample normalization, attention, and the remaining matrix products.

#include "tests/ops/rows/rows.h"

#include <wick/dispatch/op.h>

#include <cmath>

namespace wick::test {
namespace {

constexpr double kSequenceError = 8;
constexpr double kSequenceEps = 0.015625;

/// Normalises each run of `length` elements. Operands 1 and 2, the weight and the bias, have one value for each run of
/// `inner` elements, and are repeated to cover the input.
Array normalised(const Arrays& in, int64_t length, int64_t inner, bool centres) {
  const Array& x = in[0];
  Array result(x.sizes);
  for (int64_t first = 0; first < x.numel(); first += length) {
    Real mean = 0;
    Real variance = 0;
    for (int64_t i = first; centres && i < first + length; ++i) mean += x.values[i] / length;
    for (int64_t i = first; i < first + length; ++i) variance += (x.values[i] - mean) * (x.values[i] - mean) / length;
    for (int64_t i = first; i < first + length; ++i) {
      const auto parameter = [&](size_t operand, Real otherwise) {
        return operand < in.size() && in[operand].defined() ? in[operand].values[i / inner % in[operand].numel()]
                                                            : otherwise;
      };
      result.accumulate(i, (x.values[i] - mean) / std::sqrt(variance + kSequenceEps) * parameter(1, 1));
      result.accumulate(i, parameter(2, 0));
      result.magnitudes[i] += std::abs(parameter(1, 1));
    }
  }
  return result;
}

void add_norm_rows(Table& table) {
  const auto finish = [](Row& row) -> Row& {
    return row.takes(kFloats).within(kSequenceError).is(Trait::NeedsFiniteValues);
  };
  const auto on_rows = [&](Row& row, bool centres) {
    finish(row)
        .on({2, 3}, {3})
        .on({1}, {1})
        .on({0, 3}, {3})
        .on({2, 3, 67}, {67})
        .on({70, 5}, {5})
        .on({131, 757}, {757});
    row.expect([centres](const Arrays& in) { return normalised(in, in[0].sizes.back(), 1, centres); });
  };
  for (const bool affine : {true, false}) {
    const Forms layer("layer_norm", [](const Tensor& x, const Tensor& weight, const Tensor& bias) {
      return layer_norm(x, x.size(-1), weight, bias, kSequenceEps);
    });
    const Forms rms("rms_norm", [](const Tensor& x, const Tensor& weight) {
      return rms_norm(x, x.size(-1), weight, kSequenceEps);
    });
    on_rows(table.add(layer, kX, kY.only_if(affine), kZ.only_if(affine)), true);
    on_rows(table.add(rms, kX, kY.only_if(affine)), false);
    finish(table.add(FORMS(group_norm), kX, 2, kY.only_if(affine), kZ.only_if(affine), kSequenceEps))
        .is(Trait::KeepsChannelsLast)
        .on({2, 4, 2}, {4})
        .on({2, 6, 5, 7}, {6})
        .on({3, 10}, {10})
        .on({3, 4, 61, 67}, {4})
        .refuses({{2, 3, 2}, {3}})
        .expect([](const Arrays& in) {
          const int64_t sample = in[0].numel() / in[0].sizes[0];
          return normalised(in, sample / 2, sample / in[0].sizes[1], true);
        });
  }
}

/// The query, key and value are [heads, rows, features]. The mask is [queries, keys], and may be absent.
Array attended(const Arrays& in, bool causal) {
  const auto& [query, key, value, mask] = std::tie(in[0], in[1], in[2], in[3]);
  Array result({query.sizes[0], query.sizes[1], value.sizes[2]});
  result.magnitudes = result.values;
  const int64_t features = query.sizes[2];
  for_each_index({query.sizes[0], query.sizes[1]}, [&](const Ints& row) {
    std::vector<Real> weights(causal ? std::min(row[1] + 1, key.sizes[1]) : key.sizes[1]);
    Real total = 0;
    for (int64_t j = 0; j < std::ssize(weights); ++j) {
      Real score = 0;
      for (int64_t e = 0; e < features; ++e)
        score += query.at({row[0], row[1], e}) * key.at({row[0], j, e}) / std::sqrt(Real(features));
      if (mask.defined()) score += mask.dtype == kBool ? std::log(mask.at({row[1], j})) : mask.at({row[1], j});
      total += weights[j] = std::exp(score);
    }
    for (int64_t j = 0; total > 0 && j < std::ssize(weights); ++j) {
      for (int64_t v = 0; v < value.sizes[2]; ++v)
        result.accumulate(result.position({row[0], row[1], v}), weights[j] / total * value.at({row[0], j, v}));
    }
  });
  return result;
}

void add_attention_rows(Table& table) {
  const auto add = [&table](const Operand& mask, bool causal) -> Row& {
    Row& row = table.add(FORMS(scaled_dot_product_attention), kX, kY, kZ, mask, 0.0, causal);
    row.takes(kFloats).within(4 * kSequenceError).is(Trait::NeedsOrdinaryValues).is(Trait::RoundsBetweenStepsOnCuda);
    row.expect([causal](const Arrays& in) { return attended(in, causal); });
    // The last sample is long enough for the CPU to split its queries into several blocks.
    row.samples = {{{2, 3, 2}, {2, 2, 2}, {2, 2, 3}, {3, 2}},
                   {{3, 19, 5}, {3, 17, 5}, {3, 17, 4}, {19, 17}},
                   {{2, 3, 2}, {2, 0, 2}, {2, 0, 3}, {3, 0}},
                   {{2, 131, 4}, {2, 601, 4}, {2, 601, 3}, {131, 601}}};
    return row.refuses({{2, 3, 2}, {2, 2, 3}, {2, 2, 3}, {3, 2}});
  };
  add(Operand{3}.only_if(false), false);
  add(Operand{3}.only_if(false), true);
  add(Operand{3}.of(kBool).only_if(true), false);
  add(Operand{3}.only_if(true), false);

  const Forms flash(
      "flash_attention", [](const Tensor& query, const Tensor& key, const Tensor& value, const Tensor& mask) {
        const auto heads = [](const Tensor& operand) { return unsqueeze(operand, 0); };
        const Tensor bias = mask.defined() ? mask.expand({1, heads(query).size(1), -1, -1}) : mask;
        const double scale = 1 / std::sqrt(8.0);
        return std::get<0>(
                   ops::flash_attention(heads(query), heads(key), heads(value), bias, Tensor(), true, scale, 0, true))
            .squeeze(0);
      });
  Row& row = table.add(flash, kX, kY, kZ, Operand{3}.only_if(true));
  row.takes(kFloats).within(4 * kSequenceError).is(Trait::NeedsOrdinaryValues).is(Trait::RoundsBetweenStepsOnCuda);
  row.samples = {{{1, 3, 8}, {1, 2, 8}, {1, 2, 8}, {3, 2}}, {{2, 3, 8}, {2, 0, 8}, {2, 0, 8}, {3, 0}}};
  row.refuses({{2, 3, 8}, {2, 2, 3}, {2, 2, 8}, {3, 2}}).expect([](const Arrays& in) { return attended(in, true); });
}

void add_further_product_rows(Table& table) {
  const auto finish = [](Row& row) -> Row& {
    return row.within(kSequenceError)
        .is(Trait::NeedsOrdinaryValues)
        .is(Trait::AnyZeroSign)
        .is(Trait::RoundsBetweenSteps);
  };
  // The sum of `term(index)` over `inner` more dimensions.
  const auto summed = [](const Ints& sizes, const Ints& inner, const auto& term) {
    Array result(sizes);
    result.magnitudes = result.values;
    for_each_index(sizes, [&](const Ints& at) {
      for_each_index(inner, [&](const Ints& k) { result.accumulate(result.position(at), term(at, k)); });
    });
    return result;
  };
  finish(table.add(FORMS(outer), kX, kY))
      .on({2}, {3})
      .on({19}, {67})
      .refuses({{2, 2}, {2}})
      .expect([](const Arrays& in) {
        return tabulate({in[0].numel(), in[1].numel()},
                        [&](const Ints& at) { return in[0].values[at[0]] * in[1].values[at[1]]; });
      });
  finish(table.add(FORMS(baddbmm), kX, kY, kZ, 2, 3))
      .takes(kNumbers)
      .on({2, 2, 3}, {2, 2, 4}, {2, 4, 3})
      .refuses({{2, 2, 2}, {2, 2, 4}, {2, 4, 3}})
      .expect([summed](const Arrays& in) {
        return summed({2, 2, 3}, {5}, [&](const Ints& at, const Ints& k) {
          return k[0] == 4 ? 2 * in[0].at(at) : 3 * in[1].at({at[0], at[1], k[0]}) * in[2].at({at[0], k[0], at[2]});
        });
      });
  finish(table.add(FORMS(einsum), "...ij,jkj->k...i", Operands{kX, kY}))
      .takes(kNumbers)
      .on({2, 3, 2}, {2, 4, 2})
      .refuses({{2, 3, 2}, {3, 4, 3}})
      .expect([summed](const Arrays& in) {
        return summed({4, 2, 3}, {2}, [&](const Ints& at, const Ints& j) {
          return in[0].at({at[1], at[2], j[0]}) * in[1].at({j[0], at[0], j[0]});
        });
      });
  finish(table.add(FORMS(conv1d), kX, kY, nullopt, 2, 1))
      .takes(kNumbers)
      .on({2, 2, 5}, {3, 2, 3})
      .refuses({{2, 2, 5}, {3, 3, 3}})
      .expect([summed](const Arrays& in) {
        return summed({2, 3, 3}, {2, 3}, [&](const Ints& at, const Ints& k) {
          const int64_t position = (2 * at[2]) + k[1] - 1;
          return position < 0 || position >= 5 ? 0 : in[0].at({at[0], k[0], position}) * in[1].at({at[1], k[0], k[1]});
        });
      });
  finish(table.add(FORMS(conv_transpose2d), kX, kY, nullopt, 2, 1, 1))
      .takes(kFloats)
      .on({1, 2, 2, 2}, {2, 3, 3, 3})
      .refuses({{1, 2, 2, 2}, {3, 2, 3, 3}})
      .expect([summed](const Arrays& in) {
        return summed({1, 3, 4, 4}, {2, 2, 2}, [&](const Ints& at, const Ints& from) {
          const int64_t r = at[2] + 1 - (2 * from[1]);
          const int64_t s = at[3] + 1 - (2 * from[2]);
          return std::min(r, s) < 0 || std::max(r, s) > 2
                     ? 0
                     : in[0].at({0, from[0], from[1], from[2]}) * in[1].at({from[0], at[1], r, s});
        });
      });
}

}  // namespace

void add_sequence_rows(Table& table) {
  add_norm_rows(table);
  add_attention_rows(table);
  add_further_product_rows(table);
}

}  // namespace wick::test
