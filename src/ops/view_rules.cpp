#include "src/ops/view_rules.h"

#include <wick/dispatch/rules.h>

#include "src/core/arithmetic.h"

#include <algorithm>

namespace wick::views {
namespace {

void erase_dim(TensorSpec& spec, int64_t dim) {
  spec.sizes.erase(dim);
  spec.strides.erase(dim);
}

int64_t existing_dim(const TensorSpec& self, int64_t dim) {
  require(self.dim() > 0, "the tensor has no dimensions; use item(), or unsqueeze it first");
  return wrap_dim(dim, self.dim());
}

/// The stride of every `step`-th position. If that overflows, at most one position remains, so any stride will do.
int64_t stepped(int64_t stride, int64_t step) {
  int64_t product = 0;
  return __builtin_mul_overflow(stride, step, &product) ? stride : product;
}

}  // namespace

Dims infer_sizes(IntArrayRef sizes, int64_t count) {
  Dims inferred = sizes;
  int64_t* open = nullptr;
  int64_t known = 1;
  for (int64_t& size : inferred) {
    require(size >= 0 || (size == -1 && open == nullptr),
            "sizes {} are not valid; only one may be negative, and it must be -1", sizes);
    if (size == -1) {
      open = &size;
    } else {
      known = checked_mul(known, size);
    }
  }
  require(open == nullptr || known > 0 || count > 0,
          "the -1 in {} could be anything, since there are no elements; give that size", sizes);
  require(open == nullptr ? known == count : known > 0 && count % known == 0,
          "sizes {} cannot hold {} elements; make their product match", sizes, count);
  if (open != nullptr) *open = count / known;
  return inferred;
}

optional<TensorSpec> try_view(const TensorSpec& self, IntArrayRef sizes) {
  const int64_t count = self.numel();
  TensorSpec result = TensorSpec::dense(infer_sizes(sizes, count), self.dtype);
  result.offset = self.offset;
  if (count == 0 && result.sizes == self.sizes) return self;
  if (count == 0 || self.dim() == 0) return result;

  // Going from the innermost dimension outward, find each run of dimensions that is evenly spaced in memory. A view
  // exists only if no new dimension spans two such runs.
  int64_t next = result.dim() - 1;
  for (int64_t dim = self.dim() - 1; dim >= 0;) {
    const int64_t spacing = self.strides[dim];
    int64_t run = self.sizes[dim--];
    while (dim >= 0 && (self.sizes[dim] == 1 || self.strides[dim] == run * spacing)) run *= self.sizes[dim--];
    int64_t covered = 1;
    for (; next >= 0 && (covered < run || result.sizes[next] == 1); --next) {
      result.strides[next] = covered * spacing;
      covered *= result.sizes[next];
    }
    if (covered != run) return nullopt;
  }
  return result;
}

TensorSpec view(const TensorSpec& self, IntArrayRef sizes) {
  const optional<TensorSpec> result = try_view(self, sizes);
  require(result.has_value(), "sizes {} with strides {} cannot be seen as {} without a copy; use reshape", self.sizes,
          self.strides, sizes);
  return *result;
}

TensorSpec view_dtype(const TensorSpec& self, ScalarType dtype) {
  require(DtypeSet::all().contains(dtype), "the dtype is undefined; name one, such as kFloat");
  const auto from = static_cast<int64_t>(elementSize(self.dtype));
  const auto to = static_cast<int64_t>(elementSize(dtype));
  TensorSpec result{self.sizes, self.strides, dtype, self.offset};
  if (from == to) return result;
  require(
      self.dim() > 0 && self.strides.back() == 1,
      "{} and {} differ in size, so the last dimension of sizes {} and strides {} must have a stride of 1; make the "
      "tensor contiguous",
      self.dtype, dtype, self.sizes, self.strides);
  const auto rescale = [&](int64_t& count) {
    const int64_t bytes = checked_mul(count, from);
    require(bytes % to == 0,
            "sizes {}, strides {} and offset {} of {} do not make whole elements of {}; slice or clone first",
            self.sizes, self.strides, self.offset, self.dtype, dtype);
    count = bytes / to;
  };
  rescale(result.sizes.back());
  rescale(result.offset);
  for (int64_t dim = 0; dim + 1 < self.dim(); ++dim) rescale(result.strides[dim]);
  return result;
}

TensorSpec view_as_real(const TensorSpec& self) {
  require(isComplexType(self.dtype), "the tensor is {} but must be complex; use it as it is", self.dtype);
  TensorSpec result{self.sizes, self.strides, toRealValueType(self.dtype), checked_mul(self.offset, 2)};
  for (int64_t& stride : result.strides) stride = stepped(stride, 2);
  result.sizes.push_back(2);
  result.strides.push_back(1);
  return result;
}

TensorSpec view_as_complex(const TensorSpec& self) {
  require(self.dtype == kFloat || self.dtype == kDouble, "the tensor is {}; convert it to float32 or float64",
          self.dtype);
  require(self.dim() > 0 && self.sizes.back() == 2, "sizes {} must end with 2, for the real and the imaginary part",
          self.sizes);
  TensorSpec result{self.sizes, self.strides, toComplexType(self.dtype), self.offset / 2};
  erase_dim(result, self.dim() - 1);
  bool holds_pairs = self.strides.back() == 1 && self.offset % 2 == 0;
  for (int64_t dim = 0; dim < result.dim(); ++dim) {
    holds_pairs &= result.strides[dim] % 2 == 0 || result.sizes[dim] == 1;
    result.strides[dim] /= 2;
  }
  require(holds_pairs, "strides {} and offset {} do not keep the parts in aligned pairs; clone the tensor first",
          self.strides, self.offset);
  return result;
}

TensorSpec expand(const TensorSpec& self, IntArrayRef sizes) {
  require(sizes.size() >= self.sizes.size(),
          "sizes {} cannot expand to the fewer dimensions of {}; give a size for each", self.sizes, sizes);
  TensorSpec result{sizes, Dims(sizes.size(), 0), self.dtype, self.offset};
  for (int64_t dim = result.dim() - 1, own = self.dim() - 1; dim >= 0; --dim, --own) {
    const int64_t size = own >= 0 ? self.sizes[own] : 1;
    if (own >= 0 && sizes[dim] == -1) result.sizes[dim] = size;
    require(result.sizes[dim] == size || (size == 1 && sizes[dim] >= 0),
            "sizes {} cannot expand to {}; only a dimension of size 1 can grow", self.sizes, sizes);
    if (result.sizes[dim] != size || self.dim() == 0) continue;
    result.strides[dim] = own >= 0 ? self.strides[own] : stepped(result.strides[dim + 1], result.sizes[dim + 1]);
  }
  return result;
}

TensorSpec permute(const TensorSpec& self, IntArrayRef dims) {
  require(dims.size() == self.sizes.size(), "the order {} does not fit sizes {}; name each dimension once", dims,
          self.sizes);
  TensorSpec result{{}, {}, self.dtype, self.offset};
  for (const int64_t dim : wrap_dims(dims, self.dim())) {
    result.sizes.push_back(self.sizes[dim]);
    result.strides.push_back(self.strides[dim]);
  }
  return result;
}

TensorSpec squeeze(const TensorSpec& self, IntArrayRef dims) {
  const Dims named = wrap_dims(dims, self.dim());
  TensorSpec result = self;
  for (int64_t dim = self.dim() - 1; dim >= 0; --dim) {
    if (self.sizes[dim] == 1 && std::ranges::count(named, dim) > 0) erase_dim(result, dim);
  }
  return result;
}

TensorSpec unsqueeze(const TensorSpec& self, int64_t dim) {
  dim = wrap_dim(dim, self.dim() + 1);
  TensorSpec result = self;
  result.sizes.insert(dim, 1);
  result.strides.insert(dim, dim < self.dim() ? stepped(self.strides[dim], self.sizes[dim]) : 1);
  return result;
}

TensorSpec transpose(const TensorSpec& self, int64_t dim0, int64_t dim1) {
  dim0 = wrap_dim(dim0, self.dim());
  dim1 = wrap_dim(dim1, self.dim());
  TensorSpec result = self;
  if (dim0 == dim1) return result;
  std::swap(result.sizes[dim0], result.sizes[dim1]);
  std::swap(result.strides[dim0], result.strides[dim1]);
  return result;
}

TensorSpec slice(const TensorSpec& self, int64_t dim, int64_t start, int64_t end, int64_t step) {
  dim = existing_dim(self, dim);
  require(step > 0, "the step is {}; use 1 or more", step);
  const int64_t size = self.sizes[dim];
  start = std::clamp<int64_t>(start < 0 ? start + size : start, 0, size);
  end = std::clamp(end < 0 ? end + size : end, start, size);
  TensorSpec result = self;
  result.sizes[dim] = ceil_div(end - start, step);
  result.strides[dim] = stepped(self.strides[dim], step);
  result.offset = checked_add(self.offset, checked_mul(start, self.strides[dim]));
  return result;
}

TensorSpec select(const TensorSpec& self, int64_t dim, int64_t index) {
  dim = existing_dim(self, dim);
  const int64_t size = self.sizes[dim];
  require_as(Error::Kind::Index, index >= -size && index < size,
             "index {} is outside dimension {} of sizes {}; use one below {}", index, dim, self.sizes, size);
  TensorSpec result = self;
  result.offset += (index < 0 ? index + size : index) * self.strides[dim];
  erase_dim(result, dim);
  return result;
}

TensorSpec diagonal(const TensorSpec& self, int64_t offset, int64_t dim1, int64_t dim2) {
  const Dims dims = wrap_dims({dim1, dim2}, self.dim());
  // A diagonal below the main one is one above it, with the dimensions swapped.
  const int64_t along = dims[offset >= 0 ? 0 : 1];
  const int64_t shifted = dims[offset >= 0 ? 1 : 0];
  const int64_t room = offset >= 0 ? self.sizes[shifted] - offset : self.sizes[shifted] + offset;
  const int64_t length = std::clamp<int64_t>(room, 0, self.sizes[along]);
  TensorSpec result = self;
  if (length > 0) result.offset += std::abs(offset) * self.strides[shifted];
  erase_dim(result, std::max(along, shifted));
  erase_dim(result, std::min(along, shifted));
  result.sizes.push_back(length);
  result.strides.push_back(checked_add(self.strides[along], self.strides[shifted]));
  return result;
}

TensorSpec unfold(const TensorSpec& self, int64_t dim, int64_t size, int64_t step) {
  dim = wrap_dim(dim, self.dim());
  const int64_t length = self.dim() == 0 ? 1 : self.sizes[dim];
  require(size >= 0 && size <= length, "a window of {} does not fit dimension {} of sizes {}; use 0 to {}", size, dim,
          self.sizes, length);
  require(step > 0, "the step is {}; use 1 or more", step);
  TensorSpec result = self;
  result.sizes.push_back(size);
  result.strides.push_back(self.dim() == 0 ? 1 : self.strides[dim]);
  if (self.dim() == 0) return result;
  result.sizes[dim] = ((length - size) / step) + 1;
  result.strides[dim] = stepped(self.strides[dim], step);
  return result;
}

}  // namespace wick::views
