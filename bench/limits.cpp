// What the machine can do, to set beside the cases: the rates of fused multiply-adds and of memory, and OpenBLAS.

#include <benchmark/benchmark.h>
#include <cblas.h>
#include <wick/wick.h>

#include <cstring>

namespace {

constexpr int kSums = 12;
constexpr int64_t kSteps = 100'000;

/// Returns the floating-point operations that it did, on sums that never leave the registers.
template <class T, int Bytes>
[[gnu::always_inline]] inline int64_t multiply_and_add() {
  using Vector [[gnu::vector_size(Bytes)]] = T;
  // Volatile, so that the compiler can neither work out the sums nor drop them.
  const volatile T half = 0.5;
  Vector sums[kSums];
  for (int i = 0; i < kSums; ++i) sums[i] = Vector{} + static_cast<T>(i);
  const Vector factor = Vector{} + T{half};
  for (int64_t step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = (sum * factor) + factor;
  }
  Vector total{};
  for (const Vector& sum : sums) total += sum;
  [[maybe_unused]] const volatile Vector kept = total;
  return 2 * kSteps * kSums * (Bytes / int64_t{sizeof(T)});
}

#ifdef __x86_64__
template <class T>
[[gnu::target("avx512f")]] int64_t multiply_and_add_avx512() {
  return multiply_and_add<T, 64>();
}

template <class T>
[[gnu::target("avx2,fma")]] int64_t multiply_and_add_avx2() {
  return multiply_and_add<T, 32>();
}
#endif

template <class T>
int64_t multiply_and_add_as_wick_does() {
#ifdef __x86_64__
  const std::string_view target = wick::cpu::target();
  if (target == "avx512") return multiply_and_add_avx512<T>();
  if (target == "avx2") return multiply_and_add_avx2<T>();
#endif
  return multiply_and_add<T, 16>();
}

template <class T>
void time_arithmetic(benchmark::State& state) {
  const int threads = wick::get_num_threads();
  for ([[maybe_unused]] auto iteration : state) {
    wick::parallel_for(0, threads, 1, [](int64_t /*first*/, int64_t /*last*/) { multiply_and_add_as_wick_does<T>(); });
  }
  state.counters[sizeof(T) == 4 ? "flop" : "flop64"] =
      static_cast<double>(threads * multiply_and_add_as_wick_does<T>());
}

/// The C library's copy of as much as a case of the family `memory` reads.
void time_copy(benchmark::State& state) {
  const wick::Tensor from = wick::randn({2048, 2048});
  const wick::Tensor to = wick::zeros_like(from);
  for ([[maybe_unused]] auto iteration : state) {
    wick::parallel_for(0, from.numel(), 1, [&](int64_t first, int64_t last) {
      std::memcpy(to.data_ptr<float>() + first, from.data_ptr<float>() + first, (last - first) * sizeof(float));
    });
  }
  state.counters["bytes"] = 2.0 * static_cast<double>(from.nbytes());
}

void time_openblas(benchmark::State& state, int n) {
  const wick::Tensor a = wick::randn({n, n});
  const wick::Tensor b = wick::randn({n, n});
  const wick::Tensor out = wick::zeros({n, n});
  const auto multiply = [&] {
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a.data_ptr<float>(), n, b.data_ptr<float>(), n,
                0, out.data_ptr<float>(), n);
  };
  multiply();
  for ([[maybe_unused]] auto iteration : state) multiply();
  state.counters["flop"] = 2.0 * n * n * n;
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  benchmark::RegisterBenchmark("limit/flop", time_arithmetic<float>)->UseRealTime();
  benchmark::RegisterBenchmark("limit/flop64", time_arithmetic<double>)->UseRealTime();
  benchmark::RegisterBenchmark("limit/bytes", time_copy)->UseRealTime();
  for (const int n : {1000, 2048}) {
    benchmark::RegisterBenchmark(wick::str("matmul/", n).c_str(), time_openblas, n)->UseRealTime();
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
