// docs/reference.md is made from the headers and the registry. With WICK_WRITE_REFERENCE=1, this test rewrites it.

#include <wick/extension.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>

namespace wick::test {
namespace {

const std::filesystem::path kRoot = WICK_ROOT;

constexpr const char* kFunctionsIntroduction = R"(# Operator reference

## Functions

Each family's header gives its signatures and says what each computes. `_` marks an in-place form, `out` an `_out` form,
and `.` a method of `Tensor`. Indexing with `Slice` is in [`indexing.h`](../include/wick/indexing.h).

| family | functions |
| --- | --- |
)";

constexpr const char* kPrimitivesIntroduction = R"(
## Primitives

Every function is one of these or is composed of them. They are what `WICK_TRACE` prints, and what
[a new device](operators.md#a-device) needs kernels for, unless they are views.
[`include/wick/primitives`](../include/wick/primitives) defines them. `?` marks a tensor that may be undefined, and `!` one
that is written to.

| primitive | kind | has a derivative for |
| --- | --- | --- |
)";

std::string text_of(const std::filesystem::path& path) { return str(std::ifstream(path).rdbuf()); }

/// What the first group of `pattern` matches in each line of a header's public part, in order and once each.
std::vector<std::string> names_in(const std::filesystem::path& path, const std::regex& pattern) {
  std::vector<std::string> names;
  std::ifstream file(path);
  std::smatch match;
  for (std::string line; std::getline(file, line) && line != " private:";) {
    if (std::regex_search(line, match, pattern) && std::ranges::count(names, match[1].str()) == 0)
      names.push_back(match[1]);
  }
  return names;
}

std::string joined(const std::vector<std::string>& parts, const char* separator = ", ") {
  std::string text;
  for (const std::string& part : parts) text += (text.empty() ? "" : separator) + part;
  return text;
}

std::string function_rows() {
  const std::regex function(R"(^WICK_API [^(]*[ &](\w+)\()");
  const std::vector<std::string> methods =
      names_in(kRoot / "include/wick/tensor.h", std::regex(R"(^  \w[^(]*[ &](\w+)\()"));
  std::map<std::string, std::vector<std::string>> families;
  for (const auto& header : std::filesystem::directory_iterator(kRoot / "include/wick/ops"))
    families[header.path().stem()] = names_in(header, function);

  std::string rows;
  for (const auto& family : families) {
    const auto has = [](const std::vector<std::string>& names, const std::string& name) {
      return std::ranges::count(names, name) > 0;
    };
    std::vector<std::string> entries;
    for (const std::string& name : family.second) {
      if (name.ends_with('_') || name.ends_with("_out") || name == "conv_with_named_padding") continue;
      std::vector<std::string> forms;
      if (has(methods, name)) forms.emplace_back(".");
      if (has(methods, name + '_') || has(family.second, name + '_')) forms.emplace_back("_");
      if (has(family.second, name + "_out")) forms.emplace_back("out");
      entries.push_back(str('`', name, '`', forms.empty() ? "" : " (" + joined(forms, " ") + ')'));
    }
    if (!entries.empty())
      rows += str("| [", family.first, "](../include/wick/ops/", family.first, ".h) | ", joined(entries), " |\n");
  }

  std::vector<std::string> others;
  for (const std::string& method : methods) {
    const bool is_internal = method == "Tensor" || method.starts_with("impl");
    if (!is_internal &&
        rows.find(str('`', method.substr(0, method.find_last_not_of('_') + 1), '`')) == std::string::npos)
      others.push_back(str('`', method, '`'));
  }
  return rows + str("| [other methods](../include/wick/tensor.h) | ", joined(others), " |\n");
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

TEST(Reference, ListsEveryFunctionAndEveryRegisteredOperator) {
  std::string expected = kFunctionsIntroduction + function_rows() + kPrimitivesIntroduction;
  for (const Operator* op : registered_operators()) {
    // Other tests register operators of their own, under a prefix.
    if (std::string_view(op->name()).find("::") == std::string_view::npos) expected += primitive_row(*op);
  }
  const std::filesystem::path page = kRoot / "docs/reference.md";
  if (std::getenv("WICK_WRITE_REFERENCE") != nullptr) std::ofstream(page) << expected;
  EXPECT_EQ(text_of(page), expected) << "Run this test with WICK_WRITE_REFERENCE=1.";
}

}  // namespace
}  // namespace wick::test
