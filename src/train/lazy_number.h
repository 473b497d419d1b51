#pragma once

#include <wick/tensor.h>

namespace wick::train {

/// A number that the host knows, or that is still on a device. Reading it from there makes the host wait, so arithmetic
/// on it is done on the device, and many are read at once.
class LazyNumber {
 public:
  LazyNumber(double value = 0) : value_(value) {}
  /// The present value of a tensor of one element. One on the CPU is read at once.
  explicit LazyNumber(const Tensor& tensor);

  /// Makes them all known, with at most one wait.
  static void read_all(ArrayRef<LazyNumber*> numbers);

  bool is_known() const { return !unread_.defined(); }
  bool may_be_positive() const { return !is_known() || value_ > 0; }
  /// It must be known.
  double value() const { return value_; }
  /// A 0-dim float64, which is on the CPU if the number is known.
  Tensor tensor() const;

  void operator+=(const LazyNumber& other);
  /// This part's share of a whole that includes it. A part that is not positive has none.
  LazyNumber share_of(const LazyNumber& whole) const;

 private:
  static LazyNumber of_result(Tensor result);

  double value_ = 0;
  Tensor unread_;
};

}  // namespace wick::train
