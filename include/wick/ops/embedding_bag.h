#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Bags of embeddings", "");

WICK_DOC(
    "The sum (mode 0), the mean (1) or the maximum (2) of the rows of `weight` in each bag. Bag i has the `indices` "
    "from offsets[i] on. The other results are the bag of each index, the size of each bag, and the row of each "
    "maximum.");
WICK_FUNCTION(embedding_bag, "",
              (const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq = false,
               int64_t mode = 0, bool sparse = false, const optional<Tensor>& per_sample_weights = nullopt,
               bool include_last_offset = false)
                  ->std::tuple<Tensor, Tensor, Tensor, Tensor>);
WICK_FUNCTION(embedding_bag, ".padding_idx",
              (const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq,
               int64_t mode, bool sparse, const optional<Tensor>& per_sample_weights, bool include_last_offset,
               optional<int64_t> padding_idx)
                  ->std::tuple<Tensor, Tensor, Tensor, Tensor>);

WICK_DOC("`embedding_bag`, with -1 for no `padding_idx`.");
WICK_FUNCTION(_embedding_bag, "",
              (const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq = false,
               int64_t mode = 0, bool sparse = false, const optional<Tensor>& per_sample_weights = nullopt,
               bool include_last_offset = false, int64_t padding_idx = -1)
                  ->std::tuple<Tensor, Tensor, Tensor, Tensor>);

}  // namespace wick

namespace wick::ops {

// Bag i has the `indices` from edges[i] up to edges[i + 1]. Both are int64 vectors, and an index that names no row of
// the matrix `weight` is skipped.

/// The sum of each bag's rows. If `factors` is defined, it has one for each index.
WICK_PRIMITIVE(bag_sum,
               Op<Tensor(const Tensor& weight, const Tensor& indices, const Tensor& edges, const Tensor& factors)>);

/// For each bag and column, the int64 row with the largest value, or -1.
WICK_PRIMITIVE(bag_argmax, Op<Tensor(const Tensor& weight, const Tensor& indices, const Tensor& edges)>);

}  // namespace wick::ops
