#include "python/binding/arguments.h"

#include <wick/dispatch/rules.h>

#include "src/call/binding.h"

#include <algorithm>

namespace wick::python {
namespace {

/// Keywords are interned, unless a program has built them.
bool is_same_name(PyObject* keyword, PyObject* interned) {
  return keyword == interned || (PyUnicode_CHECK_INTERNED(keyword) == 0 && PyUnicode_Compare(keyword, interned) == 0);
}

}  // namespace

PyObject* PythonCall::find(PyObject* name) const {
  for (size_t i = 0; i < keyword_count(); ++i) {
    if (is_same_name(keyword(i), name)) return keyword_value(i);
  }
  return nullptr;
}

Arguments::Arguments(const Overload& overload, const PythonCall& call, PyObject* out, Conversions conversions,
                     std::string* problem)
    : overload_(overload), is_loose_(conversions == Conversions::Loose), problem_(problem), fit_(bind(call, out)) {}

IValue Arguments::invoke() const {
  const detail::Declaration& declaration = *overload_.schema->declaration;
  return workload_.run([&] { return declaration.binding->invoke(declaration.function, values_.items); });
}

bool Arguments::bind(const PythonCall& call, PyObject* out) {
  const auto& parameters = overload_.parameters;
  const size_t variadic = overload_.variadic.value_or(call.positional.size());
  const bool is_spread = call.positional.size() > variadic + 1 && !is_tuple_or_list(call.positional[variadic]);
  const size_t count = is_spread ? variadic + 1 : call.positional.size();
  Given given;
  std::fill_n(given.begin(), parameters.size(), nullptr);
  size_t placed = 0;
  for (size_t i = 0; i < parameters.size() && placed < count; ++i) {
    if (!parameters[i].is_keyword_only) given[i] = call.positional[placed++];
  }
  if (placed < count) return refuse("it takes at most ", placed, " arguments by position, not ", count);
  if (call.keywords != nullptr && !(place_keywords(call, given) && push_outs(out))) return false;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!is_spread || i != variadic) {
      if (!push_argument(parameters[i], given[i])) return false;
    } else if (!push_integers(call.positional.subspan(i))) {
      return refuse("each of ", parameters[i].schema->name, " must be an int");
    }
  }
  return true;
}

bool Arguments::place_keywords(const PythonCall& call, Given& given) const {
  for (size_t i = 0; i < call.keyword_count(); ++i) {
    const auto is_meant = [keyword = call.keyword(i)](PyObject* name) { return is_same_name(keyword, name); };
    const auto found = std::ranges::find_if(
        overload_.parameters, [&](const auto& each) { return std::ranges::any_of(each.names, is_meant); });
    if (found != overload_.parameters.end()) {
      if (std::exchange(given[found - overload_.parameters.begin()], call.keyword_value(i)) != nullptr)
        return refuse(found->schema->name, " is given twice");
    } else if (!is_meant(out_keyword()) && !(overload_.is_factory && is_meant(requires_grad_keyword()))) {
      return problem_ != nullptr && refuse("it has no parameter called ", nb::str(call.keyword(i)).c_str());
    }
  }
  return true;
}

bool Arguments::push_outs(PyObject* out) {
  if (overload_.out_count == 0) return true;
  const std::span<PyObject* const> outs = is_tuple_or_list(out) ? items_of(out) : std::span(&out, 1);
  if (outs.size() != overload_.out_count || !std::ranges::all_of(outs, is_tensor))
    return refuse("out must be ", overload_.out_count, " tensors");
  for (PyObject* const each : outs) push(use_tensor(each));
  return true;
}

bool Arguments::push_argument(const Overload::Parameter& parameter, PyObject* given) {
  const FunctionSchema::Parameter& schema = *parameter.schema;
  if (given == nullptr) {
    if (schema.default_value) return push(*schema.default_value);
    return is_loose_ && schema.is_optional ? push(nullopt) : refuse(schema.name, " is missing");
  }
  if (given == Py_None) {
    // `randint` gives integers for `dtype=None`.
    if (schema.is_optional && schema.type != FunctionSchema::Type::ScalarType) return push(nullopt);
    if (schema.default_value && (schema.is_optional || is_loose_)) return push(*schema.default_value);
    if (schema.is_optional) return push(nullopt);
  }
  return push_converted(parameter, given) ||
         (problem_ != nullptr && refuse(nb::str(parameter.names[0]).c_str(), " must be ", detail::type_name_of(schema),
                                        ", not ", class_name(given)));
}

bool Arguments::push_converted(const Overload::Parameter& parameter, PyObject* given) {
  const auto push_read = [this, given](auto value) { return read(given, value) && push(value); };
  wick::Scalar number;
  using enum FunctionSchema::Type;
  switch (const FunctionSchema::Type type = parameter.schema->type) {
    case Tensor:
      if (is_tensor(given)) return push(use_tensor(given));
      return is_loose_ && parameter.takes_number && read(given, number) && push(wrap_number(number));
    case Scalar:
      return read_number(given, number, is_loose_) && push(number);
    case Float:
      return read_number(given, number, is_loose_) && !number.isComplex() && push(number.toDouble());
    case Bool:
      return read(given, number) && number.isBoolean() && push(number);
    case Int: {
      int64_t integer = 0;
      return read_integer(given, integer, is_loose_) && push(integer);
    }
    case IntList:
      if (is_tuple_or_list(given)) return push_integers(items_of(frozen(given).ptr()));
      // Otherwise `randint(1, 3)`, which lacks its size, would give three zeros.
      if (overload_.is_factory && !overload_.variadic) return false;
      return (is_loose_ || !is_tensor(given)) && push_integers({&given, 1});
    case String:
      return PyUnicode_Check(given) && push(nb::cast<std::string>(nb::handle(given)));
    case ScalarType:
      return push_read(kFloat);
    case Layout:
      return push_read(kStrided);
    case MemoryFormat:
      return push_read(wick::MemoryFormat::Contiguous);
    case Device: {
      optional<wick::Device> device;
      if (!read(given, device)) return false;
      workload_.add(*device);
      return push(*device);
    }
    case Generator: {
      wick::Generator* generator = nullptr;
      return given != Py_None && nb::try_cast(nb::handle(given), generator) && push(*generator);
    }
    default:
      return is_tuple_or_list(given) && push_list(type, items_of(frozen(given).ptr()));
  }
}

bool Arguments::push_integers(std::span<PyObject* const> items) {
  Dims integers(items.size(), 0);
  for (size_t i = 0; i < items.size(); ++i) {
    if (!read_integer(items[i], integers[i], /*from_tensor=*/true)) return false;
  }
  return push(integers);
}

bool Arguments::push_list(FunctionSchema::Type type, std::span<PyObject* const> items) {
  using enum FunctionSchema::Type;
  if (type == TensorList) {
    if (!std::ranges::all_of(items, is_tensor)) return false;
    std::vector<wick::Tensor> tensors;
    tensors.reserve(items.size());
    for (PyObject* const item : items) tensors.push_back(use_tensor(item));
    return push(std::move(tensors));
  }
  std::vector<IValue> elements;
  for (PyObject* const item : items) {
    if (type == OptionalTensorList) {
      if (item != Py_None && !is_tensor(item)) return false;
      elements.push_back(item == Py_None ? IValue() : IValue(use_tensor(item)));
    } else if (wick::Scalar number; read_number(item, number, is_loose_)) {
      elements.emplace_back(number);
    } else {
      return false;
    }
  }
  return push(std::move(elements));
}

const Tensor& Arguments::use_tensor(PyObject* object) {
  has_subclass_ |= !is_plain_tensor(object);
  const Tensor& tensor = tensor_of(object);
  workload_.add(tensor);
  return tensor;
}

bool Arguments::read_number(PyObject* object, Scalar& number, bool from_tensor) {
  if (!read(object, number)) {
    if (!from_tensor || !is_tensor(object)) return false;
    // The number would have no gradient.
    const Tensor& tensor = tensor_of(object);
    if (tensor.dim() > 0 || tensor.requires_grad()) return false;
    number = item_of(tensor);
  }
  // It may be the end of a range, or a factor for a size.
  workload_.add(number.isComplex() ? 1 : number.toDouble());
  return true;
}

bool Arguments::read_integer(PyObject* object, int64_t& integer, bool from_tensor) {
  if (!read(object, integer)) {
    if (!from_tensor || !is_tensor(object)) return false;
    const Tensor& tensor = tensor_of(object);
    if (tensor.numel() != 1 || !isIntegralType(tensor.scalar_type(), /*include_bool=*/false)) return false;
    integer = item_of(tensor).toLong();
  }
  workload_.add(static_cast<double>(integer));
  return true;
}

}  // namespace wick::python
