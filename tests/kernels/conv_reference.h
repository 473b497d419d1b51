#pragma once

#include <iosfwd>

#include "tests/support/assertions.h"

// What the tests of convolutions compare with: loops in double.

namespace wick::test {

inline constexpr MemoryFormat kPlanar = MemoryFormat::Contiguous;
inline constexpr MemoryFormat kChannelsLast = MemoryFormat::ChannelsLast;
inline constexpr std::string_view kWinograd = "Winograd F(4x4, 3x3)";

struct Convolution {
  Ints input;
  Ints weight;
  Ints stride{1, 1};
  /// Top, left, bottom, right.
  Ints padding{0, 0, 0, 0};
  Ints dilation{1, 1};
  int64_t groups = 1;
  /// What the trace must mention.
  std::string_view algorithm = "conv2d";

  Ints output() const;
};

std::ostream& operator<<(std::ostream& out, const Convolution& c);

/// A convolution of that many channels in each group, whose other sizes depend on `seed` alone.
Convolution drawn(uint64_t seed, int64_t sources, int64_t targets);

/// A 3 x 3 window with no stride.
Convolution by_winograd(const Ints& input, int64_t targets, const Ints& padding = {1, 1, 1, 1}, int64_t groups = 1);

struct Operands {
  Tensor input;
  Tensor weight;
  Tensor bias;
  /// That of the output.
  Tensor grad;
};

Operands noisy_operands(const Convolution& c, ScalarType dtype = kFloat);

struct Reference {
  Reference(const Convolution& c, Operands given);

  Operands operands;
  Reals output;
  Reals input_grad;
  Reals weight_grad;
};

/// The same for the sizes of the terms.
Reference sizes_of_terms(const Convolution& c, const Operands& operands);

/// Whether each element is within 1e-4 of its `sizes`, before it is rounded to its dtype. NaN and the infinities match
/// only themselves.
testing::AssertionResult is_within_bound(const Tensor& actual, const Reals& expected, const Reals& sizes);

/// Checks that of the output and both gradients, in both formats.
void expect_within_bound(const Convolution& c, const Operands& operands);

}  // namespace wick::test
