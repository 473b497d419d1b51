#include <wick/ops.h>

#include "src/ops/factory.h"
#include "src/ops/forms.h"

#include <numbers>

namespace wick {
namespace {

/// `shape` maps positions from -1 to 1 to the window's values.
Tensor window_of(int64_t length, bool periodic, TensorOptions options, FunctionRef<Tensor(const Tensor&)> shape) {
  require(length >= 0, "window_length is {} but must not be negative", length);
  require_floating("the window", options.dtype().toScalarType());
  const TensorOptions exact = TensorOptions(device_for(options)).dtype(kDouble);
  const Tensor values = length <= 1 ? ones(length, exact)
                                    : shape(linspace(-1, 1, length + (periodic ? 1 : 0), exact).narrow(0, 0, length));
  return finish(values.to(options.dtype()), options);
}

}  // namespace

WICK_COMPOSITE(hann_window, (int64_t window_length, TensorOptions options) -> Tensor) {
  return hann_window(window_length, true, options);
}
WICK_FACTORY_OUT(hann_window, (int64_t window_length));

WICK_COMPOSITE(hann_window, (int64_t window_length, bool periodic, TensorOptions options) -> Tensor) {
  return hamming_window(window_length, periodic, 0.5, 0.5, options);
}
WICK_FACTORY_OUT(hann_window, (int64_t window_length, bool periodic));

WICK_COMPOSITE(hamming_window, (int64_t window_length, TensorOptions options) -> Tensor) {
  return hamming_window(window_length, true, options);
}
WICK_FACTORY_OUT(hamming_window, (int64_t window_length));

WICK_COMPOSITE(hamming_window, (int64_t window_length, bool periodic, TensorOptions options) -> Tensor) {
  return hamming_window(window_length, periodic, 0.54, options);
}
WICK_FACTORY_OUT(hamming_window, (int64_t window_length, bool periodic));

WICK_COMPOSITE(hamming_window, (int64_t window_length, bool periodic, double alpha, TensorOptions options) -> Tensor) {
  return hamming_window(window_length, periodic, alpha, 0.46, options);
}
WICK_FACTORY_OUT(hamming_window, (int64_t window_length, bool periodic, double alpha));

WICK_COMPOSITE(hamming_window,
               (int64_t window_length, bool periodic, double alpha, double beta, TensorOptions options) -> Tensor) {
  return window_of(window_length, periodic, options,
                   [=](const Tensor& x) { return alpha + (beta * (x * std::numbers::pi).cos()); });
}
WICK_FACTORY_OUT(hamming_window, (int64_t window_length, bool periodic, double alpha, double beta));

WICK_COMPOSITE(blackman_window, (int64_t window_length, TensorOptions options) -> Tensor) {
  return blackman_window(window_length, true, options);
}
WICK_FACTORY_OUT(blackman_window, (int64_t window_length));

WICK_COMPOSITE(blackman_window, (int64_t window_length, bool periodic, TensorOptions options) -> Tensor) {
  return window_of(window_length, periodic, options, [](const Tensor& x) {
    return 0.42 + (0.5 * (x * std::numbers::pi).cos()) + (0.08 * (x * (2 * std::numbers::pi)).cos());
  });
}
WICK_FACTORY_OUT(blackman_window, (int64_t window_length, bool periodic));

WICK_COMPOSITE(bartlett_window, (int64_t window_length, TensorOptions options) -> Tensor) {
  return bartlett_window(window_length, true, options);
}
WICK_FACTORY_OUT(bartlett_window, (int64_t window_length));

WICK_COMPOSITE(bartlett_window, (int64_t window_length, bool periodic, TensorOptions options) -> Tensor) {
  return window_of(window_length, periodic, options, [](const Tensor& x) { return 1 - x.abs(); });
}
WICK_FACTORY_OUT(bartlett_window, (int64_t window_length, bool periodic));

WICK_COMPOSITE(kaiser_window, (int64_t window_length, TensorOptions options) -> Tensor) {
  return kaiser_window(window_length, true, options);
}
WICK_FACTORY_OUT(kaiser_window, (int64_t window_length));

WICK_COMPOSITE(kaiser_window, (int64_t window_length, bool periodic, TensorOptions options) -> Tensor) {
  return kaiser_window(window_length, periodic, 12.0, options);
}
WICK_FACTORY_OUT(kaiser_window, (int64_t window_length, bool periodic));

WICK_COMPOSITE(kaiser_window, (int64_t window_length, bool periodic, double beta, TensorOptions options) -> Tensor) {
  return window_of(window_length, periodic, options, [beta](const Tensor& x) {
    const Tensor argument = (1 - x.square()).sqrt() * std::abs(beta);
    return special_i0e(argument) / special_i0e(x.new_full({}, beta)) * (argument - std::abs(beta)).exp();
  });
}
WICK_FACTORY_OUT(kaiser_window, (int64_t window_length, bool periodic, double beta));

}  // namespace wick
