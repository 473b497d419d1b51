#pragma once

#include <wick/ops/binary.h>
#include <wick/ops/complex.h>

#include "kernels/common/iteration.h"
#include "kernels/common/loops/ranges.h"

// The complex arithmetic from which kernels/composed builds the rest.

namespace wick::loops {

template <class T>
struct Pair {
  T re;
  T im;
};

template <class Element>
struct Strided {
  static constexpr size_t kMostLoops = 8;

  explicit Strided(const Iteration::Operand& operand) : data(reinterpret_cast<Element*>(operand.data)) {
    require(operand.strides.size() <= kMostLoops, "the strides need {} loops; make the tensor contiguous",
            operand.strides.size());
    std::ranges::copy(operand.strides, strides.begin());
  }

  Element* data;
  std::array<int64_t, kMostLoops> strides{};
};

/// Sets each element of `out` to what `Function` gives for those of `a` and `b`, which have the dtypes of its
/// parameters.
template <class Loops, class Function, class Out, class In>
void map_two(const Tensor& out, const Tensor& a, const Tensor& b) {
  const Iteration iteration(out, {&a, &b});
  const Strided<Out> to(iteration.operands[0]);
  const Strided<const In> left(iteration.operands[1]);
  const Strided<const In> right(iteration.operands[2]);
  std::array<int64_t, Strided<Out>::kMostLoops> sizes{};
  std::ranges::copy(iteration.sizes, sizes.begin());
  Loops::run(out.numel(), 2, [=] WICK_HOST_DEVICE(int64_t first, int64_t last) {
    for_each_row(first, last, sizes[0], [&](int64_t row, int64_t begin, int64_t end) {
      Out* results = to.data;
      const In* x = left.data;
      const In* y = right.data;
      for (size_t loop = 1; row > 0; row /= sizes[loop++]) {
        results += row % sizes[loop] * to.strides[loop];
        x += row % sizes[loop] * left.strides[loop];
        y += row % sizes[loop] * right.strides[loop];
      }
      const auto sweep = [=](int64_t out_step, int64_t x_step, int64_t y_step) {
        for (int64_t i = begin; i < end; ++i) results[i * out_step] = Function()(x[i * x_step], y[i * y_step]);
      };
      // Constant steps let the compiler vectorise.
      const bool is_dense = to.strides[0] == 1 && left.strides[0] == 1;
      if (is_dense && right.strides[0] == 1) return sweep(1, 1, 1);
      if (is_dense && right.strides[0] == 0) return sweep(1, 1, 0);
      sweep(to.strides[0], left.strides[0], right.strides[0]);
    });
  });
}

struct Join {
  template <class T>
  WICK_HOST_DEVICE Pair<T> operator()(T re, T im) const {
    return {re, im};
  }
};

struct Conjugate {
  template <class T>
  WICK_HOST_DEVICE Pair<T> operator()(Pair<T> z, Pair<T> /*same*/) const {
    return {z.re, -z.im};
  }
};

struct Magnitude {
  /// The squares of floats cannot overflow a double.
  WICK_HOST_DEVICE float operator()(Pair<float> z, Pair<float> /*same*/) const {
    const auto size = static_cast<float>(std::sqrt((double{z.re} * z.re) + (double{z.im} * z.im)));
    return std::abs(z.re) > std::numeric_limits<float>::max() || std::abs(z.im) > std::numeric_limits<float>::max()
               ? kInfinityOf<float>
               : size;
  }
  WICK_HOST_DEVICE double operator()(Pair<double> z, Pair<double> /*same*/) const { return std::hypot(z.re, z.im); }
};

struct Multiply {
  template <class T>
  WICK_HOST_DEVICE Pair<T> operator()(Pair<T> a, Pair<T> b) const {
    return {(a.re * b.re) - (a.im * b.im), (a.re * b.im) + (a.im * b.re)};
  }
};

/// Smith's method, which squares nothing and so does not overflow early.
struct Divide {
  template <class T>
  WICK_HOST_DEVICE Pair<T> operator()(Pair<T> a, Pair<T> b) const {
    // Turning both by a quarter puts the divisor's larger part first.
    const bool turns = std::abs(b.re) < std::abs(b.im);
    const Pair<T> top{turns ? a.im : a.re, turns ? -a.re : a.im};
    const Pair<T> bottom{turns ? b.im : b.re, turns ? -b.re : b.im};
    const T ratio = bottom.im == 0 ? 0 : bottom.im / bottom.re;
    const T scale = bottom.re + (bottom.im * ratio);
    return {(top.re + (top.im * ratio)) / scale, (top.im - (top.re * ratio)) / scale};
  }
};

template <class Loops>
void complex_kernel(const Tensor& out, const Tensor& re, const Tensor& im) {
  visit_widened(toRealValueType(out.scalar_type()),
                [&]<class T> { map_two<Loops, Join, Pair<T>, T>(out, re.to(out.device()), im.to(out.device())); });
}

template <class Loops>
void conj_kernel(const Tensor& out, const Tensor& self) {
  const Tensor z = self.to(out.device());
  visit_widened(toRealValueType(out.scalar_type()),
                [&]<class T> { map_two<Loops, Conjugate, Pair<T>, Pair<T>>(out, z, z); });
}

template <class Loops>
void magnitude_kernel(const Tensor& out, const Tensor& self) {
  const Tensor z = self.to(out.device());
  visit_widened(out.scalar_type(), [&]<class T> { map_two<Loops, Magnitude, T, Pair<T>>(out, z, z); });
}

template <class Loops, bool kDivides>
void arithmetic_kernel(const Tensor& out, const Tensor& self, const Tensor& other) {
  visit_widened(toRealValueType(out.scalar_type()), [&]<class T> {
    map_two<Loops, std::conditional_t<kDivides, Divide, Multiply>, Pair<T>, Pair<T>>(out, self.to(out.options()),
                                                                                     other.to(out.options()));
  });
}

}  // namespace wick::loops
