// docs/reference.md is made from the function table and the registry. With WICK_WRITE_REFERENCE=1, this test rewrites
// it.

#include <wick/call.h>
#include <wick/extension.h>

#include "tests/support/source_path.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace wick::test {
namespace {

using Rows = std::vector<const FunctionSchema*>;

constexpr const char* kFunctionsIntroduction = R"(# Operator reference

Each function is listed with its C++ signatures. Beside each is the name by which [`wick::call`](calling-by-name.md)
finds it, and "method" if `Tensor` has it as a method too, without its first argument. A name that ends in `_` writes over `self`, and
one that ends in `_out` resizes and fills its first arguments.

These take C++ objects that cannot be boxed, and are described in their headers: `tensor` and `from_blob` in
[`create.h`](../include/wick/ops/create.h), the C++ operators in [`operators.h`](../include/wick/ops/operators.h), indexing with `Slice` in
[`indexing.h`](../include/wick/indexing.h), and a tensor's other properties, pointers, gradients and hooks in [`tensor.h`](../include/wick/tensor.h).
)";

constexpr const char* kPrimitivesIntroduction = R"(
## Primitives

Every function is one of these or is composed of them. They are what `WICK_TRACE` prints, and what
[a new device](operators.md#a-device) needs kernels for, unless they are views.
The headers in [`include/wick/ops`](../include/wick/ops) declare them. `?` marks a tensor that may be undefined, and `!` one
that is written to.

| primitive | kind | has a derivative for |
| --- | --- | --- |
)";

std::string text_of(const std::filesystem::path& path) { return str(std::ifstream(path).rdbuf()); }

std::string joined(const std::vector<std::string>& parts, const char* separator = ", ") {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : separator) + part;
  return text;
}

/// The distinct values of one field among some rows, in order.
template <class Field>
std::vector<std::string_view> distinct(const Rows& rows, Field field) {
  std::vector<std::string_view> values;
  for (const FunctionSchema* row : rows) {
    if (std::ranges::count(values, std::invoke(field, *row)) == 0) values.push_back(std::invoke(field, *row));
  }
  return values;
}

template <class Field>
Rows rows_with(Rows rows, Field field, std::string_view value) {
  std::erase_if(rows, [&](const FunctionSchema* row) { return std::invoke(field, *row) != value; });
  return rows;
}

std::string_view functional_name(const FunctionSchema& row) {
  return row.name.substr(0, row.name.size() - (row.name.ends_with('_') ? 1 : 0));
}

std::string function_entry(const Rows& rows) {
  std::string text = str("\n**`", rows[0]->name, "`**: ", rows[0]->doc, "\n\n```text\n");
  for (const FunctionSchema* row : rows) {
    text +=
        str(row->is_function ? "" : "Tensor::", row->signature, "  // ", row->name, row->overload.empty() ? "" : ".",
            row->overload, row->is_function && row->is_method ? ", method\n" : "\n");
  }
  return text + "```\n";
}

std::string function_sections() {
  Rows all;
  for (const FunctionSchema& row : function_table()) all.push_back(&row);
  std::ranges::stable_partition(all, &FunctionSchema::is_function);
  std::vector<std::string_view> families = distinct(all, &FunctionSchema::family);
  std::ranges::sort(families);

  std::string text;
  for (const std::string_view family : families) {
    const Rows rows = rows_with(all, &FunctionSchema::family, family);
    text += str("\n## ", family, '\n');
    if (!rows[0]->family_note.empty()) text += str('\n', rows[0]->family_note, '\n');
    for (const std::string_view name : distinct(rows, functional_name))
      text += function_entry(rows_with(rows, functional_name, name));
  }
  return text;
}

std::string primitive_row(const Operator& op) {
  const detail::NameList& names = op.schema().arguments();
  std::vector<std::string> arguments(names.size());
  for (size_t i = 0; i < names.size(); ++i)
    arguments[i] = str(names[i], names.is_optional(i) ? "?" : "", names.is_mutated(i) ? "!" : "");
  std::vector<std::string> differentiated;
  for (const detail::Formula& formula : op.formulas()) {
    for (size_t i = 0; i < formula.input_count; ++i) differentiated.emplace_back(names[formula.inputs[i]]);
  }
  const char* kind = "";
  for (const auto& [tag, name] : {std::pair(Tags::Pointwise, "pointwise"),
                                  {Tags::View, "view"},
                                  {Tags::Random, "random"},
                                  {Tags::Updating, "update"}}) {
    if (op.has(tag)) kind = name;
  }
  return str("| `", op.name(), '(', joined(arguments), ")` | ", kind, " | ", joined(differentiated), " |\n");
}

TEST(Reference, EveryFunctionHasADocLine) {
  for (const FunctionSchema& row : function_table()) EXPECT_FALSE(row.doc.empty()) << "Put WICK_DOC before " << row;
}

TEST(Reference, ListsEveryFunctionAndEveryRegisteredOperator) {
  std::string expected = kFunctionsIntroduction + function_sections() + kPrimitivesIntroduction;
  for (const Operator* op : registered_operators()) {
    // Other tests register operators of their own, under a prefix.
    if (std::string_view(op->name()).find("::") == std::string_view::npos) expected += primitive_row(*op);
  }
  const std::filesystem::path page = source_path("docs/reference.md");
  if (std::getenv("WICK_WRITE_REFERENCE") != nullptr) std::ofstream(page) << expected;
  EXPECT_TRUE(text_of(page) == expected) << "Run this test with WICK_WRITE_REFERENCE=1.";
}

}  // namespace
}  // namespace wick::test
