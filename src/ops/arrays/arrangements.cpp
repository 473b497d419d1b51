// Views and rearrangements that are composed of others.

#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {

WICK_COMPOSITE_FORMS(alias, (METHOD), (const Tensor& self)->Tensor) { return self.expand(self.sizes()); }

WICK_COMPOSITE_FORMS(ravel, (METHOD), (const Tensor& self)->Tensor) { return self.contiguous().view(-1); }

WICK_COMPOSITE_FORMS(adjoint, (METHOD), (const Tensor& self)->Tensor) { return self.mH(); }

WICK_COMPOSITE_METHOD(mT, (const Tensor& self) -> Tensor) {
  if (self.dim() > 0) require_rank("self", self, 2);
  return self.dim() == 0 ? self : self.transpose(-2, -1);
}

WICK_COMPOSITE_METHOD(mH, (const Tensor& self) -> Tensor) { return self.mT().conj(); }

WICK_COMPOSITE_METHOD(matrix_H, (const Tensor& self) -> Tensor) {
  require_rank("self", self, 0, 2);
  return self.mH();
}

WICK_COMPOSITE_METHOD(numpy_T, (const Tensor& self) -> Tensor) {
  Dims order;
  for (int64_t dim = self.dim() - 1; dim >= 0; --dim) order.push_back(dim);
  return self.permute(order);
}

WICK_COMPOSITE_METHOD(is_set_to, (const Tensor& self, const Tensor& tensor) -> bool) {
  return self.is_alias_of(tensor) && self.storage_offset() == tensor.storage_offset() &&
         self.sizes() == tensor.sizes() && self.strides() == tensor.strides();
}

WICK_COMPOSITE(is_complex, (const Tensor& self) -> bool) { return self.is_complex(); }

WICK_COMPOSITE(is_signed, (const Tensor& self) -> bool) { return self.is_signed(); }

WICK_COMPOSITE(is_inference, (const Tensor& self) -> bool) { return self.is_inference(); }

WICK_COMPOSITE_FORMS(is_nonzero, (METHOD), (const Tensor& self)->bool) { return self.item<bool>(); }

WICK_ALIAS(linalg_diagonal, diagonal, (), (const Tensor& A, int64_t offset, int64_t dim1, int64_t dim2)->Tensor);

WICK_COMPOSITE_FORMS(narrow_copy, (METHOD, OUT),
                     (const Tensor& self, int64_t dim, int64_t start, int64_t length)->Tensor) {
  return narrow(self, dim, start, length).clone(MemoryFormat::Contiguous);
}

WICK_COMPOSITE_FORMS(tile, (METHOD), (const Tensor& self, IntArrayRef dims)->Tensor) {
  Dims repeats(std::max<int64_t>(self.dim() - std::ssize(dims), 0), 1);
  repeats.append(dims);
  return self.repeat(repeats);
}

WICK_COMPOSITE_FORMS(fliplr, (METHOD), (const Tensor& self)->Tensor) {
  require_rank("self", self, 2);
  return flip(self, 1);
}

WICK_COMPOSITE_FORMS(flipud, (METHOD), (const Tensor& self)->Tensor) {
  require_rank("self", self, 1);
  return flip(self, 0);
}

WICK_COMPOSITE_FORMS(rot90, (METHOD, OUT), (const Tensor& self, int64_t k, IntArrayRef dims)->Tensor) {
  require_rank("self", self, 2);
  require(wrap_dims(dims, self.dim()).size() == 2, "dims is {}; name two dimensions", dims);
  const int64_t turns = k & 3;
  if (turns % 2 == 0) return turns == 0 ? self.clone(MemoryFormat::Contiguous) : flip(self, dims);
  return flip(self, dims[turns == 1 ? 1 : 0]).transpose(dims[0], dims[1]);
}

WICK_COMPOSITE_FORMS(diagflat, (METHOD), (const Tensor& self, int64_t offset)->Tensor) {
  return diag(self.flatten(), offset);
}

WICK_COMPOSITE_METHOD(fill_diagonal_, (const Tensor& self, const Scalar& fill_value, bool wrap) -> Tensor&) {
  require_rank("self", self, 2);
  require(self.dim() == 2 || std::ranges::count(self.sizes(), self.size(0)) == self.dim(),
          "sizes {} must be those of a matrix, or all equal", self.sizes());
  Tensor line = self;
  while (line.dim() > 1) line = line.diagonal();
  line.fill_(fill_value);
  for (int64_t row = self.size(1) + 1; wrap && self.size(1) > 0 && row < self.size(0); row += self.size(1) + 1)
    self.diagonal(-row).fill_(fill_value);
  return const_cast<Tensor&>(self);
}

WICK_COMPOSITE(cartesian_prod, (TensorList tensors) -> Tensor) {
  for (const Tensor& tensor : tensors) require_rank("a factor", tensor, 1, 1);
  return tensors.size() == 1 ? tensors[0] : stack(meshgrid(tensors, "ij"), -1).flatten(0, -2);
}

WICK_COMPOSITE(combinations, (const Tensor& self, int64_t r, bool with_replacement) -> Tensor) {
  require_rank("self", self, 1, 1);
  require(r >= 0, "r is {}; use 0 or more", r);
  const int64_t count = self.numel();
  if (r == 0) return self.new_empty(0);
  if (count == 0 || (r > count && !with_replacement)) return self.narrow(0, 0, 0).view({0, r}).clone();
  // Each round extends every choice in all the ways that leave room for the rest, so no work is wasted.
  const int64_t gap = with_replacement ? 0 : 1;
  Tensor choices = positions_for(self, count - (gap * (r - 1))).unsqueeze(1);
  for (int64_t chosen = 1; chosen < r; ++chosen) {
    const Tensor least = choices.select(1, -1) + gap;
    const Tensor ways = count - (gap * (r - 1 - chosen)) - least;
    const Tensor parents = repeat_interleave(ways);
    const Tensor next = positions_for(self, parents.numel()) + (least + ways - ways.cumsum(0)).index_select(0, parents);
    choices = cat({choices.index_select(0, parents), next.unsqueeze(1)}, 1);
  }
  return self.take(choices);
}

WICK_COMPOSITE(linalg_vander, (const Tensor& x, optional<int64_t> N) -> Tensor) {
  if (x.dim() == 0) return linalg_vander(x.unsqueeze(0), N);
  const int64_t count = N.value_or(x.size(-1));
  require(count >= 0, "N is {}; use 0 or more", count);
  const Tensor bases = x.unsqueeze(-1).expand(leading_sizes(x, x.dim(), std::max<int64_t>(count - 1, 0)));
  return constant_pad_nd(bases.cumprod(-1), {count > 0 ? 1 : 0, 0}, 1);
}

WICK_COMPOSITE(vander, (const Tensor& x, optional<int64_t> N, bool increasing) -> Tensor) {
  require_rank("x", x, 1, 1);
  return increasing ? linalg_vander(x, N) : linalg_vander(x, N).flip(1);
}

}  // namespace wick
