#include <wick/ops/create.h>

#include <wick/dispatch/backend.h>
#include <wick/dispatch/op.h>
#include <wick/ops/complex.h>

#include "src/core/deferral.h"
#include "src/core/new_tensor.h"
#include "src/core/visit_dtype.h"
#include "src/ops/define.h"
#include "src/ops/factory.h"
#include "src/ops/forms.h"

#include <cmath>

namespace wick {
namespace ops {
namespace {

TensorSpec empty_rule(const TensorSpec& spec, Device /*device*/) { return spec; }

TensorSpec fill_rule(const TensorSpec& spec, Device /*device*/, const Scalar& value) {
  require(value.fits(spec.dtype), "{} does not fit in {}; use a wider dtype", value, spec.dtype);
  return spec;
}

template <class Bound>
TensorSpec sequence_rule(int64_t count, ScalarType dtype, Device /*device*/, Bound /*first*/, Bound /*second*/) {
  require(dtype != kBool, "a sequence cannot be bool; use an integer dtype");
  require(count >= 0, "the number of steps is {}; use 0 or more", count);
  return TensorSpec::dense(count, dtype);
}

}  // namespace

constinit decltype(empty) empty{"empty(spec, device)", empty_rule, Tags::Uninitialised, kNotDifferentiable};
constinit decltype(fill) fill{"fill(spec, device, value)", fill_rule, kAnalytic, kNotDifferentiable};
constinit decltype(arange) arange{"arange(count, dtype, device, start, step)", sequence_rule, Tags::None,
                                  kNotDifferentiable};
constinit decltype(linspace) linspace{"linspace(count, dtype, device, start, end)", sequence_rule, Tags::None,
                                      kNotDifferentiable};

}  // namespace ops

namespace {

Tensor filled(IntArrayRef sizes, const Scalar& value, const TensorOptions& options) {
  return finish(ops::fill(spec_for(sizes, options), device_for(options), value), options);
}

Tensor filled_like(const Tensor& self, const Scalar& value, const TensorOptions& options,
                   optional<MemoryFormat> format) {
  return finish(ops::fill(spec_like(self, options, format), options.device_opt().value_or(self.device()), value),
                options);
}

Tensor& fill_out(Tensor& out, IntArrayRef sizes, const Scalar& value, optional<MemoryFormat> format = nullopt) {
  ops::fill.out(out, spec_for(sizes, out.options(), format == MemoryFormat::Preserve ? nullopt : format), out.device(),
                value);
  return out;
}

/// `options`, with `type` as the dtype unless they name one. A real number leaves the default floating dtype.
TensorOptions defaulting_to(ScalarType type, const TensorOptions& options) {
  return options.has_dtype() || type == kDouble ? options : options.dtype(type);
}

/// Evenly spaced integers start and end at whole numbers.
double bound_in(ScalarType dtype, const Scalar& bound) {
  return isIntegralType(dtype, false) ? std::trunc(bound.toDouble()) : bound.toDouble();
}

int64_t arange_count(const Scalar& start, const Scalar& end, const Scalar& step) {
  const bool integral = start.isIntegral(true) && end.isIntegral(true) && step.isIntegral(true);
  // Wide enough for the difference of any two int64.
  const __int128 span = integral ? static_cast<__int128>(end.toLong()) - start.toLong() : 0;
  const double steps = (integral ? static_cast<double>(span) : end.toDouble() - start.toDouble()) / step.toDouble();
  require(steps >= 0 && steps < 0x1p62,
          "steps of {} do not lead from {} to {}; use finite bounds and a step toward the end", step, start, end);
  if (!integral) return static_cast<int64_t>(std::ceil(steps));
  return static_cast<int64_t>((span / step.toLong()) + (span % step.toLong() != 0 ? 1 : 0));
}

Tensor wrap_memory(void* data, const TensorSpec& spec, std::function<void(void*)> deleter,
                   const TensorOptions& options) {
  const size_t nbytes = storage_bytes(spec);
  require(spec.numel() == 0 || data != nullptr, "the pointer is null but the sizes are {}; pass the elements' address",
          spec.sizes);
  require(reinterpret_cast<uintptr_t>(data) % elementSize(spec.dtype) == 0,
          "the address {} is not aligned for {}; copy the bytes to aligned memory", data, spec.dtype);
  const Device named = options.device();
  const Device device = named.is_cpu() || nbytes == 0 ? named : backend_for(named.type()).locate(data, named);
  Storage storage(data, nbytes, device, std::move(deleter));
  return finish(Tensor(detail::Ref(new detail::TensorImpl(std::move(storage), spec))), options.pinned_memory(false));
}

}  // namespace

WICK_COMPOSITE(empty, (IntArrayRef sizes, TensorOptions options, optional<MemoryFormat> format) -> Tensor) {
  return finish(ops::empty(spec_for(sizes, options, format), device_for(options)), options);
}

WICK_COMPOSITE(empty_like, (const Tensor& self, TensorOptions options, optional<MemoryFormat> format) -> Tensor) {
  return finish(ops::empty(spec_like(self, options, format), options.device_opt().value_or(self.device())), options);
}

WICK_COMPOSITE(empty_strided, (IntArrayRef sizes, IntArrayRef strides, TensorOptions options) -> Tensor) {
  return finish(ops::empty({sizes, strides, options.dtype()}, device_for(options)), options);
}

WICK_COMPOSITE(empty_out, (Tensor& out, IntArrayRef sizes, optional<MemoryFormat> format) -> Tensor&) {
  out.resize_(sizes, format);
  return out;
}

WICK_COMPOSITE(zeros, (IntArrayRef sizes, TensorOptions options) -> Tensor) { return filled(sizes, 0, options); }
WICK_COMPOSITE(ones, (IntArrayRef sizes, TensorOptions options) -> Tensor) { return filled(sizes, 1, options); }
WICK_COMPOSITE(full, (IntArrayRef sizes, const Scalar& value, TensorOptions options) -> Tensor) {
  return filled(sizes, value,
                defaulting_to(value.isComplex() ? toComplexType(get_default_dtype()) : value.type(), options));
}
WICK_COMPOSITE(scalar_tensor, (const Scalar& value, TensorOptions options) -> Tensor) { return filled({}, value, options); }

WICK_COMPOSITE(zeros_like, (const Tensor& self, TensorOptions options, optional<MemoryFormat> format) -> Tensor) {
  return filled_like(self, 0, options, format);
}
WICK_COMPOSITE(ones_like, (const Tensor& self, TensorOptions options, optional<MemoryFormat> format) -> Tensor) {
  return filled_like(self, 1, options, format);
}
WICK_COMPOSITE(full_like, (const Tensor& self, const Scalar& value, TensorOptions options,
                           optional<MemoryFormat> format) -> Tensor) {
  return filled_like(self, value, options, format);
}

WICK_COMPOSITE(zeros_out, (Tensor& out, IntArrayRef sizes) -> Tensor&) { return fill_out(out, sizes, 0); }
WICK_COMPOSITE(ones_out, (Tensor& out, IntArrayRef sizes) -> Tensor&) { return fill_out(out, sizes, 1); }
WICK_COMPOSITE(full_out, (Tensor& out, IntArrayRef sizes, const Scalar& value) -> Tensor&) { return fill_out(out, sizes, value); }

WICK_COMPOSITE(zeros_like_out, (Tensor& out, const Tensor& self, optional<MemoryFormat> format) -> Tensor&) {
  return fill_out(out, self.sizes(), 0, format);
}
WICK_COMPOSITE(ones_like_out, (Tensor& out, const Tensor& self, optional<MemoryFormat> format) -> Tensor&) {
  return fill_out(out, self.sizes(), 1, format);
}
WICK_COMPOSITE(full_like_out,
               (Tensor& out, const Tensor& self, const Scalar& value, optional<MemoryFormat> format) -> Tensor&) {
  return fill_out(out, self.sizes(), value, format);
}

// This fills a clone, so that `self` gets a gradient of zeros, as it does from `fill_`.
WICK_COMPOSITE(fill, (const Tensor& self, const Scalar& value) -> Tensor) {
  return self.clone().fill_(value);
}

WICK_COMPOSITE(fill, (const Tensor& self, const Tensor& value) -> Tensor) { return self.clone().fill_(value); }

WICK_COMPOSITE(fill_, (const Tensor& self, const Scalar& value) -> Tensor&) {
  // Elements that share an address may be filled, since they all get one value.
  Tensor distinct = self;
  for (int64_t dim = 0; dim < self.dim(); ++dim) {
    if (self.stride(dim) == 0 && self.size(dim) > 1) distinct = distinct.narrow(dim, 0, 1);
  }
  ops::fill.in_place(distinct, distinct.spec(), self.device(), value);
  return const_cast<Tensor&>(self);
}

WICK_COMPOSITE(fill_, (const Tensor& self, const Tensor& value) -> Tensor&) {
  require(value.dim() == 0, "the value has sizes {}; pass a 0-dim tensor, or use copy_", value.sizes());
  return self.copy_(value.is_alias_of(self) ? value.clone() : value);
}

WICK_COMPOSITE(zero_, (const Tensor& self) -> Tensor&) { return fill_(self, 0); }

Tensor eye(int64_t n, TensorOptions options) { return eye(n, n, options); }

WICK_COMPOSITE(eye, (int64_t rows, int64_t columns, TensorOptions options) -> Tensor) {
  Tensor matrix = filled({rows, columns}, 0, options.requires_grad(false));
  matrix.diagonal().fill_(1);
  return finish(std::move(matrix), options);
}

Tensor& eye_out(Tensor& out, int64_t n) { return eye_out(out, n, n); }

WICK_COMPOSITE(eye_out, (Tensor& out, int64_t rows, int64_t columns) -> Tensor&) {
  fill_out(out, {rows, columns}, 0).diagonal().fill_(1);
  return out;
}

Tensor arange(const Scalar& end, TensorOptions options) { return arange(0, end, 1, options); }
Tensor arange(const Scalar& start, const Scalar& end, TensorOptions options) { return arange(start, end, 1, options); }

WICK_COMPOSITE(arange, (const Scalar& start, const Scalar& end, const Scalar& step, TensorOptions options) -> Tensor) {
  const bool real = start.isFloatingPoint() || end.isFloatingPoint() || step.isFloatingPoint();
  const ScalarType dtype = defaulting_to(real ? kDouble : kLong, options).dtype();
  return finish(ops::arange(arange_count(start, end, step), dtype, device_for(options), start, step), options);
}

Tensor& arange_out(Tensor& out, const Scalar& end) { return arange_out(out, 0, end, 1); }

WICK_COMPOSITE(arange_out, (Tensor& out, const Scalar& start, const Scalar& end, const Scalar& step) -> Tensor&) {
  ops::arange.out(out, arange_count(start, end, step), out.scalar_type(), out.device(), start, step);
  return out;
}

Tensor linspace(const Scalar& start, const Scalar& end, int64_t steps, TensorOptions options) {
  if (start.isComplex() || end.isComplex() || isComplexType(options.dtype())) {
    require(!options.has_dtype() || isComplexType(options.dtype()), "the bounds {} and {} need a complex dtype, not {}",
            start, end, options.dtype().toScalarType());
    const auto part = [&](double from, double to) {
      return ops::linspace(steps, toRealValueType(toComplexType(options.dtype())), device_for(options), from, to);
    };
    const std::complex<double> first = start.toComplexDouble();
    const std::complex<double> last = end.toComplexDouble();
    return finish(complex(part(first.real(), last.real()), part(first.imag(), last.imag())), options);
  }
  return finish(ops::linspace(steps, options.dtype(), device_for(options), bound_in(options.dtype(), start),
                              bound_in(options.dtype(), end)),
                options);
}

WICK_COMPOSITE(linspace, (const Tensor& start, const Tensor& end, int64_t steps, TensorOptions options) -> Tensor) {
  return linspace(start.item(), end.item(), steps, options);
}

WICK_COMPOSITE(linspace, (const Tensor& start, const Scalar& end, int64_t steps, TensorOptions options) -> Tensor) {
  return linspace(start.item(), end, steps, options);
}

WICK_COMPOSITE(linspace, (const Scalar& start, const Tensor& end, int64_t steps, TensorOptions options) -> Tensor) {
  return linspace(start, end.item(), steps, options);
}

Tensor& linspace_out(Tensor& out, const Scalar& start, const Scalar& end, int64_t steps) {
  if (out.is_complex())
    return forms::copy_to_out(out, forms::Overlap::Any, {}, [&] { return linspace(start, end, steps, out.options()); });
  ops::linspace.out(out, steps, out.scalar_type(), out.device(), bound_in(out.scalar_type(), start),
                    bound_in(out.scalar_type(), end));
  return out;
}

namespace {

Tensor from_literal(const detail::TensorLiteral& values, ScalarType dtype) {
  const ModeScope undeferred(modes::kDefer, false);
  if (values.elements() != nullptr) {
    return from_blob(const_cast<void*>(values.elements()), values.sizes(), values.type())
        .to(dtype, false, /*copy=*/true);
  }
  Tensor host = empty(values.sizes(), TensorOptions(dtype).device(kCPU));
  visit_among<DtypeSet::all()>(dtype, [&]<class T> {
    auto* element = static_cast<T*>(elements_to_write(host, "tensor"));
    for (const Scalar& number : values.numbers()) *element++ = number.to<T>();
  });
  return host;
}

}  // namespace

WICK_COMPOSITE(tensor, (const detail::TensorLiteral& values, TensorOptions options) -> Tensor) {
  const ScalarType given = values.type();
  const ScalarType dtype = defaulting_to(given == kInt ? kLong : given == kFloat ? kDouble : given, options).dtype();
  return finish(from_literal(values, dtype).to(device_for(options)), options);
}

Tensor from_blob(void* data, IntArrayRef sizes, TensorOptions options) {
  return from_blob(data, sizes, std::function<void(void*)>(), options);
}

Tensor from_blob(void* data, IntArrayRef sizes, IntArrayRef strides, TensorOptions options) {
  return from_blob(data, sizes, strides, {}, options);
}

WICK_COMPOSITE(from_blob,
               (void* data, IntArrayRef sizes, std::function<void(void*)> deleter, TensorOptions options) -> Tensor) {
  return wrap_memory(data, spec_for(sizes, options), std::move(deleter), options);
}

WICK_COMPOSITE(from_blob, (void* data, IntArrayRef sizes, IntArrayRef strides, std::function<void(void*)> deleter,
                           TensorOptions options) -> Tensor) {
  return wrap_memory(data, {sizes, strides, options.dtype()}, std::move(deleter), options);
}

Tensor Tensor::new_empty(IntArrayRef sizes, TensorOptions options) const {
  return empty(sizes, this->options().merge_in(options));
}
Tensor Tensor::new_empty_strided(IntArrayRef sizes, IntArrayRef strides, TensorOptions options) const {
  return empty_strided(sizes, strides, this->options().merge_in(options));
}
WICK_COMPOSITE_METHOD(new_zeros, (const Tensor& self, IntArrayRef sizes, TensorOptions options) -> Tensor) {
  return filled(sizes, 0, self.options().merge_in(options));
}
WICK_COMPOSITE_METHOD(new_ones, (const Tensor& self, IntArrayRef sizes, TensorOptions options) -> Tensor) {
  return filled(sizes, 1, self.options().merge_in(options));
}
WICK_COMPOSITE_METHOD(new_full,
                      (const Tensor& self, IntArrayRef sizes, const Scalar& value, TensorOptions options) -> Tensor) {
  return filled(sizes, value, self.options().merge_in(options));
}

Tensor& Tensor::fill_(const Scalar& value) const { return wick::fill_(*this, value); }
Tensor& Tensor::fill_(const Tensor& value) const { return wick::fill_(*this, value); }
Tensor& Tensor::zero_() const { return wick::zero_(*this); }

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): `self` is `*this`
WICK_COMPOSITE_METHOD(resize_,
                      (const Tensor& self, IntArrayRef sizes, optional<MemoryFormat> format) -> const Tensor&) {
  if (sizes == self.sizes() && !format) return self;
  require(!self.requires_grad(), "a tensor that requires grad cannot be resized; detach it, or use reshape");
  resize_tensor(self, spec_for(sizes, self.options(), format));
  return self;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

WICK_COMPOSITE_METHOD(resize_as_,
                      (const Tensor& self, const Tensor& model, optional<MemoryFormat> format) -> const Tensor&) {
  return self.resize_(model.sizes(), format == MemoryFormat::Preserve ? model.suggest_memory_format() : format);
}

}  // namespace wick
