#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

#include <limits>

namespace wick {

WICK_FAMILY("Histograms", "");

WICK_DOC(
    "How many elements fall in each of `bins` equal parts of [min, max]. Other elements, and NaN, are ignored. If "
    "`min` "
    "equals `max`, the range is that of the elements. The input must be floating, and each count is rounded once, to "
    "its dtype.");
WICK_FUNCTION(histc, "",
              (const Tensor& self, int64_t bins = 100, const Scalar& min = 0, const Scalar& max = 0) -> Tensor);
WICK_FUNCTION(histc_out, ".out",
              (Tensor& out, const Tensor& self, int64_t bins = 100, const Scalar& min = 0, const Scalar& max = 0)
                  -> Tensor&);

WICK_DOC(
    "The number of elements in each bin, or the sum of their weights, and the bins' edges. The last bin includes its "
    "right edge. With `density`, the histogram's area is 1.");
WICK_FUNCTION(histogram, ".bins_tensor",
              (const Tensor& self, const Tensor& bins, const optional<Tensor>& weight = nullopt, bool density = false)
                  -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(histogram_out, ".bins_tensor_out",
              (Tensor& hist, Tensor& bin_edges, const Tensor& self, const Tensor& bins,
               const optional<Tensor>& weight = nullopt, bool density = false) -> std::tuple<Tensor&, Tensor&>);
WICK_FUNCTION(histogram, ".bin_ct",
              (const Tensor& self, int64_t bins = 100, optional<ArrayRef<double>> range = nullopt,
               const optional<Tensor>& weight = nullopt, bool density = false) -> std::tuple<Tensor, Tensor>);
WICK_FUNCTION(histogram_out, ".bin_ct_out",
              (Tensor& hist, Tensor& bin_edges, const Tensor& self, int64_t bins = 100,
               optional<ArrayRef<double>> range = nullopt, const optional<Tensor>& weight = nullopt,
               bool density = false) -> std::tuple<Tensor&, Tensor&>);

}  // namespace wick

namespace wick::ops {

/// Equal parts of [low, high]. Each includes its lower edge, and the last one includes `high` too.
template <class T>
class HistogramBins {
 public:
  HistogramBins(int64_t count, double low, double high)
      : count_(count), low_(static_cast<T>(low)), high_(static_cast<T>(high)) {
    // A power of two changes no rounding, and this one keeps the product with any count of bins finite.
    if ((high_ - low_) * static_cast<T>(count) > std::numeric_limits<T>::max()) scale_ = 0x1p-65F;
  }

  WICK_HOST_DEVICE int64_t count() const { return count_; }
  WICK_HOST_DEVICE bool contains(T value) const { return value >= low_ && value <= high_; }

  /// The bin of a value that the range contains. The order of the steps decides it near an edge, and is PyTorch's.
  WICK_HOST_DEVICE int64_t index_of(T value) const {
    if (value == low_) return 0;
    const auto index = static_cast<int64_t>(above_low(value) * static_cast<T>(count_) / above_low(high_));
    return index < count_ ? index : count_ - 1;
  }

 private:
  WICK_HOST_DEVICE T above_low(T value) const { return (value * scale_) - (low_ * scale_); }

  int64_t count_;
  T low_;
  T high_;
  T scale_ = 1;
};

/// A vector with the number of elements in each of the `HistogramBins`, whose `T` is float for a 16-bit input. A kernel
/// counts in integers, and converts the totals to the input's dtype.
WICK_PRIMITIVE(histc, Op<Tensor(const Tensor& self, int64_t bins, double low, double high)>);

}  // namespace wick::ops
