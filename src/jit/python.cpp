#include "src/jit/python.h"

#include "src/io/limits.h"
#include "src/jit/nesting.h"
#include "src/jit/object.h"

#include <algorithm>

namespace wick::jit {
namespace {

/// A list may contain itself.
thread_local constinit uint64_t value_depth = 0;

bool is_sequence(const IValue& value) { return value.isList() || value.isTuple(); }

bool equal_dicts(const GenericDict& a, const GenericDict& b) {
  return a.size() == b.size() && std::ranges::all_of(a, [&b](const GenericDict::Entry& entry) {
           return b.contains(entry.key()) && python_equal(entry.value(), b.at(entry.key()));
         });
}

bool equal_objects(const ObjectPtr& a, const ObjectPtr& b) {
  const bool are_of_one_enum = &a->type() == &b->type() && a->type().kind == Class::Kind::Enum;
  return a == b || (are_of_one_enum && python_equal(a->get("value"), b->get("value")));
}

template <class Items, class Show>
std::string joined(const Items& items, const Show& show) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + show(item);
  return text;
}

}  // namespace

GenericList elements_of(const IValue& sequence) {
  return sequence.isTuple() ? GenericList(sequence.toTupleRef().elements().vec()) : sequence.toList();
}

bool python_equal(const IValue& a, const IValue& b) {
  if (a.isInt() && b.isInt()) return a.toInt() == b.toInt();
  if (a.isScalar() && b.isScalar()) return a.toComplexDouble() == b.toComplexDouble();
  const Nesting nesting(value_depth, io::kMaxNesting, "values");
  if (is_sequence(a) && is_sequence(b)) return std::ranges::equal(elements_of(a), elements_of(b), python_equal);
  if (a.variant().index() != b.variant().index()) return false;
  if (a.isString()) return a.toStringRef() == b.toStringRef();
  if (a.isDevice()) return a.toDevice() == b.toDevice();
  if (a.isScalarType()) return a.toScalarType() == b.toScalarType();
  if (a.isTensor()) return identity_of(a) == identity_of(b) || a.toTensor().eq(b.toTensor()).is_nonzero();
  if (a.isGenericDict()) return equal_dicts(a.toGenericDict(), b.toGenericDict());
  return a.isObject() ? equal_objects(a.toObject(), b.toObject()) : a.isNone();
}

bool python_less(const IValue& a, const IValue& b) {
  if (a.isInt() && b.isInt()) return a.toInt() < b.toInt();
  if (a.isString()) return a.toStringRef() < b.toStringRef();
  if (a.isTensor()) return a.toTensor().lt(b.toTensor()).is_nonzero();
  if (!is_sequence(a)) return a.toDouble() < b.toDouble();
  const Nesting nesting(value_depth, io::kMaxNesting, "values");
  return std::ranges::lexicographical_compare(elements_of(a), elements_of(b), python_less);
}

std::string python_repr(const IValue& value) {
  if (value.isBool()) return value.toBool() ? "True" : "False";
  if (value.isString()) return '\'' + value.toStringRef() + '\'';
  if (value.isObject()) return '<' + value.toObject()->type().name + '>';
  if (value.isDouble()) {
    // TorchScript writes 2.0 as "2.".
    const std::string digits = fmt::format("{}", value.toDouble());
    return digits.find_first_of(".en") == std::string::npos ? digits + '.' : digits;
  }
  const Nesting nesting(value_depth, io::kMaxNesting, "values");
  if (value.isList()) return '[' + joined(value.toList(), python_repr) + ']';
  if (value.isTuple())
    return '(' + joined(elements_of(value), python_repr) + (value.toTupleRef().size() == 1 ? ",)" : ")");
  if (!value.isGenericDict()) return str(value);
  const auto show = [](const GenericDict::Entry& entry) {
    return python_repr(entry.key()) + ": " + python_repr(entry.value());
  };
  return '{' + joined(value.toGenericDict(), show) + '}';
}

std::string python_str(const IValue& value) {
  if (value.isTensor()) return str(value.toTensor());
  return value.isString() ? value.toStringRef() : python_repr(value);
}

size_t python_index(int64_t index, size_t size) {
  const auto count = static_cast<int64_t>(size);
  require(index >= -count && index < count, "the index {} is out of range for {} elements; check the inputs", index,
          size);
  return index < 0 ? index + count : index;
}

std::vector<size_t> python_slice(size_t size, optional<int64_t> start, optional<int64_t> end, optional<int64_t> step) {
  const auto count = static_cast<int64_t>(size);
  const int64_t stride = step.value_or(1);
  const int64_t lowest = stride < 0 ? -1 : 0;
  const auto clamped = [&](int64_t index) {
    return std::clamp(index < 0 ? index + count : index, lowest, lowest + count);
  };
  // Old files write the largest integer for an end that is left out.
  const int64_t first = start ? clamped(*start) : stride < 0 ? count - 1 : 0;
  const int64_t last = end && *end != INT64_MAX ? clamped(*end) : stride < 0 ? -1 : count;
  std::vector<size_t> positions(python_range_length(first, last, stride));
  for (int64_t i = 0; i < std::ssize(positions); ++i) positions[i] = first + (i * stride);
  return positions;
}

int64_t python_range_length(int64_t start, int64_t end, int64_t step) {
  require(step != 0, "the step is 0; use another");
  if (step > 0 ? start >= end : start <= end) return 0;
  const auto distance = static_cast<uint64_t>(std::max(start, end)) - static_cast<uint64_t>(std::min(start, end));
  const uint64_t stride = step > 0 ? static_cast<uint64_t>(step) : 0 - static_cast<uint64_t>(step);
  return static_cast<int64_t>(((distance - 1) / stride) + 1);
}

}  // namespace wick::jit
