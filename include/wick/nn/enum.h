#pragma once

// The words that options choose among. Each has a type of its own, so that one word, such as `kSum`, can serve several
// options and a word that an option lacks does not compile.

namespace wick {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define WICK_WORD(word) \
  namespace enumtype {  \
  struct word {};       \
  }                     \
  inline constexpr enumtype::word word {}
// NOLINTEND(bugprone-macro-parentheses)

// How a loss combines its elements.
WICK_WORD(kNone);
WICK_WORD(kMean);
WICK_WORD(kSum);
WICK_WORD(kBatchMean);

// How to pad.
WICK_WORD(kConstant);
WICK_WORD(kValid);
WICK_WORD(kSame);
WICK_WORD(kZeros);
WICK_WORD(kReflect);
WICK_WORD(kReplicate);
WICK_WORD(kCircular);

// Which direction an initialisation keeps the variance in.
WICK_WORD(kFanIn);
WICK_WORD(kFanOut);

// Activations, and what else may follow the layer that is being initialised.
WICK_WORD(kLinear);
WICK_WORD(kConv1D);
WICK_WORD(kConv2D);
WICK_WORD(kConv3D);
WICK_WORD(kConvTranspose1D);
WICK_WORD(kConvTranspose2D);
WICK_WORD(kConvTranspose3D);
WICK_WORD(kSigmoid);
WICK_WORD(kTanh);
WICK_WORD(kReLU);
WICK_WORD(kLeakyReLU);
WICK_WORD(kGELU);

// How to interpolate, besides `kLinear`.
WICK_WORD(kNearest);
WICK_WORD(kNearestExact);
WICK_WORD(kBilinear);
WICK_WORD(kTrilinear);

#undef WICK_WORD

}  // namespace wick
