#include <wick/ops.h>

#include "src/ops/factory.h"
#include "src/ops/forms.h"

#include <cmath>

namespace wick {
namespace {

void require_line(const Tensor& self, int64_t dim, bool is_complex) {
  const ScalarType precision = toRealValueType(self.scalar_type());
  require(self.is_complex() == is_complex && (precision == kFloat || precision == kDouble),
          "the input is {}; convert it to {}", self.scalar_type(),
          is_complex ? "complex64 or complex128" : "float32 or float64");
  require(dim >= 0 && self.size(dim) > 0, "dimension {} of sizes {} is empty; transform one that is not", dim,
          self.sizes());
}

TensorSpec fft_rule(const Tensor& self, int64_t dim, bool /*forward*/, double /*scale*/) {
  require_line(self, dim, true);
  return TensorSpec::dense(self.sizes(), self.scalar_type());
}

TensorSpec rfft_rule(const Tensor& self, int64_t dim, double /*scale*/) {
  require_line(self, dim, false);
  return TensorSpec::dense(sizes_with(self, dim, (self.size(dim) / 2) + 1), toComplexType(self.scalar_type()));
}

TensorSpec irfft_rule(const Tensor& self, int64_t dim, int64_t size, double /*scale*/) {
  require_line(self, dim, true);
  require(size > 0 && self.size(dim) == (size / 2) + 1,
          "{} frequencies do not fit a length of {}; use a positive one that does", self.size(dim), size);
  return TensorSpec::dense(sizes_with(self, dim, size), toRealValueType(self.scalar_type()));
}

/// How often each frequency of half a spectrum occurs in the whole, which has `size`.
Tensor occurrences(const Tensor& half, int64_t dim, int64_t size) {
  const Tensor counts = half.new_ones(half.size(dim), toRealValueType(half.scalar_type()));
  counts.slice(0, 1, (size + 1) / 2).fill_(2);
  return along(counts, dim, half.dim());
}

Tensor cut_or_padded(const Tensor& self, int64_t dim, int64_t size) {
  if (size <= self.size(dim)) return self.narrow(dim, 0, size);
  return cat({self, self.new_zeros(sizes_with(self, dim, size - self.size(dim)))}, dim);
}

/// ATen's numbers for the powers of the length by which a transform is divided.
enum Division : uint8_t { kUndivided, kByRoot, kByLength };

Division division_for(optional<std::string_view> norm, bool is_inverse) {
  const std::string_view name = norm.value_or("backward");
  require(name == "backward" || name == "forward" || name == "ortho",
          R"(norm is "{}"; use "backward", "forward" or "ortho")", name);
  return name == "ortho" ? kByRoot : (name == "backward") == is_inverse ? kByLength : kUndivided;
}

/// A signal, the dimensions to transform and their lengths.
class Transform {
 public:
  /// A length of -1 means the input's. If it `is_halved`, its last dimension has only half of the frequencies.
  Transform(const Tensor& self, OptionalIntArrayRef lengths, OptionalIntArrayRef dims, int64_t division,
            bool is_halved = false)
      : signal_(widen(as_inexact(self))), division_(division) {
    const int64_t count = dims.has_value()      ? std::ssize(*dims)
                          : lengths.has_value() ? std::ssize(*lengths)
                                                : self.dim();
    require(count <= self.dim() && (!lengths.has_value() || std::ssize(*lengths) == count),
            "sizes {} do not have the dimensions to transform; give one length for each of at most {}", self.sizes(),
            self.dim());
    require(division >= kUndivided && division <= kByLength, "normalization is {}; use 0, 1 or 2", division);
    for (int64_t i = 0; i < count; ++i) dims_.push_back(dims.has_value() ? (*dims)[i] : self.dim() - count + i);
    dims_ = wrap_dims(dims_, self.dim());
    for (int64_t i = 0; i < count; ++i) {
      const bool halves = is_halved && i + 1 == count;
      const int64_t own = halves ? 2 * (self.size(dims_[i]) - 1) : self.size(dims_[i]);
      lengths_.push_back(lengths.has_value() && (*lengths)[i] != -1 ? (*lengths)[i] : own);
      require(lengths_[i] > 0, "dimension {} of sizes {} would have a length of {}; give a positive one", dims_[i],
              self.sizes(), lengths_[i]);
      signal_ = cut_or_padded(signal_, dims_[i], halves ? (lengths_[i] / 2) + 1 : lengths_[i]);
    }
  }

  Tensor to_complex(bool forward) const {
    if (dims_.empty()) return signal_.to(toComplexType(signal_.scalar_type()), false, /*copy=*/true);
    return over_first(signal_, dims_.size(), forward);
  }

  Tensor to_half(bool forward) const {
    const Tensor half = over_first(ops::rfft(signal_, last(), scale(dims_.size() - 1)), dims_.size() - 1, true);
    return forward ? half : half.conj();
  }

  Tensor to_real(bool forward) const {
    const int64_t dim = last();
    return ops::irfft(over_first(forward ? signal_.conj() : signal_, dims_.size() - 1, false), dim, lengths_.back(),
                      scale(dims_.size() - 1));
  }

 private:
  int64_t last() const {
    require(!dims_.empty(), "there is no dimension to transform; name at least one");
    return dims_.back();
  }

  double scale(size_t i) const {
    return std::pow(static_cast<double>(lengths_[i]), -0.5 * static_cast<double>(division_));
  }

  Tensor over_first(Tensor signal, size_t count, bool forward) const {
    signal = signal.to(toComplexType(signal.scalar_type()));
    for (size_t i = 0; i < count; ++i) signal = ops::fft(signal, dims_[i], forward, scale(i));
    return signal;
  }

  Tensor signal_;
  Dims dims_;
  Dims lengths_;
  int64_t division_;
};

Tensor shifted_by_half(const Tensor& self, OptionalIntArrayRef dims, int64_t direction) {
  Tensor result = self;
  for (int64_t i = 0; i < (dims.has_value() ? std::ssize(*dims) : self.dim()); ++i) {
    const int64_t dim = dims.has_value() ? (*dims)[i] : i;
    result = result.roll(direction * (self.size(dim) / 2), dim);
  }
  return result.is_same(self) ? self.clone() : result;
}

/// The first `count` frequencies of `n` samples that lie `spacing` apart. Those from `first_negative` on are negative.
Tensor frequencies(int64_t n, int64_t count, int64_t first_negative, double spacing, TensorOptions options) {
  require(n >= 0, "n is {} but must not be negative", n);
  const Tensor cycles = arange(count, TensorOptions(device_for(options)).dtype(kDouble));
  cycles.slice(0, first_negative).sub_(n);
  return finish((cycles / (static_cast<double>(n) * spacing)).to(options.dtype()), options);
}

}  // namespace

constinit decltype(ops::fft) ops::fft{
    "fft(self, dim, forward, scale)", fft_rule, Tags::HandlesComplex,
    gradient("self", "grad, dim, forward, scale", [](const Tensor& grad, int64_t dim, bool forward, double scale) {
      return ops::fft(grad, dim, !forward, scale);
    })};

constinit decltype(ops::rfft) ops::rfft{
    "rfft(self, dim, scale)", rfft_rule, Tags::HandlesComplex,
    gradient(
        "self", "grad, self, dim, scale", [](const Tensor& grad, const TensorSpec& self, int64_t dim, double scale) {
          return ops::irfft(grad * occurrences(grad, dim, self.sizes[dim]).reciprocal(), dim, self.sizes[dim], scale);
        })};

constinit decltype(ops::irfft) ops::irfft{
    "irfft(self, dim, size, scale)", irfft_rule, Tags::HandlesComplex,
    gradient("self", "grad, dim, size, scale", [](const Tensor& grad, int64_t dim, int64_t size, double scale) {
      const Tensor half = ops::rfft(grad, dim, scale);
      return half * occurrences(half, dim, size);
    })};

WICK_COMPOSITE_FORMS(fft_fft, (OUT),
                     (const Tensor& self, optional<int64_t> n, int64_t dim, optional<std::string_view> norm)->Tensor) {
  return fft_fftn(self, n.value_or(-1), dim, norm);
}

WICK_COMPOSITE_FORMS(
    fft_fft2, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, IntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return fft_fftn(self, s, dim, norm);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    fft_fftn, Tags::AutocastFloatOnCpu, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, OptionalIntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return Transform(self, s, dim, division_for(norm, /*is_inverse=*/false)).to_complex(true);
}

WICK_COMPOSITE_FORMS(fft_ifft, (OUT),
                     (const Tensor& self, optional<int64_t> n, int64_t dim, optional<std::string_view> norm)->Tensor) {
  return fft_ifftn(self, n.value_or(-1), dim, norm);
}

WICK_COMPOSITE_FORMS(
    fft_ifft2, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, IntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return fft_ifftn(self, s, dim, norm);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    fft_ifftn, Tags::AutocastFloatOnCpu, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, OptionalIntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return Transform(self, s, dim, division_for(norm, /*is_inverse=*/true)).to_complex(false);
}

WICK_COMPOSITE_FORMS(fft_rfft, (OUT),
                     (const Tensor& self, optional<int64_t> n, int64_t dim, optional<std::string_view> norm)->Tensor) {
  return fft_rfftn(self, n.value_or(-1), dim, norm);
}

WICK_COMPOSITE_FORMS(
    fft_rfft2, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, IntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return fft_rfftn(self, s, dim, norm);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    fft_rfftn, Tags::AutocastFloatOnCpu, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, OptionalIntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return Transform(self, s, dim, division_for(norm, /*is_inverse=*/false)).to_half(true);
}

WICK_COMPOSITE_FORMS(fft_irfft, (OUT),
                     (const Tensor& self, optional<int64_t> n, int64_t dim, optional<std::string_view> norm)->Tensor) {
  return fft_irfftn(self, n.value_or(-1), dim, norm);
}

WICK_COMPOSITE_FORMS(
    fft_irfft2, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, IntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return fft_irfftn(self, s, dim, norm);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    fft_irfftn, Tags::AutocastFloatOnCpu, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, OptionalIntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return Transform(self, s, dim, division_for(norm, /*is_inverse=*/true), /*is_halved=*/true).to_real(false);
}

WICK_COMPOSITE_FORMS(fft_hfft, (OUT),
                     (const Tensor& self, optional<int64_t> n, int64_t dim, optional<std::string_view> norm)->Tensor) {
  return fft_hfftn(self, n.value_or(-1), dim, norm);
}

WICK_COMPOSITE_FORMS(
    fft_hfft2, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, IntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return fft_hfftn(self, s, dim, norm);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    fft_hfftn, Tags::AutocastFloatOnCpu, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, OptionalIntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return Transform(self, s, dim, division_for(norm, /*is_inverse=*/false), /*is_halved=*/true).to_real(true);
}

WICK_COMPOSITE_FORMS(fft_ihfft, (OUT),
                     (const Tensor& self, optional<int64_t> n, int64_t dim, optional<std::string_view> norm)->Tensor) {
  return fft_ihfftn(self, n.value_or(-1), dim, norm);
}

WICK_COMPOSITE_FORMS(
    fft_ihfft2, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, IntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return fft_ihfftn(self, s, dim, norm);
}

WICK_AUTOCAST_COMPOSITE_FORMS(
    fft_ihfftn, Tags::AutocastFloatOnCpu, (OUT),
    (const Tensor& self, OptionalIntArrayRef s, OptionalIntArrayRef dim, optional<std::string_view> norm)->Tensor) {
  return Transform(self, s, dim, division_for(norm, /*is_inverse=*/true)).to_half(false);
}

WICK_COMPOSITE(fft_fftfreq, (int64_t n, double d, TensorOptions options) -> Tensor) {
  return frequencies(n, n, (n + 1) / 2, d, options);
}
WICK_FACTORY_OUT(fft_fftfreq, (int64_t n, double d));

WICK_COMPOSITE(fft_rfftfreq, (int64_t n, double d, TensorOptions options) -> Tensor) {
  return frequencies(n, (n / 2) + 1, n + 1, d, options);
}
WICK_FACTORY_OUT(fft_rfftfreq, (int64_t n, double d));

WICK_COMPOSITE(fft_fftshift, (const Tensor& self, OptionalIntArrayRef dim) -> Tensor) { return shifted_by_half(self, dim, 1); }

WICK_COMPOSITE(fft_ifftshift, (const Tensor& self, OptionalIntArrayRef dim) -> Tensor) { return shifted_by_half(self, dim, -1); }

WICK_COMPOSITE(_fft_c2c, (const Tensor& self, IntArrayRef dim, int64_t normalization, bool forward) -> Tensor) {
  return Transform(self, nullopt, dim, normalization).to_complex(forward);
}

WICK_COMPOSITE(_fft_r2c, (const Tensor& self, IntArrayRef dim, int64_t normalization, bool onesided) -> Tensor) {
  const Transform transform(self, nullopt, dim, normalization);
  return onesided ? transform.to_half(true) : transform.to_complex(true);
}

WICK_COMPOSITE(_fft_c2r,
               (const Tensor& self, IntArrayRef dim, int64_t normalization, int64_t last_dim_size) -> Tensor) {
  std::vector<int64_t> lengths(std::max<size_t>(dim.size(), 1), -1);
  lengths.back() = last_dim_size;
  return Transform(self, lengths, dim, normalization, true).to_real(false);
}

}  // namespace wick
