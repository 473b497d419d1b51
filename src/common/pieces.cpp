#include "src/common/pieces.h"

#include <wick/ops/copy.h>

#include "src/common/reduction.h"

#include <algorithm>

namespace wick {
namespace {

/// A dimension, and how many of its positions each piece has.
struct Cut {
  int64_t dim;
  int64_t step;
};

optional<Cut> next_cut(const Tensor& tensor, IntArrayRef whole, Temporaries temporaries = Temporaries::Few) {
  // Narrower strips would use only a part of each cache line and vector.
  constexpr int64_t kNarrowest = 64;
  const int64_t most = piece_size(tensor.device()) / (temporaries == Temporaries::Many ? 8 : 1);
  if (tensor.numel() <= most) return nullopt;
  optional<int64_t> outermost;
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    if (tensor.size(dim) == 1 || (!whole.empty() && whole[dim] != 0)) continue;
    if (!outermost || tensor.stride(dim) > tensor.stride(*outermost)) outermost = dim;
  }
  if (!outermost) return nullopt;
  const int64_t size = tensor.size(*outermost);
  const int64_t step = std::max(most / (tensor.numel() / size), tensor.stride(*outermost) == 1 ? kNarrowest : 1);
  return step < size ? optional(Cut{*outermost, step}) : nullopt;
}

std::vector<Tensor> sliced(TensorList tensors, int64_t dim, int64_t start, int64_t end) {
  std::vector<Tensor> slices = tensors.vec();
  for (Tensor& tensor : slices) {
    if (tensor.size(dim) > 1) tensor = tensor.slice(dim, start, end);
  }
  return slices;
}

void for_each_slice(TensorList tensors, Cut cut, FunctionRef<void(TensorList)> visit) {
  for (int64_t start = 0; start < tensors[0].size(cut.dim); start += cut.step)
    visit(sliced(tensors, cut.dim, start, start + cut.step));
}

Tensor map_slices(TensorList tensors, Cut cut, PieceFunction compute) {
  std::vector<Tensor> results;
  for_each_slice(tensors, cut, [&](TensorList slices) { results.push_back(compute(slices)); });
  return cat(results, cut.dim).contiguous();
}

}  // namespace

int64_t piece_size(Device device) {
  // A few temporaries of float32 fit the last-level cache, and each kernel still has work for many threads. A GPU needs
  // more to hide the cost of a launch.
  return device.is_cpu() ? 1 << 19 : 1 << 22;
}

void for_each_piece(TensorList tensors, IntArrayRef whole, FunctionRef<void(TensorList)> visit,
                    Temporaries temporaries) {
  const optional<Cut> cut = next_cut(tensors[0], whole, temporaries);
  if (!cut) return visit(tensors);
  for_each_slice(tensors, *cut, [&](TensorList slices) { for_each_piece(slices, whole, visit, temporaries); });
}

Tensor map_pieces(TensorList tensors, IntArrayRef whole, PieceFunction compute) {
  const optional<Cut> cut = next_cut(tensors[0], whole);
  if (!cut) return compute(tensors);
  return map_slices(tensors, *cut, [&](TensorList slices) { return map_pieces(slices, whole, compute); });
}

Tensor reduce_pieces(TensorList tensors, IntArrayRef dims, PieceFunction reduce,
                     FunctionRef<Tensor(const Tensor&, const Tensor&)> merge) {
  const Tensor& first = tensors[0];
  if (first.numel() <= piece_size(first.device())) return reduce(tensors);
  const Dims reduced = reduced_flags(first.sizes().size(), dims);
  // Results that are merged must be small themselves.
  const bool has_many_results = first.numel() / term_count(first.sizes(), dims) > piece_size(first.device());
  const optional<Cut> cut = next_cut(first, has_many_results ? IntArrayRef(reduced) : IntArrayRef());
  if (!cut) return reduce(tensors);
  const auto recurse = [&](TensorList slices) { return reduce_pieces(slices, dims, reduce, merge); };
  if (reduced[cut->dim] == 0) return map_slices(tensors, *cut, recurse);
  // Merging halves keeps the rounding error from growing with the number of pieces.
  const int64_t size = first.size(cut->dim);
  const int64_t middle = ceil_div(size, cut->step) / 2 * cut->step;
  const Tensor earlier = recurse(sliced(tensors, cut->dim, 0, middle));
  return merge(earlier, recurse(sliced(tensors, cut->dim, middle, size)));
}

Tensor sum_pieces(TensorList tensors, IntArrayRef dims, PieceFunction terms) {
  return reduce_pieces(
      tensors, dims, [&](TensorList pieces) { return terms(pieces).sum(dims, true); },
      [](const Tensor& a, const Tensor& b) { return a.add(b); });
}

}  // namespace wick
