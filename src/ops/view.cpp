#include <wick/ops/view.h>

#include <wick/dispatch/op.h>
#include <wick/dispatch/rules.h>

#include "src/core/arithmetic.h"
#include "src/ops/define.h"
#include "src/ops/view_rules.h"

#include <algorithm>
#include <limits>

namespace wick {
namespace {

/// `sizes`, with those in [first, last) replaced by `middle`.
Dims spliced(IntArrayRef sizes, size_t first, size_t last, IntArrayRef middle) {
  Dims result = sizes.slice(0, first);
  result.append(middle);
  result.append(sizes.slice(last));
  return result;
}

/// The size of a dimension that is to be cut.
int64_t length_of(const Tensor& self, int64_t dim) {
  require(self.dim() > 0, "the tensor has no dimensions; unsqueeze it first");
  return self.sizes()[wrap_dim(dim, self.dim())];
}

}  // namespace

WICK_COMPOSITE(reshape, (const Tensor& self, IntArrayRef sizes) -> Tensor) {
  return ops::view(self.is_contiguous() || views::try_view(self.spec(), sizes) ? self : self.contiguous(), sizes);
}

WICK_COMPOSITE(flatten, (const Tensor& self, int64_t start_dim, int64_t end_dim) -> Tensor) {
  const int64_t first = wrap_dim(start_dim, self.dim());
  const int64_t last = wrap_dim(end_dim, self.dim());
  require(first <= last, "start_dim {} comes after end_dim {}; swap them", start_dim, end_dim);
  if (self.dim() == 0) return self.view(1);
  if (first == last) return self;
  int64_t merged = 1;
  for (int64_t dim = first; dim <= last; ++dim) merged *= self.size(dim);
  return reshape(self, spliced(self.sizes(), first, last + 1, merged));
}

WICK_COMPOSITE(unflatten, (const Tensor& self, int64_t dim, IntArrayRef sizes) -> Tensor) {
  require(!sizes.empty(), "the list of sizes is empty; give at least one");
  const Dims parts = views::infer_sizes(sizes, length_of(self, dim));
  const int64_t position = wrap_dim(dim, self.dim());
  return ops::view(self, spliced(self.sizes(), position, position + 1, parts));
}

Tensor squeeze(const Tensor& self) {
  Dims all;
  for (int64_t dim = 0; self.defined() && dim < self.dim(); ++dim) all.push_back(dim);
  return ops::squeeze(self, all);
}

Tensor squeeze(const Tensor& self, int64_t dim) { return ops::squeeze(self, dim); }
Tensor squeeze(const Tensor& self, IntArrayRef dims) { return ops::squeeze(self, dims); }
Tensor unsqueeze(const Tensor& self, int64_t dim) { return ops::unsqueeze(self, dim); }
Tensor permute(const Tensor& self, IntArrayRef dims) { return ops::permute(self, dims); }
Tensor transpose(const Tensor& self, int64_t dim0, int64_t dim1) { return ops::transpose(self, dim0, dim1); }

WICK_COMPOSITE(t, (const Tensor& self) -> Tensor) {
  require(self.dim() <= 2, "sizes {} have more than 2 dimensions; use transpose or permute", self.sizes());
  return ops::transpose(self, 0, -1);
}

Tensor movedim(const Tensor& self, int64_t source, int64_t destination) {
  return movedim(self, IntArrayRef(source), IntArrayRef(destination));
}

WICK_COMPOSITE(movedim, (const Tensor& self, IntArrayRef source, IntArrayRef destination) -> Tensor) {
  require(source.size() == destination.size(), "{} and {} differ in length; give each source a destination", source,
          destination);
  const Dims from = wrap_dims(source, self.dim());
  const Dims to = wrap_dims(destination, self.dim());
  Dims order;
  int64_t unmoved = 0;
  for (int64_t dim = 0; dim < self.dim(); ++dim) {
    while (std::ranges::count(from, unmoved) > 0) ++unmoved;
    const int64_t* moved = std::ranges::find(to, dim);
    order.push_back(moved == to.end() ? unmoved++ : from[moved - to.begin()]);
  }
  return ops::permute(self, order);
}

WICK_COMPOSITE(broadcast_to, (const Tensor& self, IntArrayRef sizes) -> Tensor) { return ops::expand(self, sizes); }

WICK_COMPOSITE(narrow, (const Tensor& self, int64_t dim, int64_t start, int64_t length) -> Tensor) {
  const int64_t size = length_of(self, dim);
  const int64_t first = start < 0 ? start + size : start;
  require_as(first < 0 || first > size ? Error::Kind::Index : Error::Kind::Runtime,
             first >= 0 && length >= 0 && first <= size - length,
             "{} positions from {} do not lie in dimension {} of sizes {}; stay inside it, or use slice", length, start,
             dim, self.sizes());
  return ops::slice(self, dim, first, first + length, 1);
}

WICK_COMPOSITE(narrow, (const Tensor& self, int64_t dim, const Tensor& start, int64_t length) -> Tensor) {
  require(start.dim() == 0 && isIntegralType(start.scalar_type(), /*include_bool=*/false),
          "start is {} {}; pass a 0-dim integer tensor", start.scalar_type(), start.sizes());
  return narrow(self, dim, start.item<int64_t>(), length);
}

Tensor slice(const Tensor& self, int64_t dim, optional<int64_t> start, optional<int64_t> end, int64_t step) {
  return ops::slice(self, dim, start.value_or(0), end.value_or(std::numeric_limits<int64_t>::max()), step);
}

Tensor select(const Tensor& self, int64_t dim, int64_t index) { return ops::select(self, dim, index); }

WICK_COMPOSITE(split, (const Tensor& self, int64_t size, int64_t dim) -> std::vector<Tensor>) {
  const int64_t length = length_of(self, dim);
  require(size > 0 || (size == 0 && length == 0), "pieces of {} cannot cover {} positions; use 1 or more", size,
          length);
  std::vector<int64_t> sizes(length == 0 ? 1 : ceil_div(length, size), size);
  sizes.back() = length - (size * static_cast<int64_t>(sizes.size() - 1));
  return split_with_sizes(self, sizes, dim);
}

WICK_COMPOSITE(split, (const Tensor& self, IntArrayRef sizes, int64_t dim) -> std::vector<Tensor>) {
  return split_with_sizes(self, sizes, dim);
}

WICK_COMPOSITE(split_with_sizes, (const Tensor& self, IntArrayRef sizes, int64_t dim) -> std::vector<Tensor>) {
  const int64_t length = length_of(self, dim);
  std::vector<Tensor> pieces;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    require(size >= 0, "pieces of {} include a negative one; use 0 or more", sizes);
    pieces.push_back(ops::slice(self, dim, start, checked_add(start, size), 1));
    start += size;
  }
  require(start == length, "pieces of {} do not add up to the {} positions of dimension {}; make them", sizes, length,
          dim);
  return pieces;
}

WICK_COMPOSITE(chunk, (const Tensor& self, int64_t chunks, int64_t dim) -> std::vector<Tensor>) {
  require(chunks > 0, "the number of chunks is {}; use 1 or more", chunks);
  const int64_t length = length_of(self, dim);
  return length == 0 ? split_with_sizes(self, Dims(chunks, 0), dim) : split(self, ceil_div(length, chunks), dim);
}

WICK_COMPOSITE(unbind, (const Tensor& self, int64_t dim) -> std::vector<Tensor>) {
  std::vector<Tensor> pieces(length_of(self, dim));
  for (int64_t index = 0; index < std::ssize(pieces); ++index) pieces[index] = ops::select(self, dim, index);
  return pieces;
}

Tensor diagonal(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  return ops::diagonal(self, offset, dim1, dim2);
}

Tensor as_strided(const Tensor& self, IntArrayRef sizes, IntArrayRef strides, optional<int64_t> storage_offset) {
  return ops::as_strided(self, sizes, strides, storage_offset.value_or(self.storage_offset()));
}

Tensor detach(const Tensor& self) { return ops::detach(self); }

Tensor& detach_(const Tensor& self) { return self.detach_(); }

int64_t numel(const Tensor& self) { return self.numel(); }
int64_t size(const Tensor& self, int64_t dim) { return self.size(dim); }
int64_t stride(const Tensor& self, int64_t dim) { return self.stride(dim); }
int64_t get_device(const Tensor& self) { return self.get_device(); }
bool is_floating_point(const Tensor& self) { return self.is_floating_point(); }

namespace detail {

WICK_COMPOSITE(view, (const Tensor& self, ScalarType dtype) -> Tensor) { return ops::view_dtype(self, dtype); }
IntArrayRef size(const Tensor& self) { return self.sizes(); }
IntArrayRef stride(const Tensor& self) { return self.strides(); }

}  // namespace detail

Tensor Tensor::view(IntArrayRef sizes) const { return ops::view(*this, sizes); }
Tensor Tensor::view_dtype(ScalarType dtype) const { return detail::view(*this, dtype); }
Tensor Tensor::expand(IntArrayRef sizes, bool /*implicit*/) const { return ops::expand(*this, sizes); }
Tensor Tensor::unfold(int64_t dim, int64_t size, int64_t step) const { return ops::unfold(*this, dim, size, step); }

Tensor Tensor::operator[](const Tensor& index) const {
  check(index.defined() && index.dim() == 0 && !index.is_floating_point(), "operator[]",
        "the index must be a 0-dim integer tensor; pass one, or a number");
  return select(0, index.item<int64_t>());
}

Tensor Tensor::reshape(IntArrayRef sizes) const { return wick::reshape(*this, sizes); }
Tensor Tensor::flatten(int64_t start_dim, int64_t end_dim) const { return wick::flatten(*this, start_dim, end_dim); }
Tensor Tensor::unflatten(int64_t dim, IntArrayRef sizes) const { return wick::unflatten(*this, dim, sizes); }
Tensor Tensor::squeeze() const { return wick::squeeze(*this); }
Tensor Tensor::squeeze(int64_t dim) const { return wick::squeeze(*this, dim); }
Tensor Tensor::squeeze(IntArrayRef dims) const { return wick::squeeze(*this, dims); }
Tensor Tensor::unsqueeze(int64_t dim) const { return wick::unsqueeze(*this, dim); }
Tensor Tensor::permute(IntArrayRef dims) const { return wick::permute(*this, dims); }
Tensor Tensor::transpose(int64_t dim0, int64_t dim1) const { return wick::transpose(*this, dim0, dim1); }
Tensor Tensor::t() const { return wick::t(*this); }
Tensor Tensor::movedim(int64_t source, int64_t destination) const { return wick::movedim(*this, source, destination); }
Tensor Tensor::movedim(IntArrayRef source, IntArrayRef destination) const {
  return wick::movedim(*this, source, destination);
}
Tensor Tensor::broadcast_to(IntArrayRef sizes) const { return wick::broadcast_to(*this, sizes); }
Tensor Tensor::narrow(int64_t dim, const Tensor& start, int64_t length) const {
  return wick::narrow(*this, dim, start, length);
}
Tensor Tensor::narrow(int64_t dim, int64_t start, int64_t length) const {
  return wick::narrow(*this, dim, start, length);
}
Tensor Tensor::slice(int64_t dim, optional<int64_t> start, optional<int64_t> end, int64_t step) const {
  return wick::slice(*this, dim, start, end, step);
}
Tensor Tensor::select(int64_t dim, int64_t index) const { return wick::select(*this, dim, index); }
std::vector<Tensor> Tensor::split(int64_t size, int64_t dim) const { return wick::split(*this, size, dim); }
std::vector<Tensor> Tensor::split(IntArrayRef sizes, int64_t dim) const { return wick::split(*this, sizes, dim); }
std::vector<Tensor> Tensor::split_with_sizes(IntArrayRef sizes, int64_t dim) const {
  return wick::split_with_sizes(*this, sizes, dim);
}
std::vector<Tensor> Tensor::chunk(int64_t chunks, int64_t dim) const { return wick::chunk(*this, chunks, dim); }
std::vector<Tensor> Tensor::unbind(int64_t dim) const { return wick::unbind(*this, dim); }
Tensor Tensor::diagonal(int64_t offset, int64_t dim1, int64_t dim2) const {
  return wick::diagonal(*this, offset, dim1, dim2);
}
Tensor Tensor::as_strided(IntArrayRef sizes, IntArrayRef strides, optional<int64_t> storage_offset) const {
  return wick::as_strided(*this, sizes, strides, storage_offset);
}
Tensor Tensor::detach() const { return wick::detach(*this); }

}  // namespace wick
