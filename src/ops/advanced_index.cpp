// Indexing several dimensions at once, by index tensors and masks.

#include <wick/dispatch/op.h>
#include <wick/ops/index.h>

#include "src/ops/composite.h"
#include "src/ops/forms.h"

#include <numeric>

namespace wick {
namespace {

using IndexList = List<optional<Tensor>>;

/// The arguments of the indexing primitives, which need the indexed dimensions to be adjacent. If they are not, `view`
/// moves them to the front, which is also where PyTorch puts them in the result.
struct Selection {
  Selection(const Tensor& self, const IndexList& list) : view(self) {
    Dims indexed;
    int64_t next = 0;
    for (const optional<Tensor>& entry : list) {
      const Tensor index = or_undefined(entry);
      const int64_t covered = index.defined() && is_mask(index) ? index.dim() : 1;
      require_as(Error::Kind::Index, next + covered <= self.dim(),
                 "there are too many indices for sizes {}; pass at most {}", self.sizes(), self.dim());
      for (int64_t i = 0; index.defined() && i < covered; ++i) indexed.push_back(next + i);
      if (index.defined()) add(index, self.sizes().slice(next, covered));
      next += covered;
    }
    require(!indexed.empty(), "there is no index tensor with a dimension; pass one");
    dim = indexed[0];
    if (indexed.back() - dim + 1 == std::ssize(indexed)) return;
    Dims front(indexed.size(), 0);
    std::iota(front.begin(), front.end(), 0);
    view = self.movedim(indexed, front);
    dim = 0;
  }

  Tensor view;
  int64_t dim = 0;
  std::vector<Tensor> indices;

 private:
  void add(const Tensor& index, IntArrayRef sizes) {
    // Indices may stay on the CPU, whatever they index.
    const auto push = [this](const Tensor& positions) {
      indices.push_back(apart_from(view, positions.is_cpu() ? positions.to(view.device()) : positions));
    };
    if (!is_mask(index)) return push(index);
    require_as(Error::Kind::Index, index.sizes() == sizes,
               "the mask has sizes {} where the tensor has {}; make them equal", index.sizes(), sizes);
    if (!sizes.empty()) std::ranges::for_each(where(index), push);
  }
};

/// If the list is one mask, a view of it that broadcasts to the elements that it selects.
Tensor lone_mask(const Tensor& self, const IndexList& list) {
  if (list.size() != 1) return {};
  Tensor mask = or_undefined(list[0]);
  if (!mask.defined() || mask.scalar_type() != kBool || mask.dim() > self.dim()) return {};
  if (mask.sizes() != self.sizes().slice(0, mask.dim())) return {};
  while (mask.dim() < self.dim()) mask = mask.unsqueeze(-1);
  return mask.to(self.device());
}

}  // namespace

WICK_COMPOSITE(index, (const Tensor& self, const IndexList& indices) -> Tensor) {
  const bool masks_elements = self.dim() > 0 && indices.size() == 1 && indices[0] && indices[0]->defined() &&
                              indices[0]->scalar_type() == kBool && indices[0]->sizes() == self.sizes();
  if (masks_elements) return self.masked_select(indices[0]->is_cpu() ? indices[0]->to(self.device()) : *indices[0]);
  const Selection selection(self, indices);
  return ops::index(selection.view, selection.dim, selection.indices, true);
}

WICK_COMPOSITE(index_out, (Tensor& out, const Tensor& self, const IndexList& indices) -> Tensor&) {
  std::vector<Tensor> inputs{self};
  std::ranges::transform(indices, std::back_inserter(inputs), or_undefined);
  return forms::copy_to_out(out, forms::Overlap::None, TensorList(inputs), [&] { return index(self, indices); });
}

WICK_COMPOSITE(index_put_,
               (const Tensor& self, const IndexList& indices, const Tensor& values, bool accumulate) -> Tensor&) {
  require_apart(self, values);
  for (const optional<Tensor>& index : indices) {
    // `x[x] = value` is common for masks, which are read before anything is written.
    if (index && index->defined() && !is_mask(*index)) require_apart(self, *index);
  }
  const bool is_number = values.dim() == 0;
  // `masked_fill_` need not count the selected elements, which would make the host wait for a GPU.
  const Tensor mask = is_number && !accumulate ? lone_mask(self, indices) : Tensor();
  if (mask.defined()) return self.masked_fill_(mask, values);

  const Selection selection(self, indices);
  ops::index_put.in_place(selection.view, selection.view, selection.dim, selection.indices, true,
                          apart_from(self, is_number ? values.to(self) : values),
                          accumulate ? ops::Put::Add : ops::Put::Assign);
  return const_cast<Tensor&>(self);
}

WICK_AUTOCAST_COMPOSITE(index_put, Tags::AutocastWidest,
                        (const Tensor& self, const IndexList& indices, const Tensor& values, bool accumulate)
                            -> Tensor) {
  return Tensor(index_put_(self.clone(), indices, values, accumulate));
}

WICK_OUT_BY_COPY(index_put, Overlap::Any,
                 (const Tensor& self, const IndexList& indices, const Tensor& values, bool accumulate));

Tensor Tensor::index(const IndexList& indices) const { return wick::index(*this, indices); }
Tensor Tensor::index_put(const IndexList& indices, const Tensor& values, bool accumulate) const {
  return wick::index_put(*this, indices, values, accumulate);
}
Tensor& Tensor::index_put_(const IndexList& indices, const Tensor& values, bool accumulate) const {
  return wick::index_put_(*this, indices, values, accumulate);
}

}  // namespace wick
