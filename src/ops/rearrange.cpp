#include <wick/ops/rearrange.h>

#include <wick/dispatch/op.h>
#include <wick/ops/copy.h>
#include <wick/ops/operators.h>
#include <wick/ops/reduce.h>
#include <wick/ops/sort.h>

#include "src/core/arithmetic.h"
#include "src/core/deferral.h"
#include "src/ops/composite.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

TensorOptions index_options(const Tensor& self) { return self.options().dtype(kLong); }

/// A contiguous tensor of `sizes` with the elements of an expanded view.
Tensor written_out(const Tensor& expanded, IntArrayRef sizes) {
  return expanded.clone(MemoryFormat::Contiguous).view(sizes);
}

void require_output_size(optional<int64_t> promised, int64_t length) {
  require(promised.value_or(length) == length, "output_size is {} but the result has {}; correct it or leave it out",
          promised.value_or(0), length);
}

/// A vector in which each position of `counts` appears as often as its count says.
Tensor repeated_positions(const Tensor& counts, optional<int64_t> output_size) {
  require(counts.dim() == 1 && (counts.scalar_type() == kLong || counts.scalar_type() == kInt),
          "repeats is {} {} but must be a vector of int64 or int32", counts.scalar_type(), counts.sizes());
  ops::check_range(counts, ops::Range::NotNegative);
  const deferral::ReaderName name("repeat_interleave");
  // The sum in integers could wrap around.
  const auto estimate = counts.sum(kDouble).item<double>();
  require(estimate < 0x1p62, "the repeats add up to {}, more than a tensor can hold; use smaller ones", estimate);
  const auto length = counts.sum().item<int64_t>();
  require_output_size(output_size, length);
  return searchsorted(counts.cumsum(0), arange(length, index_options(counts)), counts.scalar_type() == kInt,
                      /*right=*/true);
}

TensorSpec flip_rule(const Tensor& self, IntArrayRef dims) {
  require(wrap_dims(dims, self.dim()) == dims && (self.dim() > 0 || dims.empty()),
          "sizes {} have no dimensions {}; name some that they have", self.sizes(), dims);
  return self.spec().dense_like(self.scalar_type());
}

void require_matrices(const Tensor& self) {
  require(self.dim() >= 2, "sizes {} hold no matrix; add a dimension with unsqueeze", self.sizes());
}

TensorSpec band_rule(const Tensor& self, int64_t lowest, int64_t highest) {
  require_matrices(self);
  require(std::min(lowest, highest) >= -self.size(-2) && std::max(lowest, highest) <= self.size(-1),
          "diagonals {} to {} lie outside sizes {}; clamp them", lowest, highest, self.sizes());
  return TensorSpec::dense(self.sizes(), self.scalar_type());
}

template <bool kLower>
constexpr auto triangle_body = [](const auto& to, const Tensor& self, int64_t diagonal) -> decltype(auto) {
  require_matrices(self);
  const int64_t edge = std::clamp(diagonal, -self.size(-2), self.size(-1));
  return to(ops::band, self, kLower ? -self.size(-2) : edge, kLower ? edge : self.size(-1));
};

}  // namespace

constinit decltype(ops::flip) ops::flip{
    "flip(self, dims)", flip_rule, Tags::Holomorphic,
    gradient("self", "grad, dims", [](const Tensor& grad, IntArrayRef dims) { return ops::flip(grad, dims); })};

constinit decltype(ops::band) ops::band{
    "band(self, lowest, highest)", band_rule, Tags::Updating | Tags::Holomorphic,
    gradient("self", "grad, lowest, highest",
             [](const Tensor& grad, int64_t lowest, int64_t highest) { return ops::band(grad, lowest, highest); })};

WICK_COMPOSITE_METHOD(repeat, (const Tensor& self, IntArrayRef repeats) -> Tensor) {
  const int64_t added = std::ssize(repeats) - self.dim();
  require(added >= 0 && std::ranges::all_of(repeats, [](int64_t count) { return count >= 0; }),
          "repeats {} do not fit sizes {}; give each dimension a count of 0 or more", repeats, self.sizes());
  // Before each dimension comes a new one, which is expanded to the number of copies.
  Dims once;
  Dims repeated;
  Dims merged;
  for (int64_t axis = 0; axis < std::ssize(repeats); ++axis) {
    const int64_t length = axis < added ? 1 : self.size(axis - added);
    once.append({1, length});
    repeated.append({repeats[axis], length});
    merged.push_back(checked_mul(repeats[axis], length));
  }
  return written_out(self.view(once).expand(repeated), merged);
}

WICK_COMPOSITE(repeat_out, (Tensor& out, const Tensor& self, IntArrayRef repeats) -> Tensor&) {
  return forms::copy_to_out(out, forms::Overlap::Any, {}, [&] { return self.repeat(repeats); });
}

WICK_COMPOSITE(repeat_interleave,
               (const Tensor& self, int64_t repeats, optional<int64_t> dim, optional<int64_t> output_size) -> Tensor) {
  require(repeats >= 0, "repeats is {} but must not be negative", repeats);
  const Tensor input = dim && self.dim() > 0 ? self : self.flatten();
  const int64_t axis = wrap_dim(dim.value_or(0), input.dim());
  Dims repeated = input.sizes();
  repeated.insert(axis + 1, repeats);
  Dims merged = input.sizes();
  merged[axis] = checked_mul(merged[axis], repeats);
  require_output_size(output_size, merged[axis]);
  return written_out(input.unsqueeze(axis + 1).expand(repeated), merged);
}

WICK_COMPOSITE(repeat_interleave, (const Tensor& self, const Tensor& repeats, optional<int64_t> dim,
                                   optional<int64_t> output_size) -> Tensor) {
  const Tensor input = dim && self.dim() > 0 ? self : self.flatten();
  const int64_t length = input.size(dim.value_or(0));
  require(repeats.dim() <= 1 && (repeats.numel() == 1 || repeats.numel() == length),
          "repeats has sizes {}; give one count, or one for each of the {} positions", repeats.sizes(), length);
  return input.index_select(dim.value_or(0), repeated_positions(repeats.expand(length), output_size));
}

WICK_COMPOSITE(repeat_interleave, (const Tensor& repeats, optional<int64_t> output_size) -> Tensor) {
  return repeated_positions(repeats, output_size);
}

WICK_COMPOSITE(flip, (const Tensor& self, IntArrayRef dims) -> Tensor) {
  const Dims axes = wrap_dims(dims, self.dim());
  return ops::flip(self, self.dim() == 0 ? Dims() : axes);
}

WICK_OUT_BY_COPY(flip, Overlap::Any, (const Tensor& self, IntArrayRef dims));

WICK_COMPOSITE(roll, (const Tensor& self, IntArrayRef shifts, IntArrayRef dims) -> Tensor) {
  if (dims.empty() && shifts.size() == 1) return roll(self.flatten(), shifts, 0).view(self.sizes());
  require(!shifts.empty() && shifts.size() == dims.size(), "there are shifts {} for dimensions {}; give one for each",
          shifts, dims);
  if (self.numel() == 0) return self.clone();
  // What is cut off one end is wrapped around to the other.
  Dims before(self.sizes().size(), 0);
  Dims after = before;
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t length = self.size(dims[i]);
    const int64_t dim = wrap_dim(dims[i], self.dim());
    before[dim] = (before[dim] + (shifts[i] % length) + length) % length;
    after[dim] = -before[dim];
  }
  return ops::pad(self, before, after, ops::PadMode::Circular, self.suggest_memory_format());
}

WICK_OUT_BY_COPY(roll, Overlap::Any, (const Tensor& self, IntArrayRef shifts, IntArrayRef dims));

WICK_FORMS(tril, triangle_body<true>, (const Tensor& self, int64_t diagonal));
WICK_FORMS(triu, triangle_body<false>, (const Tensor& self, int64_t diagonal));

WICK_COMPOSITE(diag, (const Tensor& self, int64_t diagonal) -> Tensor) {
  require(self.dim() == 1 || self.dim() == 2, "sizes {} are not those of a vector or a matrix; use diagonal",
          self.sizes());
  return self.dim() == 1 ? diag_embed(self, diagonal) : self.diagonal(diagonal).clone(MemoryFormat::Contiguous);
}

WICK_OUT_BY_COPY(diag, Overlap::Identical, (const Tensor& self, int64_t diagonal));

WICK_COMPOSITE(diag_embed, (const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) -> Tensor) {
  require(self.dim() > 0, "the input has no dimensions; add one with unsqueeze");
  const int64_t rank = self.dim() + 1;
  const Dims matrix_dims = wrap_dims({dim1, dim2}, rank);
  const int64_t side = checked_add(self.size(-1), checked_mul(offset, offset < 0 ? -1 : 1));
  Dims sizes(rank, side);
  for (int64_t dim = 0, batch_dim = 0; dim < rank; ++dim) {
    if (dim != matrix_dims[0] && dim != matrix_dims[1]) sizes[dim] = self.size(batch_dim++);
  }
  Tensor matrices = self.new_zeros(sizes);
  matrices.diagonal(offset, dim1, dim2).copy_(self);
  return matrices;
}

WICK_OUT_BY_COPY(diag_embed, Overlap::Any, (const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2));

std::vector<Tensor> meshgrid(TensorList tensors) { return meshgrid(tensors, "ij"); }

WICK_COMPOSITE(meshgrid, (TensorList tensors, std::string_view indexing) -> std::vector<Tensor>) {
  require(!tensors.empty(), "the list is empty; pass at least one vector");
  require(indexing == "ij" || indexing == "xy", R"(indexing is "{}"; use "ij" or "xy")", indexing);
  const int64_t rank = std::ssize(tensors);
  const auto axis_of = [&](int64_t i) { return indexing == "xy" && rank > 1 && i < 2 ? 1 - i : i; };
  Dims sizes(rank, 0);
  for (int64_t i = 0; i < rank; ++i) {
    require(tensors[i].dim() <= 1, "a tensor has sizes {} but must be a vector; flatten it", tensors[i].sizes());
    require_dtype("a tensor", tensors[i], tensors[0].scalar_type());
    require(tensors[i].device() == tensors[0].device(), "tensors are on {} and {}; move one with .to()",
            tensors[0].device(), tensors[i].device());
    sizes[axis_of(i)] = tensors[i].numel();
  }
  std::vector<Tensor> grids(rank);
  for (int64_t i = 0; i < rank; ++i) grids[i] = along(tensors[i], axis_of(i), rank).expand(sizes);
  return grids;
}

Tensor Tensor::repeat_interleave(int64_t repeats, optional<int64_t> dim, optional<int64_t> output_size) const {
  return wick::repeat_interleave(*this, repeats, dim, output_size);
}
Tensor Tensor::repeat_interleave(const Tensor& repeats, optional<int64_t> dim, optional<int64_t> output_size) const {
  return wick::repeat_interleave(*this, repeats, dim, output_size);
}
Tensor Tensor::flip(IntArrayRef dims) const { return wick::flip(*this, dims); }
Tensor Tensor::roll(IntArrayRef shifts, IntArrayRef dims) const { return wick::roll(*this, shifts, dims); }
Tensor Tensor::diag(int64_t diagonal) const { return wick::diag(*this, diagonal); }
Tensor Tensor::diag_embed(int64_t offset, int64_t dim1, int64_t dim2) const {
  return wick::diag_embed(*this, offset, dim1, dim2);
}

}  // namespace wick
