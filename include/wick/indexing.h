#pragma once

#include <wick/tensor.h>

#include <variant>

// The kinds of index that `Tensor::index` takes. Python's `x[1, ..., 2::3, None]` is `x.index({1, "...", Slice(2, None,
// 3), None})`.

namespace wick::indexing {

/// A new dimension of size 1 or, in a `Slice`, a default.
inline constexpr std::nullopt_t None = nullopt;

/// As many whole dimensions as the other indices leave.
struct EllipsisIndexType {};
inline constexpr EllipsisIndexType Ellipsis;

class WICK_API Slice {
 public:
  Slice(optional<int64_t> start = None, optional<int64_t> stop = None, optional<int64_t> step = None)
      : start_(start.value_or(0)), stop_(stop.value_or(INT64_MAX)), step_(step.value_or(1)) {}

  int64_t start() const { return start_; }
  int64_t stop() const { return stop_; }
  int64_t step() const { return step_; }

 private:
  int64_t start_;
  int64_t stop_;
  int64_t step_;
};

/// One index of any kind. A bool adds a dimension of size 1 or 0.
class WICK_API TensorIndex {
 public:
  using Variant = std::variant<std::nullopt_t, EllipsisIndexType, int64_t, bool, Slice, Tensor>;

  TensorIndex(std::nullopt_t none);
  TensorIndex(EllipsisIndexType ellipsis);
  /// Throws unless it is "...".
  TensorIndex(const char* ellipsis);
  TensorIndex(Slice slice);
  TensorIndex(Tensor tensor);
  template <class T>
    requires std::is_integral_v<T>
  TensorIndex(T number) : held_(static_cast<std::conditional_t<std::is_same_v<T, bool>, bool, int64_t>>(number)) {}

  const Variant& variant() const { return held_; }

 private:
  Variant held_;
};

WICK_API std::ostream& operator<<(std::ostream& out, const Slice& slice);

}  // namespace wick::indexing
