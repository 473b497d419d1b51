#pragma once

#include "src/common/unrolled_recurrence.h"

// The pointwise part of a recurrent cell, for one step of one sample. See `ops::recurrence` for the layouts.

namespace wick::cpu::WICK_SIMD::recurrence {

template <class T>
struct Step {
  const T* from_input;
  const T* from_state;
  const T* earlier_hidden;
  T* hidden;
  /// It is updated in place.
  T* memory;
  /// Null if nothing is recorded.
  T* record;
};

template <class T>
void advance(ops::CellKind kind, const Step<T>& step, int64_t units);

template <class T>
struct StepBack {
  const T* of_output;
  const T* record;
  /// The gradients that come from the later steps. They are replaced by those that bypass this step's gates.
  T* of_hidden;
  T* of_memory;
  T* of_gates;
  T* of_state_gates;
};

template <class T>
void go_back(ops::CellKind kind, const StepBack<T>& step, int64_t units);

}  // namespace wick::cpu::WICK_SIMD::recurrence
