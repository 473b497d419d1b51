#pragma once

#include "tests/ops/harness/trial.h"

#include <set>

// What is checked for every row. Each check throws a `Mismatch` at the first fault.

namespace wick::test {

/// A device to run the rows on.
struct TestDevice {
  Device device;
  /// A simulated device gets only small samples, and fewer dtypes for most checks.
  bool is_slow = false;

  std::vector<ScalarType> dtypes() const;
};

using Check = void (*)(const Row& row, const TestDevice& where);

/// The row's samples of up to some thousands of elements, and the others, which are large enough to be threaded.
std::vector<Sample> small_samples(const Row& row, const TestDevice& where);
std::vector<Sample> large_samples(const Row& row);

/// The arrangements that differ for a trial's inputs.
std::vector<Arrangement> arrangements_for(const Trial& trial);

// For rows with a reference.

/// Every small sample in every dtype and arrangement, and every pair of dtypes if they promote.
void check_values(const Row& row, const TestDevice& where);
/// Every form, with each kind of destination.
void check_forms(const Row& row, const TestDevice& where);
/// NaN, infinities, signed zeros, subnormals, huge arguments and integer extremes.
void check_special_values(const Row& row, const TestDevice& where);
/// The large samples on three threads: values, gradients, and the same bits twice.
void check_large_samples(const Row& row, const TestDevice& where);

// For random rows.

/// The range, the distribution, and the independence of neighbours.
void check_distribution(const Row& row, const TestDevice& where);
/// One seed gives the same values in every form and on any number of threads; another call or seed gives others.
void check_reproducibility(const Row& row, const TestDevice& where);

// For all rows.

/// Unsupported dtypes, refused samples and undefined tensors throw.
void check_refusals(const Row& row, const TestDevice& where);
/// A traced call, whose arguments are boxed and unboxed, gives the same bits as a plain one.
void check_boxed_call(const Row& row, const TestDevice& where);
/// The first and second derivatives of each differentiable result agree with finite differences, in float64.
void check_derivatives(const Row& row, const TestDevice& where);
/// Gradients in the other dtypes and arrangements agree with the contiguous float64 ones.
void check_gradient_kernels(const Row& row, const TestDevice& where);

/// One case of `check_gradient_kernels`.
void verify_gradients(const Trial& trial, Arrangement arrangement);

/// The names of the operators that a row dispatches, forward and in two rounds of differentiation, as the trace
/// shows them: "add", "add_" or "add_out".
std::set<std::string> dispatched_by(const Row& row, const TestDevice& where);

}  // namespace wick::test
