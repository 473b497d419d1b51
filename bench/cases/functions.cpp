// A few functions of each of the less common families, at ordinary sizes.

#include "bench/cases/cases.h"

namespace bench {
namespace {

using T = const Tensor&;

/// Applies `function` to tensors of uniform numbers from (0, 1), one for each of `sizes`.
template <class Function, class... Each>
void add_function(const std::string& name, Function function, const Each&... sizes) {
  add_case(name, [=](State& state) {
    [&](const auto&... inputs) {
      measure(state, [&] { return function(inputs...); });
    }(torch::rand(sizes).clamp_min_(1e-3)...);
  });
}

/// The same, followed by the gradients of all the tensors.
template <class Function, class... Each>
void add_trained(const std::string& name, Function function, const Each&... sizes) {
  add_case(name + "_grad", [=](State& state) {
    [&](const auto&... inputs) {
      const Tensor grad = torch::randn_like(function(inputs...));
      measure(state, [&] { return gradients(function(inputs...), {inputs...}, grad); });
    }(torch::rand(sizes, torch::requires_grad())...);
  });
}

void add_pointwise_families() {
  const Sizes matrix{1024, 1024};
  add_function("special/asinh", [](T x) { return x.asinh(); }, matrix);
  add_function("special/erfc", [](T x) { return x.erfc(); }, matrix);
  add_function("special/erfinv", [](T x) { return x.erfinv(); }, matrix);
  add_function("special/lgamma", [](T x) { return x.lgamma(); }, matrix);
  add_function("special/digamma", [](T x) { return x.digamma(); }, matrix);
  add_function("special/i0", [](T x) { return x.i0(); }, matrix);
  add_function("special/logaddexp", [](T x, T y) { return x.logaddexp(y); }, matrix, matrix);
  add_function("special/poisson", [](T x) { return torch::poisson(x * 20); }, matrix);
  add_trained("special/mish", [](T x) { return torch::mish(x); }, matrix);
  add_trained("special/selu", [](T x) { return torch::selu(x); }, matrix);
  add_trained("special/glu", [](T x) { return torch::glu(x); }, matrix);
  add_trained("special/prelu", [](T x, T w) { return x.prelu(w); }, Sizes{16, 64, 32, 32}, Sizes{64});

  const Sizes pairs{1024, 512, 2};
  const auto as = [](T x) { return torch::view_as_complex(x); };
  add_function("complex/mul", [=](T x, T y) { return as(x) * as(y); }, pairs, pairs);
  add_function("complex/div", [=](T x, T y) { return as(x) / as(y); }, pairs, pairs);
  add_function("complex/abs", [=](T x) { return as(x).abs(); }, pairs);
  add_function("complex/exp", [=](T x) { return as(x).exp(); }, pairs);
  add_function("complex/sum", [=](T x) { return as(x).sum(); }, pairs);
  add_function("complex/matmul", [=](T x) { return as(x).matmul(as(x)); }, Sizes{256, 256, 2});
}

void add_statistics_family() {
  const Sizes matrix{1024, 1024};
  add_function("statistics/median", [](T x) { return x.median(1); }, matrix);
  add_function("statistics/quantile", [](T x) { return x.quantile(0.3, 1); }, matrix);
  add_function("statistics/mode", [](T x) { return x.mode(1); }, matrix);
  add_function("statistics/cummax", [](T x) { return x.cummax(1); }, matrix);
  add_function("statistics/logcumsumexp", [](T x) { return x.logcumsumexp(1); }, matrix);
  add_function("statistics/nansum", [](T x) { return x.nansum(1); }, matrix);
  add_function("statistics/cdist", [](T x, T y) { return torch::cdist(x, y); }, Sizes{512, 64}, Sizes{512, 64});
  add_function("statistics/cdist_1", [](T x, T y) { return torch::cdist(x, y, 1); }, Sizes{512, 64}, Sizes{512, 64});
  add_function("statistics/pdist", [](T x) { return torch::pdist(x); }, Sizes{512, 64});
  add_function(
      "statistics/scatter_reduce",
      [](T x, T at) { return x.scatter_reduce(0, (at * 1000).to(torch::kLong).expand_as(x), x, "amax", false); },
      Sizes{8192, 64}, Sizes{8192, 1});
}

void add_fourier_family() {
  const auto as = [](T x) { return torch::view_as_complex(x); };
  add_function("fourier/fft_256x1024", [=](T x) { return torch::fft::fft(as(x)); }, Sizes{256, 1024, 2});
  add_function("fourier/fft_4096", [=](T x) { return torch::fft::fft(as(x)); }, Sizes{4096, 2});
  add_function("fourier/fft_prime", [=](T x) { return torch::fft::fft(as(x)); }, Sizes{16, 10007, 2});
  add_function("fourier/rfft_million", [](T x) { return torch::fft::rfft(x); }, Sizes{1 << 20});
  add_function(
      "fourier/rfft2_irfft2", [](T x) { return torch::fft::irfft2(torch::fft::rfft2(x)); }, Sizes{8, 256, 256});
  add_function(
      "fourier/stft",
      [](T x, T window) { return torch::stft(x, 400, 160, 400, window, true, "reflect", false, true, true); },
      Sizes{8, 48000}, Sizes{400});
}

void add_linalg_family() {
  const Sizes square{256, 256};
  const auto regular = [](T x) { return x + (torch::eye(x.size(-1)) * x.size(-1)); };
  add_function("linalg/solve", [=](T a, T b) { return torch::linalg_solve(regular(a), b); }, square, Sizes{256, 16});
  add_function("linalg/inv", [=](T a) { return torch::linalg_inv(regular(a)); }, square);
  add_function("linalg/inv_4096x4x4", [=](T a) { return torch::linalg_inv(regular(a)); }, Sizes{4096, 4, 4});
  add_function("linalg/cholesky", [=](T a) { return torch::linalg_cholesky(regular(a)); }, square);
  add_function("linalg/qr", [](T a) { return torch::linalg_qr(a); }, square);
  add_function("linalg/svd", [](T a) { return torch::linalg_svd(a); }, square);
  add_function("linalg/eigh", [](T a) { return torch::linalg_eigh(a); }, square);
  add_function("linalg/lstsq", [](T a, T b) { return torch::linalg_lstsq(a, b); }, Sizes{2048, 64}, Sizes{2048, 4});
  add_function("linalg/matrix_exp", [](T a) { return (a / 64).matrix_exp(); }, square);
}

void add_spatial_family() {
  const Sizes images{8, 32, 64, 64};
  const Sizes volumes{2, 16, 32, 32, 32};
  add_trained(
      "spatial/conv3d", [](T x, T w) { return torch::conv3d(x, w, {}, 1, 1); }, volumes, Sizes{32, 16, 3, 3, 3});
  add_trained(
      "spatial/conv_transpose3d", [](T x, T w) { return torch::conv_transpose3d(x, w, {}, 2); },
      Sizes{2, 32, 16, 16, 16}, Sizes{32, 16, 2, 2, 2});
  add_trained("spatial/max_pool3d", [](T x) { return torch::max_pool3d(x, 2); }, volumes);
  add_trained("spatial/avg_pool3d", [](T x) { return torch::avg_pool3d(x, 2); }, volumes);
  add_trained(
      "spatial/adaptive_max_pool", [](T x) { return std::get<0>(torch::adaptive_max_pool2d(x, {7, 7})); }, images);
  add_trained("spatial/nearest", [](T x) { return torch::upsample_nearest2d(x, {128, 128}); }, images);
  add_function("spatial/bilinear", [](T x) { return torch::upsample_bilinear2d(x, {128, 128}, false); }, images);
  add_trained("spatial/bicubic", [](T x) { return torch::upsample_bicubic2d(x, {128, 128}, false); }, images);
  add_function(
      "spatial/grid_sample", [](T x, T grid) { return torch::grid_sampler(x, grid, 0, 0, false); },
      Sizes{8, 3, 128, 128}, Sizes{8, 128, 128, 2});
  add_trained(
      "spatial/grid_sample", [](T x, T grid) { return torch::grid_sampler(x, grid, 0, 0, false); }, images,
      Sizes{8, 64, 64, 2});
  add_trained(
      "spatial/unfold", [](T x) { return F::unfold(x, F::UnfoldFuncOptions(3).padding(1)); }, Sizes{8, 16, 32, 32});
  add_function("spatial/pixel_shuffle", [](T x) { return torch::pixel_shuffle(x, 2); }, images);
  add_trained("spatial/instance_norm", [](T x) { return F::instance_norm(x); }, images);
}

void add_sequence_family() {
  const Tensor words = torch::randint(20000, {256, 32});
  add_function("sequences/embedding_bag", [=](T table) { return F::embedding_bag(words, table); }, Sizes{20000, 64});
  add_trained("sequences/embedding_bag", [=](T table) { return F::embedding_bag(words, table); }, Sizes{20000, 64});
  const Tensor labels = torch::randint(1, 30, {16, 30});
  add_trained(
      "sequences/ctc_loss",
      [=](T x) { return torch::ctc_loss(x.log_softmax(2), labels, Sizes(16, 200), Sizes(16, 30)); },
      Sizes{200, 16, 30});
  const Tensor classes = torch::randint(100, {1024});
  add_trained("sequences/multi_margin_loss", [=](T x) { return F::multi_margin_loss(x, classes); }, Sizes{1024, 100});
  const Sizes rows{1024, 128};
  add_trained(
      "sequences/triplet_loss", [](T a, T b, T c) { return F::triplet_margin_loss(a, b, c); }, rows, rows, rows);
}

}  // namespace

void add_function_cases() {
  add_pointwise_families();
  add_statistics_family();
  add_fourier_family();
  add_linalg_family();
  add_spatial_family();
  add_sequence_family();
}

}  // namespace bench
