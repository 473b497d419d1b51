#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY(
    "Windows",
    "A window is `periodic` by default: it is the symmetric one that is longer by 1, without its last element.");

WICK_DOC("A raised cosine that falls to 0.");
WICK_FUNCTION(hann_window, "", (int64_t window_length, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(hann_window_out, ".out", (Tensor& out, int64_t window_length) -> Tensor&);
WICK_FUNCTION(hann_window, ".periodic", (int64_t window_length, bool periodic, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(hann_window_out, ".periodic_out", (Tensor& out, int64_t window_length, bool periodic) -> Tensor&);

WICK_DOC("alpha - beta * cos, by default with 0.54 and 0.46.");
WICK_FUNCTION(hamming_window, "", (int64_t window_length, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(hamming_window_out, ".out", (Tensor& out, int64_t window_length) -> Tensor&);
WICK_FUNCTION(hamming_window, ".periodic",
              (int64_t window_length, bool periodic, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(hamming_window_out, ".periodic_out", (Tensor& out, int64_t window_length, bool periodic) -> Tensor&);
WICK_FUNCTION(hamming_window, ".periodic_alpha",
              (int64_t window_length, bool periodic, double alpha, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(hamming_window_out, ".periodic_alpha_out",
              (Tensor& out, int64_t window_length, bool periodic, double alpha) -> Tensor&);
WICK_FUNCTION(hamming_window, ".periodic_alpha_beta",
              (int64_t window_length, bool periodic, double alpha, double beta, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(hamming_window_out, ".periodic_alpha_beta_out",
              (Tensor& out, int64_t window_length, bool periodic, double alpha, double beta) -> Tensor&);

WICK_DOC("Blackman's sum of two cosines.");
WICK_FUNCTION(blackman_window, "", (int64_t window_length, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(blackman_window_out, ".out", (Tensor& out, int64_t window_length) -> Tensor&);
WICK_FUNCTION(blackman_window, ".periodic",
              (int64_t window_length, bool periodic, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(blackman_window_out, ".periodic_out", (Tensor& out, int64_t window_length, bool periodic) -> Tensor&);

WICK_DOC("A triangle.");
WICK_FUNCTION(bartlett_window, "", (int64_t window_length, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(bartlett_window_out, ".out", (Tensor& out, int64_t window_length) -> Tensor&);
WICK_FUNCTION(bartlett_window, ".periodic",
              (int64_t window_length, bool periodic, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(bartlett_window_out, ".periodic_out", (Tensor& out, int64_t window_length, bool periodic) -> Tensor&);

WICK_DOC("Kaiser's window, which narrows as `beta` grows. That is 12 by default.");
WICK_FUNCTION(kaiser_window, "", (int64_t window_length, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(kaiser_window_out, ".out", (Tensor& out, int64_t window_length) -> Tensor&);
WICK_FUNCTION(kaiser_window, ".periodic", (int64_t window_length, bool periodic, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(kaiser_window_out, ".periodic_out", (Tensor& out, int64_t window_length, bool periodic) -> Tensor&);
WICK_FUNCTION(kaiser_window, ".beta",
              (int64_t window_length, bool periodic, double beta, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(kaiser_window_out, ".beta_out",
              (Tensor& out, int64_t window_length, bool periodic, double beta) -> Tensor&);

}  // namespace wick
