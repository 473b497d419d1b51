// Fourier transforms of lengths that the table's rows are too small for, and matrices that LAPACK must not be given.

#include <wick/autograd.h>
#include <wick/ops.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/tensors.h"

#include <numbers>

namespace wick::test {
namespace {

/// Some frequencies of the last dimension, by the definition.
Tensor summed_spectrum(const Tensor& x, const Tensor& frequencies) {
  const int64_t n = x.size(-1);
  const Tensor turns = (outer(arange(n), frequencies) % n).to(kDouble) / n;
  return matmul(x.to(kComplexDouble), polar(ones_like(turns), turns * (-2 * std::numbers::pi)));
}

double relative_error(const Tensor& actual, const Tensor& expected) {
  return ((actual - expected).abs().max() / expected.abs().max()).item<double>();
}

TEST(FourierThreads, EveryKindOfLengthAgreesWithTheDefinition) {
  // Short and long, with small factors, with a large one, and prime.
  for (const int64_t n : {600, 1024, 2 * 43 * 7, 4096, 3 * 5 * 7 * 11 * 13, 2 * 47, 10007, 2 * 10007, 1 << 17}) {
    for (const int64_t lines : {1, 11}) {
      for (const ScalarType dtype : {kFloat, kDouble}) {
        if (n * lines > 250'000) continue;
        SCOPED_TRACE(str(lines, " x ", n, ' ', dtype));
        const double allowed = 16 * epsilon_of(dtype);
        const Tensor x = noise({lines, n}, 1, dtype);
        const Tensor z = complex(x, x.flip(1));
        const Tensor some = tensor({int64_t{0}, int64_t{1}, n / 3, (n / 2) - 1, n / 2});
        EXPECT_LT(relative_error(fft_rfft(x).index_select(1, some), summed_spectrum(x, some)), 4 * allowed);
        EXPECT_LT(relative_error(fft_fft(z.t().contiguous(), nullopt, 0).t().index_select(1, n - 1 - some),
                                 summed_spectrum(z, n - 1 - some)),
                  4 * allowed);
        EXPECT_LT(relative_error(fft_ifft(fft_fft(z)), z), allowed);
        EXPECT_LT(relative_error(fft_irfft(fft_rfft(x), n), x), allowed);
      }
    }
  }
}

TEST(Fourier, ANanStaysInItsLine) {
  const Tensor x = noise({9, 16}, 1, kFloat);
  x[4][3] = kNan;
  EXPECT_EQ(values_of(fft_rfft(x).isnan().any(1)), (Reals{0, 0, 0, 0, 1, 0, 0, 0, 0}));
}

void pass_bad_matrices() {
  for (const double bad : {kNan, kInf}) {
    const Tensor a = eye(3) + 1;
    a[2][1] = bad;
    for (const auto& call :
         std::vector<std::function<void()>>{[&] { linalg_svd(a); }, [&] { linalg_eig(a); }, [&] { linalg_eigh(a); },
                                            [&] { linalg_pinv(a); }, [&] { linalg_lstsq(a, ones(3)); }})
      EXPECT_TRUE(throws(call, {"infinite or NaN"}));
    EXPECT_TRUE(throws([&] { linalg_cholesky(a); }, {"linalg_cholesky", "not positive definite"}));
    EXPECT_FALSE(std::get<1>(linalg_qr(a)).isfinite().all().item<bool>());
    EXPECT_TRUE(a.matrix_exp().isnan().all().item<bool>());
    EXPECT_EQ(values_of(std::get<0>(linalg_lstsq(eye(3), a)).isnan().any(0)), (Reals{0, 1, 0}));
  }
  const Tensor batch = stack({eye(2), ones({2, 2})});
  EXPECT_TRUE(throws([&] { linalg_inv(batch); }, {"linalg_inv", "matrix 1", "singular"}));
  EXPECT_EQ(values_of(std::get<1>(linalg_inv_ex(batch))), (Reals{0, 2}));
  EXPECT_TRUE(throws([] { linalg_lu_solve(eye(2), tensor({1, 9}, kInt), eye(2)); }, {"pivots"}));
}

TEST(Lapack, ABadMatrixThrowsOrSpreadsAndPrintsNothing) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  // An exception that left the test would leave the output of all later tests captured.
  EXPECT_NO_THROW(pass_bad_matrices());
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
}

TEST(Lapack, DeterminantsOfEverySmallSizeAgreeWithTheirLogarithms) {
  for (int64_t n = 0; n <= 9; ++n) {
    const Tensor batch = noise({2, 5, n, n}, n, kDouble);
    const auto [sign, size] = batch.slogdet();
    EXPECT_TRUE(matches(batch.det(), sign * size.exp(), 1e-12)) << n;
    EXPECT_TRUE(matches(batch.mT().det(), sign * size.exp(), 1e-12)) << n;
  }
  EXPECT_TRUE(holds(make({0, 2, 3, 0}, {2, 2}).det(), {-6}));
}

TEST(Lapack, TheGradientOfASingularDeterminantIsItsCofactors) {
  const Tensor a = make({1, 2, 2, 4}, {2, 2}, kDouble).requires_grad_();
  a.det().backward();
  EXPECT_TRUE(a.grad().allclose(make({4, -2, -2, 1}, {2, 2}, kDouble)));
}

TEST(Complex, WritingToAPartIsDifferentiated) {
  const auto function = [](const std::vector<Tensor>& in) {
    Tensor z = in[0].cos();
    imag(z).mul_(3);
    return z;
  };
  const Tensor z = view_as_complex(noise({3, 2}, 1, kDouble)).requires_grad_();
  EXPECT_TRUE(autograd::gradcheck([&](const std::vector<Tensor>& in) { return function({in[0].sin()}); }, {z},
                                  {.raise_exception = true}));
}

TEST(Complex, SumsAndMeansAreThoseOfTheParts) {
  const Tensor z = view_as_complex(noise({3, 5, 133, 2}, 1, kDouble));
  for (const Tensor& terms : {z, z.permute({2, 0, 1}), z.slice(2, 0, nullopt, 2)}) {
    for (const std::vector<int64_t>& dims : std::vector<std::vector<int64_t>>{{}, {0}, {-1}, {0, 2}, {0, 1}}) {
      EXPECT_TRUE(terms.sum(dims).allclose(complex(real(terms).sum(dims), imag(terms).sum(dims))));
      EXPECT_TRUE(terms.mean(dims, true).allclose(complex(real(terms).mean(dims, true), imag(terms).mean(dims, true))));
    }
  }
}

TEST(Complex, AConvolutionIsASumOfProducts) {
  const Tensor x = view_as_complex(noise({1, 1, 9, 2}, 1, kDouble));
  const Tensor w = view_as_complex(noise({1, 1, 3, 2}, 2, kDouble));
  EXPECT_TRUE(conv1d(x, w, w[0][0].slice(0, 0, 1)).allclose((x.unfold(2, 3, 1) * w).sum(-1) + w[0][0][0]));
}

// Matrices of up to 8 rows do not reach LAPACK.
TEST(Lapack, SolversAgreeOnBothSidesOfTheSmallSizes) {
  for (const int64_t n : {7, 8, 9}) {
    const Tensor a = view_as_complex(noise({3, n, n, 2}, n, kDouble));
    const Tensor b = view_as_complex(noise({3, n, 2, 2}, 1, kDouble));
    EXPECT_LT(relative_error(a.matmul(linalg_solve(a, b)), b), 1e-10);
    const auto [packed, pivots] = linalg_lu_factor(a);
    EXPECT_LT(relative_error(a.mH().matmul(linalg_lu_solve(packed, pivots, b, true, true)), b), 1e-10);
    const Tensor positive = a.matmul(a.mH()) + eye(n);
    const Tensor lower = linalg_cholesky(positive);
    EXPECT_LT(relative_error(lower.matmul(lower.mH()), positive), 1e-13);
    EXPECT_LT(relative_error(positive.matmul(cholesky_solve(b, lower)), b), 1e-10);
  }
}

TEST(Distances, HaveSecondDerivativesInEveryNorm) {
  const Tensor points = noise({4, 3}, 1, kDouble).requires_grad_();
  for (const double p : {0.5, 1.0, 2.0, 2.5, kInf}) {
    const auto energy = [p](const std::vector<Tensor>& in) { return (-cdist(in[0], in[0], p)).exp().sum(); };
    const auto forces = [&](bool create_graph) {
      return autograd::grad({energy({points})}, {points}, {}, true, create_graph)[0];
    };
    EXPECT_TRUE(matches(forces(true), forces(false), 1e-12)) << p;
    EXPECT_TRUE(autograd::gradgradcheck(energy, {points})) << p;
  }
}

TEST(Mode, DoesNotCountNansAsEqual) {
  EXPECT_TRUE(holds(std::get<0>(make({kNan, kNan, kNan, 1, 2, 2}).mode()), {2}));
  EXPECT_TRUE(holds(std::get<0>(make({kNan, kNan}).mode()), {kNan}));
}

TEST(Istft, RefusesANegativeLength) {
  const Tensor spectra = ones({9, 5}, kComplexFloat);
  EXPECT_TRUE(throws([&] { istft(spectra, 16, 4, 16, ones({16}), true, false, nullopt, -5); }, {"istft", "-5"}));
}

TEST(ScatterReduce, TakesMaxAndMinForAmaxAndAmin) {
  const Tensor at = make({0, 0}, kLong);
  EXPECT_TRUE(holds(make({1}).scatter_reduce(0, at, make({-2, 3}), "max"), {3}));
  EXPECT_TRUE(holds(make({1}).scatter_reduce(0, at, make({-2, 3}), "min"), {-2}));
}

TEST(ScatterReduce, AProductFromALargerSourceHasBothDerivatives) {
  const auto product = [](const std::vector<Tensor>& in) {
    return in[0].scatter_reduce(0, make({0, 0, 1}, kLong).view({1, 3}), in[0].sin(), "prod");
  };
  const Tensor x = noise({4, 3}, 1, kDouble).requires_grad_();
  EXPECT_TRUE(autograd::gradcheck(product, {x}));
  EXPECT_TRUE(autograd::gradgradcheck(product, {x}));
}

TEST(Linspace, TruncatesItsBoundsOnlyForIntegers) {
  EXPECT_TRUE(linspace(0.9, 8.7, 5, kLong).equal(arange(0, 9, 2)));
  EXPECT_TRUE(linspace(0.3, 9.2, 24, kDouble).allclose((arange(24, kDouble) * (8.9 / 23)) + 0.3, 1e-15, 0));
}

TEST(MetaDevice, GivesSizesAndRefusesValues) {
  const Tensor y = conv2d(empty({1 << 20, 3, 224, 224}, kMeta), empty({8, 3, 3, 3}, kMeta)).relu();
  EXPECT_TRUE(y.is_meta());
  EXPECT_EQ(y.sizes(), IntArrayRef({1 << 20, 8, 222, 222}));
  EXPECT_TRUE(throws([&] { y.sum().item(); }, {"meta"}));
  EXPECT_TRUE(throws([] { ones(1, kMPS); }, {"mps"}));
}

}  // namespace
}  // namespace wick::test
