#include "tests/ops/harness/trial.h"

#include "tests/ops/harness/inputs.h"

#include <wick/cuda.h>
#include <wick/ops/create.h>

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace wick::test {
namespace {

int kind_of(ScalarType dtype) { return static_cast<int>(dtype != kBool) + static_cast<int>(isFloatingType(dtype)); }

ScalarType promoted(ScalarType a, ScalarType b) {
  if (a == b) return a;
  if (kind_of(a) != kind_of(b)) return kind_of(a) > kind_of(b) ? a : b;
  if (elementSize(a) != elementSize(b)) return elementSize(a) > elementSize(b) ? a : b;
  return isFloatingType(a) ? kFloat : kShort;
}

Arrangement arrangement_of(const Operand& operand, Arrangement arrangement) {
  constexpr std::array kMix{Arrangement::Padded, Arrangement::Transposed, Arrangement::Contiguous};
  if (arrangement == Arrangement::Mixed) return kMix[operand.position % kMix.size()];
  return operand.is_written && repeats_elements(arrangement) ? Arrangement::Contiguous : arrangement;
}

bool is_same_value(Real a, Real b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

/// How far an element of `wanted` may be missed.
Real tolerance(const Row& row, Device device, const Array& wanted, int64_t position) {
  if (row.epsilons == 0 || !isFloatingType(wanted.dtype)) return 0;
  const Real size = std::abs(wanted.values[position]);
  if (row.has(Trait::FlushesSubnormals) && size < smallest(wanted.dtype) / epsilon_of(wanted.dtype)) return size;
  const Real magnitude = wanted.magnitudes.empty() ? size : std::max(size, wanted.magnitudes[position]);
  if (!isReducedFloatingType(wanted.dtype)) {
    return row.epsilons * ((epsilon_of(wanted.dtype) * magnitude) + smallest(wanted.dtype));
  }
  const bool rounds_twice =
      row.has(Trait::RoundsBetweenSteps) || (device.is_cuda() && row.has(Trait::RoundsBetweenStepsOnCuda));
  const Real rounding = rounds_twice ? 2 * magnitude : size / 2;
  return (row.epsilons * epsilon_of(kFloat) * magnitude) + (epsilon_of(wanted.dtype) * rounding) +
         smallest(wanted.dtype);
}

bool names_an_operator(const std::string& message) {
  const size_t end = message.find(": ");
  return end != std::string::npos && end > 0 && message.find(' ') > end;
}

}  // namespace

Trial::Trial(const Row& row, Device device, ScalarType dtype, Arrays inputs)
    : row_(&row), device_(device), dtype_(dtype), inputs_(std::move(inputs)) {}

Trial::Trial(const Row& row, Device device, ScalarType dtype, const Sample& sample)
    : Trial(row, device, dtype, ordinary_inputs(row, sample, dtype, dtype)) {}

ScalarType Trial::common_dtype() const {
  ScalarType common = dtype_;
  for (const Operand& operand : row_->operands) {
    if (operand.follows_dtype()) common = promoted(common, inputs_[operand.position].dtype);
  }
  for (const Operand& operand : row_->operands) {
    if (operand.is_number && kind_of(operand.dtype) > kind_of(common)) common = operand.dtype == kLong ? kLong : kFloat;
  }
  return common;
}

ScalarType Trial::result_dtype() const {
  return row_->result_dtype ? row_->result_dtype(common_dtype()) : common_dtype();
}

std::vector<ScalarType> Trial::result_dtypes() const {
  if (row_->has_one_result()) return {result_dtype()};
  std::vector<ScalarType> dtypes;
  std::ranges::transform(expected(), std::back_inserter(dtypes), &Array::dtype);
  const auto is_written = [](const Operand& operand) { return operand.is_tensor() && operand.is_written; };
  dtypes.resize(dtypes.size() - std::ranges::count_if(row_->operands, is_written));
  return dtypes;
}

bool Trial::is_supported() const {
  return row_->dtypes.has(common_dtype()) && std::ranges::all_of(row_->operands, [this](const Operand& operand) {
           return !operand.follows_dtype() || row_->dtypes.has(inputs_[operand.position].dtype);
         });
}

Trial Trial::as_arranged(Arrangement arrangement) const {
  Arrays remaining = inputs_;
  for (const Operand& operand : row_->operands) {
    Array& input = remaining[operand.position];
    if (operand.is_tensor()) input = fetch(Placed(input, arrangement_of(operand, arrangement), kCPU).tensor());
  }
  return {*row_, device_, dtype_, std::move(remaining)};
}

std::vector<Placed> Trial::place(Arrangement arrangement) const {
  std::vector<Placed> placed(inputs_.size());
  for (const Operand& operand : row_->operands) {
    if (!operand.is_tensor()) continue;
    placed[operand.position] = Placed(inputs_[operand.position], arrangement_of(operand, arrangement), device_);
  }
  return placed;
}

Binding Trial::bind(const std::vector<Placed>& inputs) const {
  Binding binding{{}, {}, TensorOptions(dtype_).device(device_)};
  for (const Placed& input : inputs) binding.inputs.push_back(input.tensor());
  return binding;
}

Arrays Trial::run(const CallForm& form, Arrangement arrangement) const {
  Binding binding = bind(place(arrangement));
  if (form.kind == CallForm::Kind::Out) binding.outs.assign(1, empty({0}, binding.options.dtype(result_dtype())));
  Arrays results;
  for (const Tensor& result : form.call(binding)) results.push_back(fetch(result));
  for (const Operand& operand : row_->operands) {
    if (operand.is_tensor() && operand.is_written) results.push_back(fetch(binding.inputs[operand.position]));
  }
  return results;
}

const Arrays& Trial::expected() const {
  if (expected_) return *expected_;
  Arrays operands = inputs_;
  if (row_->has(Trait::Elementwise)) {
    const ScalarType computed = isFloatingType(result_dtype()) ? result_dtype() : common_dtype();
    for (const Operand& operand : row_->operands) {
      Array& array = operands[operand.position];
      if (operand.follows_dtype() || operand.is_number) array = converted(std::move(array), computed);
    }
  }
  expected_ = row_->evaluate(operands, result_dtype());
  for (Array& array : *expected_) {
    if (array.dtype == ScalarType::Undefined) array.dtype = result_dtype();
  }
  return *expected_;
}

bool Trial::fits_in_place() const {
  if (row_->has(Trait::View)) return true;
  return expected()[0].sizes == inputs_[0].sizes && kind_of(result_dtype()) <= kind_of(inputs_[0].dtype);
}

std::vector<Placed> Trial::destinations(Destination destination) const {
  std::vector<Placed> outs;
  for (const Array& result : expected()) {
    Array out(destination == Destination::Empty ? Ints{0} : result.sizes, result.dtype);
    if (outs.empty() && destination == Destination::Float64) out.dtype = kDouble;
    if (outs.empty() && destination == Destination::Bool) out.dtype = kBool;
    // An element that the operator leaves unwritten, or adds to, must not pass.
    std::ranges::fill(out.values, isFloatingType(out.dtype) ? kNan : rounded(113, out.dtype));
    outs.emplace_back(out, destination == Destination::Strided ? Arrangement::Sliced : Arrangement::Contiguous,
                      device_);
  }
  return outs;
}

void Trial::verify(const CallForm& form, Arrangement arrangement, Destination destination) const {
  const auto doing = [&] { return str(form.label, ", ", name_of(arrangement), ", destination ", int(destination)); };
  explain(doing, [&] {
    const std::vector<Placed> placed = place(arrangement);
    const std::vector<Placed> outs =
        form.kind == CallForm::Kind::Out ? destinations(destination) : std::vector<Placed>();
    Binding binding = bind(placed);
    for (const Placed& out : outs) binding.outs.push_back(out.tensor());
    const Tensors targets = form.kind == CallForm::Kind::InPlace ? Tensors{binding.inputs[0]} : binding.outs;
    const ScalarType target_dtype = targets.empty() ? ScalarType::Undefined : targets[0].scalar_type();

    Tensors results = form.call(binding);
    for (const Tensor& result : results) {
      if (row_->has(Trait::View)) demand(result.is_alias_of(binding.inputs[0]), "the result is not a view");
    }
    if (row_->has(Trait::KeepsChannelsLast) && arrangement == Arrangement::ChannelsLast && inputs_[0].dim() == 4) {
      demand(
          results[0].is_contiguous(MemoryFormat::ChannelsLast) || inputs_[0].sizes[1] == 1 || inputs_[0].numel() == 0,
          "the result is not channels last");
    }
    for (const Operand& operand : row_->operands) {
      if (operand.is_tensor() && operand.is_written) results.push_back(binding.inputs[operand.position]);
    }
    verify_results(results, targets, target_dtype);
    verify_inputs(placed, form);
    for (const Placed& out : outs) {
      demand(destination == Destination::Empty || out.gaps_are_unchanged(), "it wrote outside the elements of out");
    }
  });
}

void Trial::verify_results(const Tensors& results, const Tensors& targets, ScalarType target_dtype) const {
  const Arrays& wanted = expected();
  demand(results.size() == wanted.size(), "there are ", results.size(), " results instead of ", wanted.size());
  for (size_t i = 0; i < results.size(); ++i) {
    demand(i >= targets.size() || results[i].is_same(targets[i]), "it returned another tensor than it was given");
    demand(results[i].device().type() == device_.type(), "the result is on ", results[i].device());
    verify_values(fetch(results[i]), wanted[i], i == 0 && !targets.empty() ? target_dtype : wanted[i].dtype);
  }
}

void Trial::verify_inputs(const std::vector<Placed>& placed, const CallForm& form) const {
  for (const Operand& operand : row_->operands) {
    if (!operand.is_tensor()) continue;
    const bool written = operand.is_written || (operand.position == 0 && form.kind == CallForm::Kind::InPlace);
    const Placed& input = placed[operand.position];
    demand(written ? input.gaps_are_unchanged() : input.is_unchanged(), "it changed the storage of x",
           operand.position);
  }
}

void Trial::verify_values(const Array& actual, const Array& wanted, ScalarType stored_dtype) const {
  demand(actual.dtype == stored_dtype && actual.sizes == wanted.sizes, "the result is ", actual.dtype,
         IntArrayRef(actual.sizes), " instead of ", stored_dtype, IntArrayRef(wanted.sizes));
  const bool signs_zeros = row_->has(Trait::Elementwise) && !row_->has(Trait::AnyZeroSign);
  for (int64_t i = 0; i < actual.numel(); ++i) {
    const Real got = actual.values[i];
    const Real exact = wanted.values[i];
    const Real nearest = rounded(rounded(exact, wanted.dtype), stored_dtype);
    if (is_same_value(got, nearest)) continue;
    const bool wrong_zero = signs_zeros && exact == 0 && got == 0;
    const bool is_near = std::isfinite(exact) && std::abs(got - exact) <= tolerance(*row_, device_, wanted, i);
    if (!wrong_zero && (got == nearest || is_near)) continue;

    std::ostringstream message;
    message << std::setprecision(std::numeric_limits<Real>::digits10 + 1) << "position " << i << " holds " << got
            << " instead of " << nearest;
    for (const Array& input : inputs_) {
      if (row_->has(Trait::Elementwise) && input.sizes == wanted.sizes) message << ", from " << input.values[i];
    }
    throw Mismatch(message.str());
  }
}

void Trial::verify_refusal(const CallForm& form, Destination destination) const {
  explain([&] { return form.label; },
          [&] {
            const std::vector<Placed> placed = place(Arrangement::Contiguous);
            Binding binding = bind(placed);
            const ScalarType first = destination == Destination::Bool ? kBool : result_dtype();
            binding.outs = {empty({0}, binding.options.dtype(first))};
            if (form.kind == CallForm::Kind::Out) {
              // The reference cannot be asked about a call that is refused, so the other dtypes come from a valid one.
              const Trial valid(*row_, device_, row_->dtypes.has(kDouble) ? kDouble : kLong, row_->samples.front());
              const std::vector<ScalarType> dtypes = valid.result_dtypes();
              for (size_t i = 1; i < dtypes.size(); ++i) {
                binding.outs.push_back(empty({0}, binding.options.dtype(dtypes[i] == kDouble ? dtype_ : dtypes[i])));
              }
            }
            try {
              form.call(binding);
              // A GPU finds a bad index only when it gets there.
              if (device_.is_cuda()) cuda::synchronize();
            } catch (const Error& error) {
              demand(names_an_operator(error.msg()), "the error names no operator: ", error.msg());
              for (const Placed& input : placed) {
                demand(!input.tensor().defined() || input.is_unchanged(), "it changed an input before it threw");
              }
              return;
            }
            throw Mismatch("it did not throw");
          });
}

void Trial::explain(FunctionRef<std::string()> doing, FunctionRef<void()> body) const {
  try {
    body();
  } catch (const std::exception& error) {
    std::string operands = inputs_.empty() ? str(' ', dtype_) : "";
    for (const Array& input : inputs_) {
      if (input.defined()) operands += str(' ', input.dtype, IntArrayRef(input.sizes));
    }
    throw Mismatch(
        str(row_->name, '(', row_->arguments, ") on ", device_, operands, "; ", doing(), ": ", error.what()));
  }
}

bool identical(const Arrays& a, const Arrays& b) {
  return std::ranges::equal(a, b, [](const Array& x, const Array& y) {
    return x.sizes == y.sizes && x.dtype == y.dtype && std::ranges::equal(x.values, y.values, is_same_value);
  });
}

}  // namespace wick::test
