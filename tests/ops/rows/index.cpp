#include "tests/ops/rows/rows.h"

#include <algorithm>

namespace wick::test {
namespace {

/// Every sample has at least this size in the dimensions that are indexed.
constexpr int64_t kReach = 3;
constexpr Operand kIndex = kY.of(kLong).in(0, kReach);
constexpr Operand kMask = kY.of(kBool);

int64_t whole(Real value) { return static_cast<int64_t>(value); }

Ints replaced(Ints list, int64_t dim, int64_t value) {
  list[dim] = value;
  return list;
}

/// Maps a position in the values that are gathered or scattered to its position in operand 0.
using Place = std::function<Ints(const Arrays& in, const Ints& at)>;

Place slices(int64_t dim) {
  return [dim](const Arrays& in, const Ints& at) { return replaced(at, dim, whole(in[1].values[at[dim]])); };
}

Place elements(int64_t dim) {
  return [dim](const Arrays& in, const Ints& at) { return replaced(at, dim, whole(in[1].at(at))); };
}

/// Operand 0, with each element of operand 2 added at the position that `place` gives.
Reference added(const Place& place, Real alpha = 1) {
  return [=](const Arrays& in) {
    Array result(in[0].sizes);
    for (int64_t i = 0; i < result.numel(); ++i) result.accumulate(i, in[0].values[i]);
    for_each_index(in[2].sizes,
                   [&](const Ints& at) { result.accumulate(result.position(place(in, at)), alpha * in[2].at(at)); });
    return result;
  };
}

void add_reading_rows(Table& table) {
  for (const int64_t dim : {0, 1}) {
    table.add(FORMS(index_select), kX, dim, kIndex)
        .on({3, 3}, {4})
        .on({4, 5, 67}, {7})
        .on({3, 4}, {0})
        .on({5, 3, 4001}, {9})
        .refuses({{2, 2}, {40}})
        .refuses({{3, 3}, {2, 2}})
        .expect([dim](const Arrays& in) {
          return tabulate(replaced(in[0].sizes, dim, in[1].numel()),
                          [&](const Ints& at) { return in[0].at(slices(dim)(in, at)); });
        });
    table.add(FORMS(gather), kX, dim, kIndex)
        .on({3, 3}, {3, 2})
        .on({4, 5, 67}, {3, 5, 66})
        .on({3, 4}, {0, 2})
        .on({41, 43, 59}, {41, 43, 59})
        .refuses({{3, 3}, {4, 4}})
        .expect([dim](const Arrays& in) {
          return tabulate(in[1].sizes, [&](const Ints& at) { return in[0].at(elements(dim)(in, at)); });
        });
  }
  table.add(FORMS(embedding), kX, kIndex)
      .on({3, 2}, {2, 2})
      .on({5, 67}, {9})
      .on({3, 4}, {})
      .on({7, 131}, {3, 5001})
      .refuses({{3}, {2}})
      .refuses({{2, 2}, {40}})
      .expect([](const Arrays& in) {
        Ints sizes = in[1].sizes;
        sizes.push_back(in[0].sizes[1]);
        return tabulate(sizes, [&](const Ints& at) {
          return in[0].at({whole(in[1].at(IntArrayRef(at).slice(0, at.size() - 1))), at.back()});
        });
      });

  // Index tensors that are not adjacent in the subscript, and negative indices.
  const Forms subscript(
      "index", [](const Tensor& x, const Tensor& first, const Tensor& last) { return x.index({first, "...", last}); });
  table.add(subscript, kX, kIndex, kZ.of(kLong).in(-kReach, kReach))
      .on({3, 2, 3}, {4})
      .on({4, 19, 5}, {67})
      .refuses({{3, 2, 3}, {4}, {5}})
      .expect([](const Arrays& in) {
        return tabulate({in[1].numel(), in[0].sizes[1]}, [&](const Ints& at) {
          return in[0].at(
              {whole(in[1].values[at[0]]), at[1], (whole(in[2].values[at[0]]) + in[0].sizes[2]) % in[0].sizes[2]});
        });
      });

  table.add(FORMS(one_hot), kX.of(kLong).in(0, kReach), 4)
      .gives(kLong)
      .on_each({{5}, {0}, {67}})
      .expect([](const Arrays& in) {
        return tabulate({in[0].numel(), 4}, [&](const Ints& at) { return in[0].values[at[0]] == at[1]; });
      });
  table.add(FORMS(bincount), kX.of(kLong).in(0, kReach), nullopt, 5)
      .gives(kLong)
      .on_each({{5}, {0}, {99'001}})
      .refuses({{2, 2}})
      .expect([](const Arrays& in) {
        return tabulate({5}, [&](const Ints& at) { return std::ranges::count(in[0].values, at[0]); });
      });
}

void add_writing_rows(Table& table) {
  const auto sums = [](Row& row) -> Row& { return row.within(4).is(Trait::AnyZeroSign); };
  sums(table.add(FORMS(index_add), kX, 0, kIndex, kZ))
      .on({3, 2}, {4}, {4, 2})
      .on({4, 67}, {7}, {7, 67})
      .on({3, 2}, {0}, {0, 2})
      .on({5, 6007}, {13}, {13, 6007})
      .on({3, 2}, {20'011}, {20'011, 2})
      .refuses({{3, 2}, {4}, {3, 2}})
      .expect(added(slices(0)));
  sums(table.add(FORMS(index_add), kX, -1, kIndex, kZ, 2))
      .takes(kAnyDtype)
      .on({2, 3}, {4}, {2, 4})
      .on({19, 5}, {7}, {19, 7})
      .expect(added(slices(1), 2));
  sums(table.add(FORMS(scatter_add), kX, 1, kIndex, kZ))
      .on({2, 3}, {2, 4})
      .on({5, 4, 19}, {4, 7, 18})
      .on({41, 7, 59}, {41, 29, 59})
      .refuses({{2, 3}, {2, 4}, {2, 3}})
      .expect(added(elements(1)));
  const Forms accumulating(
      "index_put",
      [](const Tensor& x, const Tensor& at, const Tensor& values) { return x.index_put({at}, values, true); },
      Lacking(),
      [](const Tensor& x, const Tensor& at, const Tensor& values) { return x.index_put_({at}, values, true); });
  sums(table.add(accumulating, kX, kIndex, kZ))
      .on({3, 2}, {4}, {4, 2})
      .on({4, 67}, {7}, {7, 67})
      .expect(added(slices(0)));

  // With one index along the dimension, no element is assigned twice.
  const auto assigned = [](const Place& place) {
    return [place](const Arrays& in) {
      Array result = with_sizes(in[0], in[0].sizes);
      for_each_index(in[2].sizes.empty() ? in[1].sizes : in[2].sizes,
                     [&](const Ints& at) { result.values[result.position(place(in, at))] = in[2].at(at); });
      return result;
    };
  };
  table.add(FORMS(index_copy), kX, 1, kIndex, kZ)
      .on({2, 3}, {1}, {2, 1})
      .on({5, 4, 67}, {1}, {5, 1, 67})
      .expect(assigned(slices(1)));
  table.add(FORMS(scatter), kX, 0, kIndex, kZ)
      .on({3, 2}, {1, 2})
      .on({4, 5, 67}, {1, 4, 66})
      .on({3, 40'009}, {1, 40'009})
      .expect(assigned(elements(0)));
  const Number one{2, true};
  table.add(FORMS(scatter), kX, 0, kIndex, one).on({3, 2}, {4, 2}).on({4, 67}, {2, 67}).expect(assigned(elements(0)));
}

void add_mask_rows(Table& table) {
  table.add(FORMS(masked_fill), kX, kMask, 1)
      .on({2, 3})
      .on({})
      .on({5, 67}, {67})
      .refuses({{2, 3}, {2}})
      .expect([](const Arrays& in) {
        return tabulate(in[0].sizes, [&](const Ints& at) { return in[1].at(at) != 0 ? 1 : in[0].at(at); });
      });
  // Only the in-place form calls the primitive `masked_fill`, so it needs a row of its own.
  const Forms in_place("masked_fill",
                       [](const Tensor& x, const Tensor& mask) { return x.clone().masked_fill_(mask, 1); });
  table.add(in_place, kX, kMask)
      .on({2, 3})
      .on({5, 67}, {67})
      .on({5, 67}, {5, 1})
      .refuses({{3}, {2, 3}})
      .expect([](const Arrays& in) {
        return tabulate(in[0].sizes, [&](const Ints& at) { return in[1].at(at) != 0 ? 1 : in[0].at(at); });
      });
  table.add(FORMS(masked_select), kX, kMask)
      .on({2, 3})
      .on({})
      .on({0, 3})
      .on({5, 67}, {67})
      .on({131, 757})
      .refuses({{2, 3}, {2}})
      .expect([](const Arrays& in) {
        Array chosen(Ints{0});
        for_each_index(in[0].sizes, [&](const Ints& at) {
          if (in[1].at(at) != 0) chosen.values.push_back(in[0].at(at));
        });
        chosen.sizes = {chosen.numel()};
        return chosen;
      });
  table.add(Forms("nonzero", FUNCTION(nonzero), METHOD(nonzero)), kX)
      .gives(kLong)
      .on_each({{2, 3}, {0, 3}, {131}, {3, 5, 19}})
      .expect([](const Arrays& in) {
        Array found(Ints{0, in[0].dim()});
        for_each_index(in[0].sizes, [&](const Ints& at) {
          if (in[0].at(at) != 0) found.values.insert(found.values.end(), at.begin(), at.end());
        });
        found.sizes[0] = found.numel() / in[0].dim();
        return found;
      });
}

}  // namespace

void add_index_rows(Table& table) {
  add_reading_rows(table);
  add_writing_rows(table);
  add_mask_rows(table);
}

}  // namespace wick::test
