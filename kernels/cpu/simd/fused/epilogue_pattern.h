#pragma once

#include "kernels/cpu/simd/gemm/register_epilogue.h"
#include "src/dispatch/fusion.h"

namespace wick::cpu::WICK_SIMD {

/// A product's program, recognised as one that its kernel can apply in registers.
class EpiloguePattern {
 public:
  /// Empty if the program does anything else.
  static optional<EpiloguePattern> match(const fusion::Task& task);

  /// With the residual's present address.
  RegisterEpilogue<float> bind() const;

 private:
  Tensor residual_;
  RegisterEpilogue<float> bounds_;
};

}  // namespace wick::cpu::WICK_SIMD
