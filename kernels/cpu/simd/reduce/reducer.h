#pragma once

#include <wick/tensor.h>

namespace wick::cpu::WICK_SIMD {

/// The arithmetic of a reduction, on consecutive terms of one dtype. `reduce` converts any tensor to that form.
class Reducer {
 public:
  /// The results so far for consecutive outputs, with room for whole vectors. `indices` is null unless they are wanted.
  struct Totals {
    void* values;
    int64_t* indices;
  };

  /// Rows of consecutive terms that lie `stride` apart. Each output has had `first` terms before these.
  struct Batch {
    const void* terms;
    int64_t rows;
    int64_t columns;
    int64_t stride;
    int64_t first;
  };

  constexpr Reducer(ScalarType term_type, ScalarType total_type) : term_type_(term_type), total_type_(total_type) {}

  ScalarType term_type() const { return term_type_; }
  ScalarType total_type() const { return total_type_; }

  /// Sets `count` totals to the result for no terms.
  virtual void start(Totals totals, int64_t count) const = 0;
  /// Reduces each row, or each column, into a total of its own.
  virtual void take_rows(Totals totals, const Batch& batch) const = 0;
  virtual void take_columns(Totals totals, const Batch& batch) const = 0;
  /// Takes in `count` totals of later terms.
  virtual void merge(Totals totals, Totals later, int64_t count) const = 0;

 protected:
  ~Reducer() = default;

 private:
  ScalarType term_type_;
  ScalarType total_type_;
};

/// Reduces `self` over `dims` into contiguous `values` and `indices`, either of which may be undefined.
/// Floating totals are divided by `divisor`.
void reduce(const Reducer& reducer, const Tensor& self, IntArrayRef dims, const Tensor& values,
            const Tensor& indices = {}, int64_t divisor = 1);

}  // namespace wick::cpu::WICK_SIMD
