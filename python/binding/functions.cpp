#include "python/binding/functions.h"

#include "python/binding/errors.h"
#include "src/call/overloads.h"
#include "src/core/check.h"

#include <algorithm>

namespace wick::python {
namespace {

PyObject* unless_none(PyObject* argument) { return argument == Py_None ? nullptr : argument; }

/// PyTorch raises IndexError for an index that is out of range, except from these few functions.
IValue invoke(std::string_view function, const Arguments& arguments) {
  try {
    return arguments.invoke();
  } catch (const Error& error) {
    constexpr std::array kExceptions{"gather", "scatter", "index_add", "one_hot"};
    const bool is_exception = std::ranges::any_of(kExceptions, [&](auto* name) { return function.starts_with(name); });
    if (is_exception && error.msg().find(": index ") != std::string::npos) throw Error(error.msg());
    throw;
  }
}

/// Serves `out=` for a function that has no overload for it.
nb::object copy_to_out(std::string_view function, const nb::object& result, PyObject* out) {
  PyObject* const only = result.ptr();
  const auto results = is_tuple_or_list(only) ? items_of(only) : std::span(&only, 1);
  const nb::object listed = is_tuple_or_list(out) ? frozen(out) : nb::make_tuple(nb::handle(out));
  const auto outs = items_of(listed.ptr());
  if (results.size() != outs.size() || !std::ranges::all_of(outs, is_tensor) ||
      !std::ranges::all_of(results, is_tensor))
    fail_as(Error::Kind::Type, function, "out does not match the results; pass a tensor for each tensor among them");
  for (size_t i = 0; i < outs.size(); ++i) {
    const Tensor from = tensor_of(results[i]);
    const Tensor to = tensor_of(outs[i]);
    check(!from.requires_grad(), function, "a result in out has no gradient; leave out out, or use no_grad()");
    check(can_cast(from.scalar_type(), to.scalar_type()), function, "out is {}, but the result is {}; pass one of that",
          to.scalar_type(), from.scalar_type());
    Workload workload;
    workload.add(from);
    workload.add(to);
    workload.run([&] { (to.is_same_size(from) ? to : to.resize_(from.sizes())).copy_(from); });
  }
  return nb::borrow(out);
}

}  // namespace

const std::vector<Overload>& Function::overloads() {
  if (!overloads_.empty()) return overloads_;
  std::vector<Overload> all;
  for (const FunctionSchema* row : overloads_of(name_)) all.emplace_back(*row);
  // One integer may stand for a list, but not where another overload takes an integer, as in `hsplit(2)`.
  std::ranges::stable_sort(all, {}, [](const Overload& each) {
    return -std::ranges::count(each.schema->parameters, FunctionSchema::Type::Int, &FunctionSchema::Parameter::type);
  });
  const nb::handle result_type = named_result_type(name_);
  // Making those may have run a finalizer, and so another thread.
  if (overloads_.empty()) std::tie(overloads_, result_type_) = std::tuple(std::move(all), result_type);
  return overloads_;
}

nb::object Function::try_call(nb::handle self, const PythonCall& call) {
  PyObject* const out = call.keywords == nullptr ? nullptr : unless_none(call.find(out_keyword()));
  nb::object result = call_first_that_fits(self, call, out);
  if (!result.is_valid() && out != nullptr) {
    result = call_first_that_fits(self, call, nullptr);
    if (result.is_valid()) result = copy_to_out(name_, result, out);
  }
  if (!result.is_valid()) result = call_override(self, call);
  return result.is_valid() ? result : call_with_factors_first(self, call);
}

nb::object Function::call_first_that_fits(nb::handle self, const PythonCall& call, PyObject* out) {
  for (const Conversions conversions : {Conversions::Exact, Conversions::Loose}) {
    for (const Overload& overload : overloads()) {
      if ((overload.out_count > 0) != (out != nullptr)) continue;
      const Arguments arguments = in_name_of(name_, [&] { return Arguments(overload, call, out, conversions); });
      if (!arguments.fit()) continue;
      if (arguments.has_subclass()) {
        if (nb::object result = call_override(self, call); result.is_valid()) return result;
      }
      IValue result = invoke(name_, arguments);
      PyObject* const tracks = overload.is_factory ? call.find(requires_grad_keyword()) : nullptr;
      if (tracks != nullptr && nb::bool_(nb::handle(tracks))) result.toTensor().requires_grad_();
      return wrap_result(std::move(result));
    }
  }
  return {};
}

/// PyTorch still takes `add_(alpha, other)`, `addcmul_(value, a, b)` and `addmm_(beta, alpha, a, b)`, which many
/// hand-written optimizers and losses use.
nb::object Function::call_with_factors_first(nb::handle self, const PythonCall& call) {
  const bool has_one_operand = name_ == "add" || name_ == "add_" || name_ == "sub" || name_ == "sub_";
  const int operands = has_one_operand ? 1 : 2;
  if (!has_one_operand && !name_.starts_with("add") && !name_.starts_with("baddbmm")) return {};
  if (call.keywords != nullptr || std::ssize(call.positional) <= 1 + operands) return {};
  std::vector<PyObject*> reordered(call.positional.begin(), call.positional.end());
  std::rotate(reordered.begin() + 1, reordered.end() - operands, reordered.end());
  return call_first_that_fits(self, {reordered}, nullptr);
}

nb::object Function::wrap_result(IValue result) {
  if (result.isTensor()) return wrap(std::move(result).toTensor());
  nb::object wrapped = wrap(result);
  return result_type_.is_valid() && result.isTuple() ? result_type_(wrapped) : wrapped;
}

void Function::explain(const PythonCall& call) {
  PyObject* const out = unless_none(call.find(out_keyword()));
  std::string problems;
  for (const Overload& overload : overloads()) {
    if (overload.out_count > 0 && out == nullptr) continue;
    std::string problem;
    const Arguments arguments(overload, call, out, Conversions::Loose, &problem);
    problems += str("\n  ", overload.signature(is_method_), "\n    ", problem);
  }
  fail_as(Error::Kind::Type, name_, "the arguments fit no signature; pass some that fit one of these:{}", problems);
}

std::string Function::documentation() {
  std::string text;
  for (const Overload& overload : overloads()) text += overload.signature(is_method_) + '\n';
  return str(text, '\n', overloads().front().schema->doc);
}

}  // namespace wick::python
