#pragma once

#include <iosfwd>

#include "tests/support/assertions.h"

// The reference for the tests of convolutions: plain loops in double.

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
  /// Text that the dispatch trace must contain.
  std::string_view algorithm = "conv2d";

  Ints output() const;
};

std::ostream& operator<<(std::ostream& out, const Convolution& c);

/// A convolution with `sources` input and `targets` output channels in each group. Its other sizes depend only on
/// `seed`.
Convolution drawn(uint64_t seed, int64_t sources, int64_t targets);

/// A 3 x 3 convolution with a stride of 1, as Winograd's algorithm needs.
Convolution by_winograd(const Ints& input, int64_t targets, const Ints& padding = {1, 1, 1, 1}, int64_t groups = 1);

struct Operands {
  Tensor input;
  Tensor weight;
  Tensor bias;
  /// The gradient of the output.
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

/// For each element of the reference, the sum of the absolute values of the products that it adds up.
Reference sizes_of_terms(const Convolution& c, const Operands& operands);

/// Whether the error of each element is at most 1e-4 of its entry in `sizes`, plus the rounding to its dtype. NaN and
/// the infinities match only themselves.
testing::AssertionResult is_within_bound(const Tensor& actual, const Reals& expected, const Reals& sizes);

/// Checks `is_within_bound` for the output and both gradients, contiguous and channels last.
void expect_within_bound(const Convolution& c, const Operands& operands);

}  // namespace wick::test
