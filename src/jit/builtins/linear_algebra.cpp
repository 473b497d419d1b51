// ATen's private operators of linear algebra, in terms of public functions. The factors that one returns only for its
// own backward are None.

#include <wick/ops.h>

#include "src/core/check.h"
#include "src/jit/builtins/builtins.h"

namespace wick::jit {
namespace {

using Matrix = const Tensor&;

/// Multiplies the rows up to each of `ends` by one of the matrices, as a mixture of experts does.
Tensor multiply_groups(Matrix rows, Matrix matrices, Matrix ends) {
  require(rows.dim() == 2 && matrices.dim() == 3 && ends.dim() == 1 && ends.size(0) == matrices.size(0),
          "the operands have sizes {}, {} and {}; pass [rows, K], [groups, K, N] and [groups]", rows.sizes(),
          matrices.sizes(), ends.sizes());
  std::vector<Tensor> products;
  for (const Tensor& group : rows.tensor_split(ends.to(kCPU, kLong))) {
    const int64_t number = std::ssize(products);
    products.push_back(number < ends.size(0) ? group.mm(matrices[number])
                                             : rows.new_zeros({group.size(0), matrices.size(2)}));
  }
  return cat(products);
}

/// The sum over some dimensions of a product of three factors, each of which lacks the dimensions that `absent` lists.
Tensor multiply_and_sum(const std::array<Tensor, 3>& factors, const std::array<Dims, 3>& absent, const Dims& summed) {
  const auto letters_without = [rank = factors[0].dim() + std::ssize(absent[0])](const Dims& dims) {
    std::string letters;
    for (int64_t dim = 0; dim < rank; ++dim) {
      if (std::ranges::count(dims, dim) + std::ranges::count(dims, dim - rank) == 0)
        letters += static_cast<char>('a' + dim);
    }
    return letters;
  };
  return einsum(fmt::format("{},{},{}->{}", letters_without(absent[0]), letters_without(absent[1]),
                            letters_without(absent[2]), letters_without(summed)),
                factors);
}

void define_factorizations(Builtins& tensors) {
  using Flag = optional<bool>;
  tensors.add("_linalg_det", [](Matrix a) { return std::tuple(linalg_det(a), nullopt, nullopt); });
  tensors.add("_linalg_slogdet",
              [](Matrix a) { return std::tuple_cat(linalg_slogdet(a), std::tuple(nullopt, nullopt)); });
  tensors.add(
      "_linalg_eigh", "A UPLO compute_v", [](Matrix a, const optional<std::string>& triangle, Flag has_vectors) {
        const std::string part = triangle.value_or("L");
        return has_vectors.value_or(true) ? linalg_eigh(a, part) : std::tuple(linalg_eigvalsh(a, part), a.new_empty(0));
      });
  tensors.add("_linalg_svd", "A full_matrices compute_uv driver", [](Matrix a, Flag is_full, Flag has_vectors) {
    if (has_vectors.value_or(true)) return linalg_svd(a, is_full.value_or(false));
    return std::tuple(a.new_empty(0), linalg_svdvals(a), a.new_empty(0));
  });
  tensors.add("_linalg_solve_ex", "A B left check_errors", [](Matrix a, Matrix b, Flag is_left, Flag checks) {
    const auto [solution, info] = linalg_solve_ex(a, b, is_left.value_or(true), checks.value_or(false));
    return std::tuple(solution, nullopt, nullopt, info);
  });
  tensors.add("_lu_with_info", "self pivot check_errors",
              [](Matrix a, Flag pivots) { return linalg_lu_factor_ex(a, pivots.value_or(true)); });
  tensors.add("_linalg_check_errors", "info api_name is_matrix", [](const Tensor& info, const std::string& function) {
    require(!info.any().is_nonzero(), "{} has failed, as for a singular matrix; check the inputs", function);
  });
}

}  // namespace

void define_linear_algebra(Builtins tensors) {
  define_factorizations(tensors);
  tensors.add("_grouped_mm", "self mat2 offs bias out_dtype",
              [](Matrix rows, Matrix matrices, Matrix ends, const optional<Tensor>& bias) {
                require(!bias, "Wick lacks its form with a bias; add that afterwards");
                return multiply_groups(rows, matrices, ends);
              });
  tensors.add("_trilinear", "i1 i2 i3 expand1 expand2 expand3 sumdim unroll_dim",
              [](Matrix a, Matrix b, Matrix c, const Dims& new_in_a, const Dims& new_in_b, const Dims& new_in_c,
                 const Dims& summed) { return multiply_and_sum({a, b, c}, {new_in_a, new_in_b, new_in_c}, summed); });
}

}  // namespace wick::jit
