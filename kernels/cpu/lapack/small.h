#pragma once

#include <algorithm>
#include <cmath>
#include <complex>

// A call of LAPACK costs more than all the arithmetic of a tiny matrix, and OpenBLAS takes a lock in each. These loops
// do what the routines of the same names do, for square column-major matrices.

namespace wick::cpu::lapack::small {

inline constexpr int kLargestSide = 8;

template <class T>
T conjugate(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return value;
  } else {
    return std::conj(value);
  }
}

/// Returns 0, or the number of the first column with no pivot. Columns and `pivots` count from 1.
template <class T, class Side>
int getrf_of_side(Side n, T* a, int* pivots) {
  const auto is_smaller = [](T x, T y) {
    return std::abs(std::real(x)) + std::abs(std::imag(x)) < std::abs(std::real(y)) + std::abs(std::imag(y));
  };
  int info = 0;
  for (int j = 0; j < n; ++j) {
    T* const column = a + (j * n);
    const auto pivot = static_cast<int>(std::max_element(column + j, column + n, is_smaller) - column);
    pivots[j] = pivot + 1;
    for (int k = 0; k < n; ++k) std::swap(a[(k * n) + j], a[(k * n) + pivot]);
    if (column[j] == T() && info == 0) info = j + 1;
    for (int i = j + 1; i < n && column[j] != T(); ++i) column[i] /= column[j];
    for (T* later = column + n; later < a + (n * n); later += n) {
      for (int i = j + 1; i < n; ++i) later[i] -= column[i] * later[j];
    }
  }
  return info;
}

/// The loops of the commonest sizes are unrolled.
template <class T>
int getrf(int n, T* a, int* pivots) {
  if constexpr (std::is_floating_point_v<T>) {
    if (n == 3) return getrf_of_side(std::integral_constant<int, 3>(), a, pivots);
    if (n == 4) return getrf_of_side(std::integral_constant<int, 4>(), a, pivots);
  }
  return getrf_of_side(n, a, pivots);
}

/// Solves for the columns of `x`, in place and side by side. `at(i, j)` gives an element of the triangle.
template <class T, class At>
void trsm(int n, int columns, const At& at, bool upper, bool unit, T* x) {
  T* const end = x + (n * columns);
  for (int step = 0; step < n; ++step) {
    const int i = upper ? n - 1 - step : step;
    for (T* column = x; column < end; column += n) {
      T rest = column[i];
      for (int j = upper ? i + 1 : 0; j < (upper ? n : i); ++j) rest -= at(i, j) * column[j];
      column[i] = unit ? rest : rest / at(i, i);
    }
  }
}

template <class T>
void getrs(int n, int columns, const T* packed, const int* pivots, bool adjoint, T* x) {
  const auto at = [=](int i, int j) { return adjoint ? conjugate(packed[(i * n) + j]) : packed[(j * n) + i]; };
  const auto exchange = [=](int row) {
    for (T* column = x; column < x + (n * columns); column += n) std::swap(column[row], column[pivots[row] - 1]);
  };
  for (int i = 0; i < n && !adjoint; ++i) exchange(i);
  trsm(n, columns, at, /*upper=*/false, /*unit=*/!adjoint, x);
  trsm(n, columns, at, /*upper=*/true, /*unit=*/adjoint, x);
  for (int i = n - 1; i >= 0 && adjoint; --i) exchange(i);
}

/// Factors the lower triangle. Returns 0, or the order of the first minor that is not positive.
template <class T>
int potrf(int n, T* a) {
  for (int j = 0; j < n; ++j) {
    T* const column = a + (j * n);
    for (const T* earlier = a; earlier < column; earlier += n) {
      for (int i = j; i < n; ++i) column[i] -= earlier[i] * conjugate(earlier[j]);
    }
    if (!(std::real(column[j]) > 0)) return j + 1;
    const auto root = std::sqrt(std::real(column[j]));
    column[j] = root;
    for (int i = j + 1; i < n; ++i) column[i] /= root;
  }
  return 0;
}

}  // namespace wick::cpu::lapack::small
