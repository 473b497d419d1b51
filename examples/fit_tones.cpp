// Finds two fading tones in a noisy recording. A spectrogram gives their pitches roughly, a least-squares fit their
// strengths, and L-BFGS then refines the pitches and the rates at which they fade.

#include <torch/torch.h>

#include <numbers>

namespace {

using torch::Tensor;

constexpr int64_t kRate = 4000;
constexpr int64_t kFrame = 512;

/// A column for the cosine and one for the sine of each tone, with a row for each of `times`.
Tensor waves(const Tensor& times, const Tensor& pitches, const Tensor& fades) {
  const Tensor tones = (times.unsqueeze(1) * torch::complex(-fades, 2 * std::numbers::pi * pitches)).exp();
  return torch::view_as_real(tones).flatten(1);
}

/// The frequencies of the strongest peaks of the mean spectrum, in rising order.
Tensor strongest_pitches(const Tensor& recording, int64_t count) {
  const Tensor window = torch::hann_window(kFrame, torch::kDouble);
  const Tensor spectrogram = recording.stft(kFrame, kFrame / 4, kFrame, window, /*center=*/true, "reflect",
                                            /*normalized=*/false, /*onesided=*/true, /*return_complex=*/true);
  const Tensor power = spectrogram.abs().square().mean(1);
  const Tensor peaks = power * ((power > power.roll(1)) & (power > power.roll(-1)));
  return torch::fft::rfftfreq(kFrame, 1.0 / kRate, torch::kDouble).take(std::get<1>(peaks.topk(count))).msort();
}

/// What is left of the recording after the best mixture of these waves.
Tensor residual(const Tensor& recording, const Tensor& columns) {
  return recording - columns.matmul(std::get<0>(torch::linalg_lstsq(columns, recording)));
}

void report(const char* stage, const Tensor& pitches, const Tensor& left) {
  std::printf("%-12s %.1f Hz and %.1f Hz, with an error of %.2f\n", stage, pitches[0].item<double>(),
              pitches[1].item<double>(), left.std().item<double>());
}

}  // namespace

int main() {
  torch::manual_seed(0);
  const Tensor times = torch::arange(kRate / 4, torch::kDouble) / kRate;
  const auto numbers = [](std::initializer_list<double> values) {
    return torch::tensor(torch::ArrayRef<double>(values), torch::kDouble);
  };
  const Tensor recording = waves(times, numbers({440, 659}), numbers({3, 8})).matmul(numbers({1, 0, 0.3, 0.6})) +
                           (0.02 * torch::randn_like(times));

  const Tensor pitches = strongest_pitches(recording, 2).requires_grad_();
  const Tensor fades = torch::ones_like(pitches).requires_grad_();
  report("spectrogram:", pitches, residual(recording, waves(times, pitches, fades)));

  torch::optim::LBFGS optimizer({pitches, fades},
                                torch::optim::LBFGSOptions().max_iter(100).line_search_fn("strong_wolfe"));
  optimizer.step([&] {
    optimizer.zero_grad();
    Tensor loss = residual(recording, waves(times, pitches, fades)).square().mean();
    loss.backward();
    return loss;
  });
  report("L-BFGS:", pitches, residual(recording, waves(times, pitches, fades)));
}
