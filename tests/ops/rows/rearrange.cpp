#include "tests/ops/rows/rows.h"

#include <algorithm>

namespace wick::test {
namespace {

/// Expects a matrix [rows, columns] whose elements come from the matrix in operand 0. `source(row, column)` gives the
/// position of each there. A position that is out of range gives the value `outside`.
template <class Source>
void moves(Row& row, int64_t rows, int64_t columns, Source source, Real outside = 0) {
  row.on({3, 4}).expect([=](const Arrays& in) {
    return tabulate({rows, columns}, [&](const Ints& at) {
      const auto [i, j] = source(at[0], at[1]);
      return i >= 0 && i < 3 && j >= 0 && j < 4 ? in[0].at({i, j}) : outside;
    });
  });
}

using At = std::pair<int64_t, int64_t>;
constexpr At kOutside{-1, -1};

}  // namespace

void add_rearrange_rows(Table& table) {
  using I = int64_t;
  moves(table.add(FORMS(repeat), kX, Ints{2, 3}), 6, 12, [](I i, I j) { return At{i % 3, j % 4}; });
  moves(table.add(FORMS(repeat_interleave), kX, 2, 1), 3, 8, [](I i, I j) { return At{i, j / 2}; });
  const Forms unevenly("repeat_interleave",
                       [](const Tensor& x) { return x.repeat_interleave(tensor({2, 0, 1}, x.device()), 0); });
  moves(table.add(unevenly, kX), 3, 4, [](I i, I j) { return At{i / 2 * 2, j}; });
  moves(table.add(FORMS(flip), kX, Ints{0, -1}), 3, 4, [](I i, I j) { return At{2 - i, 3 - j}; });
  moves(table.add(FORMS(roll), kX, Ints{1, -5}, Ints{0, 1}), 3, 4,
        [](I i, I j) { return At{(i + 2) % 3, (j + 1) % 4}; });
  moves(table.add(FORMS(tril), kX, 1).refuses({{3}}), 3, 4, [](I i, I j) { return j <= i + 1 ? At{i, j} : kOutside; });
  moves(table.add(FORMS(triu), kX, -1).refuses({{3}}), 3, 4, [](I i, I j) { return j >= i - 1 ? At{i, j} : kOutside; });
  moves(table.add(FORMS(constant_pad_nd), kX, Ints{2, -1, 0, 1}, 1), 4, 5, [](I i, I j) { return At{i, j - 2}; }, 1);
  moves(table.add(FORMS(pad), kX, Ints{2, 1}, "reflect").refuses({{3, 2}}), 3, 7,
        [](I i, I j) { return At{i, j == 6 ? 2 : std::abs(j - 2)}; });
  moves(table.add(FORMS(pad), kX, Ints{2, 1}, "replicate"), 3, 7,
        [](I i, I j) { return At{i, std::clamp<I>(j - 2, 0, 3)}; });
  moves(table.add(FORMS(pad), kX, Ints{2, 1}, "circular"), 3, 7, [](I i, I j) { return At{i, (j + 2) % 4}; });
  // Negative padding that removes the whole input and part of the padding at the other end.
  moves(table.add(FORMS(pad), kX, Ints{-5, 3, 2, -1}, "reflect"), 4, 2,
        [](I i, I j) { return At{std::abs(i - 2), 1 - j}; });
  moves(table.add(FORMS(pad), kX, Ints{1, 2, 1, -1}, "circular"), 3, 7,
        [](I i, I j) { return At{(i + 1) % 2, (j + 3) % 4}; });
  moves(table.add(FORMS(tril), kX, INT64_MAX), 3, 4, [](I i, I j) { return At{i, j}; });

  table.add(FORMS(diag), kX, 1).on({3, 4}).refuses({{2, 2, 2}}).picks({3}, {5}, 1);
  table.add(FORMS(diag), kX, -1).on({3}).expect([](const Arrays& in) {
    return tabulate({4, 4}, [&](const Ints& at) { return at[0] == at[1] + 1 ? in[0].values[at[1]] : 0; });
  });
  table.add(FORMS(diag_embed), kX).on_each({{3}, {0}, {131}}).refuses({Ints{}}).expect([](const Arrays& in) {
    const int64_t side = in[0].numel();
    return tabulate({side, side}, [&](const Ints& at) { return at[0] == at[1] ? in[0].values[at[0]] : 0; });
  });
  table.add(FORMS(diag_embed), kX, -2, 2, 0).on_each({{2, 3}, {2, 0}}).refuses({{3}}).expect([](const Arrays& in) {
    const int64_t side = in[0].sizes[1] + 2;
    return tabulate({side, in[0].sizes[0], side},
                    [&](const Ints& at) { return at[2] == at[0] + 2 ? in[0].at({at[1], at[0]}) : 0; });
  });
  table.add(Forms("meshgrid", [](const Tensors& vectors) { return stack(meshgrid(vectors, "xy")); }), Operands{kX, kY})
      .on({2}, {3})
      .expect([](const Arrays& in) {
        return tabulate({2, 3, 2}, [&](const Ints& at) { return in[at[0]].values[at[2 - at[0]]]; });
      });
}

}  // namespace wick::test
