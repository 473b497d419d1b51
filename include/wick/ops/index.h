#pragma once

#include <wick/tensor.h>

// Reading and writing the elements that index tensors or masks name. An index is int64 or int32, and one out of range
// throws. Only `index` and `index_put` count a negative one from the end.

namespace wick {

/// A vector under LibTorch's name.
template <class T>
class List : public std::vector<T> {
 public:
  using std::vector<T>::vector;
  List(std::vector<T> elements) : std::vector<T>(std::move(elements)) {}

  const T& get(size_t position) const { return ArrayRef<T>(*this).at(position); }
  std::vector<T> vec() const { return *this; }
};

/// Python's `self[a, b, ...]` for index tensors and masks, with `nullopt` for a dimension that is kept whole.
/// `Tensor::index` also takes integers and slices.
WICK_API Tensor index(const Tensor& self, const List<optional<Tensor>>& indices);
WICK_API Tensor& index_out(Tensor& out, const Tensor& self, const List<optional<Tensor>>& indices);

/// Writes `values`, which are broadcast, to the elements that `index` would read, or adds them.
WICK_API Tensor index_put(const Tensor& self, const List<optional<Tensor>>& indices, const Tensor& values,
                          bool accumulate = false);
WICK_API Tensor& index_put_(const Tensor& self, const List<optional<Tensor>>& indices, const Tensor& values,
                            bool accumulate = false);
WICK_API Tensor& index_put_out(Tensor& out, const Tensor& self, const List<optional<Tensor>>& indices,
                               const Tensor& values, bool accumulate = false);

/// The positions of one dimension that the vector `index` lists.
WICK_API Tensor index_select(const Tensor& self, int64_t dim, const Tensor& index);
WICK_API Tensor& index_select_out(Tensor& out, const Tensor& self, int64_t dim, const Tensor& index);

/// `self`, with alpha * source added at those positions.
WICK_API Tensor index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                          const Scalar& alpha = 1);
WICK_API Tensor& index_add_out(Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                               const Scalar& alpha = 1);

/// `self`, with `source` at those positions.
WICK_API Tensor index_copy(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source);
WICK_API Tensor& index_copy_out(Tensor& out, const Tensor& self, int64_t dim, const Tensor& index,
                                const Tensor& source);

/// The rows of `weight` that `indices` name. Row `padding_idx` gets no gradient. The gradient is always dense.
WICK_API Tensor embedding(const Tensor& weight, const Tensor& indices, int64_t padding_idx = -1,
                          bool scale_grad_by_freq = false, bool sparse = false);
WICK_API Tensor& embedding_out(Tensor& out, const Tensor& weight, const Tensor& indices, int64_t padding_idx = -1,
                               bool scale_grad_by_freq = false, bool sparse = false);

/// For a `dim` of 1, result[i][j][k] = self[i][index[i][j][k]][k]. The gradient is always dense.
WICK_API Tensor gather(const Tensor& self, int64_t dim, const Tensor& index, bool sparse_grad = false);
WICK_API Tensor& gather_out(Tensor& out, const Tensor& self, int64_t dim, const Tensor& index,
                            bool sparse_grad = false);

/// `self`, with the source written to the elements that `gather` would read. `reduce` may be "add" or "multiply".
WICK_API Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                        optional<std::string_view> reduce = nullopt);
WICK_API Tensor scatter(const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
                        optional<std::string_view> reduce = nullopt);
WICK_API Tensor& scatter_out(Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                             optional<std::string_view> reduce = nullopt);
WICK_API Tensor& scatter_out(Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Scalar& value,
                             optional<std::string_view> reduce = nullopt);

/// `scatter` with "add".
WICK_API Tensor scatter_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src);
WICK_API Tensor& scatter_add_out(Tensor& out, const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src);

/// For each class in `self`, a row of zeros with a one at that class. By default the largest class is the last.
WICK_API Tensor one_hot(const Tensor& self, int64_t num_classes = -1);

/// How often each of 0, 1, 2, ... occurs in a vector, or the sum of its weights.
WICK_API Tensor bincount(const Tensor& self, const optional<Tensor>& weights = nullopt, int64_t minlength = 0);
WICK_API Tensor& bincount_out(Tensor& out, const Tensor& self, const optional<Tensor>& weights = nullopt,
                              int64_t minlength = 0);

/// `self`, with a number or a 0-dim tensor where the bool `mask` holds.
WICK_API Tensor masked_fill(const Tensor& self, const Tensor& mask, const Scalar& value);
WICK_API Tensor masked_fill(const Tensor& self, const Tensor& mask, const Tensor& value);
WICK_API Tensor& masked_fill_out(Tensor& out, const Tensor& self, const Tensor& mask, const Scalar& value);
WICK_API Tensor& masked_fill_out(Tensor& out, const Tensor& self, const Tensor& mask, const Tensor& value);

/// A vector of the elements where the bool `mask` holds.
WICK_API Tensor masked_select(const Tensor& self, const Tensor& mask);
WICK_API Tensor& masked_select_out(Tensor& out, const Tensor& self, const Tensor& mask);

/// The indices of the non-zero elements, one to a row.
WICK_API Tensor nonzero(const Tensor& self);
WICK_API Tensor& nonzero_out(Tensor& out, const Tensor& self);

/// The same indices, as one vector for each dimension.
WICK_API std::vector<Tensor> where(const Tensor& condition);

}  // namespace wick
