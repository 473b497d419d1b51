#include "tests/ops/harness/checks.h"

#include "tests/ops/harness/inputs.h"
#include "tests/support/scopes.h"

#include <algorithm>
#include <cmath>

namespace wick::test {
namespace {

constexpr int64_t kMostSmallElements = 10'000;
constexpr int64_t kMostSlowElements = 400;

int64_t largest_count(const Sample& sample) {
  int64_t count = 0;
  for (const Ints& sizes : sample) count = std::max(count, product(sizes));
  return count;
}

std::vector<Sample> samples_between(const Row& row, int64_t fewest, int64_t most) {
  std::vector<Sample> chosen;
  for (const Sample& sample : row.samples) {
    if (largest_count(sample) >= fewest && largest_count(sample) <= most) chosen.push_back(sample);
  }
  return chosen;
}

/// Calls `body` with a trial of each sample in each of the device's dtypes that the row takes.
void for_each_trial(const Row& row, const TestDevice& where, FunctionRef<void(const Trial&)> body) {
  int count = 0;
  for (const Sample& sample : small_samples(row, where)) {
    for (const ScalarType dtype : where.dtypes()) {
      const Trial trial(row, where.device, dtype, sample);
      if (!trial.is_supported()) continue;
      body(trial);
      ++count;
    }
  }
  demand(count > 0 || where.is_slow, row.name, ": the row has no small sample in a dtype that it takes");
}

ScalarType preferred_dtype(const Row& row) {
  for (const ScalarType dtype : {kFloat, kInt}) {
    if (row.dtypes.has(dtype)) return dtype;
  }
  return *std::ranges::find_if(kEveryDtype, [&row](ScalarType dtype) { return row.dtypes.has(dtype); });
}

void verify_form(const Trial& trial, const CallForm& form, Arrangement arrangement) {
  if (form.kind == CallForm::Kind::InPlace && !trial.fits_in_place()) {
    trial.verify_refusal(form);
  } else {
    trial.verify(form, arrangement);
  }
}

void verify_out_form(const Trial& trial, const CallForm& form) {
  for (const Destination destination : {Destination::Fitting, Destination::Empty, Destination::Strided}) {
    trial.verify(form, Arrangement::Contiguous, destination);
  }
  if (!trial.row().has(Trait::Promotes)) return;
  // A result may be cast to a wider dtype, but never to a lower kind.
  trial.verify(form, Arrangement::Contiguous, Destination::Float64);
  if (trial.result_dtype() != kBool) trial.verify_refusal(form, Destination::Bool);
}

void check_dtype_pairs(const Row& row, const TestDevice& where) {
  if (!row.has(Trait::Promotes) || std::ranges::count_if(row.operands, &Operand::follows_dtype) < 2) return;
  for (const ScalarType first : kEveryDtype) {
    for (const ScalarType second : where.dtypes()) {
      const Trial trial(row, where.device, first, ordinary_inputs(row, row.samples.front(), first, second));
      if (trial.is_supported()) verify_form(trial, row.forms.front(), Arrangement::Contiguous);
    }
  }
}

/// Puts each special value first, in the middle and last in operand 0.
void check_planted_values(const Trial& trial) {
  if (trial.inputs().empty() || trial.inputs()[0].numel() == 0 || !trial.row().operands[0].follows_dtype()) return;
  const Array& first = trial.inputs()[0];
  int64_t turn = first.numel();
  for (const Real value : values_to_plant(first.dtype)) {
    if (std::isinf(value) && trial.row().has(Trait::NeedsFiniteValues)) continue;
    Arrays inputs = trial.inputs();
    inputs[0].values[(turn++ % 3) * (first.numel() - 1) / 2] = value;
    verify_form(Trial(trial.row(), trial.device(), first.dtype, inputs), trial.row().forms.front(),
                Arrangement::Contiguous);
  }
}

void check_undefined_operands(const Trial& trial) {
  for (const Operand& operand : trial.row().operands) {
    if (!operand.is_tensor() || operand.is_optional) continue;
    Binding binding = trial.bind(trial.place(Arrangement::Contiguous));
    binding.inputs[operand.position].reset();
    try {
      trial.row().forms.front().call(binding);
    } catch (const Error&) {
      continue;
    }
    demand(false, trial.row().name, ": it accepted an undefined x", operand.position);
  }
}

}  // namespace

std::vector<ScalarType> TestDevice::dtypes() const {
  if (is_slow) return {kBool, kInt, kHalf, kFloat};
  return {kEveryDtype.begin(), kEveryDtype.end()};
}

std::vector<Sample> small_samples(const Row& row, const TestDevice& where) {
  return samples_between(row, 0, where.is_slow ? kMostSlowElements : kMostSmallElements);
}

std::vector<Sample> large_samples(const Row& row) {
  return samples_between(row, kMostSmallElements + 1, std::numeric_limits<int64_t>::max());
}

std::vector<Arrangement> arrangements_for(const Trial& trial) {
  using enum Arrangement;
  int64_t rank = 0;
  for (const Array& input : trial.inputs()) rank = std::max(rank, input.dim());
  if (trial.inputs().empty() || trial.row().has(Trait::NeedsContiguous)) return {Contiguous};
  std::vector<Arrangement> chosen{Contiguous, Sliced};
  if (rank >= 1) chosen.insert(chosen.end(), {ExpandedLast});
  if (rank >= 2) chosen.insert(chosen.end(), {Transposed, ExpandedFirst, Mixed});
  if (rank >= 3) chosen.insert(chosen.end(), {ChannelsLast});
  return chosen;
}

void check_values(const Row& row, const TestDevice& where) {
  const CallForm& form = row.forms.front();
  for_each_trial(row, where, [&](const Trial& trial) {
    // Strides matter to a kernel through the width of its elements and the type that it computes in.
    const bool all_arrangements =
        Dtypes{kByte, kLong, kHalf, kFloat, kDouble}.has(trial.common_dtype()) || !row.dtypes.has(kFloat);
    for (const Arrangement arrangement : arrangements_for(trial)) {
      if (!repeats_elements(arrangement)) {
        verify_form(trial, form, arrangement);
      } else if (form.kind != CallForm::Kind::InPlace) {
        trial.as_arranged(arrangement).verify(form, arrangement);
      }
      if (!all_arrangements) break;
    }
  });
  check_dtype_pairs(row, where);
  // A slow device leaves dtypes out of the loop above, but each must still have its kernel.
  for (const ScalarType dtype : kEveryDtype) {
    const Trial trial(row, where.device, dtype, row.samples.front());
    if (where.is_slow && trial.is_supported()) verify_form(trial, form, Arrangement::Contiguous);
  }
}

void check_forms(const Row& row, const TestDevice& where) {
  for_each_trial(row, where, [&](const Trial& trial) {
    if (!Dtypes{kBool, kInt, kBFloat16, kFloat}.has(trial.common_dtype()) && row.dtypes.has(kFloat)) return;
    for (const CallForm& form : row.forms) {
      if (form.kind == CallForm::Kind::Out) {
        verify_out_form(trial, form);
        continue;
      }
      verify_form(trial, form, Arrangement::Contiguous);
      if (form.kind == CallForm::Kind::InPlace && !row.has(Trait::NeedsContiguous))
        verify_form(trial, form, Arrangement::Sliced);
    }
  });
}

void check_special_values(const Row& row, const TestDevice& where) {
  if (row.has(Trait::NeedsOrdinaryValues)) return;
  if (!row.has(Trait::Elementwise)) {
    for_each_trial(row, where, [](const Trial& trial) { check_planted_values(trial); });
    return;
  }
  for (const ScalarType dtype : where.dtypes()) {
    const Trial trial(row, where.device, dtype, special_inputs(row, dtype));
    if (!trial.is_supported()) continue;
    trial.verify(row.forms.front());
    if (!isFloatingType(dtype) || where.is_slow) continue;
    Trial(row, where.device, dtype, wide_ranging_inputs(row, dtype)).verify(row.forms.front());
  }
}

void check_large_samples(const Row& row, const TestDevice& where) {
  if (where.is_slow) return;
  const ThreadCount threads(3);
  const CallForm& form = row.forms.front();
  for (const Sample& sample : large_samples(row)) {
    const Trial trial(row, where.device, preferred_dtype(row), sample);
    trial.verify(form);
    const Arrangement last = arrangements_for(trial).back();
    if (!repeats_elements(last)) trial.verify(form, last);
    if (row.has(Trait::Elementwise)) continue;
    demand(identical(trial.run(form), trial.run(form)), row.name, ": two equal calls gave different bits");
    verify_gradients(trial, Arrangement::Contiguous);
  }
}

void check_refusals(const Row& row, const TestDevice& where) {
  for (const CallForm& form : row.forms) {
    for (const ScalarType dtype : kEveryDtype) {
      const Trial trial(row, where.device, dtype, row.samples.front());
      if (!row.dtypes.has(trial.common_dtype())) trial.verify_refusal(form);
    }
    for (const Sample& sample : row.refused)
      Trial(row, where.device, preferred_dtype(row), sample).verify_refusal(form);
  }
  check_undefined_operands(Trial(row, where.device, preferred_dtype(row), row.samples.front()));
}

void check_boxed_call(const Row& row, const TestDevice& where) {
  const Trial trial(row, where.device, preferred_dtype(row), row.samples.front());
  const auto run = [&] {
    manual_seed(1);
    return trial.run(row.forms.front());
  };
  Arrays boxed;
  trace_of([&] { boxed = run(); });
  demand(identical(boxed, run()), row.name, ": the boxed call gave other bits");
}

}  // namespace wick::test
