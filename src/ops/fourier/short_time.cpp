// The short-time Fourier transform and its inverse.

#include <wick/ops.h>

#include "src/core/arithmetic.h"
#include "src/core/deferral.h"
#include "src/ops/forms.h"

namespace wick {
namespace {

struct Framing {
  Framing(const Tensor& signal, int64_t n_fft, optional<int64_t> hop_length, optional<int64_t> win_length,
          const Tensor& given)
      : hop(hop_length.value_or(n_fft / 4)), length(win_length.value_or(n_fft)) {
    require(n_fft > 0 && hop > 0 && length > 0 && length <= n_fft,
            "n_fft is {}, hop_length {} and win_length {}; make them positive, and the window no longer than n_fft",
            n_fft, hop, length);
    if (given.defined()) require_sizes("window", given, length);
    const int64_t before = (n_fft - length) / 2;
    window = constant_pad_nd(given.defined() ? given : signal.new_ones(length, toRealValueType(signal.scalar_type())),
                             {before, n_fft - length - before});
  }

  int64_t hop;
  int64_t length;
  /// It is centred in `n_fft` elements.
  Tensor window;
};

/// Adds frames [..., count, length] that start `hop` apart into one signal.
Tensor overlapped(const Tensor& frames, int64_t hop) {
  const int64_t count = frames.size(-2);
  const int64_t length = frames.size(-1);
  const int64_t parts = ceil_div(length, hop);
  const Tensor hops = frames.new_zeros(leading_sizes(frames, -2, {count + parts - 1, hop}));
  for (int64_t part = 0; part < parts; ++part) {
    const Tensor piece = frames.slice(-1, part * hop, (part + 1) * hop);
    hops.narrow(-2, part, count).narrow(-1, 0, piece.size(-1)).add_(piece);
  }
  return hops.flatten(-2).narrow(-1, 0, ((count - 1) * hop) + length);
}

}  // namespace

WICK_COMPOSITE_FORMS(stft, (METHOD),
                     (const Tensor& self, int64_t n_fft, optional<int64_t> hop_length, optional<int64_t> win_length,
                      const optional<Tensor>& window, bool normalized, optional<bool> onesided,
                      optional<bool> return_complex, optional<bool> align_to_window)
                         ->Tensor) {
  require_rank("the input", self, 1, 2);
  require_floating_or_complex("the input", self.scalar_type());
  const Framing framing(self, n_fft, hop_length, win_length, or_undefined(window));
  const bool is_complex = self.is_complex() || framing.window.is_complex();
  require(return_complex || is_complex, "a real signal needs return_complex; pass true");
  require(!is_complex || !onesided.value_or(false),
          "the spectrum of a complex signal has no symmetry; leave onesided false");
  const int64_t margin = align_to_window.value_or(false) ? (n_fft - framing.length) / 2 : 0;
  const Tensor signal = margin > 0 ? constant_pad_nd(self, {margin, margin}) : self;
  require(n_fft <= signal.size(-1), "n_fft is {} but the signal has {} samples; shrink it, or pad the signal", n_fft,
          signal.size(-1));
  const Tensor frames = signal.unfold(-1, n_fft, framing.hop) * framing.window;
  const Tensor spectra =
      (onesided.value_or(!is_complex) ? fft_rfft : fft_fft)(frames, nullopt, -1, normalized ? "ortho" : "backward")
          .mT();
  return return_complex.value_or(true) ? spectra : view_as_real(spectra);
}

WICK_COMPOSITE_FORMS(stft, (METHOD),
                     (const Tensor& self, int64_t n_fft, optional<int64_t> hop_length, optional<int64_t> win_length,
                      const optional<Tensor>& window, bool center, std::string_view pad_mode, bool normalized,
                      optional<bool> onesided, optional<bool> return_complex, optional<bool> align_to_window)
                         ->Tensor) {
  require_rank("the input", self, 1, 2);
  require(!center || !align_to_window, "align_to_window means nothing with center; leave it out");
  const Tensor signal = center ? pad(self, {n_fft / 2, n_fft / 2}, pad_mode) : self;
  return stft(signal, n_fft, hop_length, win_length, window, normalized, onesided, return_complex, align_to_window);
}

WICK_COMPOSITE_FORMS(istft, (METHOD),
                     (const Tensor& self, int64_t n_fft, optional<int64_t> hop_length, optional<int64_t> win_length,
                      const optional<Tensor>& window, bool center, bool normalized, optional<bool> onesided,
                      optional<int64_t> length, bool return_complex)
                         ->Tensor) {
  require(self.is_complex() && self.numel() > 0, "the input is {}{}; pass the complex result of stft",
          self.scalar_type(), self.sizes());
  require_rank("the input", self, 2, 3);
  require(length.value_or(0) >= 0, "length is {}; use 0 or more", length.value_or(0));
  const Framing framing(self, n_fft, hop_length, win_length, or_undefined(window));
  require(framing.hop <= framing.length, "hop_length {} exceeds win_length {}, which leaves gaps; shrink it",
          framing.hop, framing.length);
  const bool is_halved = onesided.value_or(self.size(-2) != n_fft);
  require(self.size(-2) == (is_halved ? (n_fft / 2) + 1 : n_fft),
          "input {} does not have the frequencies of n_fft = {}", self.sizes(), n_fft);
  require(return_complex ? !is_halved : !framing.window.is_complex(),
          "a complex signal needs both halves of the spectrum, and a complex window needs return_complex");
  const Tensor frames =
      (return_complex ? fft_ifft : fft_irfft)(self.mT(), n_fft, -1, normalized ? "ortho" : "backward") * framing.window;
  const int64_t start = center ? n_fft / 2 : 0;
  const auto kept = [&](const Tensor& whole) {
    return whole.slice(-1, start, length ? checked_add(start, *length) : whole.size(-1) - start);
  };
  const Tensor coverage = kept(overlapped(framing.window.square().expand({self.size(-1), n_fft}), framing.hop));
  const deferral::ReaderName name("istft");
  require((coverage.abs() >= 1e-11).all().item<bool>(),
          "the windows give some samples no weight; use a shorter hop, another window, or center");
  const Tensor signal = kept(overlapped(frames, framing.hop)) / coverage;
  return length > signal.size(-1) ? constant_pad_nd(signal, {0, *length - signal.size(-1)}) : signal;
}

}  // namespace wick
