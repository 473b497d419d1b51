// The kernels that only move or make elements: transposed copies and random numbers.

#include <wick/ops.h>

#include "kernels/common/random.h"
#include "tests/support/assertions.h"

namespace wick::test {
namespace {

TEST(Transposition, MovesEveryElementAtEveryEdge) {
  for (const ScalarType dtype : {kFloat, kDouble}) {
    for (const int64_t rows : {2, 3, 4, 7, 15, 16, 17, 33, 150}) {
      for (const int64_t columns : {2, 5, 6, 8, 15, 16, 19, 48, 131}) {
        const Tensor matrix = noise({columns, rows + 1}, 1, dtype).slice(1, 1).t();
        const Reals expected = values_of(matrix);
        EXPECT_TRUE(holds(matrix.contiguous(), expected)) << matrix.sizes();
        EXPECT_TRUE(holds(zeros({rows, columns}, dtype).add_(matrix), expected)) << matrix.sizes();
      }
    }
  }
}

// The known answer for a zero counter and key, from Random123, the library of Philox's authors.
TEST(Philox, GivesThePublishedWords) {
  const auto [a, b, c, d] = philox(0, 0);
  EXPECT_EQ((std::array{a, b, c, d}), (std::array{0x6627e8d5U, 0xe169c58dU, 0xbc57ac4cU, 0x9b00dbd8U}));
}

template <class T>
void expect_vectors_to_draw_as_scalars_do(uint64_t first_counter) {
  using Words = RandomWords<WordFor<T>>;
  constexpr int64_t kCount = 301;
  const Generator generator(0xfedcba9876543210);
  generator.reserve(first_counter);
  const Words bits(generator.clone(), kCount);
  Reals expected;
  for (int64_t i = 0; i < kCount; ++i) {
    std::array<WordFor<T>, Words::kPerCounter> words;
    bits.draw(i / Words::kPerCounter, words.data());
    expected.push_back(unit_interval<T>(words[i % Words::kPerCounter]));
  }
  EXPECT_TRUE(holds(rand({kCount}, generator, kScalarTypeOf<T>), expected));
}

TEST(Philox, VectorsDrawAsScalarsDoAcrossACarry) {
  for (const uint64_t first_counter : {uint64_t{0}, uint64_t{UINT32_MAX} - 10}) {
    expect_vectors_to_draw_as_scalars_do<float>(first_counter);
    expect_vectors_to_draw_as_scalars_do<double>(first_counter);
  }
}

}  // namespace
}  // namespace wick::test
