#pragma once

// The enum values that options take. As in LibTorch each has a type of its own, so that one value, such as `kSum`, can
// serve several options, and a value that an option does not support fails to compile.

namespace wick {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define WICK_DETAIL_ENUM(name) \
  namespace enumtype {         \
  struct name {};              \
  }                            \
  inline constexpr enumtype::name name {}
// NOLINTEND(bugprone-macro-parentheses)

// How a loss combines its elements.
WICK_DETAIL_ENUM(kNone);
WICK_DETAIL_ENUM(kMean);
WICK_DETAIL_ENUM(kSum);
WICK_DETAIL_ENUM(kBatchMean);

// How a bag combines its rows, besides `kSum` and `kMean`.
WICK_DETAIL_ENUM(kMax);

// How to pad.
WICK_DETAIL_ENUM(kConstant);
WICK_DETAIL_ENUM(kValid);
WICK_DETAIL_ENUM(kSame);
WICK_DETAIL_ENUM(kZeros);
WICK_DETAIL_ENUM(kReflect);
WICK_DETAIL_ENUM(kReplicate);
WICK_DETAIL_ENUM(kCircular);
WICK_DETAIL_ENUM(kBorder);
WICK_DETAIL_ENUM(kReflection);

// Whether an initialisation preserves the variance in the forward pass or in the backward pass.
WICK_DETAIL_ENUM(kFanIn);
WICK_DETAIL_ENUM(kFanOut);

// Activations, and what else may follow the layer that is being initialised.
WICK_DETAIL_ENUM(kLinear);
WICK_DETAIL_ENUM(kConv1D);
WICK_DETAIL_ENUM(kConv2D);
WICK_DETAIL_ENUM(kConv3D);
WICK_DETAIL_ENUM(kConvTranspose1D);
WICK_DETAIL_ENUM(kConvTranspose2D);
WICK_DETAIL_ENUM(kConvTranspose3D);
WICK_DETAIL_ENUM(kSigmoid);
WICK_DETAIL_ENUM(kTanh);
WICK_DETAIL_ENUM(kReLU);
WICK_DETAIL_ENUM(kLeakyReLU);
WICK_DETAIL_ENUM(kGELU);

// How to interpolate, besides `kLinear`.
WICK_DETAIL_ENUM(kNearest);
WICK_DETAIL_ENUM(kNearestExact);
WICK_DETAIL_ENUM(kBilinear);
WICK_DETAIL_ENUM(kTrilinear);
WICK_DETAIL_ENUM(kBicubic);
WICK_DETAIL_ENUM(kArea);

#undef WICK_DETAIL_ENUM

}  // namespace wick
