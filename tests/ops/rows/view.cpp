#include "tests/ops/rows/rows.h"

// Operators that move elements without changing them. Most rows start from sizes [2, 3, 4], whose strides are [12, 4,
// 1].

namespace wick::test {
namespace {

const Ints kBlock{2, 3, 4};

void add_reshaping_rows(Table& table) {
  table.add(FORMS(view), kX, Ints{4, -1}).on(kBlock).views({4, 6}, {6, 1}).is(Trait::NeedsContiguous).refuses({{5}});
  table.add(FORMS(view), kX, Ints{2, 3, 2, 2}).on(kBlock).views({2, 3, 2, 2}, {12, 4, 2, 1});
  table.add(FORMS(view), kX, Ints{}).on({1, 1}).on({}).views({}, {}).refuses({{2}});
  table.add(FORMS(view), kX, Ints{0, 5}).on({3, 0}).views({0, 5}, {5, 1});
  table.add(FORMS(view_as), kX, kY.constant()).on({6}, {2, 3}).views({2, 3}, {3, 1});
  table.add(FORMS(reshape), kX, Ints{-1, 8}).on(kBlock).on({24}).picks({3, 8}, {8, 1}).refuses({{5}});
  table.add(FORMS(reshape_as), kX, kY.constant()).on({3, 2}, {2, 3}).picks({2, 3}, {3, 1});
  table.add(FORMS(flatten), kX).on(kBlock).on({24}).picks({24}, {1});
  table.add(FORMS(flatten), kX).on({}).picks({1}, {1});
  table.add(FORMS(flatten), kX, 1).on(kBlock).on({2, 2, 3, 2}).picks({2, 12}, {12, 1}).refuses({{3}});
  table.add(FORMS(flatten), kX, 0, -2).on({2, 0, 4}).picks({0, 4}, {4, 1});
  table.add(FORMS(unflatten), kX, -1, Ints{-1, 2}).on({3, 4}).views({3, 2, 2}, {4, 2, 1}).refuses({{3, 5}});

  table.add(FORMS(squeeze), kX).on({1, 2, 1, 3}).on({2, 3}).views({2, 3}, {3, 1});
  table.add(FORMS(squeeze), kX, -2).on({1, 2, 1, 3}).on({1, 2, 3}).views({1, 2, 3}, {6, 3, 1}).refuses({{1}});
  table.add(FORMS(squeeze), kX, Ints{0, 1, -1}).on({1, 2, 1, 1}).views({2, 1}, {1, 1});
  table.add(FORMS(squeeze), kX, 0).on({}).on({1}).views({}, {});
  table.add(FORMS(unsqueeze), kX, 1).on({2, 3}).views({2, 1, 3}, {3, 3, 1}).refuses({{}});
  table.add(FORMS(unsqueeze), kX, -1).on({}).views({1}, {1});

  table.add(FORMS(expand), kX, Ints{2, -1, 4}).on({3, 1}).views({2, 3, 4}, {0, 1, 0}).refuses({{3, 2}}).refuses({{4}});
  table.add(FORMS(expand), kX, Ints{2, 0}).on({}).on({1}).views({2, 0}, {0, 0});
  table.add(FORMS(expand_as), kX, kY.constant()).on({3}, {2, 3}).views({2, 3}, {0, 1});
  table.add(FORMS(broadcast_to), kX, Ints{2, 3}).on({2, 1}).views({2, 3}, {1, 0}).refuses({{1, 2, 3}});
  table.add(FORMS(detach), kX).on({2, 3}).views({2, 3}, {3, 1}).is(Trait::Detached);
  const Forms through_bytes("view_dtype", [](const Tensor& x) { return x.view(kByte).view(x.scalar_type()); });
  table.add(through_bytes, kX).on({2, 3}).views({2, 3}, {3, 1}).is(Trait::Detached).is(Trait::NeedsContiguous);
}

void add_reordering_rows(Table& table) {
  table.add(FORMS(permute), kX, Ints{-1, 0, 1})
      .on(kBlock)
      .views({4, 2, 3}, {1, 12, 4})
      .refuses({{2, 3}})
      .refuses({{1, 2, 3, 4}});
  table.add(FORMS(permute), kX, Ints{}).on({}).views({}, {});
  table.add(FORMS(transpose), kX, 0, -1).on(kBlock).views({4, 3, 2}, {1, 4, 12});
  table.add(FORMS(transpose), kX, 0, -1).on({}).views({}, {});
  table.add(FORMS(transpose), kX, 2, 1).on({2, 0, 4}).views({2, 4, 0}, {0, 1, 4}).refuses({{2, 3}});
  table.add(FORMS(t), kX).on({2, 3}).views({3, 2}, {1, 3}).refuses({kBlock});
  table.add(FORMS(t), kX).on({3}).views({3}, {1});
  table.add(FORMS(movedim), kX, 0, -1).on(kBlock).views({3, 4, 2}, {4, 1, 12});
  table.add(FORMS(movedim), kX, Ints{2, 0}, Ints{0, 1}).on(kBlock).views({4, 2, 3}, {1, 12, 4}).refuses({{2, 3}});
}

void add_cutting_rows(Table& table) {
  table.add(FORMS(slice), kX, 2, 1, 100, 2).on(kBlock).views({2, 3, 2}, {12, 4, 2}, 1).refuses({{2, 3}});
  table.add(FORMS(slice), kX, -2, -2).on(kBlock).views({2, 2, 4}, {12, 4, 1}, 4);
  table.add(FORMS(slice), kX, 0, -100, -1, 3).on({8}).views({3}, {3}).refuses({{}});
  table.add(FORMS(slice), kX, 0, 3, 1).on({4, 2}).on({0, 2}).views({0, 2}, {2, 1});
  table.add(FORMS(narrow), kX, -1, -3, 2).on(kBlock).views({2, 3, 2}, {12, 4, 1}, 1).refuses({{2}});
  table.add(FORMS(narrow), kX, 0, 3, 0).on({3}).views({0}, {1}).refuses({{2}});
  table.add(FORMS(select), kX, 1, -1).on(kBlock).views({2, 4}, {12, 1}, 8).refuses({{2, 0}}).refuses({{}});
  table.add(Forms("select", [](const Tensor& x) { return x[2]; }), kX).on({3}).views({}, {}, 2).refuses({{2}});

  table.add(FORMS(split), kX, 2, 1).on({2, 5}).views({2, 2}, {5, 1}).views({2, 2}, {5, 1}, 2).views({2, 1}, {5, 1}, 4);
  table.add(FORMS(split), kX, 2).on({0}).views({0}, {1}).refuses({{}});
  table.add(FORMS(split), kX, Ints{1, 3}).on({4}).views({1}, {1}).views({3}, {1}, 1).refuses({{5}});
  table.add(FORMS(split_with_sizes), kX, Ints{2, 0, 1}, -1).on({3}).views({2}, {1}).views({0}, {1}).views({1}, {1}, 2);
  table.add(FORMS(chunk), kX, 3).on({4}).views({2}, {1}).views({2}, {1}, 2);
  table.add(FORMS(chunk), kX, 2).on({0}).views({0}, {1}).views({0}, {1});
  table.add(FORMS(unbind), kX, 1).on({3, 2}).views({3}, {2}).views({3}, {2}, 1).refuses({{3}});

  table.add(FORMS(diagonal), kX).on({3, 4}).views({3}, {5}).refuses({{3}});
  table.add(FORMS(diagonal), kX, 2, 1, 2).on(kBlock).views({2, 2}, {12, 5}, 2);
  table.add(FORMS(diagonal), kX, -1, -1, 0).on(kBlock).views({3, 2}, {4, 13}, 1);
  table.add(FORMS(diagonal), kX, 9).on({3, 4}).views({0}, {5});
  table.add(FORMS(unfold), kX, 0, 3, 2).on({8, 2}).views({3, 2, 3}, {4, 1, 2}).refuses({{2, 2}});
  table.add(FORMS(unfold), kX, -1, 2, 3).on({2, 5}).views({2, 2, 2}, {5, 3, 1});
  table.add(FORMS(unfold), kX, 0, 1, 1).on({}).views({1}, {1});
  table.add(FORMS(as_strided), kX, Ints{2, 3}, Ints{1, 7}, 2)
      .on(kBlock)
      .views({2, 3}, {1, 7}, 2)
      .is(Trait::NeedsContiguous)
      .refuses({{2, 3}});
  table.add(FORMS(as_strided), kX, Ints{2, 3, 3}, Ints{0, 1, 2})
      .on({8})
      .views({2, 3, 3}, {0, 1, 2})
      .is(Trait::NeedsContiguous);
}

Array joined(const Arrays& parts, int64_t dim) {
  dim = from_front(dim, parts[0].dim());
  Ints sizes = parts[0].sizes;
  sizes[dim] = 0;
  for (const Array& part : parts) sizes[dim] += part.sizes[dim];
  return tabulate(sizes, [&](Ints at) {
    const Array* part = parts.data();
    while (at[dim] >= part->sizes[dim]) at[dim] -= (part++)->sizes[dim];
    return part->at(at);
  });
}

Array stacked(Arrays parts, int64_t dim) {
  for (Array& part : parts) part.sizes.insert(part.sizes.begin() + from_front(dim, part.dim() + 1), 1);
  return joined(parts, dim);
}

void add_copying_rows(Table& table) {
  const std::vector<Ints> sizes{
      {2, 3}, {}, {3, 0}, {131}, {37, 41}, {2, 19, 3, 7}, {2, 1, 3, 2, 2, 1, 2}, {131, 757}, {3, 35, 31, 33}};
  const auto first = [](const Arrays& in) { return in[0]; };
  table.add(FORMS(clone), kX).on_each(sizes).is(Trait::KeepsChannelsLast).expect(first);
  table.add(FORMS(contiguous), kX).on_each(sizes).expect(first);
  table.add(FORMS(contiguous), kX, MemoryFormat::ChannelsLast)
      .on({2, 3, 2, 2})
      .on({2, 19, 3, 7})
      .on({3, 35, 31, 33})
      .refuses({{2, 3}})
      .expect(first);
  table.add(FORMS(type_as), kX, kY.of(kDouble)).gives(kDouble).on({2, 3}, {1}).expect([](const Arrays& in) {
    return converted(in[0], kDouble);
  });
  const Forms round_trip("cpu", [](const Tensor& x) { return x.cpu().to(x.device()); });
  table.add(round_trip, kX).on_each({{2, 3}, {}, {3, 0}, {2, 3, 2, 3}}).expect(first);

  const auto second = [](const Arrays& in) {
    return tabulate(in[0].sizes, [&](const Ints& at) { return in[1].at(at); });
  };
  table.add(FORMS(copy), kX, kY)
      .on({2, 3}, {3})
      .on_each(sizes)
      .on({3, 19}, {3, 1})
      .on({19}, {})
      .refuses({{3}, {2, 3}})
      .expect(second);
  table.add(FORMS(copy), kX, kY.of(kShort).in(-300, 300)).on({2, 3}).on({3, 19}, {19}).expect(second);

  const Operands three{kX, kY, kZ};
  table.add(FORMS(cat), three)
      .is(Trait::Promotes)
      .on({2, 3}, {1, 3}, {3, 3})
      .on({70}, {0}, {5})
      .on({2, 0}, {3, 0})
      .refuses({{2, 3}, {2, 4}})
      .refuses({{}})
      .refuses({{2, 3}, {3}})
      .expect([](const Arrays& in) { return joined(in, 0); });
  table.add(FORMS(cat), three, -3)
      .is(Trait::KeepsChannelsLast)
      .on({2, 2, 1, 2}, {2, 3, 1, 2})
      .on({2, 3, 4, 5}, {2, 17, 4, 5})
      .on({3, 9, 31, 33}, {3, 35, 31, 33})
      .expect([](const Arrays& in) { return joined(in, -3); });
  for (const int dim : {0, -1}) {
    table.add(FORMS(stack), three, dim)
        .is(Trait::Promotes)
        .on_each({{2, 3}, {}, {0, 2}, {70}})
        .refuses({{2}, {3}})
        .expect([dim](const Arrays& in) { return stacked(in, dim); });
  }
}

}  // namespace

void add_view_rows(Table& table) {
  add_reshaping_rows(table);
  add_reordering_rows(table);
  add_cutting_rows(table);
  add_copying_rows(table);
}

}  // namespace wick::test
