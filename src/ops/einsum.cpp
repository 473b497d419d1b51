#include <wick/core/function_ref.h>
#include <wick/ops/matrix.h>
#include <wick/ops/operators.h>

#include "src/core/arithmetic.h"
#include "src/ops/define.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace wick {
namespace {

// A label is a letter, or -n for the n-th last dimension that an ellipsis covers. So the ellipses of different operands
// align from the right, as in broadcasting, and their labels sort before the letters.

bool has(IntArrayRef labels, int64_t label) { return std::ranges::count(labels, label) > 0; }

template <class Predicate>
Dims those_of(IntArrayRef labels, const Predicate& holds) {
  Dims chosen;
  std::ranges::copy_if(labels, std::back_inserter(chosen), holds);
  return chosen;
}

Dims joined(std::initializer_list<IntArrayRef> lists) {
  Dims all;
  for (const IntArrayRef list : lists) all.append(list);
  return all;
}

/// The labels of subscripts such as "i...j". `ellipsis_dims(letters)` says how many dimensions the ellipsis covers.
Dims parse_labels(std::string_view subscripts, FunctionRef<int64_t(int64_t)> ellipsis_dims) {
  const size_t ellipsis = subscripts.find("...");
  Dims labels;
  for (size_t i = 0; i < subscripts.size(); ++i) {
    if (i >= ellipsis && i - ellipsis < 3) continue;
    require(std::isalpha(static_cast<unsigned char>(subscripts[i])) != 0,
            R"("{}" is not valid; write letters and at most one "...")", subscripts);
    labels.push_back(subscripts[i]);
  }
  if (ellipsis == std::string_view::npos) return labels;
  const int64_t count = ellipsis_dims(std::ssize(labels));
  for (int64_t n = 1; n <= count; ++n) labels.insert(ellipsis, -n);
  return labels;
}

/// A tensor with a label on each dimension.
struct Term {
  int64_t dim_of(int64_t label) const { return std::ranges::find(labels, label) - labels.begin(); }

  Dims sizes_of(IntArrayRef wanted) const {
    Dims sizes;
    for (const int64_t label : wanted) sizes.push_back(tensor.size(dim_of(label)));
    return sizes;
  }

  Tensor in_order(IntArrayRef wanted) const {
    Dims dims;
    for (const int64_t label : wanted) dims.push_back(dim_of(label));
    return tensor.permute(dims);
  }

  /// A batch of matrices, each of whose three dimensions merges those with some labels.
  Tensor as_matrices(IntArrayRef batch, IntArrayRef rows, IntArrayRef columns) const {
    const auto count = [this](IntArrayRef group) { return TensorSpec::dense(sizes_of(group), kBool).numel(); };
    return in_order(joined({batch, rows, columns})).reshape({count(batch), count(rows), count(columns)});
  }

  /// Takes the diagonal wherever a label repeats.
  void merge_repeats() {
    for (int64_t dim = std::ssize(labels) - 1; dim > 0; --dim) {
      const int64_t first = dim_of(labels[dim]);
      if (first == dim) continue;
      require(tensor.size(first) == tensor.size(dim),
              "'{}' repeats in an operand {} with different sizes; make them equal", static_cast<char>(labels[dim]),
              tensor.sizes());
      tensor = tensor.diagonal(0, first, dim).movedim(-1, first);
      labels.erase(dim);
    }
  }

  void sum_all_but(IntArrayRef needed, optional<ScalarType> dtype) {
    Dims dims;
    for (int64_t dim = 0; dim < std::ssize(labels); ++dim) {
      if (!has(needed, labels[dim])) dims.push_back(dim);
    }
    if (!dims.empty()) tensor = tensor.sum(dims, false, dtype);
    labels = those_of(labels, [needed](int64_t label) { return has(needed, label); });
  }

  Tensor tensor;
  Dims labels;
};

std::vector<Term> parse_terms(std::string_view inputs, TensorList tensors) {
  require(std::ranges::count(inputs, ',') + 1 == std::ssize(tensors),
          R"("{}" does not describe {} operands; separate them with commas)", inputs, tensors.size());
  std::vector<Term> terms;
  for (const Tensor& tensor : tensors) {
    const std::string_view subscripts = inputs.substr(0, inputs.find(','));
    inputs.remove_prefix(std::min(subscripts.size() + 1, inputs.size()));
    terms.push_back({tensor, parse_labels(subscripts, [&tensor](int64_t letters) { return tensor.dim() - letters; })});
    require(std::ssize(terms.back().labels) == tensor.dim(),
            R"("{}" does not fit an operand {}; give each dimension a letter)", subscripts, tensor.sizes());
  }
  return terms;
}

/// Without subscripts, the result has the ellipsis and then the letters that occur once, in alphabetical order.
Dims parse_result(optional<std::string_view> subscripts, const std::vector<Term>& terms) {
  std::map<int64_t, int> uses;
  for (const Term& term : terms) {
    for (const int64_t label : term.labels) ++uses[label];
  }
  if (!subscripts) {
    Dims labels;
    for (const auto& [label, count] : uses) {
      if (label < 0 || count == 1) labels.push_back(label);
    }
    return labels;
  }
  Dims labels =
      parse_labels(*subscripts, [&uses](int64_t /*letters*/) { return uses.empty() ? 0 : -uses.begin()->first; });
  for (const int64_t label : labels) {
    require(uses.contains(label) && std::ranges::count(labels, label) == 1,
            R"(the result "{}" repeats '{}' or takes it from no operand; use each of their letters at most once)",
            *subscripts, static_cast<char>(label));
  }
  return labels;
}

/// Drops the dimensions of size 1 that broadcast against another operand, after which a label has one size.
void drop_broadcast_dims(std::vector<Term>& terms) {
  std::map<int64_t, int64_t> sizes;
  for (const Term& term : terms) {
    for (const int64_t label : term.labels) {
      const int64_t own = term.tensor.size(term.dim_of(label));
      int64_t& size = sizes.try_emplace(label, 1).first->second;
      require(own == 1 || size == 1 || own == size,
              "sizes {} and {} share a subscript but do not broadcast; make them agree", size, own);
      if (own != 1) size = own;
    }
  }
  for (Term& term : terms) {
    for (int64_t dim = term.tensor.dim() - 1; dim >= 0; --dim) {
      if (term.tensor.size(dim) == sizes[term.labels[dim]]) continue;
      term.tensor = term.tensor.squeeze(dim);
      term.labels.erase(dim);
    }
  }
}

/// The product of two terms, summed over the labels that are not `needed`.
Term contract(Term a, Term b, IntArrayRef needed) {
  a.sum_all_but(joined({needed, b.labels}), a.tensor.scalar_type());
  b.sum_all_but(joined({needed, a.labels}), b.tensor.scalar_type());
  const Dims batch = those_of(a.labels, [&](int64_t label) { return has(b.labels, label) && has(needed, label); });
  const Dims inner = those_of(a.labels, [&](int64_t label) { return !has(needed, label); });
  const Dims rows = those_of(a.labels, [&](int64_t label) { return !has(b.labels, label); });
  const Dims columns = those_of(b.labels, [&](int64_t label) { return !has(a.labels, label); });
  const Tensor left = a.as_matrices(batch, rows, inner);
  const Tensor right = b.as_matrices(batch, inner, columns);
  const Tensor product = left.size(2) == 1 ? left * right : matmul(left, right);
  return {product.view(joined({a.sizes_of(batch), a.sizes_of(rows), b.sizes_of(columns)})),
          joined({batch, rows, columns})};
}

Tensor evaluate_einsum(std::string_view equation, TensorList tensors) {
  std::string text(equation);
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  std::vector<Term> terms = parse_terms(std::string_view(text).substr(0, arrow), tensors);
  const Dims result =
      parse_result(arrow == std::string::npos ? nullopt : optional(std::string_view(text).substr(arrow + 2)), terms);
  for (Term& term : terms) term.merge_repeats();
  drop_broadcast_dims(terms);

  Term product = terms[0];
  for (size_t next = 1; next < terms.size(); ++next) {
    Dims needed = result;
    for (size_t later = next + 1; later < terms.size(); ++later) needed.append(terms[later].labels);
    product = contract(product, terms[next], needed);
  }
  product.sum_all_but(result, nullopt);
  const Tensor ordered = product.in_order(result);
  return ordered.is_alias_of(tensors[0]) ? ordered : ordered.contiguous();
}

}  // namespace

WICK_COMPOSITE(einsum, (std::string_view equation, TensorList tensors, OptionalIntArrayRef /*path*/) -> Tensor) {
  // As in PyTorch, autocast on a GPU converts all the operands, and on the CPU only those of each matrix product.
  if (tensors.empty() || !tensors[0].is_cuda()) return evaluate_einsum(equation, tensors);
  return autocast::call(Tags::AutocastLow, evaluate_einsum, equation, tensors);
}

}  // namespace wick
