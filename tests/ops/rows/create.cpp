#include "tests/ops/rows/rows.h"

#include <cmath>
#include <numbers>

namespace wick::test {
namespace {

using Reference = std::function<Array(const Arrays&)>;

Reference filled(const Ints& sizes, Real value) {
  return [=](const Arrays& /*none*/) { return tabulate(sizes, [=](const Ints& /*at*/) { return value; }); };
}

Reference filled_like(Real value) {
  return [=](const Arrays& in) { return filled(in[0].sizes, value)(in); };
}

Reference identity(int64_t rows, int64_t columns) {
  return
      [=](const Arrays& /*none*/) { return tabulate({rows, columns}, [](const Ints& at) { return at[0] == at[1]; }); };
}

Reference progression(int64_t count, Real start, Real step) {
  return [=](const Arrays& /*none*/) {
    Array terms({count});
    for (int64_t i = 0; i < count; ++i) {
      terms.accumulate(i, start);
      terms.accumulate(i, i * step);
    }
    return terms;
  };
}

void add_factory_rows(Table& table) {
  // The elements of `empty` are undefined, so the row fills them before they are compared.
  const Forms empty_then_filled(
      "empty", [](IntArrayRef sizes, TensorOptions options) { return empty(sizes, options).fill_(1); });
  for (const Ints& sizes : {Ints{2, 3}, Ints{}, Ints{3, 0}, Ints{131}}) {
    table.add_factory(empty_then_filled, sizes).expect(filled(sizes, 1));
    table.add_factory(FORMS(zeros), sizes).expect(filled(sizes, 0));
    table.add_factory(FORMS(ones), sizes).expect(filled(sizes, 1));
    table.add_factory(FORMS(full), sizes, 2.5).expect(filled(sizes, 2.5));
  }
  table.add_factory(FORMS(scalar_tensor), 7).expect(filled({}, 7));
  table.add_factory(FORMS(tensor), Reals{1, 3, 5}).expect(progression(3, 1, 2));
  table.add_factory(FORMS(eye), 3).expect(identity(3, 3));
  table.add_factory(FORMS(eye), 2, 5).expect(identity(2, 5));
  table.add_factory(FORMS(eye), 4, 0).expect(identity(4, 0));

  table.add_factory(FORMS(arange), 70).takes(kNumbers).expect(progression(70, 0, 1));
  table.add_factory(FORMS(arange), 4, 4).takes(kNumbers).expect(progression(0, 4, 1));
  table.add_factory(FORMS(arange), 100, 3, -7).takes(kNumbers).expect(progression(14, 100, -7));
  table.add_factory(FORMS(linspace), 1, 97, 33).takes(kNumbers).expect(progression(33, 1, 3));
  table.add_factory(FORMS(linspace), 1, 9, 33).takes(kNumbers).expect(progression(33, 1, 0.25));
  table.add_factory(FORMS(linspace), 4, 9, 1).takes(kNumbers).expect(progression(1, 4, 0));
  table.add_factory(FORMS(linspace), 4, 9, 0).takes(kNumbers).expect(progression(0, 4, 0));
}

void add_filling_rows(Table& table) {
  const std::vector<Ints> sizes{{2, 3}, {}, {3, 0}, {131}, {2, 3, 2, 3}, {131, 757}};
  const auto like = [&sizes](Row& row) -> Row& {
    return row.on_each(sizes).is(Trait::Detached).is(Trait::KeepsChannelsLast);
  };
  like(table.add(FORMS(zeros_like), kX)).expect(filled_like(0));
  like(table.add(FORMS(ones_like), kX)).expect(filled_like(1));
  like(table.add(FORMS(full_like), kX, 2.5)).expect(filled_like(2.5));
  like(table.add(Forms("empty_like", [](const Tensor& x) { return empty_like(x).zero_(); }), kX))
      .expect(filled_like(0));
  table.add(FORMS(new_zeros), kX, Ints{4, 1}).on({2}).is(Trait::Detached).expect(filled({4, 1}, 0));
  table.add(FORMS(new_ones), kX, Ints{4, 1}).on({2}).is(Trait::Detached).expect(filled({4, 1}, 1));
  table.add(FORMS(new_full), kX, Ints{4, 1}, 6).on({2}).is(Trait::Detached).expect(filled({4, 1}, 6));

  table.add(FORMS(zero), kX).on_each(sizes).expect(filled_like(0));
  table.add(FORMS(fill), kX, 2.5).on_each(sizes).expect(filled_like(2.5));
  table.add(FORMS(fill), kX, kY).on({2, 3}, {}).on({}, {}).on({0}, {}).refuses({{2}, {2}}).expect([](const Arrays& in) {
    return filled_like(in[1].values[0])(in);
  });
}

Distribution uniform_on(double low, double high) {
  return {[=](double x) { return (x - low) / (high - low); }, low, high};
}

Distribution integers_in(double low, double high) {
  return {[=](double x) { return x == std::floor(x) ? (x + 1 - low) / (high - low) : kInf; }, low, high};
}

Distribution bell(double mean, double deviation) {
  return {[=](double x) { return std::erfc((mean - x) / (deviation * std::numbers::sqrt2)) / 2; }};
}

void add_random_rows(Table& table) {
  // Enough elements for a kernel to split them over threads.
  const Ints many{7, 5003};
  table.add_factory(FORMS(rand), many).takes(kFloats).draws(uniform_on(0, 1));
  table.add_factory(FORMS(randn), many).takes(kFloats).draws(bell(0, 1));
  table.add_factory(FORMS(randint), 7, many).takes(kNumbers).draws(integers_in(0, 7));
  table.add_factory(FORMS(randint), 20, 120, many).takes(kNumbers).draws(integers_in(20, 120));

  const std::vector<Ints> sizes{{3, 4}, {}, {0, 2}, many};
  table.add(FORMS(rand_like), kX).takes(kFloats).on_each(sizes).is(Trait::Detached).draws(uniform_on(0, 1));
  table.add(FORMS(randn_like), kX).takes(kFloats).on_each(sizes).is(Trait::Detached).draws(bell(0, 1));
  table.add(FORMS(uniform), kX, -3.0, 5.0).takes(kFloats).on_each(sizes).draws(uniform_on(-3, 5));
  table.add(FORMS(normal), kX, 2.0, 3.0).takes(kFloats).on_each(sizes).draws(bell(2, 3));

  // Dropout with p = 0.75 turns three quarters of a tensor of ones into 0, and the rest into 4.
  const Distribution dropped{[](double x) { return x == 4 ? 1 : 0.75 + x; }, 0, 5};
  table.add(FORMS(dropout), kX.in(1, 1), 0.75, true).takes(kFloats).on_each(sizes).draws(dropped);
  table.add(FORMS(dropout), kX, 0.75, false).on({2, 3}).picks({2, 3}, {3, 1});
  table.add(FORMS(dropout), kX, 0.0, true).on({2, 3}).picks({2, 3}, {3, 1});
}

}  // namespace

void add_create_rows(Table& table) {
  add_factory_rows(table);
  add_filling_rows(table);
  add_random_rows(table);
}

}  // namespace wick::test
