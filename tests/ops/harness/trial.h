#pragma once

#include "tests/ops/harness/placement.h"
#include "tests/ops/harness/row.h"

#include <stdexcept>

namespace wick::test {

/// What the harness throws when an operator does not behave as its row says.
class Mismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What an `_out` form is given to write to.
enum class Destination : uint8_t { Fitting, Empty, Strided, Float64, Bool };

/// One row with one set of input values, on one device.
class Trial {
 public:
  /// `dtype` is what a factory is asked for.
  Trial(const Row& row, Device device, ScalarType dtype, Arrays inputs);
  /// With ordinary values.
  Trial(const Row& row, Device device, ScalarType dtype, const Sample& sample);

  const Row& row() const { return *row_; }
  Device device() const { return device_; }
  const Arrays& inputs() const { return inputs_; }
  /// The dtype to which the operands are promoted.
  ScalarType common_dtype() const;
  /// The dtype of the first result, and those of all of them.
  ScalarType result_dtype() const;
  std::vector<ScalarType> result_dtypes() const;
  /// Whether the row takes the dtype of each operand, and the common one.
  bool is_supported() const;

  /// The trial with the values that the inputs have in that arrangement. An expanded one repeats some elements and
  /// loses the others.
  Trial as_arranged(Arrangement arrangement) const;
  std::vector<Placed> place(Arrangement arrangement) const;
  Binding bind(const std::vector<Placed>& inputs) const;

  /// Calls a form and returns its results, followed by the operands that it writes to.
  Arrays run(const CallForm& form, Arrangement arrangement = Arrangement::Contiguous) const;

  /// Calls a form, and compares with the reference all that it returned, wrote and should have left alone.
  void verify(const CallForm& form, Arrangement arrangement = Arrangement::Contiguous,
              Destination destination = Destination::Fitting) const;
  /// Calls a form, which must throw an error that names an operator, and change no input.
  void verify_refusal(const CallForm& form, Destination destination = Destination::Fitting) const;
  /// Whether an in-place form can hold the result in operand 0.
  bool fits_in_place() const;

  /// Runs `body`, and turns what it throws into a `Mismatch` that describes this trial and then `doing`.
  void explain(FunctionRef<std::string()> doing, FunctionRef<void()> body) const;

 private:
  const Arrays& expected() const;
  std::vector<Placed> destinations(Destination destination) const;
  void verify_results(const Tensors& results, const Tensors& targets, ScalarType target_dtype) const;
  void verify_inputs(const std::vector<Placed>& placed, const CallForm& form) const;
  void verify_values(const Array& actual, const Array& wanted, ScalarType stored_dtype) const;

  const Row* row_;
  Device device_;
  ScalarType dtype_;
  Arrays inputs_;
  mutable optional<Arrays> expected_;
};

/// Throws a `Mismatch` unless `condition` holds.
template <class... Parts>
void demand(bool condition, const Parts&... parts) {
  if (!condition) throw Mismatch(str(parts...));
}

/// Whether both hold the same values, NaN and the signs of zeros included.
bool identical(const Arrays& a, const Arrays& b);

}  // namespace wick::test
