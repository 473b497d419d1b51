#pragma once

#include <wick/core/primitive.h>
#include <wick/tensor.h>

namespace wick {

WICK_FAMILY("Fourier transforms",
            "They take n log n time for every length. `n` or `s` first cuts the signal, or pads it with zeros. `norm` "
            "says which direction is divided by the length: \"backward\" (the default), \"forward\", or \"ortho\" for "
            "both, by its root.");

WICK_DOC("The discrete Fourier transform.");
WICK_FUNCTION(fft_fft, "",
              (const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_fft_out, ".out",
              (Tensor& out, const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_fftn`, by default over the last two dimensions.");
WICK_FUNCTION(fft_fft2, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_fft2_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_fft` over several dimensions, by default all.");
WICK_FUNCTION(fft_fftn, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_fftn_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("The inverse of `fft_fft`.");
WICK_FUNCTION(fft_ifft, "",
              (const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_ifft_out, ".out",
              (Tensor& out, const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_ifftn`, by default over the last two dimensions.");
WICK_FUNCTION(fft_ifft2, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_ifft2_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_ifft` over several dimensions, by default all.");
WICK_FUNCTION(fft_ifftn, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_ifftn_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_fft` of a real signal, without the negative frequencies.");
WICK_FUNCTION(fft_rfft, "",
              (const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_rfft_out, ".out",
              (Tensor& out, const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_rfftn`, by default over the last two dimensions.");
WICK_FUNCTION(fft_rfft2, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_rfft2_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_rfft` over several dimensions, by default all.");
WICK_FUNCTION(fft_rfftn, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_rfftn_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("The inverse of `fft_rfft`. By default the length is even.");
WICK_FUNCTION(fft_irfft, "",
              (const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_irfft_out, ".out",
              (Tensor& out, const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_irfftn`, by default over the last two dimensions.");
WICK_FUNCTION(fft_irfft2, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_irfft2_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_irfft` over several dimensions, by default all.");
WICK_FUNCTION(fft_irfftn, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_irfftn_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("The real spectrum of a signal with Hermitian symmetry, from its first half.");
WICK_FUNCTION(fft_hfft, "",
              (const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_hfft_out, ".out",
              (Tensor& out, const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_hfftn`, by default over the last two dimensions.");
WICK_FUNCTION(fft_hfft2, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_hfft2_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_hfft` over several dimensions, by default all.");
WICK_FUNCTION(fft_hfftn, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_hfftn_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("The inverse of `fft_hfft`.");
WICK_FUNCTION(fft_ihfft, "",
              (const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_ihfft_out, ".out",
              (Tensor& out, const Tensor& self, optional<int64_t> n = nullopt, int64_t dim = -1,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_ihfftn`, by default over the last two dimensions.");
WICK_FUNCTION(fft_ihfft2, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_ihfft2_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, IntArrayRef dim = {-2, -1},
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("`fft_ihfft` over several dimensions, by default all.");
WICK_FUNCTION(fft_ihfftn, "",
              (const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor);
WICK_FUNCTION(fft_ihfftn_out, ".out",
              (Tensor& out, const Tensor& self, OptionalIntArrayRef s = nullopt, OptionalIntArrayRef dim = nullopt,
               optional<std::string_view> norm = nullopt) -> Tensor&);

WICK_DOC("The frequency of each element of a spectrum of `n` samples that lie `d` apart.");
WICK_FUNCTION(fft_fftfreq, "", (int64_t n, double d = 1, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(fft_fftfreq_out, ".out", (Tensor& out, int64_t n, double d = 1) -> Tensor&);

WICK_DOC("The same for the half that `fft_rfft` gives.");
WICK_FUNCTION(fft_rfftfreq, "", (int64_t n, double d = 1, TensorOptions options = {}) -> Tensor);
WICK_FUNCTION(fft_rfftfreq_out, ".out", (Tensor& out, int64_t n, double d = 1) -> Tensor&);

WICK_DOC("Rolls the frequency 0 to the middle of those dimensions, or of all.");
WICK_FUNCTION(fft_fftshift, "", (const Tensor& self, OptionalIntArrayRef dim = nullopt) -> Tensor);

WICK_DOC("The reverse of `fft_fftshift`.");
WICK_FUNCTION(fft_ifftshift, "", (const Tensor& self, OptionalIntArrayRef dim = nullopt) -> Tensor);

WICK_DOC("`fft_fftn` or its inverse, divided by the length to the power normalization / 2.");
WICK_FUNCTION(_fft_c2c, "", (const Tensor& self, IntArrayRef dim, int64_t normalization, bool forward) -> Tensor);

WICK_DOC("The same for `fft_rfftn`, with all frequencies unless it is `onesided`.");
WICK_FUNCTION(_fft_r2c, "", (const Tensor& self, IntArrayRef dim, int64_t normalization, bool onesided) -> Tensor);

WICK_DOC("The same for `fft_irfftn`.");
WICK_FUNCTION(_fft_c2r, "",
              (const Tensor& self, IntArrayRef dim, int64_t normalization, int64_t last_dim_size) -> Tensor);

WICK_DOC(
    "The spectra of windowed frames of a signal [L] or [N, L], as [..., frequencies, frames]. `center` first pads it "
    "by half a frame. Without `return_complex`, the two parts lie in a last dimension.");
WICK_FUNCTION(stft, "",
              (const Tensor& self, int64_t n_fft, optional<int64_t> hop_length WICK_DEFAULT(nullopt),
               optional<int64_t> win_length WICK_DEFAULT(nullopt), const optional<Tensor>& window WICK_DEFAULT(nullopt),
               bool normalized WICK_DEFAULT(false), optional<bool> onesided = nullopt,
               optional<bool> return_complex = nullopt, optional<bool> align_to_window = nullopt) -> Tensor);
WICK_FUNCTION(stft, ".center",
              (const Tensor& self, int64_t n_fft, optional<int64_t> hop_length = nullopt,
               optional<int64_t> win_length = nullopt, const optional<Tensor>& window = nullopt, bool center = true,
               std::string_view pad_mode = "reflect", bool normalized = false, optional<bool> onesided = nullopt,
               optional<bool> return_complex = nullopt, optional<bool> align_to_window = nullopt) -> Tensor);

WICK_DOC("The signal whose `stft` is nearest to these spectra. The windows must cover every sample.");
WICK_FUNCTION(istft, "",
              (const Tensor& self, int64_t n_fft, optional<int64_t> hop_length = nullopt,
               optional<int64_t> win_length = nullopt, const optional<Tensor>& window = nullopt, bool center = true,
               bool normalized = false, optional<bool> onesided = nullopt, optional<int64_t> length = nullopt,
               bool return_complex = false) -> Tensor);

}  // namespace wick

namespace wick::ops {

// These transform one dimension, which is not negative, and multiply by `scale`. Results are contiguous.

/// From complex to complex. The forward transform has the minus sign in its exponent.
WICK_PRIMITIVE(fft, Op<Tensor(const Tensor& self, int64_t dim, bool forward, double scale)>);

/// Forward, from n real elements to the first n / 2 + 1 frequencies.
WICK_PRIMITIVE(rfft, Op<Tensor(const Tensor& self, int64_t dim, double scale)>);

/// Backward, from size / 2 + 1 frequencies to `size` real elements.
WICK_PRIMITIVE(irfft, Op<Tensor(const Tensor& self, int64_t dim, int64_t size, double scale)>);

}  // namespace wick::ops
