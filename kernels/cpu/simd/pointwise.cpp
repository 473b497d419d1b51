#include "kernels/common/pointwise.h"

#include <wick/dispatch/rules.h>

#include <algorithm>
#include <utility>

#include "kernels/common/special_functions.h"
#include "kernels/cpu/simd/math.h"
#include "kernels/cpu/simd/pointwise_driver.h"
#include "src/core/visit_dtype.h"

HWY_BEFORE_NAMESPACE();

// Included here, so that the formulas are compiled for this instruction set.
#define WICK_FORMULA HWY_INLINE
#define WICK_LONG_FORMULA HWY_NOINLINE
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
struct Reader {
  HWY_INLINE const T* at(int64_t position) const { return data + (position & mask); }

  const T* data;
  /// All ones, or 0 if every position reads the same elements.
  int64_t mask;
};

/// Applies a formula to `count` elements, which is a multiple of the vector's length.
template <class Functor, class T, size_t... I>
void apply_to_vectors(T* results, const Reader<T>* inputs, int64_t count) {
  constexpr int64_t kLine = 64 / sizeof(T);
  const Reader<T> readers[]{inputs[I]...};
  int64_t i = 0;
  if constexpr (kLanes<T> > 1) {
    for (; i + kTurn<T> <= count; i += kTurn<T>) {
      for (int64_t line = 0; line < kTurn<T>; line += kLine) {
        (prefetch(readers[I].at(i), kPrefetchDistance<T> + line), ...);
        prefetch(results + i, kPrefetchDistance<T> + line);
      }
      for (int64_t k = 0; k < kTurn<T>; k += kLanes<T>)
        store(Functor::apply(load(readers[I].at(i) + k)...), results + i + k);
    }
  }
#pragma GCC unroll 1
  for (; i < count; i += kLanes<T>) store(Functor::apply(load(readers[I].at(i))...), results + i);
}

template <class T>
using VectorLoop = void (*)(T* results, const Reader<T>* inputs, int64_t count);

/// Computes the elements from `first` to `count`, which are fewer than a vector.
template <class T, size_t kInputs>
HWY_INLINE void run_remainder(T* results, const Stream* inputs, int64_t first, int64_t count, VectorLoop<T> apply) {
  alignas(64) T buffers[kInputs][kLanes<T>];
  Reader<T> readers[kInputs];
  for (size_t i = 0; i < kInputs; ++i) {
    const T* data = static_cast<const T*>(inputs[i].data);
    // The padding is 1, on which no formula takes a slow path.
    store(inputs[i].repeats ? Vec<T>(*data) : load_first(data + first, count - first, 1), buffers[i]);
    readers[i] = {buffers[i], 0};
  }
  apply(buffers[0], readers, kLanes<T>);
  store_first(load(buffers[0]), results + first, count - first);
}

/// The part of a loop that is the same for every formula, and so is compiled only once: it spreads each repeating input
/// over a buffer, and pads the last elements to a whole vector.
template <class T, size_t kInputs>
HWY_NOINLINE void run_formula(void* out, const Stream* inputs, int64_t count, VectorLoop<T> apply) {
  T* results = static_cast<T*>(out);
  const int64_t whole = count & -kLanes<T>;
  if (whole > 0) {
    alignas(64) T buffers[kInputs][kTurn<T>];
    Reader<T> readers[kInputs];
    for (size_t i = 0; i < kInputs; ++i) {
      const T* data = static_cast<const T*>(inputs[i].data);
      readers[i] = inputs[i].repeats ? Reader<T>{buffers[i], 0} : Reader<T>{data, -1};
      if (!inputs[i].repeats) continue;
      for (int64_t k = 0; k < kTurn<T>; k += kLanes<T>) store(Vec<T>(*data), buffers[i] + k);
    }
    apply(results, readers, whole);
  }
  if (whole < count) run_remainder<T, kInputs>(results, inputs, whole, count, apply);
}

template <class Functor, class T, size_t... I>
void loop(void* out, const Stream* inputs, int64_t count) {
  run_formula<T, sizeof...(I)>(out, inputs, count, apply_to_vectors<Functor, T, I...>);
}

/// The formulas that are worth compiling for 8 and 16 bits too. They give the same results there as in 32.
template <class Functor>
constexpr bool kHasNarrowLoops =
    detail::IsOneOf<Functor, formulas::add_functor, formulas::sub_functor, formulas::mul_functor,
                    formulas::maximum_functor, formulas::minimum_functor, formulas::clamp_functor,
                    formulas::clamp_min_functor, formulas::clamp_max_functor, formulas::eq_functor,
                    formulas::ne_functor, formulas::lt_functor, formulas::le_functor, formulas::gt_functor,
                    formulas::ge_functor, formulas::where_functor>;

/// These only ask whether a byte is 0, so they can take bools as they are stored.
template <class Functor>
constexpr bool kHasBoolLoop = detail::IsOneOf<Functor, formulas::logical_not_functor, formulas::logical_and_functor,
                                              formulas::logical_or_functor, formulas::logical_xor_functor>;

/// The dtype of 8 or 16 bits that holds all the values of the inputs and of the result, if there is one.
optional<ScalarType> narrow_type(const Tensor& out, ArrayRef<const Tensor*> inputs) {
  if (out.element_size() > 2) return nullopt;
  const ScalarType type = out.scalar_type() == kBool ? promoted_type(inputs) : out.scalar_type();
  if (type != kByte && type != kChar && type != kShort) return nullopt;
  const auto fits = [type](const Tensor* input) {
    if (input->scalar_type() == type || input->scalar_type() == kBool) return true;
    if (input->scalar_type() != kLong || input->dim() > 0) return false;
    const int64_t number = *input->const_data_ptr<int64_t>();
    return type == kByte   ? std::in_range<uint8_t>(number)
           : type == kChar ? std::in_range<int8_t>(number)
                           : std::in_range<int16_t>(number);
  };
  return std::ranges::all_of(inputs, fits) ? optional(type) : nullopt;
}

template <class Functor, Domain kDomain, size_t... I>
Loop loop_for(ScalarType type, std::index_sequence<I...> /*inputs*/) {
  if constexpr (kHasNarrowLoops<Functor>) {
    if (type == kChar) return loop<Functor, int8_t, I...>;
    if (type == kShort) return loop<Functor, int16_t, I...>;
  }
  if constexpr (kDomain != Domain::Integer && kDomain != Domain::WideInteger) {
    if (type == kFloat) return loop<Functor, float, I...>;
    if (type == kDouble) return loop<Functor, double, I...>;
  }
  if constexpr (kDomain != Domain::Floating) {
    if (type == kInt) return loop<Functor, int32_t, I...>;
    if (type == kLong) return loop<Functor, int64_t, I...>;
  }
  if constexpr (kDomain == Domain::Integer || kHasNarrowLoops<Functor> || kHasBoolLoop<Functor>)
    return loop<Functor, uint8_t, I...>;
  reject_dtype(type);
}

template <class Functor, Domain kDomain, class... Inputs>
void kernel(const Tensor& out, const Inputs&... operands) {
  const std::array inputs{&operands...};
  // Bitwise operators cannot overflow, so one-byte dtypes are computed as bytes without widening.
  const bool in_bytes =
      (kDomain == Domain::Integer && out.element_size() == 1) ||
      (kHasBoolLoop<Functor> && out.scalar_type() == kBool && ((operands.scalar_type() == kBool) && ...));
  const optional<ScalarType> narrow = in_bytes                   ? out.scalar_type()
                                      : kHasNarrowLoops<Functor> ? narrow_type(out, inputs)
                                                                 : nullopt;
  const ScalarType type = narrow ? *narrow : compute_type(out, inputs);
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
