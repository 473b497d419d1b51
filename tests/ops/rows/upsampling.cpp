// Resizing images. The functions for other ranks and filters run the same code, and the oracle has each of them.

#include "tests/ops/rows/rows.h"

#include <cmath>

namespace wick::test {

void add_upsampling_rows(Table& table) {
  const auto finish = [](Row& row) -> Row& {
    return row.is(Trait::KeepsChannelsLast).on({1, 2, 2, 3}).refuses({{2, 2, 3}});
  };
  finish(table.add(FORMS(upsample_nearest2d), kX, Ints{4, 2})).expect([](const Arrays& in) {
    return tabulate({1, 2, 4, 2}, [&](const Ints& at) { return in[0].at({0, at[1], at[2] / 2, at[3]}); });
  });
  // With aligned corners, every second pixel of the result lies halfway between two of the input.
  finish(table.add(FORMS(upsample_bilinear2d), kX.in(0, 2), Ints{3, 5}, true))
      .takes(kFloats | Dtypes{kByte})
      .within(4)
      .is(Trait::NeedsOrdinaryValues)
      .expect([](const Arrays& in) {
        return tabulate({1, 2, 3, 5}, [&](const Ints& at) {
          Real mean = 0;
          for_each_index({2, 2}, [&](const Ints& tap) {
            mean += in[0].at({0, at[1], (at[2] + tap[0]) / 2, (at[3] + tap[1]) / 2}) / 4;
          });
          return in[0].dtype == kByte ? std::nearbyint(mean) : mean;
        });
      });
}

}  // namespace wick::test
