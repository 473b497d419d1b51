#include "python/binding/errors.h"
#include "python/binding/functions.h"

#include <map>

namespace wick::python {
namespace {

struct NamedResult {
  std::vector<const char*> fields;
  /// These are made on first use. The type points into the other two.
  std::string name{};
  std::vector<PyStructSequence_Field> descriptions{};
  nb::handle type{};
};

std::map<std::string_view, NamedResult>* list_named_results() {
  auto* all = new std::map<std::string_view, NamedResult>{
      {"aminmax", {{"min", "max"}}},
      {"frexp", {{"mantissa", "exponent"}}},
      {"geqrf", {{"a", "tau"}}},
      {"histogram", {{"hist", "bin_edges"}}},
      {"linalg_cholesky_ex", {{"L", "info"}}},
      {"linalg_eig", {{"eigenvalues", "eigenvectors"}}},
      {"linalg_eigh", {{"eigenvalues", "eigenvectors"}}},
      {"linalg_inv_ex", {{"inverse", "info"}}},
      {"linalg_lstsq", {{"solution", "residuals", "rank", "singular_values"}}},
      {"linalg_lu", {{"P", "L", "U"}}},
      {"linalg_lu_factor", {{"LU", "pivots"}}},
      {"linalg_lu_factor_ex", {{"LU", "pivots", "info"}}},
      {"linalg_qr", {{"Q", "R"}}},
      {"linalg_slogdet", {{"sign", "logabsdet"}}},
      {"linalg_solve_ex", {{"result", "info"}}},
      {"linalg_svd", {{"U", "S", "Vh"}}},
      {"lu_unpack", {{"P", "L", "U"}}},
      {"slogdet", {{"sign", "logabsdet"}}},
      {"svd", {{"U", "S", "V"}}},
      {"triangular_solve", {{"solution", "cloned_coefficient"}}},
  };
  for (const char* name : {"cummax", "cummin", "kthvalue", "max", "median", "min", "mode", "nanmedian", "sort", "topk"})
    (*all)[name].fields = {"values", "indices"};
  return all;
}

}  // namespace

nb::handle named_result_type(std::string_view function) {
  static auto* const all = list_named_results();
  const auto found = all->find(function);
  if (found == all->end()) return {};
  NamedResult& result = found->second;
  if (result.type.is_valid()) return result.type;
  if (result.name.empty()) {
    result.name = str("wick.return_types.", function);
    for (const char* field : result.fields) result.descriptions.push_back({field, nullptr});
    result.descriptions.emplace_back();
  }
  PyStructSequence_Desc description{result.name.c_str(), "The results of a function, by position or by name.",
                                    result.descriptions.data(), static_cast<int>(result.fields.size())};
  result.type = checked(reinterpret_cast<PyObject*>(PyStructSequence_NewType(&description))).release();
  result.type.attr("__repr__") = nb::module_::import_("wick.return_types").attr("_describe");
  return result.type;
}

}  // namespace wick::python
