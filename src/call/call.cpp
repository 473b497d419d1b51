// Finds the row that a name and some arguments mean, and calls it.

#include <wick/dispatch/rules.h>

#include "src/call/binding.h"
#include "src/call/overloads.h"
#include "src/core/check.h"
#include "src/core/dtype_info.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace wick {
namespace {

using Overloads = std::vector<const FunctionSchema*>;

const std::map<std::string_view, Overloads>& overloads_by_name() {
  static const auto* const all = [] {
    auto* by_name = new std::map<std::string_view, Overloads>;
    for (const FunctionSchema& function : function_table()) (*by_name)[function.name].push_back(&function);
    return by_name;
  }();
  return *all;
}

/// Saved graphs write a dtype, a layout, a memory format or a bool as an integer, and may pass a number for a tensor.
/// Those conversions are tried only if no overload fits without them, or `sum(x, 0)` would read its 0 as a dtype.
enum class Conversions : bool { Usual, OfSavedGraphs };

/// Whether an operand may be a number, as both of `sub`'s may and that of `relu` may not.
bool may_be_a_number(const FunctionSchema& function, std::string_view parameter) {
  if (parameter == "self" && function.name.ends_with('_')) return false;
  if (parameter == "src") return function.name.starts_with("copy");
  return std::ranges::any_of(overloads_by_name().at(function.name), [parameter](const FunctionSchema* overload) {
    return std::ranges::any_of(overload->parameters, [parameter](const FunctionSchema::Parameter& each) {
      return each.type == FunctionSchema::Type::Scalar &&
             (each.name == parameter || (each.name == "other" && parameter == "self"));
    });
  });
}

optional<IValue> from_integer_code(int64_t code, FunctionSchema::Type type) {
  using enum FunctionSchema::Type;
  if (type == Bool) return code != 0;
  if (type == ScalarType && dtype_with_aten_code(code)) return *dtype_with_aten_code(code);
  if (type == Layout && code == 0) return kStrided;
  // Wick's memory formats have ATen's numbers.
  if (type == MemoryFormat && code >= 0 && code <= static_cast<int64_t>(wick::MemoryFormat::ChannelsLast3d))
    return static_cast<wick::MemoryFormat>(code);
  return nullopt;
}

bool is_list_of(const IValue& value, bool (*is_element)(const IValue&)) {
  return value.isList() && std::ranges::all_of(value.toList(), is_element);
}

/// The value as the parameter's type, if it is of that type or has a usual conversion to it.
optional<IValue> converted(const IValue& value, FunctionSchema::Type type) {
  using enum FunctionSchema::Type;
  if (value.isTuple()) return converted(value.toTupleRef().elements().vec(), type);
  const auto kept_if = [&value](bool fits) { return fits ? optional(value) : nullopt; };
  constexpr auto is_real = [](const IValue& each) { return each.isDouble() || each.isInt(); };
  switch (type) {
    case Tensor:
      return kept_if(value.isTensor());
    case TensorList:
      return kept_if(value.isTensorList());
    case OptionalTensorList:
      return kept_if(is_list_of(value, [](const IValue& each) { return each.isTensor() || each.isNone(); }));
    case Scalar:
      return kept_if(value.isScalar());
    case Int:
      return kept_if(value.isInt());
    case IntList:
      if (value.isInt()) return std::vector{value.toInt()};
      return value.isIntList() ? optional<IValue>(value.toIntVector()) : nullopt;
    case Float:
      return kept_if(is_real(value));
    case FloatList:
      return kept_if(is_list_of(value, is_real));
    case Bool:
      return kept_if(value.isBool());
    case String:
      return kept_if(value.isString());
    case ScalarType:
      return kept_if(value.isScalarType());
    case Layout:
      return kept_if(value.isLayout());
    case Device:
      return value.isString() ? optional<IValue>(wick::Device(value.toStringRef())) : kept_if(value.isDevice());
    case MemoryFormat:
      return kept_if(value.isMemoryFormat());
    case Generator:
      return kept_if(value.isGenerator());
    case ScalarList:
      return kept_if(is_list_of(value, [](const IValue& each) { return each.isScalar(); }));
    case BoolList:
      return kept_if(is_list_of(value, [](const IValue& each) { return each.isBool(); }) && value.toList().size() == 3);
  }
  return nullopt;
}

/// A call's arguments, matched to the parameters of one overload.
class Match {
 public:
  /// If the arguments do not fit, `problem` is set to the reason, unless it is null.
  Match(const FunctionSchema& function, ArrayRef<IValue> arguments, const KeywordArguments& keywords,
        Conversions conversions, std::string* problem = nullptr)
      : function_(function), conversions_(conversions), problem_(problem) {
    const auto& parameters = function.parameters;
    // A tensor too many must not become the `out` of another overload, and be overwritten.
    const size_t positions = std::ranges::count(parameters, false, &FunctionSchema::Parameter::is_out);
    if (arguments.size() > positions) {
      refuse("it takes at most ", positions, " arguments by position, not ", arguments.size());
      return;
    }
    std::vector<const IValue*> given(parameters.size());
    for (size_t i = 0; i < arguments.size(); ++i) given[i] = &arguments[i];
    for (const auto& [name, value] : keywords) {
      const size_t position =
          std::ranges::find(parameters, name, &FunctionSchema::Parameter::name) - parameters.begin();
      if (position == parameters.size()) {
        refuse("it has no parameter called ", name);
      } else if (given[position] != nullptr) {
        refuse(name, " is given twice");
      }
      if (!fits_) return;
      given[position] = &value;
    }
    values_.reserve(parameters.size());
    for (size_t i = 0; i < parameters.size() && fits_; ++i) bind(parameters[i], given[i]);
  }

  bool fits() const { return fits_; }

  IValue invoke() {
    const auto outs = std::ranges::count(function_.parameters, true, &FunctionSchema::Parameter::is_out);
    std::ranges::rotate(values_, values_.end() - outs);
    return function_.declaration->binding->invoke(function_.declaration->function, values_.data());
  }

 private:
  template <class... Parts>
  void refuse(const Parts&... parts) {
    fits_ = false;
    if (problem_ != nullptr) *problem_ = str(parts...);
  }

  void bind(const FunctionSchema::Parameter& parameter, const IValue* given) {
    optional<IValue> value = given != nullptr ? convert(*given, parameter) : parameter.default_value;
    if (value) {
      values_.push_back(std::move(*value));
    } else if (given == nullptr) {
      refuse(parameter.name, " is missing");
    } else {
      refuse(parameter.name, " must be ", detail::type_name_of(parameter), ", not ", given->tagKind());
      if (problem_ != nullptr && given->isScalar()) *problem_ += str(' ', *given);
    }
  }

  optional<IValue> convert(const IValue& value, const FunctionSchema::Parameter& parameter) const {
    if (value.isNone() && parameter.is_optional) return value;
    using enum FunctionSchema::Type;
    if (conversions_ == Conversions::Usual) return converted(value, parameter.type);
    // Saved graphs write every list as one. Without this, `zeros(2, 3)` would be a vector with the dtype numbered 3.
    if (parameter.type == IntList && value.isInt()) return nullopt;
    if (optional<IValue> usual = converted(value, parameter.type)) return usual;
    if (parameter.type == Tensor && value.isScalar() && may_be_a_number(function_, parameter.name))
      return wrap_number(value.toScalar());
    if (parameter.type == Int && value.isBool()) return value.toInt();
    return value.isInt() ? from_integer_code(value.toInt(), parameter.type) : nullopt;
  }

  const FunctionSchema& function_;
  Conversions conversions_;
  std::string* problem_;
  bool fits_ = true;
  std::vector<IValue> values_;
};

/// The Levenshtein distance.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j)
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

const Overloads& overloads_of_nearest_name(std::string_view name) {
  constexpr size_t kLongestName = 64;
  return std::ranges::min_element(
             overloads_by_name(), {},
             [name](const auto& entry) { return edit_distance(name.substr(0, kLongestName), entry.first); })
      ->second;
}

std::string listing(const Overloads& overloads) {
  std::string text;
  for (const FunctionSchema* function : overloads) text += str("\n  ", *function);
  return text;
}

}  // namespace

ArrayRef<const FunctionSchema*> overloads_of(std::string_view function) {
  const auto found = overloads_by_name().find(function);
  if (found == overloads_by_name().end()) return {};
  return found->second;
}

IValue call_first_that_fits(std::string_view name, ArrayRef<const FunctionSchema*> candidates,
                            ArrayRef<IValue> arguments, const KeywordArguments& keywords) {
  for (const Conversions conversions : {Conversions::Usual, Conversions::OfSavedGraphs}) {
    for (const FunctionSchema* function : candidates) {
      Match match(*function, arguments, keywords, conversions);
      if (match.fits()) return match.invoke();
    }
  }
  const auto problem_of = [&](const FunctionSchema* function) {
    std::string problem;
    const Match match(*function, arguments, keywords, Conversions::Usual, &problem);
    return problem;
  };
  if (candidates.size() == 1) {
    fail(name, "{}; pass arguments that fit one of these:{}", problem_of(candidates[0]),
         listing(overloads_by_name().at(candidates[0]->name)));
  }
  std::string problems;
  for (const FunctionSchema* function : candidates) problems += str("\n  ", *function, "\n    ", problem_of(function));
  fail(name, "the arguments fit no overload; pass some that fit one of these:{}", problems);
}

IValue call(const FunctionSchema& function, const std::vector<IValue>& arguments, const KeywordArguments& keywords) {
  check(function.declaration != nullptr, "call",
        "the schema is not a row of the table; take one from function_table()");
  return call_first_that_fits(function.name, &function, arguments, keywords);
}

IValue call(std::string_view name, const std::vector<IValue>& arguments, const KeywordArguments& keywords) {
  constexpr std::string_view kPrefix = "aten::";
  const std::string_view unqualified = name.substr(name.starts_with(kPrefix) ? kPrefix.size() : 0);
  const size_t dot = unqualified.find('.');
  const std::string_view function = unqualified.substr(0, dot);
  const auto found = overloads_by_name().find(function);
  if (found == overloads_by_name().end()) {
    fail("call", R"(Wick has no function "{}"; function_table() lists all that it has, and the nearest are:{})", name,
         listing(overloads_of_nearest_name(function)));
  }
  const Overloads& overloads = found->second;
  if (dot == std::string_view::npos) return call_first_that_fits(name, overloads, arguments, keywords);

  const std::string_view overload = unqualified.substr(dot + 1);
  const auto named = std::ranges::find(overloads, overload == "default" ? "" : overload, &FunctionSchema::overload);
  if (named == overloads.end()) fail(name, "there is no such overload; use one of these:{}", listing(overloads));
  return call_first_that_fits(name, *named, arguments, keywords);
}

}  // namespace wick
