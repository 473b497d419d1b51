#include <wick/ops/calculus.h>

#include <wick/ops.h>

#include "src/ops/forms.h"

namespace wick {
namespace {

Tensor all_but_first(const Tensor& x, int64_t dim) { return x.slice(dim, 1); }
Tensor all_but_last(const Tensor& x, int64_t dim) { return x.slice(dim, 0, -1); }

/// Twice the area of each trapezoid, and the dimension of the samples counted from the end.
std::tuple<Tensor, int64_t> doubled_areas(const Tensor& y, const Tensor& x, int64_t dim) {
  require_rank("y", y, 1);
  require(y.scalar_type() != kBool && (!x.defined() || x.scalar_type() != kBool),
          "bool is not supported; convert it with .to()");
  const int64_t axis = wrap_dim(dim, y.dim()) - y.dim();
  Tensor sums = all_but_first(y, axis) + all_but_last(y, axis);
  if (!x.defined() || y.size(axis) == 0) return {sums, axis};
  const Tensor places = x.dim() == 1 ? along(x, y.dim() + axis, y.dim()) : x;
  require(places.dim() >= -axis && places.size(axis) == y.size(axis),
          "x {} does not fit y {} along dimension {}; give one coordinate for each sample", x.sizes(), y.sizes(), dim);
  return {sums * (all_but_first(places, axis) - all_but_last(places, axis)), axis};
}

/// The slope along one dimension, for coordinates in the vector `spacing` or, if it is 0-dim, for that constant step.
Tensor slopes(const Tensor& self, int64_t dim, const Tensor& spacing, int64_t edge_order) {
  const Tensor y = as_inexact(self);
  const int64_t count = y.size(dim);
  require(count > edge_order, "dimension {} of sizes {} is too short for edge_order {}; pass more samples", dim,
          y.sizes(), edge_order);
  if (spacing.dim() > 0) require_sizes("the coordinates", spacing, count);
  const Tensor steps = spacing.dim() == 0 ? spacing : along(diff(spacing), wrap_dim(dim, y.dim()), y.dim());
  const auto step = [&](int64_t first, int64_t length) {
    return spacing.dim() == 0 ? steps : steps.narrow(dim, first, length);
  };
  const auto secant = [&](int64_t first, int64_t length) {
    return (y.narrow(dim, first + 1, length) - y.narrow(dim, first, length)) / step(first, length);
  };

  const int64_t inside = count - 2;
  const Tensor middle = spacing.dim() == 0
                            ? (y.narrow(dim, 2, inside) - y.narrow(dim, 0, inside)) / (2 * spacing)
                            : ((secant(0, inside) * step(1, inside)) + (secant(1, inside) * step(0, inside))) /
                                  (step(0, inside) + step(1, inside));
  // The slope of a parabola is linear, and equals a secant's in its middle.
  const auto edge = [&](int64_t at, int64_t next) {
    return edge_order == 1 ? secant(at, 1) : (2 * secant(at, 1)) - middle.narrow(dim, next, 1);
  };
  return cat({edge(0, 0), middle, edge(count - 2, -1)}, dim);
}

/// `spacings` has a vector or a number for each of `dims`.
std::vector<Tensor> all_slopes(const Tensor& self, TensorList spacings, IntArrayRef dims, int64_t edge_order) {
  require(edge_order == 1 || edge_order == 2, "edge_order is {}; use 1 or 2", edge_order);
  require(self.scalar_type() != kByte && self.scalar_type() != kBool,
          "{} has no negative differences; convert it with .to()", self.scalar_type());
  require(spacings.size() == dims.size(), "there are {} spacings for the dimensions {}; give one for each",
          spacings.size(), dims);
  wrap_dims(dims, self.dim());
  std::vector<Tensor> all;
  all.reserve(dims.size());
  for (size_t i = 0; i < dims.size(); ++i) all.push_back(slopes(self, dims[i], spacings[i], edge_order));
  return all;
}

Dims one_or_all(const Tensor& self, optional<int64_t> dim) {
  if (dim) return {*dim};
  Dims all;
  for (int64_t each = 0; each < self.dim(); ++each) all.push_back(each);
  return all;
}

}  // namespace

WICK_COMPOSITE_FORMS(diff, (METHOD, OUT),
                     (const Tensor& self, int64_t n, int64_t dim, const optional<Tensor>& prepend,
                      const optional<Tensor>& append)
                         ->Tensor) {
  require_rank("self", self, 1);
  require(n >= 0, "n is {}; use 0 or more", n);
  if (n == 0) return self.clone();
  std::vector<Tensor> parts{or_undefined(prepend), self, or_undefined(append)};
  std::erase_if(parts, [](const Tensor& part) { return !part.defined(); });
  Tensor result = parts.size() == 1 ? self : cat(parts, dim);
  for (int64_t left = std::clamp<int64_t>(result.size(dim), 1, n); left > 0; --left) {
    const Tensor later = all_but_first(result, dim);
    result = result.scalar_type() == kBool ? later != all_but_last(result, dim) : later - all_but_last(result, dim);
  }
  return result;
}

WICK_COMPOSITE(gradient, (const Tensor& self, const optional<Scalar>& spacing, optional<int64_t> dim,
                          int64_t edge_order) -> std::vector<Tensor>) {
  return gradient(self, spacing.value_or(1), IntArrayRef(one_or_all(self, dim)), edge_order);
}

WICK_COMPOSITE(gradient, (const Tensor& self, const Scalar& spacing, IntArrayRef dim, int64_t edge_order)
                             -> std::vector<Tensor>) {
  return all_slopes(self, std::vector(dim.size(), wrap_number(spacing)), dim, edge_order);
}

WICK_COMPOSITE(gradient, (const Tensor& self, IntArrayRef dim, int64_t edge_order) -> std::vector<Tensor>) {
  return gradient(self, Scalar(1), dim, edge_order);
}

WICK_COMPOSITE(gradient, (const Tensor& self, ArrayRef<Scalar> spacing, optional<int64_t> dim, int64_t edge_order)
                             -> std::vector<Tensor>) {
  return gradient(self, spacing, IntArrayRef(one_or_all(self, dim)), edge_order);
}

WICK_COMPOSITE(gradient, (const Tensor& self, ArrayRef<Scalar> spacing, IntArrayRef dim, int64_t edge_order)
                             -> std::vector<Tensor>) {
  std::vector<Tensor> steps;
  std::ranges::transform(spacing, std::back_inserter(steps), wrap_number);
  return all_slopes(self, steps, dim, edge_order);
}

WICK_COMPOSITE(gradient, (const Tensor& self, TensorList spacing, optional<int64_t> dim, int64_t edge_order)
                             -> std::vector<Tensor>) {
  return all_slopes(self, spacing, one_or_all(self, dim), edge_order);
}

WICK_COMPOSITE(gradient,
               (const Tensor& self, TensorList spacing, IntArrayRef dim, int64_t edge_order) -> std::vector<Tensor>) {
  return all_slopes(self, spacing, dim, edge_order);
}

WICK_COMPOSITE(trapezoid, (const Tensor& y, const Tensor& x, int64_t dim) -> Tensor) {
  const auto [areas, axis] = doubled_areas(y, x, dim);
  return areas.sum(axis) / 2;
}

WICK_COMPOSITE(trapezoid, (const Tensor& y, const Scalar& dx, int64_t dim) -> Tensor) {
  if (!y.is_floating_point() || y.dim() == 0 || y.size(dim) < 3) return trapezoid(y, Tensor(), dim) * dx;
  // Each inner sample is in two trapezoids.
  return (y.narrow(dim, 1, y.size(dim) - 2).sum(dim) + ((y.select(dim, 0) + y.select(dim, -1)) / 2)) * dx;
}

WICK_COMPOSITE(trapz, (const Tensor& y, const Tensor& x, int64_t dim) -> Tensor) { return trapezoid(y, x, dim); }

WICK_COMPOSITE(trapz, (const Tensor& y, double dx, int64_t dim) -> Tensor) { return trapezoid(y, dx, dim); }

WICK_COMPOSITE(cumulative_trapezoid, (const Tensor& y, const Tensor& x, int64_t dim) -> Tensor) {
  const auto [areas, axis] = doubled_areas(y, x, dim);
  return areas.cumsum(axis) / 2;
}

WICK_COMPOSITE(cumulative_trapezoid, (const Tensor& y, const Scalar& dx, int64_t dim) -> Tensor) {
  return cumulative_trapezoid(y, Tensor(), dim) * dx;
}

}  // namespace wick
