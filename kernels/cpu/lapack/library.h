#pragma once

#include <wick/core/parallel.h>
#include <wick/dispatch/op.h>
#include <wick/ops.h>

#include "kernels/cpu/scratch.h"
#include "src/core/visit_dtype.h"

#include <complex>

// LAPACKE's header lets its user choose these types.
#define lapack_complex_float std::complex<float>    // NOLINT(readability-identifier-naming)
#define lapack_complex_double std::complex<double>  // NOLINT(readability-identifier-naming)
#include <lapacke.h>

/// The LAPACKE function for elements of type `T`, given its name for real and for complex ones without the first
/// letter.
#define WICK_LAPACK(T, for_real, for_complex)                                                       \
  ::wick::cpu::lapack::routine<T, decltype(LAPACKE_s##for_real), decltype(LAPACKE_d##for_real),     \
                               decltype(LAPACKE_c##for_complex), decltype(LAPACKE_z##for_complex)>( \
      "LAPACKE_", #for_real, #for_complex)

namespace wick::cpu::lapack {

/// Loads the library on first use. Throws if it or the function is missing.
void* find_function(const std::string& name);

template <class T>
inline constexpr bool kIsComplex = !std::is_floating_point_v<T>;
template <class T>
using RealOf = decltype(std::real(T()));

/// `Signatures` are those for float, double and their complex types.
template <class T, class... Signatures>
auto routine(const std::string& prefix, const char* for_real, const char* for_complex) {
  constexpr size_t kKind = (kIsComplex<T> ? 2 : 0) + (std::is_same_v<RealOf<T>, double> ? 1 : 0);
  return reinterpret_cast<std::tuple_element_t<kKind, std::tuple<Signatures*...>>>(
      find_function(prefix + "sdcz"[kKind] + (kIsComplex<T> ? for_complex : for_real)));
}

template <class Visitor>
void visit_matrices(const Tensor& tensor, const Visitor& visitor) {
  visit_among<DtypeSet{kFloat, kDouble, kComplexFloat, kComplexDouble}>(tensor.scalar_type(), visitor);
}

/// Column-major matrices, which `Batch` numbers in row-major order.
template <class T>
class Batch {
 public:
  /// They are copied if they are laid out otherwise, and are repeated to fill `batch`.
  Batch(const Tensor& tensor, IntArrayRef batch)
      : dense_(tensor.mT().contiguous()),
        data_(dense_.data_ptr<T>()),
        rows_(static_cast<int>(tensor.size(-2))),
        columns_(static_cast<int>(tensor.size(-1))),
        sizes_(batch) {
    Dims all = batch;
    all.append({dense_.size(-2), dense_.size(-1)});
    strides_ = dense_.expand(all).strides();
  }
  explicit Batch(const Tensor& tensor) : Batch(tensor, tensor.sizes().slice(0, tensor.dim() - 2)) {}

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  /// LAPACK wants at least 1, even for no rows.
  int leading() const { return std::max(rows(), 1); }

  T* operator[](int64_t number) const {
    int64_t offset = 0;
    for (size_t dim = sizes_.size(); dim-- > 1; number /= sizes_[dim]) offset += number % sizes_[dim] * strides_[dim];
    return data_ + offset + (number * strides_[0]);
  }

  /// Calls `job(number)` for each matrix. Small ones are shared among Wick's threads, and a large one among LAPACK's.
  void for_each(FunctionRef<void(int64_t)> job) const {
    run_batch(TensorSpec::dense(sizes_, kByte).numel(), std::max(rows(), columns()), job);
  }

 private:
  static void run_batch(int64_t count, int64_t side, FunctionRef<void(int64_t)> job) {
    constexpr int64_t kLargestShared = 64;
    const int64_t grain = side > kLargestShared ? count : ceil_div(internal::GRAIN_SIZE, (side * side * side) + 512);
    parallel_for(0, count, grain, [job](int64_t first, int64_t last) {
      for (int64_t number = first; number < last; ++number) job(number);
    });
  }

  Tensor dense_;
  T* data_;
  int rows_;
  int columns_;
  Dims sizes_;
  Dims strides_;
};

/// A column-major copy, for a routine that destroys its input.
inline Tensor working_copy(const Tensor& tensor) { return tensor.mT().clone(MemoryFormat::Contiguous).mT(); }

/// Iterative routines may never end, or may print, if they meet an infinity or NaN.
inline void require_finite(const Tensor& tensor) {
  require_as(Error::Kind::LinAlg, tensor.isfinite().all().item<bool>(),
             "the matrix of sizes {} has elements that are infinite or NaN; remove them", tensor.sizes());
}

inline void require_converged(int info) {
  require_as(Error::Kind::LinAlg, info == 0,
             "LAPACK ended with the code {}: the matrix is too ill-conditioned or too large for it; try float64, or a "
             "smaller one",
             info);
}

/// A kernel for GPU tensors that copies them to the host and back.
template <auto kKernel, size_t kOutputs, class... Arguments>
void through_host(Arguments... arguments) {
  size_t position = 0;
  const auto on_host = [&position]<class T>(const T& argument) {
    if constexpr (std::is_same_v<T, Tensor>) {
      return position++ < kOutputs ? empty_strided(argument.sizes(), argument.strides(), argument.scalar_type())
                                   : argument.cpu();
    } else {
      return argument;
    }
  };
  const std::tuple copies{on_host(arguments)...};
  std::apply(kKernel, copies);
  [&]<size_t... kOuts>(std::index_sequence<kOuts...> /*outputs*/) {
    (std::get<kOuts>(std::tie(arguments...)).data().copy_(std::get<kOuts>(copies)), ...);
  }(std::make_index_sequence<kOutputs>());
  trace_algorithm("LAPACK, through the host");
}

template <auto kKernel, class Result, class... Arguments>
void set_kernel(Op<Result(Arguments...)>& op) {
  op.set_kernel(kCPU, kKernel);
  op.set_kernel(kCUDA, through_host<kKernel, detail::kOutputCount<Result>>);
}

}  // namespace wick::cpu::lapack
