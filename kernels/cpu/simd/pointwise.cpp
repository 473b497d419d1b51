#include "kernels/common/pointwise.h"

#include "kernels/cpu/simd/math.h"
#include "kernels/cpu/simd/pointwise_driver.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();

// Included here, so that the formulas are compiled for this instruction set.
#define WICK_FORMULA HWY_INLINE
#include "kernels/common/formulas.h"

namespace wick::cpu::WICK_SIMD {
namespace {

// The processor's own prefetcher stops at the end of a page, and falls behind a formula of many instructions.
template <class T>
constexpr int64_t kPrefetchDistance = 2048 / sizeof(T);

/// The elements in one iteration of the unrolled loop. With fewer, counting and prefetching would cost more than a
/// cheap formula.
template <class T>
constexpr int64_t kTurn = 4 * kLanes<T>;

/// Reads a stream a vector at a time, with no branch on whether it repeats.
template <class T>
class Reader {
 public:
  HWY_INLINE Reader(Stream stream, T* spare)
      : data_(static_cast<const T*>(stream.data)), mask_(stream.repeats ? 0 : -1) {
    if (!stream.repeats) return;
    for (int64_t i = 0; i < kTurn<T>; i += kLanes<T>) store(Vec<T>(*data_), spare + i);
    data_ = spare;
  }

  HWY_INLINE const T* at(int64_t position) const { return data_ + (position & mask_); }

 private:
  const T* data_;
  int64_t mask_;
};

template <class Functor, class T, size_t... I>
void loop(void* out, const Stream* inputs, int64_t count) {
  constexpr int64_t kLine = 64 / sizeof(T);
  alignas(64) std::array<std::array<T, kTurn<T>>, sizeof...(I)> spares;
  const std::array readers{Reader<T>(inputs[I], spares[I].data())...};
  T* results = static_cast<T*>(out);
  int64_t i = 0;
  for (; kLanes<T> > 1 && i + kTurn<T> <= count; i += kTurn<T>) {
    for (int64_t line = 0; line < kTurn<T>; line += kLine) {
      (prefetch(readers[I].at(i), kPrefetchDistance<T> + line), ...);
      prefetch(results + i, kPrefetchDistance<T> + line);
    }
    for (int64_t k = 0; k < kTurn<T>; k += kLanes<T>)
      store(Functor::apply(load(readers[I].at(i) + k)...), results + i + k);
  }
  for (; i + kLanes<T> <= count; i += kLanes<T>) store(Functor::apply(load(readers[I].at(i))...), results + i);
  // The padding is 1, on which no formula takes a slow path.
  if (i < count) store_first(Functor::apply(load_first(readers[I].at(i), count - i, 1)...), results + i, count - i);
}

template <class Functor, Domain kDomain, size_t... I>
Loop loop_for(ScalarType type, std::index_sequence<I...> /*inputs*/) {
  if constexpr (kDomain != Domain::Integer) {
    if (type == kFloat) return loop<Functor, float, I...>;
    if (type == kDouble) return loop<Functor, double, I...>;
  }
  if constexpr (kDomain != Domain::Floating) {
    if (type == kInt) return loop<Functor, int32_t, I...>;
    if (type == kLong) return loop<Functor, int64_t, I...>;
  }
  if constexpr (kDomain == Domain::Integer) return loop<Functor, uint8_t, I...>;
  reject_dtype(type);
}

template <class Functor, Domain kDomain, class... Inputs>
void kernel(const Tensor& out, const Inputs&... operands) {
  const std::array inputs{&operands...};
  // Bitwise operators cannot overflow, so one-byte dtypes are computed as bytes without widening.
  const bool in_bytes = kDomain == Domain::Integer && out.element_size() == 1;
  const ScalarType type = in_bytes ? out.scalar_type() : compute_type(out, inputs);
  if (kDomain == Domain::Division && !isFloatingType(type)) require_nonzero(*inputs.back());
  run_pointwise(loop_for<Functor, kDomain>(type, std::index_sequence_for<Inputs...>()), type, out, inputs);
}

template <class Functor, Domain kDomain, class... Inputs>
Loop loop_of(const detail::TypedOp<Tensor, std::index_sequence<0>, Inputs...>& /*op*/, ScalarType type) {
  return loop_for<Functor, kDomain>(type, std::index_sequence_for<Inputs...>());
}

}  // namespace

Loop find_loop(const Operator& op, ScalarType type) {
#define WICK_FIND(name, domain) \
  if (&op == &ops::name) return loop_of<formulas::name##_functor, Domain::domain>(ops::name, type);
  WICK_FOR_EACH_POINTWISE(WICK_FIND)
  fail(op.name(), "it has no loop to fuse; leave out the pass called fuse-pointwise");
}

void register_pointwise_kernels() {
#define WICK_REGISTER(name, domain) ops::name.set_kernel(kCPU, kernel<formulas::name##_functor, Domain::domain>);
  WICK_FOR_EACH_POINTWISE(WICK_REGISTER)
}

}  // namespace wick::cpu::WICK_SIMD
HWY_AFTER_NAMESPACE();
