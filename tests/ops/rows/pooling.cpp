#include "tests/ops/rows/rows.h"

#include <algorithm>
#include <cmath>

namespace wick::test {
namespace {

/// The positions along one axis that a window covers.
struct Span {
  Ints inside;
  /// The number of positions that it covers, counting those in the padding.
  int64_t padded_count = 0;
};

using Spans = std::vector<Span>;

/// Each pair is for the height and the width.
struct Windows {
  Ints size;
  Ints stride;
  Ints padding{0, 0};
  Ints dilation{1, 1};
  bool ceil_mode = false;

  Spans along(size_t axis, int64_t length) const {
    const int64_t step = stride.empty() ? size[axis] : stride[axis];
    const int64_t reach = (dilation[axis] * (size[axis] - 1)) + 1;
    const int64_t end = length + padding[axis];
    Spans spans;
    for (int64_t start = -padding[axis];; start += step) {
      // ceil_mode adds one window that overhangs the end, if some positions are not yet covered and it starts inside
      // the image.
      const bool is_extra = ceil_mode && start - step + reach < end && start < length;
      if (start + reach > end && !is_extra) return spans;
      Span& span = spans.emplace_back();
      for (int64_t at = start; at < std::min(start + reach, end); at += dilation[axis], ++span.padded_count) {
        if (at >= 0 && at < length) span.inside.push_back(at);
      }
    }
  }
};

Spans adaptive_spans(int64_t length, int64_t count) {
  Spans spans(count);
  for (int64_t i = 0; i < count; ++i) {
    for (int64_t at = 0; at < length; ++at) {
      // Whether input `at` overlaps output `i`, when `length` inputs and `count` outputs span the same interval.
      if ((at + 1) * count > i * length && at * count < (i + 1) * length) spans[i].inside.push_back(at);
    }
  }
  return spans;
}

int64_t height_of(const Array& x) { return x.sizes[x.dim() - 2]; }
int64_t width_of(const Array& x) { return x.sizes.back(); }

Ints pooled_sizes(const Array& x, const Spans& rows, const Spans& columns) {
  Ints sizes(x.sizes.begin(), x.sizes.end() - 2);
  sizes.insert(sizes.end(), {std::ssize(rows), std::ssize(columns)});
  return sizes;
}

/// Calls `visit(result, value, place)` for each value of each window. `place` is its index in the flattened image.
void for_each_covered(const Array& x, const Spans& rows, const Spans& columns,
                      FunctionRef<void(int64_t, Real, int64_t)> visit) {
  const int64_t windows = std::ssize(rows) * std::ssize(columns);
  const int64_t area = height_of(x) * width_of(x);
  for (int64_t result = 0; result < x.numel() / area * windows; ++result) {
    const Real* image = &x.values[result / windows * area];
    for (const int64_t row : rows[result % windows / columns.size()].inside) {
      for (const int64_t column : columns[result % columns.size()].inside) {
        const int64_t place = (row * width_of(x)) + column;
        visit(result, image[place], place);
      }
    }
  }
}

Arrays maxima(const Array& x, const Windows& windows) {
  const Spans rows = windows.along(0, height_of(x));
  const Spans columns = windows.along(1, width_of(x));
  Array values(pooled_sizes(x, rows, columns));
  Array indices(values.sizes, kLong);
  int64_t previous = -1;
  for_each_covered(x, rows, columns, [&](int64_t result, Real value, int64_t place) {
    if (std::exchange(previous, result) == result && !std::isnan(value) && !(value > values.values[result])) return;
    values.values[result] = value;
    indices.values[result] = place;
  });
  return {values, indices};
}

Array means(const Array& x, const Spans& rows, const Spans& columns, bool count_padding, optional<int64_t> divisor) {
  Array result(pooled_sizes(x, rows, columns));
  for_each_covered(x, rows, columns, [&](int64_t at, Real value, int64_t /*place*/) { result.accumulate(at, value); });
  const auto count_of = [=](const Span& span) { return count_padding ? span.padded_count : std::ssize(span.inside); };
  for (int64_t i = 0; i < result.numel(); ++i) {
    const Real count =
        divisor.value_or(count_of(rows[i / columns.size() % rows.size()]) * count_of(columns[i % columns.size()]));
    result.values[i] /= count;
    result.magnitudes[i] /= count;
  }
  return result;
}

Row& on_images(Row& row) {
  row.on({1, 2, 4, 5}).on({2, 5, 6}).on({0, 2, 4, 5}).on({2, 19, 4, 5}).on({1, 2, 5, 70}).on({5, 19, 30, 34});
  return row.is(Trait::KeepsChannelsLast).refuses({{4, 5}}).refuses({{1, 2, 0, 5}});
}

void add_max_rows(Table& table) {
  for (const Windows& w : {Windows{{2, 2}, {}},
                           {{3, 3}, {2, 2}, {1, 1}},
                           {{2, 3}, {3, 1}, {1, 0}, {2, 1}},
                           {{3, 2}, {2, 2}, {0, 1}, {1, 1}, true}}) {
    on_images(table.add(FORMS(max_pool2d), kX, w.size, w.stride, w.padding, w.dilation, w.ceil_mode))
        .takes(kNumbers)
        .expect([w](const Arrays& in) { return maxima(in[0], w)[0]; });
    on_images(table.add(FORMS(max_pool2d_with_indices), kX, w.size, w.stride, w.padding, w.dilation, w.ceil_mode))
        .takes(kNumbers)
        .expect_all([w](const Arrays& in) { return maxima(in[0], w); });
  }
  table.add(FORMS(max_pool1d), kX, Ints{3}, Ints{2}, Ints{1}, Ints{2}, true)
      .takes(kNumbers)
      .on({2, 2, 6})
      .on({3, 70})
      .refuses({{6}})
      .expect([](const Arrays& in) {
        Array x = in[0];
        x.sizes.insert(x.sizes.end() - 1, 1);
        Array result = maxima(x, {{1, 3}, {1, 2}, {0, 1}, {1, 2}, true})[0];
        result.sizes.erase(result.sizes.end() - 2);
        return result;
      });
}

void add_average_rows(Table& table) {
  constexpr double kError = 4;
  const auto add = [&table](const Windows& w, bool count_padding, optional<int64_t> divisor = nullopt) {
    on_images(table.add(FORMS(avg_pool2d), kX, w.size, w.stride, w.padding, w.ceil_mode, count_padding, divisor))
        .takes(kFloats)
        .within(kError)
        .expect([=](const Arrays& in) {
          return means(in[0], w.along(0, height_of(in[0])), w.along(1, width_of(in[0])), count_padding, divisor);
        });
  };
  add({{2, 2}, {}}, true);
  add({{3, 3}, {2, 2}, {1, 1}, {1, 1}, true}, true);
  add({{3, 2}, {1, 2}, {1, 1}, {1, 1}, true}, false);
  add({{2, 3}, {3, 1}, {0, 1}}, true, 5);
  for (const Ints& size : {Ints{1, 1}, {3, 2}, {5, 7}}) {
    on_images(table.add(FORMS(adaptive_avg_pool2d), kX, size))
        .takes(kFloats)
        .within(kError)
        .expect([size](const Arrays& in) {
          return means(in[0], adaptive_spans(height_of(in[0]), size[0]), adaptive_spans(width_of(in[0]), size[1]),
                       false, nullopt);
        });
  }
}

}  // namespace

void add_pooling_rows(Table& table) {
  add_max_rows(table);
  add_average_rows(table);
}

}  // namespace wick::test
