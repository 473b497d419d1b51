// A factorization is checked by putting its matrix together again, which does not depend on its signs or its pivots.
// The same goes for a solver or a transform and its inverse. The oracle compares the factors themselves with PyTorch's.

#include "tests/ops/rows/rows.h"

#include <cmath>
#include <numbers>

namespace wick::test {
namespace {

constexpr Dtypes kWideFloats{kFloat, kDouble};

Row& roughly(Row& row, const Reference& reference) {
  row.takes(kWideFloats).within(32).is(Trait::NeedsOrdinaryValues).is(Trait::AnyZeroSign).is(Trait::MixesPolicies);
  return row.expect([reference](const Arrays& in) { return with_error_of(8, reference(in)); });
}

/// A diagonal that keeps the singular values and the eigenvalues of x + that apart, and away from 0.
Tensor ramp_for(const Tensor& x) {
  return eye(x.size(-2), x.size(-1), x.options()) * arange(1, x.size(-1) + 1, x.options()) * 3;
}

/// `Rebuild` must give back the matrices that it gets. They are real, and then complex with their parts in a last
/// dimension.
template <class Rebuild>
void add_identity(Table& table, const char* name, Rebuild /*rebuild*/, const std::vector<Ints>& samples) {
  const auto of_reals = [](const Tensor& x) { return Rebuild()(x + ramp_for(x)) - ramp_for(x); };
  const auto of_pairs = [](const Tensor& x) {
    const Tensor z = view_as_complex(x.clone(MemoryFormat::Contiguous));
    return view_as_real(Rebuild()(z + ramp_for(real(z))) - ramp_for(real(z)));
  };
  const auto same = [](const Arrays& in) { return in[0]; };
  Ints with_parts = samples[0];
  with_parts.push_back(2);
  roughly(table.add(Forms(name, of_reals), kX.in(-0.5, 0.5)), same).on_each(samples);
  roughly(table.add(Forms(name, of_pairs), kX.in(-0.5, 0.5)), same).on(with_parts);
}

Tensor like(const Tensor& a, const Tensor& maybe_complex) {
  return a.is_complex() ? maybe_complex : real(maybe_complex);
}

/// The Hermitian part of `a`, and the rest.
std::tuple<Tensor, Tensor> hermitian_and_rest(const Tensor& a) {
  const Tensor hermitian = ((a + a.mH()) / 2).to(a.dtype());
  return {hermitian, a - hermitian};
}

void add_factorization_rows(Table& table) {
  const std::vector<Ints> squares{{3, 3}, {2, 2, 2}, {0, 0}, {0, 2, 2}};
  const std::vector<Ints> any_shapes{{3, 2}, {2, 3}, {2, 3, 3}, {0, 2}, {2, 0}};
  const auto by_lu = [](const Tensor& a) {
    // Turned upside down, it needs its rows exchanged.
    const auto [p, l, u] = linalg_lu(a.flip(-2));
    return matmul(p, matmul(l, u)).flip(-2);
  };
  const auto by_qr = [](const Tensor& a) {
    return std::apply([](const Tensor& q, const Tensor& r) { return matmul(q, r); }, linalg_qr(a));
  };
  const auto by_svd = [](const Tensor& a) {
    const auto [u, s, vh] = linalg_svd(a, false);
    return matmul(u * s.unsqueeze(-2), vh);
  };
  const auto by_pinv = [](const Tensor& a) { return linalg_pinv(linalg_pinv(a)); };
  // Derivatives are checked on the first sample, and differ for tall and for wide matrices.
  for (const std::vector<Ints>& samples : {any_shapes, {{2, 3}}}) {
    add_identity(table, "linalg_lu", by_lu, samples);
    add_identity(table, "linalg_qr", by_qr, samples);
    add_identity(table, "linalg_svd", by_svd, samples);
    add_identity(table, "linalg_pinv", by_pinv, samples);
  }
  add_identity(
      table, "linalg_cholesky",
      [](const Tensor& a) {
        const auto [hermitian, rest] = hermitian_and_rest(a);
        const Tensor lower = linalg_cholesky(hermitian);
        return matmul(lower, lower.mH()) + rest;
      },
      squares);
  add_identity(
      table, "linalg_eigh",
      [](const Tensor& a) {
        const auto [hermitian, rest] = hermitian_and_rest(a);
        const auto [values, vectors] = linalg_eigh(hermitian);
        return matmul(vectors * values.unsqueeze(-2), vectors.mH()) + rest;
      },
      squares);
  add_identity(
      table, "linalg_eig",
      [](const Tensor& a) {
        const auto [values, vectors] = linalg_eig(a);
        return like(a, linalg_solve(vectors, vectors * values.unsqueeze(-2), /*left=*/false));
      },
      squares);
  add_identity(
      table, "geqrf",
      [](const Tensor& a) {
        const auto [packed, tau] = geqrf(a.detach());
        return ormqr(packed, tau, packed.triu()) + (a - a.detach());
      },
      squares);
  add_identity(table, "linalg_inv", [](const Tensor& a) { return a.inverse().inverse(); }, squares);
  add_identity(
      table, "linalg_solve_triangular",
      [](const Tensor& a) { return linalg_solve_triangular(a, matmul(a.triu(), a), /*upper=*/true); }, squares);
  add_identity(
      table, "linalg_lstsq", [](const Tensor& a) { return matmul(a, std::get<0>(linalg_lstsq(a, a))); }, any_shapes);

  const auto determinant = [](const Arrays& in) {
    return tabulate({2}, [&](const Ints& at) {
      return (in[0].at({at[0], 0, 0}) * in[0].at({at[0], 1, 1})) - (in[0].at({at[0], 0, 1}) * in[0].at({at[0], 1, 0}));
    });
  };
  roughly(table.add(FORMS(linalg_det), kX), determinant).on({2, 2, 2}).refuses({{2, 3}});
  roughly(table.add(Forms("linalg_slogdet",
                          [](const Tensor& x) {
                            return std::apply([](const Tensor& sign, const Tensor& size) { return sign * size.exp(); },
                                              x.slogdet());
                          }),
                    kX),
          determinant)
      .on({2, 2, 2});
}

/// The first `count` frequencies of the rows of [rows, n], or of [rows, n, 2], by the definition.
Array spectrum_of(const Array& x, int64_t count) {
  const int64_t n = x.sizes[1];
  return with_error_of(static_cast<Real>(n), tabulate({x.sizes[0], count, 2}, [&](const Ints& at) {
                         std::complex<Real> sum;
                         for (int64_t j = 0; j < n; ++j) {
                           const auto term = x.dim() == 2
                                                 ? std::complex<Real>(x.at({at[0], j}))
                                                 : std::complex<Real>(x.at({at[0], j, 0}), x.at({at[0], j, 1}));
                           sum += term * std::polar<Real>(1, -2 * std::numbers::pi_v<Real> * (j * at[1] % n) / n);
                         }
                         return at[2] == 0 ? sum.real() : sum.imag();
                       }));
}

Tensor joined(const Tensor& parts) { return complex(parts.select(-1, 0), parts.select(-1, 1)); }

/// `fft_rfft` would convert other dtypes.
Tensor only_wide(const Tensor& x) { return real(complex(x, x)); }

void add_fourier_rows(Table& table) {
  roughly(table.add(Forms("fft_fft", [](const Tensor& x) { return view_as_real(fft_fft(joined(x))); }), kX),
          [](const Arrays& in) { return spectrum_of(in[0], in[0].sizes[1]); })
      .on_each({{2, 3, 2}, {1, 1, 2}, {9, 28, 2}, {1, 47, 2}});
  const std::vector<Ints> signals{{2, 4}, {1, 1}, {1, 2}, {3, 5}, {2, 70}};
  roughly(table.add(Forms("fft_rfft", [](const Tensor& x) { return view_as_real(fft_rfft(only_wide(x))); }), kX),
          [](const Arrays& in) { return spectrum_of(in[0], (in[0].sizes[1] / 2) + 1); })
      .on_each(signals);
  roughly(
      table.add(Forms("fft_irfft", [](const Tensor& x) { return fft_irfft(fft_rfft(only_wide(x)), x.size(1)); }), kX),
      [](const Arrays& in) { return in[0]; })
      .on_each(signals);
  roughly(table.add(Forms("abs", [](const Tensor& x) { return joined(x).abs(); }), kX), [](const Arrays& in) {
    return tabulate({3}, [&](const Ints& at) { return std::hypot(in[0].at({at[0], 0}), in[0].at({at[0], 1})); });
  }).on({3, 2});
}

}  // namespace

void add_linalg_rows(Table& table) {
  add_factorization_rows(table);
  add_fourier_rows(table);
}

}  // namespace wick::test
