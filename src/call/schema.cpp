// Builds the function table from the declarations: types come from the compiler, and names and defaults from the text.

#include <wick/ops/loss.h>

#include "src/call/binding.h"
#include "src/core/check.h"
#include "src/core/dtype_info.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace wick {
namespace {

using detail::Declaration;
using Parameter = FunctionSchema::Parameter;
using Type = FunctionSchema::Type;

/// Splits a list at the commas that lie outside all brackets. It stops at a closing bracket that it did not open.
std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  size_t start = 0;
  for (int64_t i = 0, depth = 0; depth >= 0; ++i) {
    depth += std::string_view("({<").find(text[i]) != std::string_view::npos ? 1 : 0;
    depth -= std::string_view(")}>").find(text[i]) != std::string_view::npos ? 1 : 0;
    if (depth >= 0 && (depth > 0 || text[i] != ',')) continue;
    if (std::cmp_less(start, i)) items.push_back(text.substr(start, i - start));
    start = i + std::size(", ") - 1;
  }
  return items;
}

template <class Number>
optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? optional(number) : nullopt;
}

/// The value of a default as a declaration spells it.
IValue parse_default(std::string_view text, Type type) {
  if (text == "nullopt") return {};
  if (type == Type::IntList) {
    std::vector<int64_t> list;
    for (const std::string_view item : text.starts_with('{') ? split_list(text.substr(1)) : std::vector{text})
      list.push_back(parse_default(item, Type::Int).toInt());
    return list;
  }
  if (text == "{}") return {};
  if (text == "true" || text == "false") return text == "true";
  if (text.starts_with('"')) return text.substr(1, text.size() - 2);
  if (const optional<int64_t> integer = parse_number<int64_t>(text)) return *integer;
  if (const optional<double> real = parse_number<double>(text)) return *real;
  if (text == "Reduction::Mean") return Reduction::Mean;
  if (text == "MemoryFormat::Contiguous") return MemoryFormat::Contiguous;
  for (const DtypeInfo& info : kDtypeInfos) {
    if (text.starts_with('k') && text.substr(1) == info.enumerator) return info.dtype;
  }
  fail("function_table", "the default `{}` is not understood; write it as a literal", text);
}

/// Reads "Type name", "Type name = default" or "Type name WICK_DEFAULT(default)".
Parameter parse_parameter(std::string_view text, detail::ParameterType type) {
  Parameter parameter{.name = {}, .type = type.type, .is_optional = type.is_optional, .is_out = type.is_out};
  for (const std::string_view separator : {" = ", " WICK_DEFAULT("}) {
    const size_t position = text.find(separator);
    if (position == std::string_view::npos) continue;
    std::string_view value = text.substr(position + separator.size());
    if (separator.ends_with('(')) value.remove_suffix(1);
    parameter.default_value = parse_default(value, type.type);
    text = text.substr(0, position);
  }
  parameter.name = text.substr(text.rfind(' ') + 1);
  return parameter;
}

std::vector<Parameter> parameters_of(const Declaration& declaration) {
  std::vector<std::string_view> texts = split_list(std::string_view(declaration.text).substr(1));
  if (declaration.kind == Declaration::Kind::Method) texts.insert(texts.begin(), "const Tensor& self");
  std::vector<Parameter> parameters;
  for (size_t i = 0; i < texts.size(); ++i) {
    const detail::ParameterType type = declaration.binding->parameters.at(i);
    const Parameter parameter = parse_parameter(texts[i], type);
    if (!type.is_options) {
      parameters.push_back(parameter);
      continue;
    }
    const auto add_option = [&parameters](std::string_view name, Type option, IValue value = {}) {
      parameters.push_back({.name = name, .type = option, .is_optional = true, .default_value = std::move(value)});
    };
    add_option("dtype", Type::ScalarType, parameter.default_value.value_or(IValue()));
    add_option("layout", Type::Layout);
    add_option("device", Type::Device);
    add_option("pin_memory", Type::Bool);
  }
  std::ranges::rotate(parameters, std::ranges::find(parameters, false, &Parameter::is_out));
  return parameters;
}

/// The declaration as a user sees it, without WICK_DEFAULT.
std::string signature_of(const Declaration& declaration) {
  std::string text = std::string(declaration.name) + declaration.text;
  for (size_t start = 0; (start = text.find(" WICK_DEFAULT(")) != std::string::npos;)
    text.erase(start, text.find(')', start) + 1 - start);
  return text;
}

std::string_view without_suffix(std::string_view text, std::string_view suffix) {
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

FunctionSchema schema_of(const Declaration& declaration, const Declaration& family) {
  const std::string_view overload = declaration.overload;
  const bool is_function = declaration.kind == Declaration::Kind::Function;
  return {.name = without_suffix(declaration.name, "_out"),
          .overload = overload.substr(overload.empty() ? 0 : 1),
          .parameters = parameters_of(declaration),
          .result = declaration.binding->result,
          .signature = signature_of(declaration),
          .is_function = is_function,
          .is_method = !is_function || declaration.has_method,
          .doc = {},
          .family = family.name,
          .family_note = family.text,
          .declaration = &declaration};
}

std::vector<FunctionSchema> make_table() {
  std::vector<FunctionSchema> table;
  const Declaration* family = nullptr;
  const Declaration* doc = nullptr;
  // For each function, under the name of its functional form, the row that came after its latest doc line.
  std::map<std::string_view, size_t> documented;
  const auto functional_name = [](const FunctionSchema& row) { return without_suffix(row.name, "_"); };
  for (const Declaration& declaration : detail::declarations()) {
    if (declaration.kind == Declaration::Kind::Family) {
      family = &declaration;
    } else if (declaration.kind == Declaration::Kind::Doc) {
      doc = &declaration;
    } else {
      FunctionSchema& row = table.emplace_back(schema_of(declaration, *family));
      if (doc != nullptr) {
        row.doc = std::exchange(doc, nullptr)->text;
        documented[functional_name(row)] = table.size() - 1;
      } else if (documented.contains(functional_name(row))) {
        row.doc = table[documented[functional_name(row)]].doc;
      }
    }
  }
  // The method `add_` is declared before the function `add` that describes it. It joins that function's family.
  for (FunctionSchema& row : table) {
    if (!row.doc.empty() || !documented.contains(functional_name(row))) continue;
    const FunctionSchema& function = table[documented[functional_name(row)]];
    row.doc = function.doc;
    row.family = function.family;
    row.family_note = function.family_note;
  }
  return table;
}

void print_default(std::ostream& out, const IValue& value) {
  if (value.isNone()) {
    out << "None";
  } else if (value.isBool()) {
    out << (value.toBool() ? "True" : "False");
  } else if (value.isScalar()) {
    out << fmt::format("{:g}", value.toDouble());
  } else if (value.isString()) {
    out << '"' << value.toStringRef() << '"';
  } else if (value.isScalarType()) {
    out << describe(value.toScalarType());
  } else if (value.isMemoryFormat()) {
    out << value.toMemoryFormat();
  } else {
    out << value.to<IntArrayRef>();
  }
}

}  // namespace

ArrayRef<FunctionSchema> function_table() {
  static const auto* const table = new std::vector(make_table());
  return *table;
}

std::ostream& operator<<(std::ostream& out, const FunctionSchema& function) {
  out << "aten::" << function.name << (function.overload.empty() ? "" : ".") << function.overload << '(';
  for (const Parameter& parameter : function.parameters) {
    out << (&parameter == function.parameters.data() ? "" : ", ") << detail::type_name_of(parameter)
        << (parameter.is_out ? "! " : " ") << parameter.name;
    if (parameter.default_value) print_default(out << '=', *parameter.default_value);
  }
  return out << ") -> " << function.result;
}

}  // namespace wick
