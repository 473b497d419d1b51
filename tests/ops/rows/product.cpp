#include "tests/ops/rows/rows.h"

#include <cmath>

// Sums of products: matrix multiplication and convolution.

namespace wick::test {
namespace {

/// The error allowed, in epsilons of the sum of the products' absolute values. Expanded operands give equal terms,
/// whose rounding errors add up.
constexpr double kProductError = 8;

Array multiplied(Array a, Array b) {
  const bool a_is_vector = a.dim() == 1;
  const bool b_is_vector = b.dim() == 1;
  if (a_is_vector) a.sizes.insert(a.sizes.begin(), 1);
  if (b_is_vector) b.sizes.push_back(1);
  const int64_t rows = a.sizes[a.dim() - 2];
  const int64_t depth = a.sizes.back();
  const int64_t columns = b.sizes.back();
  const Array a_batch(Ints(a.sizes.begin(), a.sizes.end() - 2));
  const Array b_batch(Ints(b.sizes.begin(), b.sizes.end() - 2));
  const Ints batch = broadcast(a_batch.sizes, b_batch.sizes);

  Ints sizes = batch;
  if (!a_is_vector) sizes.push_back(rows);
  if (!b_is_vector) sizes.push_back(columns);
  Array result(sizes);
  int64_t position = 0;
  for_each_index(batch, [&](const Ints& at) {
    const Real* left = a.values.data() + (a_batch.position(at) * rows * depth);
    const Real* right = b.values.data() + (b_batch.position(at) * depth * columns);
    for (int64_t i = 0; i < rows * columns; ++i, ++position) {
      for (int64_t k = 0; k < depth; ++k)
        result.accumulate(position, left[(i / columns * depth) + k] * right[(k * columns) + (i % columns)]);
    }
  });
  return result;
}

/// alpha * products + beta * addend, where a beta of 0 drops the addend.
Array scaled_sum(Array products, Real alpha, const Array& addend, Real beta) {
  for (Real& value : products.values) value *= alpha;
  for (Real& magnitude : products.magnitudes) magnitude *= std::abs(alpha);
  if (beta == 0 || !addend.defined()) return products;
  int64_t position = 0;
  for_each_index(products.sizes, [&](const Ints& at) { products.accumulate(position++, beta * addend.at(at)); });
  return products;
}

Array transposed(const Array& matrix) {
  return tabulate({matrix.sizes[1], matrix.sizes[0]}, [&](const Ints& at) { return matrix.at({at[1], at[0]}); });
}

void add_matrix_rows(Table& table) {
  const auto product_row = [](Row& row) -> Row& {
    return row.takes(kNumbers).within(kProductError).expect([](const Arrays& in) { return multiplied(in[0], in[1]); });
  };
  product_row(table.add(FORMS(dot), kX, kY))
      .on_each({{3}, {0}, {131}, {99'001}})
      .refuses({{3}, {4}})
      .refuses({{1, 3}, {3}});
  product_row(table.add(FORMS(mv), kX, kY))
      .on({2, 3}, {3})
      .on({2, 0}, {0})
      .on({19, 67}, {67})
      .on({301, 331}, {331})
      .refuses({{2, 3}, {2}})
      .refuses({{2, 3}, {3, 1}});
  product_row(table.add(FORMS(mm), kX, kY))
      .on({2, 3}, {3, 4})
      .on({1, 1})
      .on({3, 0}, {0, 2})
      .on({0, 3}, {3, 2})
      .on({15, 9}, {9, 35})
      .on({1, 19}, {19, 70})
      .on({33, 5}, {5, 1})
      .on({101, 113}, {113, 67})
      .on({7, 1500}, {1500, 19})
      .refuses({{2, 3}, {2, 3}})
      .refuses({{3}, {3, 2}});
  product_row(table.add(FORMS(bmm), kX, kY))
      .on({2, 2, 3}, {2, 3, 2})
      .on({0, 2, 3}, {0, 3, 2})
      .on({2, 3, 0}, {2, 0, 4})
      .on({3, 7, 5}, {3, 5, 17})
      .on({29, 19, 23}, {29, 23, 17})
      .refuses({{2, 2, 3}, {1, 3, 2}});

  // Each combination of ranks has its own row, because the full Jacobian is checked only on a row's first sample.
  const std::vector<Sample> ranks{{{3}, {3}},          {{3}, {3, 2}},       {{2, 3}, {3}},
                                  {{2, 3}, {3, 2}},    {{3}, {2, 3, 2}},    {{2, 2, 3}, {3}},
                                  {{2, 2, 3}, {3, 2}}, {{2, 3}, {2, 3, 2}}, {{2, 1, 2, 3}, {2, 3, 1}}};
  for (const Sample& sample : ranks) product_row(table.add(FORMS(matmul), kX, kY)).on(sample[0], sample[1]);
  product_row(table.add(FORMS(matmul), kX, kY))
      .on({1, 2, 3}, {2, 3, 2})
      .on({2, 0, 3}, {3, 2})
      .on({2, 3, 0}, {0})
      .on({0, 1, 2, 3}, {4, 3, 2})
      .on({3, 1, 7, 5}, {2, 5, 17})
      .on({5, 47, 53}, {53, 35})
      .refuses({{}, {3}})
      .refuses({{3}, {2}})
      .refuses({{2, 2, 3}, {3, 3, 2}});

  for (const auto& [beta, alpha] : {std::pair{1, 1}, {2, 3}, {0, 2}}) {
    table.add(FORMS(addmm), kX, kY, kZ, beta, alpha)
        .takes(kNumbers)
        .within(kProductError)
        .on({2, 4}, {2, 3}, {3, 4})
        .on({35}, {7, 5}, {5, 35})
        .on({7, 1}, {7, 5}, {5, 3})
        .on({}, {2, 3}, {3, 2})
        .on({3, 2}, {3, 0}, {0, 2})
        .refuses({{3}, {2, 3}, {3, 2}})
        .refuses({{2}, {2, 3}, {2, 2}})
        .expect([beta = beta, alpha = alpha](const Arrays& in) {
          return scaled_sum(multiplied(in[1], in[2]), alpha, in[0], beta);
        });
  }
  for (const bool biased : {true, false}) {
    table.add(FORMS(linear), kX, kY, kZ.only_if(biased))
        .takes(kNumbers)
        .within(kProductError)
        .on({2, 2, 3}, {4, 3}, {4})
        .on({3}, {4, 3}, {4})
        .on({7, 19}, {35, 19}, {35})
        .on({0, 3}, {2, 3}, {2})
        .on({2, 0}, {3, 0}, {3})
        .on({64, 257}, {37, 257}, {37})
        .refuses({{2, 3}, {3, 2}, {3}})
        .expect([](const Arrays& in) { return scaled_sum(multiplied(in[0], transposed(in[1])), 1, in[2], 1); });
  }
}

/// A level that both 8 and 4 bits hold exactly, once the first of each block has set its scale to 1.
Real level_at(int64_t row, int64_t column, int64_t bits) {
  if (column % 32 == 0) return bits == 8 ? -127 : -35;
  return std::array{3, 0, 13, 9, 22, 6, 17}[(row + column) % 7];
}

/// Each element of `x` is spread over a block with magnitudes 0 and 1, which the rounding of the input leaves exact.
template <int64_t kCodeBits>
void add_quantized_row(Table& table) {
  const auto spread_and_multiplied = [](const Tensor& x, const Tensor& bias) {
    Reals levels;
    for (int64_t i = 0; i < bias.size(0) * x.size(-1) * 32; ++i)
      levels.push_back(static_cast<double>(level_at(i / (x.size(-1) * 32), i % (x.size(-1) * 32), kCodeBits)));
    const Tensor weight = quantize_blocks(make(levels, {bias.size(0), x.size(-1) * 32}).to(x.device()), kCodeBits);
    return linear(pad(stack({x, x}, -1), {2, 28}).flatten(-2), weight, bias);
  };
  table.add(Forms("linear", spread_and_multiplied), kX, kY)
      .takes(kFloats)
      .within(8)
      .is(Trait::NeedsOrdinaryValues)
      .is(Trait::AnyZeroSign)
      .on({2, 3}, {4})
      .on({5, 17}, {19})
      .on({18, 2}, {33})
      .expect([](const Arrays& in) {
        const Array weight = tabulate({in[0].sizes[1], in[1].sizes[0]}, [](const Ints& at) {
          return level_at(at[1], (32 * at[0]) + 2, kCodeBits) + level_at(at[1], (32 * at[0]) + 3, kCodeBits);
        });
        return scaled_sum(multiplied(in[0], weight), 1, in[1], 1);
      });
}

/// Each pair is for the height and the width.
struct Convolution {
  Ints stride{1, 1};
  Ints padding{0, 0};
  Ints dilation{1, 1};
  int64_t groups = 1;
  /// Whether to use "same" padding instead. If the total padding is odd, the extra element goes at the end.
  bool same = false;

  Array operator()(const Arrays& in) const {
    Array x = in[0];
    const Array& weight = in[1];
    if (x.dim() == 3) x.sizes.insert(x.sizes.begin(), 1);
    Ints sizes{x.sizes[0], weight.sizes[0]};
    Ints before;
    for (const size_t axis : {0, 1}) {
      const int64_t reach = dilation[axis] * (weight.sizes[2 + axis] - 1);
      const int64_t added = same ? reach : 2 * padding[axis];
      before.push_back(added / 2);
      sizes.push_back(((x.sizes[2 + axis] + added - reach - 1) / stride[axis]) + 1);
    }
    Array result(sizes);
    int64_t position = 0;
    for_each_index(sizes, [&](const Ints& at) {
      if (in[2].defined()) result.accumulate(position, in[2].values[at[1]]);
      add_window(result, position++, x, weight, at, before);
    });
    if (in[0].dim() == 3) result.sizes.erase(result.sizes.begin());
    return result;
  }

  void add_window(Array& result, int64_t position, const Array& x, const Array& weight, const Ints& at,
                  const Ints& before) const {
    const int64_t channels = weight.sizes[1];
    const int64_t height = x.sizes[2];
    const int64_t width = x.sizes[3];
    const int64_t taps = weight.sizes[2] * weight.sizes[3];
    const Real* image = &x.values[x.position({at[0], at[1] / (weight.sizes[0] / groups) * channels, 0, 0})];
    const Real* filter = &weight.values[at[1] * channels * taps];
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t row = (at[2] * stride[0]) - before[0] + (tap / weight.sizes[3] * dilation[0]);
      const int64_t column = (at[3] * stride[1]) - before[1] + (tap % weight.sizes[3] * dilation[1]);
      if (row < 0 || row >= height || column < 0 || column >= width) continue;
      for (int64_t c = 0; c < channels; ++c)
        result.accumulate(position, image[(((c * height) + row) * width) + column] * filter[(c * taps) + tap]);
    }
  }
};

void add_convolution_rows(Table& table) {
  const auto add = [&table](const Convolution& how, bool biased = true) -> Row& {
    Row& row =
        how.same
            ? table.add(FORMS(conv2d), kX, kY, kZ.only_if(biased), how.stride, "same", how.dilation, how.groups)
            : table.add(FORMS(conv2d), kX, kY, kZ.only_if(biased), how.stride, how.padding, how.dilation, how.groups);
    if (biased) row.is(Trait::RoundsBetweenStepsOnCuda);
    return row.takes(kNumbers).within(kProductError).is(Trait::KeepsChannelsLast).expect(how);
  };
  add({})
      .on({2, 2, 3, 4}, {2, 2, 2, 3}, {2})
      .on({2, 4, 4}, {3, 2, 3, 3}, {3})
      .on({0, 2, 4, 4}, {3, 2, 3, 3}, {3})
      .on({2, 5, 4, 5}, {19, 5, 1, 1}, {19})
      .on({1, 3, 3, 3}, {2, 3, 3, 3}, {2})
      .on({3, 35, 9, 11}, {21, 35, 1, 1}, {21})
      .refuses({{1, 2, 4, 4}, {3, 1, 3, 3}, {3}})
      .refuses({{1, 2, 2, 4}, {3, 2, 3, 3}, {3}})
      .refuses({{1, 2, 4, 4}, {3, 2, 3, 3}, {2}})
      .refuses({{4, 4}, {3, 1, 3, 3}, {3}});
  add({.padding = {1, 1}}, false)
      .on({1, 2, 3, 3}, {2, 2, 3, 3})
      .on({2, 1, 5, 19}, {3, 1, 3, 3})
      .on({1, 2, 1, 1}, {2, 2, 3, 3})
      .on({3, 17, 13, 16}, {19, 17, 3, 3});
  add({.stride = {2, 3}, .padding = {2, 0}})
      .on({1, 2, 4, 6}, {2, 2, 3, 2}, {2})
      .on({2, 3, 6, 8}, {5, 3, 1, 1}, {5})
      .on({3, 3, 33, 37}, {9, 3, 7, 7}, {9});
  add({.stride = {1, 2}, .padding = {1, 3}, .dilation = {2, 3}})
      .on({1, 1, 4, 5}, {2, 1, 2, 2}, {2})
      .on({2, 3, 7, 9}, {4, 3, 3, 2}, {4});
  add({.stride = {2, 1}, .padding = {0, 1}, .groups = 2})
      .on({1, 4, 3, 2}, {2, 2, 2, 2}, {2})
      .on({2, 6, 5, 6}, {4, 3, 3, 2}, {4})
      .refuses({{1, 4, 3, 3}, {3, 2, 2, 2}, {3}});
  add({.padding = {1, 1}, .groups = 18})
      .on({1, 18, 1, 2}, {18, 1, 1, 2}, {18})
      .on({1, 18, 4, 5}, {36, 1, 3, 3}, {36})
      .on({3, 18, 13, 17}, {18, 1, 3, 3}, {18});
  add({.dilation = {1, 3}, .same = true}).on({1, 2, 3, 4}, {2, 2, 2, 2}, {2}).on({2, 2, 5, 6}, {3, 2, 3, 3}, {3});
}

}  // namespace

void add_product_rows(Table& table) {
  add_quantized_row<8>(table);
  add_quantized_row<4>(table);
  add_matrix_rows(table);
  add_convolution_rows(table);
}

}  // namespace wick::test
