#pragma once

#include "tests/ops/harness/array.h"

namespace wick::test {

/// Stands for a tensor among a row's arguments, and says which values it may hold. The reference finds it at
/// `position`; an in-place form writes to position 0.
struct Operand {
  template <class T>
  constexpr Operand with(T Operand::* field, T value) const {
    Operand changed = *this;
    changed.*field = value;
    return changed;
  }

  /// Floats are drawn from [from, to). Integers are small, and positive unless `from` is negative.
  constexpr Operand in(double from, double to) const { return with(&Operand::low, from).with(&Operand::high, to); }
  /// Has this dtype whichever one is being tested. Integers are then drawn from the range itself.
  constexpr Operand of(ScalarType type) const { return with(&Operand::dtype, type); }
  /// Keeps away from zero, as a divisor must.
  constexpr Operand nonzero() const { return with(&Operand::avoids_zero, true); }
  /// Takes no gradient.
  constexpr Operand constant() const { return with(&Operand::is_constant, true); }
  /// The operator writes to it. The reference returns its new value after the results.
  constexpr Operand written() const { return constant().with(&Operand::is_written, true); }
  /// Is optional, and undefined unless `given`.
  constexpr Operand only_if(bool given) const {
    return with(&Operand::is_optional, true).with(&Operand::is_absent, !given);
  }

  size_t position = 0;
  double low = -2;
  double high = 2;
  ScalarType dtype = ScalarType::Undefined;
  bool avoids_zero = false;
  bool is_constant = false;
  bool is_written = false;
  bool is_optional = false;
  bool is_absent = false;
  /// A C++ number, whose value is `low`.
  bool is_number = false;

  bool is_tensor() const { return !is_absent && !is_number; }
  /// Whether it takes the dtype that is being tested.
  bool follows_dtype() const { return is_tensor() && dtype == ScalarType::Undefined; }
};

inline constexpr Operand kX{0};
inline constexpr Operand kY{1};
inline constexpr Operand kZ{2};

/// A C++ number in an operand's place. The reference sees it as a 0-dim array.
struct Number {
  size_t position;
  Scalar value;
};

/// Stands for a list of tensors.
using Operands = std::vector<Operand>;

/// Stands for options with the dtype and the device that are being tested.
struct Options {};

}  // namespace wick::test
