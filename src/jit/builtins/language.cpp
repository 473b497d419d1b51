// The builtins that take any type of value, or none.

#include <wick/autocast.h>
#include <wick/autograd.h>
#include <wick/core/grad_mode.h>
#include <wick/core/warning.h>
#include <wick/ops.h>

#include "src/core/check.h"
#include "src/io/limits.h"
#include "src/jit/builtins/builtins.h"
#include "src/jit/object.h"
#include "src/jit/python.h"

#include <iostream>

namespace wick::jit {
namespace {

bool is_identical(Value a, Value b) {
  if (a.isNone() || b.isNone()) return a.isNone() && b.isNone();
  return identity_of(a) == nullptr || a.isObject() ? python_equal(a, b) : identity_of(a) == identity_of(b);
}

/// The numbers of nested lists that have these sizes, in order.
void flatten_numbers(Value data, IntArrayRef sizes, std::vector<Scalar>& numbers) {
  if (sizes.empty()) return numbers.push_back(data.toScalar());
  const GenericList rows = elements_of(data);
  require(std::ssize(rows) == sizes[0], "one row has {} elements and another {}; make them agree", sizes[0],
          rows.size());
  for (Value row : rows) flatten_numbers(row, sizes.slice(1), numbers);
}

Tensor tensor_from(Value data, optional<ScalarType> dtype, optional<Device> device) {
  Dims sizes;
  for (IValue first = data; first.isList() || first.isTuple();) {
    require(sizes.size() < io::kMaxDimensions, "the lists nest more than {} deep; flatten them", io::kMaxDimensions);
    const GenericList rows = elements_of(first);
    sizes.push_back(std::ssize(rows));
    first = rows.empty() ? IValue() : rows[0];
  }
  std::vector<Scalar> numbers;
  flatten_numbers(data, sizes, numbers);
  const auto all_as = [&](auto convert, ScalarType type) {
    std::vector<decltype(convert(Scalar()))> values(numbers.size());
    std::ranges::transform(numbers, values.begin(), convert);
    return tensor(values, TensorOptions().dtype(dtype.value_or(type)).device(device)).view(sizes);
  };
  if (numbers.empty() || std::ranges::any_of(numbers, &Scalar::isFloatingPoint))
    return all_as([](const Scalar& each) { return each.toDouble(); }, get_default_dtype_as_scalartype());
  return all_as([](const Scalar& each) { return each.toLong(); }, numbers[0].isBoolean() ? kBool : kLong);
}

IValue gradients_of(const std::vector<Tensor>& outputs, const std::vector<Tensor>& inputs,
                    const optional<GenericList>& given, optional<bool> retain, optional<bool> create,
                    optional<bool> allow_unused) {
  std::vector<Tensor> seeds;
  for (Value each : given.value_or(GenericList())) seeds.push_back(each.isNone() ? Tensor() : each.toTensor());
  Stack gradients;
  for (const Tensor& each :
       autograd::grad(outputs, inputs, seeds, retain, create.value_or(false), allow_unused.value_or(false)))
    gradients.push_back(each.defined() ? IValue(each) : IValue());
  return gradients;
}

void define_modes(Builtins& any) {
  any.add("is_grad_enabled", [] { return GradMode::is_enabled(); });
  any.add("set_grad_enabled", [](bool enabled) { GradMode::set_enabled(enabled); });
  any.add("is_autocast_enabled", [] { return autocast::is_autocast_enabled(kCUDA); });
  any.add("is_autocast_cpu_enabled", [] { return autocast::is_autocast_enabled(kCPU); });
  any.add("get_autocast_dtype",
          [](const std::string& device) { return autocast::get_autocast_dtype(Device(device).type()); });
  any.add("is_scripting", [] { return true; });
  any.add("has_torch_function _get_tracing_state", [] { return false; });
  // The spans of `record_function` are left out.
  any.add("profiler::_record_function_enter profiler::_record_function_enter_new", [](Value name) { return name; });
  any.add("profiler::_record_function_exit", [] {});
  any.add("manual_seed", [](int64_t seed) { manual_seed(seed); });
}

/// These replace the operators of older versions of TorchScript, whose defaults have since changed.
void define_old_factories(Builtins& any) {
  any.add_boxed("full_0_4", [](Arguments arguments) {
    Stack positional = arguments.positional.vec();
    const auto has_dtype = [](const auto& keyword) { return keyword.first == "dtype" && !keyword.second.isNone(); };
    if (positional.size() > 1 && std::ranges::none_of(arguments.keywords, has_dtype))
      positional[1] = positional[1].toDouble();
    return call("full", positional, arguments.keywords);
  });
  for (const std::string name : {"linspace", "logspace"}) {
    any.add_boxed(name + "_0_8", [name](Arguments arguments) {
      Stack positional = arguments.positional.vec();
      positional.resize(std::max<size_t>(positional.size(), 3));
      if (positional[2].isNone()) positional[2] = 100;
      return call(name, positional, arguments.keywords);
    });
  }
}

}  // namespace

void define_equality(Builtins values) {
  values.add("eq", [](Value a, Value b) { return python_equal(a, b); });
  values.add("ne", [](Value a, Value b) { return !python_equal(a, b); });
}

void define_language_builtins(Builtins any) {
  define_modes(any);
  define_old_factories(any);
  any.add("__is__", [](Value a, Value b) { return is_identical(a, b); });
  any.add("__isnot__", [](Value a, Value b) { return !is_identical(a, b); });
  any.add("_unwrap_optional prim::unchecked_unwrap_optional", [](Value value) {
    require(!value.isNone(), "the value is None; check the inputs");
    return value;
  });
  any.add("__new__", [](Value type) { return std::make_shared<ivalue::Object>(*type.toCustomClass<Class>()); });
  any.add("prim::ModuleContainerIndex __getitem__", [](Value container, Value key) {
    const ObjectPtr object = container.toObject();
    if (!key.isInt()) return object->get(key.toStringRef());
    const size_t count = container.toModule().children().size();
    return object->get(std::to_string(python_index(key.toInt(), count)));
  });
  any.add("dict", [](const optional<GenericList>& pairs) {
    const GenericDict dict;
    for (Value pair : pairs.value_or(GenericList())) dict.insert_or_assign(elements_of(pair)[0], elements_of(pair)[1]);
    return dict;
  });
  // A forked call has run where it was defined, and its result stands for its future.
  any.add("fork wait", [](Value result) { return result; });

  any.add("str", [](Value value) { return python_str(value); });
  any.add("print", [](ArrayRef<IValue> values) {
    std::string line;
    for (Value each : values) line += (&each == values.data() ? "" : " ") + python_str(each);
    std::cout << line + '\n';
  });
  any.add("warn", "message stacklevel", [](const std::string& message) { detail::warn_once(message, message); });
  any.add("prim::RaiseException", [](Value message, const optional<std::string>& type) {
    reject("it raises {}: {}", type ? type->substr(type->rfind('.') + 1) : "an exception", python_str(message));
  });

  any.add("prim::type", [](Device device) { return Device(device.type()).str(); });
  any.add("prim::index", [](Device device) { return device.has_index() ? IValue(device.index()) : IValue(); });
  any.add("tensor as_tensor", "data dtype device requires_grad",
          [](Value data, optional<ScalarType> dtype, optional<Device> device, optional<bool> requires_grad) {
            return tensor_from(data, dtype, device).detach().requires_grad_(requires_grad.value_or(false));
          });
  any.add_boxed("empty_permuted", [](Arguments arguments) {
    const std::vector<int64_t> order = arguments.positional.at(1).toIntVector();
    const Tensor dense = call("empty", {arguments.positional[0]}, arguments.keywords).toTensor().permute(order);
    Dims inverse(order.size(), 0);
    for (int64_t i = 0; i < dense.dim(); ++i) inverse[python_index(order[i], order.size())] = i;
    return dense.new_empty(dense.sizes()).permute(inverse);
  });
  any.add("grad",
          [](const std::vector<Tensor>& outputs, const std::vector<Tensor>& inputs, const optional<GenericList>& given,
             optional<bool> retain, optional<bool> create, optional<bool> allow_unused) {
            return gradients_of(outputs, inputs, given, retain, create, allow_unused);
          });
}

}  // namespace wick::jit
