#pragma once

#include "tests/support/tensors.h"

#include <wick/core/function_ref.h>

// The references' own tensor. It shares no code with the library's.

namespace wick::test {

/// Holds every element of every dtype exactly, int64 included.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

/// Holds the exact sum or product of two int64s.
using Wide = __int128;

/// Row-major elements.
struct Array {
  /// An absent optional operand.
  Array() = default;
  /// All zeros. A result whose `dtype` is left undefined has the one that its row names.
  explicit Array(Ints sizes, ScalarType dtype = ScalarType::Undefined);

  bool defined() const;
  int64_t dim() const { return std::ssize(sizes); }
  int64_t numel() const { return std::ssize(values); }

  /// The position of an index, which is broadcast: it may be longer than `sizes`, or run past a size of 1.
  int64_t position(IntArrayRef index) const;
  Real at(IntArrayRef index) const { return values[position(index)]; }

  /// Adds a term to an element, and its size to the element's magnitude.
  void accumulate(int64_t position, Real term);

  Ints sizes;
  ScalarType dtype = ScalarType::Undefined;
  std::vector<Real> values;
  /// If not empty, for each element the sum of its terms' sizes, to which its rounding error is proportional.
  std::vector<Real> magnitudes;
};

using Arrays = std::vector<Array>;

int64_t product(IntArrayRef sizes);
Ints broadcast(const Ints& a, const Ints& b);

/// `dim` counted from the front.
int64_t from_front(int64_t dim, int64_t rank);

/// Visits every index in row-major order.
void for_each_index(const Ints& sizes, FunctionRef<void(const Ints&)> visit);

/// An array whose elements are a function of their index.
Array tabulate(const Ints& sizes, FunctionRef<Real(const Ints&)> element);

/// The same elements, whose rounding errors are in proportion to their sizes plus `floor`.
Array with_error_of(Real floor, Array array);

/// The same elements with other sizes.
Array with_sizes(Array array, Ints sizes);

/// What `dtype` makes of a value: floats round, and integers truncate and wrap.
Real rounded(Real value, ScalarType dtype);
Array converted(Array array, ScalarType dtype);

/// The largest finite value of a dtype, and the positive one nearest to zero.
Real largest(ScalarType dtype);
Real smallest(ScalarType dtype);

}  // namespace wick::test
