#include <wick/ops/histogram.h>

#include <wick/dispatch/op.h>

#include "src/core/deferral.h"
#include "src/core/visit_dtype.h"
#include "src/ops/forms.h"
#include "src/ops/requirements.h"

#include <cmath>

namespace wick {
namespace {

struct HistogramRange {
  double low;
  double high;
};

/// The range with its ends rounded to `dtype`. Throws unless they are finite and in order.
HistogramRange checked_range(HistogramRange range, ScalarType dtype) {
  const HistogramRange rounded = visit_floating(dtype, [range]<class T> {
    return HistogramRange{static_cast<T>(static_cast<Widened<T>>(range.low)),
                          static_cast<T>(static_cast<Widened<T>>(range.high))};
  });
  require(std::isfinite(rounded.low) && std::isfinite(rounded.high),
          "the range [{}, {}] is not finite in {}; pass a finite min and max", range.low, range.high, dtype);
  require(range.low <= range.high, "min is {} but must not be above max, which is {}", range.low, range.high);
  return rounded;
}

/// The range from the smallest element to the largest. If they are equal, it reaches 1 further on each side, or to the
/// next numbers if 1 is too little to make a difference.
HistogramRange range_of_elements(const Tensor& self) {
  const deferral::ReaderName name("histc without a range");
  const Tensor elements = self.detach();
  const HistogramRange range =
      checked_range({elements.min().item<double>(), elements.max().item<double>()}, self.scalar_type());
  if (range.low < range.high) return range;
  return visit_widened(self.scalar_type(), [range]<class T> {
    constexpr T kLargest = std::numeric_limits<T>::max();
    const auto value = static_cast<T>(range.low);
    return HistogramRange{std::min(value - 1, std::nextafter(value, -kLargest)),
                          std::max(value + 1, std::nextafter(value, kLargest))};
  });
}

TensorSpec histc_rule(const Tensor& self, int64_t bins, double low, double high) {
  require_floating("the input", self.scalar_type());
  require(bins > 0, "bins is {} but must be positive", bins);
  checked_range({low, high}, widened(self.scalar_type()));
  return TensorSpec::dense({bins}, self.scalar_type());
}

constexpr auto histc_body = [](const auto& to, const Tensor& self, int64_t bins, const Scalar& min,
                               const Scalar& max) -> decltype(auto) {
  require_floating("the input", self.scalar_type());
  const HistogramRange given{min.toDouble(), max.toDouble()};
  const HistogramRange range =
      given.low == given.high && self.numel() > 0 ? range_of_elements(self) : checked_range(given, self.scalar_type());
  return to(ops::histc, self, bins, range.low, range.high);
};

}  // namespace

namespace ops {

constinit decltype(histc) histc{"histc(self, bins, low, high)", histc_rule, Tags::None, kNotDifferentiable};

}  // namespace ops

WICK_FUNCTIONAL_AND_OUT(histc, histc_body, (const Tensor& self, int64_t bins, const Scalar& min, const Scalar& max));

Tensor Tensor::histc(int64_t bins, const Scalar& min, const Scalar& max) const {
  return wick::histc(*this, bins, min, max);
}

}  // namespace wick
